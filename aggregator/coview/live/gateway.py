"""The sockets that nodes connect to, and the probes that keep their clocks fitted."""

import contextlib
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import zmq

from coview.results import Result
from coview_shared.errors import InputError
from coview_shared.messages import SECOND, Message, Probe, encode
from coview_shared.settings import AggregatorSettings
from coview_shared.sockets import make_socket

_FIRST_PROBES, _QUICK, _SLOW = 8, SECOND // 10, 2 * SECOND
_BATCH = 200  # messages read from one socket before the other has its turn


@dataclass
class _Peer:
    route: bytes
    probes: int = 0
    probe_due: int = 0


class Gateway:
    """`post` may be called from any thread; the rest belongs to one."""

    def __init__(self, settings: AggregatorSettings) -> None:
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        self._control = make_socket(self._context, zmq.ROUTER)
        self._observations = make_socket(self._context, zmq.SUB)
        self._observations.subscribe(b"")
        self._peers: dict[int, _Peer] = {}
        self._posted: deque[tuple[int, Message]] = deque()
        self._poller = zmq.Poller()
        self.node_port = self._bind(self._control, "node_port", settings.node_port)
        self.observation_port = self._bind(
            self._observations, "observation_port", settings.observation_port
        )

        self._results = make_socket(self._context, zmq.PUB)
        self._results.sndhwm = 1000
        self.results_port = self._bind(self._results, "results_port", settings.results_port)
        self._poller.register(self._control, zmq.POLLIN)
        self._poller.register(self._observations, zmq.POLLIN)

    def publish(self, result: Result) -> None:
        """Callers must take turns."""
        self._results.send_multipart([result.zone.encode() + b"/", result.to_json().encode()])

    def receive(self, seconds: float) -> Iterator[tuple[bytes | None, bytes]]:
        """Yield the route, which observations lack, and the message."""
        for socket, _ in self._poller.poll(int(seconds * 1000)):
            with contextlib.suppress(zmq.Again):
                for _ in range(_BATCH):
                    frames = socket.recv_multipart(zmq.NOBLOCK)
                    yield frames[0] if socket is self._control else None, frames[-1]

    def meet(self, boot: int, route: bytes) -> None:
        if boot not in self._peers or self._peers[boot].route != route:
            self._peers[boot] = _Peer(route)

    def post(self, boot: int, message: Message) -> None:
        self._posted.append((boot, message))

    def send_posted(self) -> None:
        while self._posted:
            boot, message = self._posted.popleft()
            if boot in self._peers:
                self._control.send_multipart([self._peers[boot].route, encode(message)])

    def probe(self, now: int, known: Collection[int]) -> None:
        """Probe one node that is due, so that the stamp is fresh and echoes do not queue."""
        for boot, peer in self._peers.items():
            if boot not in known:
                del self._peers[boot]
                return
            if peer.probe_due <= now:
                peer.probes += 1
                peer.probe_due = now + (_QUICK if peer.probes < _FIRST_PROBES else _SLOW)
                self._control.send_multipart([peer.route, encode(Probe(sent=now))])
                return

    def next_probe(self) -> int | None:
        return min((peer.probe_due for peer in self._peers.values()), default=None)

    def close(self) -> None:
        self._context.destroy(linger=0)

    def _bind(self, socket: "zmq.Socket[bytes]", setting: str, port: int) -> int:
        socket.ipv6 = False
        try:
            socket.bind(f"tcp://127.0.0.1:{port or '*'}")
        except zmq.ZMQError as error:
            self.close()
            raise InputError(
                f"cannot listen on port {port}: {zmq.strerror(error.errno or 0)}. "
                f"Choose another with --set aggregator.{setting}=PORT."
            ) from None
        return int(socket.getsockopt_string(zmq.LAST_ENDPOINT).rpartition(":")[2])
