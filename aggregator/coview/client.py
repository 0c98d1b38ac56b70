"""Talks to a running aggregator over HTTP."""

import json
import urllib.error
import urllib.parse
import urllib.request
from http.client import HTTPException
from typing import Any

from pydantic import BaseModel

from coview.reports import (
    ChangeReport,
    ClassReport,
    DoubtReport,
    ExampleReport,
    Status,
    TeachReport,
)
from coview.requests import LONGEST_LESSON, ForgetView, Rename, Resolve, Selection, Teach, checked
from coview_shared.errors import InputError


class Client:
    def __init__(self, url: str) -> None:
        self._url = url.rstrip("/")
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def status(self) -> Status:
        return Status.model_validate(self._call("status"))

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

    def classes(self, zone: str | None = None) -> list[ClassReport]:
        return [ClassReport.model_validate(row) for row in self._call("classes", zone=zone)]

    def examples(self, zone: str | None = None) -> list[ExampleReport]:
        return [ExampleReport.model_validate(row) for row in self._call("examples", zone=zone)]

    def doubts(self, zone: str | None = None) -> list[DoubtReport]:
        return [DoubtReport.model_validate(row) for row in self._call("doubts", zone=zone)]

    def resolve(self, request: Resolve) -> ChangeReport:
        return ChangeReport.model_validate(self._call("resolve", request))

    def rename(self, request: Rename) -> ChangeReport:
        return ChangeReport.model_validate(self._call("rename", request))

    def forget(self, request: Selection) -> ChangeReport:
        return ChangeReport.model_validate(self._call("forget", request))

    def forget_view(self, request: ForgetView) -> ChangeReport:
        return ChangeReport.model_validate(self._call("forget-view", request))

    def _call(self, route: str, body: BaseModel | None = None, **query: str | None) -> Any:
        given = urllib.parse.urlencode({key: value for key, value in query.items() if value})
        request = urllib.request.Request(
            f"{self._url}/api/{route}?{given}",
            body.model_dump_json().encode() if body else None,
            {"Content-Type": "application/json"},
        )
        try:
            with self._opener.open(request, timeout=LONGEST_LESSON + 30) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            if error.headers.get_content_type() != "application/json":
                raise InputError(f"{self._url} answered {error.code} {error.reason}") from None
            raise InputError(json.load(error).get("detail")) from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise InputError(f"no answer from the aggregator at {self._url}: {cause}") from None
