"""Writes one recording on a thread of its own, so that nothing waits for the disk."""

import contextlib
import logging
import threading
from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future

import msgpack

from coview.recording.plots import Plots
from coview.recording.records import to_record
from coview.types.entries import Entry, Restored
from coview.types.results import Result
from coview_shared.recording import RESULT, Record, Recorder

_FLUSH_EVERY = 0.05  # seconds
_MOST_WAITING = 200_000
_PATIENCE = 60.0  # seconds for a zone to say what it knows

log = logging.getLogger(__name__)


class RecordingWriter:
    """A full disk ends the recording, and nothing more."""

    def __init__(
        self, recorder: Recorder, now: int, opening: Iterable[Entry | Future[Restored]]
    ) -> None:
        self.recorder, self.problem = recorder, ""
        self.opening_size: int | None = None  # the bytes that restate what was known
        self._time, self._opening = now, list(opening)
        self._waiting: deque[tuple[int, Entry] | Result] = deque()
        self._outlines: dict[str, object] = {}
        self._plots = Plots(recorder)
        self._finish = threading.Event()
        self._thread = threading.Thread(target=self._run, name="recording", daemon=True)
        self._thread.start()

    @property
    def active(self) -> bool:
        return not self._finish.is_set()

    def put_entry(self, now: int, entry: Entry) -> None:
        if len(self._waiting) >= _MOST_WAITING:
            self._fail("the disk does not keep up")
        if self.active:
            self._waiting.append((now, entry))

    def put_result(self, result: Result) -> None:
        if self.active:
            self._waiting.append(result)

    def finish(self) -> None:
        """Take no more. `wait` returns once the file is whole."""
        self._finish.set()

    def wait(self) -> None:
        self._thread.join()

    def _run(self) -> None:
        try:
            for part in self._opening:
                entry = part.result(_PATIENCE) if isinstance(part, Future) else part
                self.recorder.write(to_record(self._time, entry))
            self._opening, self.opening_size = [], self.recorder.size
            finished = False
            while not finished:
                finished = self._finish.wait(_FLUSH_EVERY)
                self._write_waiting()
            self._plots.finish()
        except OSError as error:
            self._fail(error.strerror or "a zone did not say what it knows")
        finally:
            self.finish()
            with contextlib.suppress(OSError):
                self.recorder.close()

    def _write_waiting(self) -> None:
        for _ in range(len(self._waiting)):
            if isinstance(item := self._waiting.popleft(), Result):
                self._write_result(item)
            else:
                self._time = item[0]
                self.recorder.write(to_record(*item))
        self.recorder.flush()

    def _write_result(self, result: Result) -> None:
        """Changes are noted, so that a timeline can be drawn without a replay."""
        if self._outlines.get(result.zone) != result.outline:
            self._outlines[result.zone] = result.outline
            self.recorder.write(Record(self._time, RESULT, msgpack.packb(result.to_dict())))
        self._plots.add(self._time, result)

    def _fail(self, cause: str) -> None:
        if not self.problem:
            self.problem = f"recording to {self.recorder.path} stopped: {cause}"
            log.error("%s", self.problem)
        self.finish()
