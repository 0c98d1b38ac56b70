"""ZeroMQ sockets that drop what is old, and notice a peer that has frozen."""

import zmq

from coview_shared.messages import LARGEST_MESSAGE


def make_socket(context: "zmq.Context[zmq.Socket[bytes]]", kind: int) -> "zmq.Socket[bytes]":
    socket = context.socket(kind)
    socket.linger = 0
    socket.ipv6 = True
    socket.maxmsgsize = LARGEST_MESSAGE
    socket.reconnect_ivl, socket.reconnect_ivl_max = 100, 500
    socket.heartbeat_ivl, socket.heartbeat_timeout = 5_000, 4_000
    if kind == zmq.PUB:
        # The kernel's buffer would otherwise hold thousands of stale messages through a stall.
        socket.sndhwm, socket.sndbuf = 64, 8_192
        socket.immediate = True
    return socket
