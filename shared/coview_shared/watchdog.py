"""Tells systemd that the program has started, and that its main loop still turns."""

import contextlib
import os
import re
import socket
import time


class Watchdog:
    """Does nothing outside systemd."""

    def __init__(self) -> None:
        # Taken out of the environment, so that no child process speaks for this one.
        self._address = re.sub("^@", "\0", os.environ.pop("NOTIFY_SOCKET", ""))
        self._fed: float | None = None

    def feed(self) -> None:
        if self._address and (self._fed is None or time.monotonic() - self._fed > 1):
            with (
                socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel,
                contextlib.suppress(OSError),
            ):
                channel.sendto(b"READY=1\nWATCHDOG=1", socket.MSG_DONTWAIT, self._address)
                self._fed = time.monotonic()
