"""The console over a replay. It can look, but not teach."""

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from coview.outputs.broadcast import Broadcast
from coview.replay.player import Player
from coview.teaching.listing import Listing
from coview.types.entries import Restored
from coview.types.moments import Step
from coview.web.api import make_api
from coview.web.server import listen, serving
from coview.zone.core import Core


class Showing(Listing):
    healthy, epoch = True, 0

    def __init__(self, player: Player) -> None:
        self._player, self.lock, self.broadcast = player, threading.Condition(), Broadcast()

    @property
    def core(self) -> Core:
        return self._player.core

    def play(self) -> Iterator[Step]:
        steps = self._player.play()
        while True:
            with self.lock:
                step = next(steps, None)
            if not step:
                return
            yield step
            self.broadcast.put(step.result)

    @contextmanager
    def served(self) -> Iterator[str]:
        """On any free port of loopback, so that it can run beside a live aggregator."""
        api = make_api(
            self, self, self.broadcast, lambda: {"refused": 0, "refusal": "", "read_only": True}
        )
        with listen("127.0.0.1", 0) as listener, serving(api, listener, self.broadcast):
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"

    def _zones(self) -> Collection[str]:
        with self.lock:
            return list(self.core.zones)

    def _known(self, zone: str) -> Restored:
        with self.lock:
            return self.core.zones[zone].recall()
