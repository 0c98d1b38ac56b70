"""The folder of recordings: starts and stops them, and keeps them under a size cap."""

import contextlib
import re
import shutil
from datetime import UTC, datetime
from pathlib import Path

from coview.live.service import Service
from coview.types.reports import RecordingReport
from coview_shared.errors import InputError
from coview_shared.messages import SECOND
from coview_shared.recording import Recorder

_OURS = r"\d{8}T\d{6}\.\d{3}Z\.mcap"  # other files in the folder are listed, but never deleted
_RETRY = 5 * SECOND
_PARTS, _LARGEST_PART = 8, 32 * 2**20


class Archive:
    def __init__(self, service: Service, folder: Path, megabytes: float) -> None:
        self._service, self._folder, self._cap = service, folder, megabytes * 2**20
        self._part = min(self._cap / _PARTS, _LARGEST_PART)
        self._recorder: Recorder | None = None
        self._wanted, self._retry = False, 0
        self._opening = 0  # bytes of the present file that restate what was known
        service.on_tend.append(self._rotate)

    @property
    def wanted(self) -> bool:
        """Whether recording is switched on, even if a full disk has paused it."""
        return self._wanted

    def recordings(self) -> list[RecordingReport]:
        """The newest first."""
        reports, recorder = [], self._active  # read once: another thread may end it
        for path in self._folder.glob("*.mcap"):
            with contextlib.suppress(FileNotFoundError):
                facts, active = path.stat(), bool(recorder and recorder.path == path)
                reports.append(
                    RecordingReport(
                        name=path.name, size=facts.st_size, ended=facts.st_mtime, active=active
                    )
                )
        return sorted(reports, key=lambda report: -report.ended)

    def start(self) -> list[RecordingReport]:
        with self._service.lock:
            if not self._active:
                self._begin()
            self._wanted = True
        return self.recordings()

    def stop(self) -> list[RecordingReport]:
        with self._service.lock:
            if self._active:
                self._service.stop_recording(self._active)
            elif self._wanted:  # it was paused, and is no longer waiting for room
                self._service.writer.problem = ""
            self._wanted = False
        return self.recordings()

    def path(self, name: str) -> Path:
        if name not in [report.name for report in self.recordings()]:
            raise InputError(f"no recording is named {name!r}")
        return self._folder / name

    @property
    def _active(self) -> Recorder | None:
        return self._recorder if self._recorder in self._service.writer.recorders else None

    def _begin(self) -> None:
        try:
            self._folder.mkdir(exist_ok=True)
            ours = sorted(path for path in self._folder.iterdir() if re.fullmatch(_OURS, path.name))
            total = sum(path.stat().st_size for path in ours)
            for path in ours[:-1]:
                if total + self._part + self._opening > self._cap:
                    total -= path.stat().st_size
                    path.unlink()
        except OSError as error:
            raise InputError(f"cannot record to {self._folder}: {error.strerror}") from None
        name = f"{datetime.now(UTC):%Y%m%dT%H%M%S.%f}"[:-3] + "Z.mcap"
        self._recorder = Recorder(self._folder / name)
        self._service.start_recording(self._recorder)
        self._opening = self._recorder.size

    def _rotate(self) -> None:
        """Also takes up again a recording that a full disk ended, once there is room."""
        if self._active and self._active.size - self._opening > self._part:
            self._service.stop_recording(self._active)
        elif self._active or not self._wanted or self._service.core.now < self._retry:
            return
        self._retry = self._service.core.now + _RETRY
        try:
            if shutil.disk_usage(self._folder.parent).free > 2 * self._opening + 2**20:
                self._begin()
            else:
                self._service.writer.problem = "recording is paused, as the disk is full"
        except (InputError, OSError) as error:
            self._service.writer.problem = f"recording is paused: {error}"
