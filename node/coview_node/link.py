"""The node's two sockets. Nothing here ever waits for the aggregator."""

import contextlib
import logging
import threading
import time

import zmq
from zmq.utils.monitor import recv_monitor_message

from coview_shared.errors import ProtocolError
from coview_shared.messages import Message, Observation, decode, encode
from coview_shared.sockets import make_socket

_SILENCE = 6.0  # seconds without a probe after which the link is made afresh

log = logging.getLogger(__name__)


class Link:
    """`publish` may be called from any thread; the rest belongs to one."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._context: zmq.Context[zmq.Socket[bytes]] = zmq.Context()
        self._lock = threading.Lock()
        self._observations: zmq.Socket[bytes] | None = None
        self._port = 0
        self.fresh = False  # newly connected, and so owing a hello
        self._connect()

    def publish(self, observation: Observation) -> None:
        data = encode(observation)
        with self._lock:
            if self._observations:
                self._observations.send(data)

    def publish_to(self, port: int) -> None:
        if port == self._port:
            return
        with self._lock:
            if self._observations:
                self._observations.close()
            self._observations, self._port = make_socket(self._context, zmq.PUB), port
            self._observations.connect(f"tcp://{self._address.rpartition(':')[0]}:{port}")

    def send(self, message: Message) -> None:
        with contextlib.suppress(zmq.Again):
            self._control.send(encode(message), zmq.NOBLOCK)

    def receive(self, seconds: float) -> Message | None:
        ready = dict(self._poller.poll(round(seconds * 1000)))
        if self._monitor in ready:
            recv_monitor_message(self._monitor)
            self.fresh = True
        if self._control in ready:
            self._heard = time.monotonic()
            try:
                return decode(self._control.recv())
            except ProtocolError as error:
                log.warning("ignored a message from the aggregator: %s", error)
        elif time.monotonic() - self._heard > _SILENCE:
            self._monitor.close()
            self._control.close()
            self._connect()
        return None

    def close(self) -> None:
        with self._lock:
            self._observations = None
            self._context.destroy(linger=0)

    def _connect(self) -> None:
        self._control = make_socket(self._context, zmq.DEALER)
        self._monitor = self._control.get_monitor_socket(
            zmq.EVENT_HANDSHAKE_SUCCEEDED, f"inproc://monitor-{time.monotonic_ns()}"
        )
        self._control.connect(f"tcp://{self._address}")
        self._poller = zmq.Poller()
        self._poller.register(self._control, zmq.POLLIN)
        self._poller.register(self._monitor, zmq.POLLIN)
        self._heard, self._port = time.monotonic(), 0
