"""Results as JSON channels, which viewers such as Foxglove can plot. Replay never reads them.

Foxglove lists a channel's fields from its schema, and its reader of schemas takes neither null nor
a map with free keys. So each view has a topic of its own, and a null label is blank.
"""

import json
from dataclasses import dataclass
from typing import get_args

from coview.types.results import Result, State
from coview_shared.messages import SECOND
from coview_shared.recording import JsonSchema, Record, Recorder

_REPEAT = 10 * SECOND  # so that a steady line goes on, even in a file that is cut short
_DIGITS = 2  # a plot shows no more, and each further digit makes more changes to write

Fields = dict[str, str | float]


def _schema(name: str, **properties: object) -> JsonSchema:
    body = {"title": name, "type": "object", "properties": properties, "required": [*properties]}
    return JsonSchema(name, json.dumps(body))


_SHARE = {"type": "number", "minimum": 0, "maximum": 1}
_LABEL = {"type": "string", "description": "The answer, or blank if there is none."}
_ZONE = _schema("coview.Result", label=_LABEL, confidence=_SHARE)
_VIEW = _schema(
    "coview.View", state={"type": "string", "enum": get_args(State)}, label=_LABEL, weight=_SHARE
)


@dataclass
class _Line:
    schema: JsonSchema
    fields: Fields
    written: int
    held: int  # when the fields last held


class Plots:
    """Values are written when they change. The methods raise OSError as `Recorder.write` does."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self._lines: dict[str, _Line] = {}
        self._now = 0

    def add(self, now: int, result: Result) -> None:
        self._now, confidence = now, round(result.confidence, _DIGITS)
        answer: Fields = {"label": result.label or "", "confidence": confidence}
        self._plot(f"/{result.zone}/result", _ZONE, answer)
        for name, view in result.views.items():
            weight = round(view.weight, _DIGITS)
            fields: Fields = {"state": view.state, "label": view.label or "", "weight": weight}
            self._plot(f"/{result.zone}/views/{name}", _VIEW, fields)

    def finish(self) -> None:
        """Draw the lines that still go on up to the last result."""
        for topic, line in self._lines.items():
            if line.held > max(line.written, self._now - _REPEAT):
                self._write(topic, line)

    def _plot(self, topic: str, schema: JsonSchema, fields: Fields) -> None:
        line = self._lines.get(topic)
        if line and line.fields == fields and self._now - line.written < _REPEAT:
            line.held = self._now
            return
        if line and line.fields != fields and line.held > line.written:
            self._write(topic, line)  # or a plot would slope all the way from its last point
        line = self._lines[topic] = _Line(schema, fields, self._now, self._now)
        self._write(topic, line)

    def _write(self, topic: str, line: _Line) -> None:
        text = json.dumps(line.fields, ensure_ascii=False, separators=(",", ":"))
        self.recorder.write(Record(self._now, topic, text.encode()), line.schema)
