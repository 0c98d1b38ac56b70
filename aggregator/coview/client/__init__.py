"""Talks to a running aggregator over HTTP."""

import json
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from http.client import HTTPException, HTTPResponse
from typing import Any

from pydantic import BaseModel, TypeAdapter

from coview.types.reports import (
    ChangeReport,
    ClassReport,
    DoubtReport,
    ExampleReport,
    RecordingReport,
    Status,
    TeachReport,
)
from coview.types.requests import (
    LONGEST_LESSON,
    Rename,
    Resolve,
    Selection,
    Teach,
    TeachRecording,
    checked,
)
from coview.types.results import Result
from coview_shared.errors import InputError

_RESULT = TypeAdapter(Result)


class Client:
    """Methods raise a `ValueError` with the cause. `zone` is needed if there are several."""

    def __init__(self, url: str = "http://127.0.0.1:7412", token: str | None = None) -> None:
        self._url = url.rstrip("/")
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def status(self) -> Status:
        return Status.model_validate(self._call("status"))

    def results(self, zone: str | None = None) -> Iterator[Result]:
        """Every result from now on, until the aggregator stops."""
        with self._open("events", zone=zone) as response:
            for line in response:
                if line.startswith(b"data: "):
                    yield _RESULT.validate_json(line[6:])

    def teach(
        self,
        label: str | None = None,
        zone: str | None = None,
        seconds: float = 2,
        past: bool = False,
        blocked: str | None = None,
    ) -> TeachReport:
        """Label the seconds to come, or those just past. Returns once the examples are stored."""
        request = checked(
            Teach, label=label, zone=zone, seconds=seconds, past=past, blocked=blocked
        )
        return TeachReport.model_validate(self._call("teach", request))

    def teach_recording(
        self,
        label: str,
        start: float,
        end: float,
        recording: str | None = None,
        zone: str | None = None,
    ) -> ChangeReport:
        """Label a span, in Unix time, of one of the aggregator's recordings."""
        request = checked(
            TeachRecording, label=label, start=start, end=end, recording=recording, zone=zone
        )
        return self._change("teach-recording", request)

    def classes(self, zone: str | None = None) -> list[ClassReport]:
        return [ClassReport.model_validate(row) for row in self._call("classes", zone=zone)]

    def examples(self, zone: str | None = None) -> list[ExampleReport]:
        return [ExampleReport.model_validate(row) for row in self._call("examples", zone=zone)]

    def doubts(self, zone: str | None = None) -> list[DoubtReport]:
        return [DoubtReport.model_validate(row) for row in self._call("doubts", zone=zone)]

    def resolve(
        self, doubt: int, label: str | None = None, zone: str | None = None
    ) -> ChangeReport:
        """Label a doubtful moment, or without a label dismiss it."""
        return self._change("resolve", checked(Resolve, doubt=doubt, label=label, zone=zone))

    def rename(
        self,
        label: str | None,
        to: str,
        zone: str | None = None,
        lesson: int | None = None,
        examples: Sequence[int] = (),
    ) -> ChangeReport:
        """Rename a class; or with None for it, move a lesson or examples."""
        return self._change(
            "rename",
            checked(Rename, label=label, to=to, zone=zone, lesson=lesson, examples=examples),
        )

    def forget(
        self,
        label: str | None = None,
        zone: str | None = None,
        lesson: int | None = None,
        examples: Sequence[int] = (),
    ) -> ChangeReport:
        return self._change(
            "forget", checked(Selection, label=label, zone=zone, lesson=lesson, examples=examples)
        )

    def undo(self) -> ChangeReport:
        return self._change("undo", b"")

    def export_examples(self, zone: str | None = None) -> bytes:
        with self._open("export", zone=zone) as response:
            return response.read()

    def import_examples(self, data: bytes, zone: str | None = None) -> ChangeReport:
        return self._change("import", data, zone=zone)

    def recordings(self) -> list[RecordingReport]:
        return [RecordingReport.model_validate(row) for row in self._call("recordings")]

    def record(self, on: bool = True) -> list[RecordingReport]:
        rows = self._call("recordings/start" if on else "recordings/stop", b"")
        return [RecordingReport.model_validate(row) for row in rows]

    def _change(self, route: str, body: BaseModel | bytes, **query: str | None) -> ChangeReport:
        return ChangeReport.model_validate(self._call(route, body, **query))

    def _call(self, route: str, body: BaseModel | bytes | None = None, **query: str | None) -> Any:
        with self._open(route, body, **query) as response:
            return json.load(response)

    @contextmanager
    def _open(
        self, route: str, body: BaseModel | bytes | None = None, **query: str | None
    ) -> Iterator[HTTPResponse]:
        given = urllib.parse.urlencode({key: value for key, value in query.items() if value})
        kind = "application/json" if isinstance(body, BaseModel) else "application/octet-stream"
        data = body.model_dump_json().encode() if isinstance(body, BaseModel) else body
        request = urllib.request.Request(
            f"{self._url}/api/{route}?{given}", data, self._headers | {"Content-Type": kind}
        )
        try:
            with self._opener.open(request, timeout=LONGEST_LESSON + 30) as response:
                yield response
        except urllib.error.HTTPError as error:
            if error.headers.get_content_type() != "application/json":
                raise InputError(f"{self._url} answered {error.code} {error.reason}") from None
            raise InputError(json.load(error).get("detail")) from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise InputError(f"no answer from the aggregator at {self._url}: {cause}") from None
