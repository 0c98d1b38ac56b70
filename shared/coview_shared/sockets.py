"""ZeroMQ sockets that drop what is old."""

import zmq

from coview_shared.messages import LARGEST_MESSAGE


def make_socket(context: "zmq.Context[zmq.Socket[bytes]]", kind: int) -> "zmq.Socket[bytes]":
    socket = context.socket(kind)
    socket.linger = 0
    socket.maxmsgsize = LARGEST_MESSAGE
    socket.reconnect_ivl, socket.reconnect_ivl_max = 100, 500
    # Left to itself, TCP would wait ever longer before it tried again after a partition.
    socket.connect_timeout, socket.handshake_ivl = 1_500, 10_000
    if kind == zmq.PUB:
        # The kernel's buffer would otherwise hold thousands of stale messages through a stall.
        socket.sndhwm, socket.sndbuf = 64, 8_192
        socket.immediate = True
    return socket
