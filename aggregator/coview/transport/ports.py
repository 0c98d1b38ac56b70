"""The aggregator's three ZeroMQ sockets. With a keyring, all use CURVE, and fail closed."""

import contextlib
import threading
from socket import socket as Socket
from typing import NamedTuple

import zmq
from zmq.utils import z85

from coview.transport.connections import Connections
from coview.transport.keyring import Keyring
from coview.types.results import Result
from coview_shared.errors import InputError
from coview_shared.settings import AggregatorSettings
from coview_shared.sockets import make_socket

# What is read from one socket before the rest of the loop has its turn. It is all kept until then.
_BATCH, _BATCH_BYTES = 10_000, 4 * 2**20


class Arrival(NamedTuple):
    sender: str  # a public key, or without keys the connection's number
    route: bytes | None  # None for the observation socket
    data: bytes
    whole: bool  # it was one frame, as every message must be


class Ports:
    """Any thread may `publish`. The rest belongs to one."""

    def __init__(self, settings: AggregatorSettings, keyring: Keyring | None) -> None:
        self._host, self._keyring = settings.host, keyring
        self.connections, self._publishing = Connections(), threading.Lock()
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        # The authenticator comes first: without one, a CURVE server lets everybody in.
        self._authenticator = self._context.socket(zmq.REP)
        self._authenticator.bind("inproc://zeromq.zap.01")
        self._control, self._observations, self._results = map(
            self._socket, (zmq.ROUTER, zmq.SUB, zmq.PUB)
        )
        self._observations.subscribe(b"")
        self.node_port = self._bind(self._control, "node_port", settings.node_port)
        self.observation_port = self._bind(
            self._observations, "observation_port", settings.observation_port
        )
        self.results_port = self._bind(self._results, "results_port", settings.results_port)
        self._results_bound = True
        self._poller, self._urgent = zmq.Poller(), zmq.Poller()
        self._poller.register(self._observations, zmq.POLLIN)
        self.wake_on(self._authenticator)
        self.wake_on(self._control)

    def wake_on(self, bell: "Socket | zmq.Socket[bytes]") -> None:
        """Neither `receive` nor `let_gather` will wait while this is readable."""
        for poller in (self._poller, self._urgent):
            poller.register(bell, zmq.POLLIN)

    def let_gather(self, seconds: float) -> None:
        """Wait, for as long as nothing but observations comes."""
        self._urgent.poll(int(seconds * 1000))

    def receive(self, seconds: float) -> list[Arrival]:
        arrivals: list[Arrival] = []
        for socket, _ in self._poller.poll(int(seconds * 1000)):
            if socket is self._authenticator:
                self._authenticate()
            elif socket in (self._control, self._observations):
                arrivals += self._batch(socket)
        return arrivals

    def send(self, route: bytes, data: bytes) -> None:
        self._control.send_multipart([route, data])

    def publish(self, result: Result) -> None:
        frames = [result.zone.encode() + b"/", result.to_json().encode()]
        with self._publishing:
            if not self._results_bound:  # the old socket lets go of the port in its own time
                with contextlib.suppress(zmq.ZMQError):
                    self._results.bind(self._endpoint(self.results_port))
                    self._results_bound = True
            self._results.send_multipart(frames)

    def drop_subscribers(self) -> None:
        """A key is checked only at connecting, so make them all connect again."""
        with self._publishing:
            self.connections.unwatch(self._results)
            self._results.close()
            self._results, self._results_bound = self._socket(zmq.PUB), False

    def close(self) -> None:
        self._context.destroy(linger=0)

    def _batch(self, socket: "zmq.Socket[bytes]") -> list[Arrival]:
        arrivals, size = list[Arrival](), 0
        with contextlib.suppress(zmq.Again):
            while len(arrivals) < _BATCH and size < _BATCH_BYTES:
                arrivals.append(self._read(socket))
                size += len(arrivals[-1].data)
        return arrivals

    def _read(self, socket: "zmq.Socket[bytes]") -> Arrival:
        route = socket.recv(zmq.NOBLOCK) if socket is self._control else None
        frame = socket.recv(zmq.NOBLOCK, copy=False)
        connection = int(frame.get(zmq.SRCFD))
        sender = frame.get("User-Id") if self._keyring else connection
        if frame.more:
            self.connections.cut(connection)
            while socket.rcvmore:
                socket.recv()
        else:
            self.connections.delivered(connection)
        return Arrival(str(sender), route, frame.bytes, not frame.more)

    def _authenticate(self) -> None:
        version, request, _, _, _, mechanism, *credentials = self._authenticator.recv_multipart()
        key = z85.encode(credentials[0]) if mechanism == b"CURVE" else b""
        known = self._keyring is not None and key.decode() in self._keyring.nodes
        self._authenticator.send_multipart(
            [version, request, b"200" if known else b"400", b"", key, b""]
        )

    def _socket(self, kind: int) -> "zmq.Socket[bytes]":
        socket = make_socket(self._context, kind)
        socket.ipv6 = ":" in self._host
        socket.rcvhwm, socket.sndhwm = 200, 1000
        # Only to free what dead peers hold. Nodes notice silence by the probes, at less cost.
        socket.heartbeat_ivl, socket.heartbeat_timeout = 60_000, 30_000
        if self._keyring:
            socket.curve_server, socket.curve_secretkey = True, self._keyring.secret
            socket.zap_domain = b"coview"
        self.connections.watch(socket)
        return socket

    def _endpoint(self, port: int) -> str:
        return f"tcp://{f'[{self._host}]' if ':' in self._host else self._host}:{port or '*'}"

    def _bind(self, socket: "zmq.Socket[bytes]", setting: str, port: int) -> int:
        try:
            socket.bind(self._endpoint(port))
        except zmq.ZMQError as error:
            self.close()
            raise InputError(
                f"cannot listen on {self._host}, port {port}: {zmq.strerror(error.errno or 0)}. "
                f"See the settings aggregator.host and aggregator.{setting}."
            ) from None
        return int(socket.getsockopt_string(zmq.LAST_ENDPOINT).rpartition(":")[2])
