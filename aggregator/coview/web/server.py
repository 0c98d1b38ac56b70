"""Serves the API on a thread of its own."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI

from coview.outputs.broadcast import Broadcast
from coview_shared.errors import InputError


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error.strerror}. "
            "Choose another with --set aggregator.http_port=PORT."
        ) from None


@contextmanager
def serving(api: FastAPI, listener: socket.socket, broadcast: Broadcast) -> Iterator[None]:
    config = uvicorn.Config(
        api,
        log_config=None,
        log_level="critical",
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=1,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        broadcast.closed = server.should_exit = True
        thread.join(2)
