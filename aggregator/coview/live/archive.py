"""The folder of recordings: starts and stops them, and keeps them under a size cap."""

import contextlib
import re
import shutil
import threading
import time
from datetime import UTC, datetime
from pathlib import Path

from coview.live.mailbox import Stopping
from coview.live.service import Service
from coview.recording.writer import RecordingWriter
from coview.types.reports import RecordingReport
from coview_shared.errors import InputError
from coview_shared.recording import Recorder

_OURS = r"\d{8}T\d{6}\.\d{3}Z\.mcap"  # other files in the folder are listed, but never deleted
_LOOK_EVERY, _RETRY = 0.1, 5.0  # seconds
_PARTS, _LARGEST_PART = 8, 32 * 2**20


class Archive:
    def __init__(self, service: Service, folder: Path, megabytes: float) -> None:
        self._service, self._folder, self._cap = service, folder, megabytes * 2**20
        self._part = min(self._cap / _PARTS, _LARGEST_PART)
        self._writer: RecordingWriter | None = None
        self.wanted = False  # recording is switched on, even if a full disk has paused it
        self._paused, self._retry = "", 0.0
        self._opening = 0  # bytes of the last file that restate what was known
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, name="archive", daemon=True)
        self._thread.start()

    @property
    def problem(self) -> str:
        return (self._paused or (self._writer.problem if self._writer else "")) * self.wanted

    def recordings(self) -> list[RecordingReport]:
        """The newest first."""
        reports, writer = [], self._active  # read once: another thread may end it
        for path in self._folder.glob("*.mcap"):
            with contextlib.suppress(FileNotFoundError):
                facts, active = path.stat(), bool(writer and writer.recorder.path == path)
                reports.append(
                    RecordingReport(
                        name=path.name, size=facts.st_size, ended=facts.st_mtime, active=active
                    )
                )
        return sorted(reports, key=lambda report: (-report.active, -report.ended))

    def start(self) -> list[RecordingReport]:
        with self._lock:
            if not self._active:
                self._begin()
            self.wanted = True
        return self.recordings()

    def stop(self) -> list[RecordingReport]:
        with self._lock:
            self.wanted = False
            if writer := self._active:
                self._service.call(lambda: self._service.stop_recording(writer))
                writer.wait()
        return self.recordings()

    def path(self, name: str) -> Path:
        if name not in [report.name for report in self.recordings()]:
            raise InputError(f"no recording is named {name!r}")
        return self._folder / name

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    @property
    def _active(self) -> RecordingWriter | None:
        writer = self._writer
        return writer if writer and writer.active else None

    def _begin(self) -> None:
        """A new file takes over from the last, with nothing lost between them."""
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
        old, recorder = self._active, Recorder(self._folder / name)

        def switch() -> RecordingWriter:
            if old:
                self._service.stop_recording(old)
            return self._service.start_recording(recorder)

        try:
            self._writer, self._paused = self._service.call(switch), ""
        except Stopping:
            recorder.close()
            recorder.path.unlink()
            raise
        if old:
            old.wait()

    def _run(self) -> None:
        while not self._closing.wait(_LOOK_EVERY):
            with self._lock, contextlib.suppress(Stopping):
                if self.wanted and self._needs_a_file():
                    self._rotate()

    def _needs_a_file(self) -> bool:
        """Also after a full disk has ended one, since there may be room again."""
        if not (writer := self._active):
            return time.monotonic() >= self._retry
        self._opening = writer.opening_size or self._opening
        return bool(writer.opening_size) and writer.recorder.size - self._opening > self._part

    def _rotate(self) -> None:
        self._retry = time.monotonic() + _RETRY
        try:
            if shutil.disk_usage(self._folder.parent).free <= 2 * self._opening + 2**20:
                raise InputError("the disk is full")
            self._begin()
        except (InputError, OSError) as error:
            self._paused = f"recording is paused: {error}"
            if writer := self._active:
                self._service.call(lambda: self._service.stop_recording(writer))
