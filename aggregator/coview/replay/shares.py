"""Plays a tape of several zones on several cores, with the results of one player, in its order.

Each worker aligns the whole tape, and recognises in its share of the zones.
"""

import heapq
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection
from operator import attrgetter, itemgetter
from typing import Any

from coview.replay.player import Ending, Player
from coview.types.entries import Entry
from coview.types.results import Result
from coview_shared.errors import InputError
from coview_shared.worker_process import GONE, WorkerProcess, cores

_BATCH, _AHEAD = 1_000, 16  # entries; and batches by which one worker may lead another
_WORTHWHILE = 300  # seconds of zones for each worker, which takes a second to start

Batch = list[tuple[int, Entry]]


def workers_for(player: Player) -> int:
    """There are none, unless there is work enough for two."""
    zones = len(player.tape.zones)
    count = min(cores(), zones, int(zones * (player.tape.seconds or 0) / _WORTHWHILE))
    return count if count > 1 else 0


class Shares:
    def __init__(self, player: Player, workers: int) -> None:
        self._player, self._count = player, workers
        self._endings: list[Ending] = []
        self._damage: InputError | None = None

    def play(self) -> Iterator[tuple[int, Result]]:
        """Each result, with its tick."""
        with ExitStack() as stack:
            hands = [stack.enter_context(closing(_Hand())) for _ in range(self._count)]
            asked = deque([[hand.ask(self._share(index)) for index, hand in enumerate(hands)]])
            for batch in self._batches():
                asked.append([hand.ask(batch) for hand in hands])
                if len(asked) > _AHEAD:
                    yield from _merged(asked.popleft())
            endings = [hand.ask([]) for hand in hands]
            for answers in asked:
                yield from _merged(answers)
            self._endings = [ending.result() for ending in endings]
        if self._damage:
            raise self._damage

    def ending(self) -> Ending:
        visits = (visit for ending in self._endings for visit in ending.visits)
        zones = {name: each for ending in self._endings for name, each in ending.zones.items()}
        return Ending(sorted(visits, key=attrgetter("zone")), zones)

    def _share(self, index: int) -> Player:
        whole = self._player
        owners = {zone: place % self._count for place, zone in enumerate(sorted(whole.tape.zones))}
        owns, tape = partial(_owns, owners, index), replace(whole.tape, entries=iter(()))
        labels = [span for span in whole.labels if owns(span.zone)]
        return Player(tape, labels, whole.known, whole.changes, whole.only, owns=owns)

    def _batches(self) -> Iterator[Batch]:
        """What comes before any damage is played."""
        batch: Batch = []
        try:
            for entry in self._player.tape.entries:
                if len(batch) == _BATCH:
                    yield batch
                    batch = []
                batch.append(entry)
        except InputError as error:
            self._damage = error
        if batch:
            yield batch


class _Hand:
    """A worker, which goes on with what it was asked whether or not its answers are taken."""

    def __init__(self) -> None:
        self._worker, self._thread = WorkerProcess(work), ThreadPoolExecutor(1, "share")

    def ask(self, what: Player | Batch) -> Future[Any]:
        return self._thread.submit(self._exchange, what)

    def close(self) -> None:
        self._worker.process.kill()
        self._thread.shutdown(cancel_futures=True)
        self._worker.close()

    def _exchange(self, what: Player | Batch) -> Any:
        try:
            self._worker.pipe.send(what)
            answer = self._worker.pipe.recv()
        except GONE:
            status = self._worker.process.wait()
            raise InputError(f"a worker process ended with status {status}") from None
        if isinstance(answer, str):
            raise InputError(answer)
        return answer


def _merged(answers: list[Future[Any]]) -> Iterator[tuple[int, Result]]:
    for _, tick, result in heapq.merge(*(each.result() for each in answers), key=itemgetter(0)):
        yield tick, result


def work(pipe: Connection) -> None:
    """The worker's side. It answers a batch with its results, and an empty one with its ending."""
    results: list[tuple[tuple[int, int], int, Result]] = []
    place = 0  # of the entry in its batch

    def entries() -> Iterator[tuple[int, Entry]]:
        nonlocal place
        while True:
            pipe.send(results)
            results.clear()
            if not (batch := pipe.recv()):
                return
            for place in range(len(batch)):
                yield batch[place]

    player: Player = pipe.recv()
    player.tape = replace(player.tape, entries=entries())
    try:
        for moment, result in player.play():
            results.append(((place, player.core.numbers.popleft()), moment.tick, result))
    except InputError as error:
        pipe.send(str(error))
    else:
        pipe.send(player.ending())


def _owns(owners: Mapping[str, int], index: int, zone: str) -> bool:
    return owners.get(zone, 0) == index
