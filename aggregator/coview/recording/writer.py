"""Writes what the core is told to the recordings that are running."""

import contextlib
import logging
from collections.abc import Iterable

import msgpack

from coview.recording.records import to_record
from coview.types.entries import Entry
from coview.types.results import Result
from coview_shared.recording import RESULT, Record, Recorder

log = logging.getLogger(__name__)


class RecordingWriter:
    """A full disk ends a recording, and nothing more."""

    def __init__(self) -> None:
        self.recorders: list[Recorder] = []
        self.problem = ""
        self._last: dict[str, object] = {}

    def start(self, recorder: Recorder, now: int, opening: Iterable[Entry]) -> None:
        self.recorders.append(recorder)
        self._last, self.problem = {}, ""
        for entry in opening:
            self._write(to_record(now, entry), [recorder])

    def stop(self, recorder: Recorder) -> None:
        if recorder in self.recorders:
            self.recorders.remove(recorder)
            with contextlib.suppress(OSError):
                recorder.close()

    def entry(self, now: int, entry: Entry) -> None:
        if self.recorders:
            self._write(to_record(now, entry), self.recorders)

    def result(self, now: int, result: Result) -> None:
        """Changes are noted, so that a timeline can be drawn without a replay."""
        if self.recorders and self._last.get(result.zone) != result.outline:
            self._last[result.zone] = result.outline
            self._write(Record(now, RESULT, msgpack.packb(result.to_dict())), self.recorders)

    def flush(self) -> None:
        self._write(None, self.recorders)

    def _write(self, record: Record | None, recorders: list[Recorder]) -> None:
        for recorder in [recorder for recorder in recorders if recorder in self.recorders]:
            try:
                recorder.write(record) if record else recorder.flush()
            except OSError as error:
                self.problem = f"recording to {recorder.path} stopped: {error.strerror}"
                log.error("%s", self.problem)
                self.stop(recorder)
