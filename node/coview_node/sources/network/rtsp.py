"""Opens an RTSP camera in whichever way it allows."""

from collections.abc import Generator

import av
from av.container import InputContainer

from coview_node.media import Frame, Sense, Sound
from coview_node.sources.network.catching_up import CatchingUp, open_live
from coview_node.sources.network.relay import Relay
from coview_node.sources.network.trust import Trust
from coview_shared.addresses import CameraAddress

_UDP_ROOM = 4 * 2**20  # bytes; a key frame comes all at once
# Servers refuse a transport in many ways. These errors say that something else is wrong.
_NOT_THE_TRANSPORT = (av.HTTPUnauthorizedError, av.HTTPNotFoundError, av.ExitError, ConnectionError)


class RtspCamera:
    def __init__(self, address: CameraAddress, trust: Trust, catching_up: CatchingUp) -> None:
        self._address, self._trust, self._catching_up = address, trust, catching_up
        self._relayed = address.scheme == "rtsps"  # or FFmpeg's own login was refused

    def stream(self, senses: set[Sense]) -> Generator[Frame | Sound]:
        return self._catching_up.play(self._open(), senses)

    def _open(self) -> InputContainer:
        """TCP comes first, since it loses nothing. UDP would carry media past TLS."""
        try:
            return self._open_over("tcp")
        except av.FFmpegError as error:
            if isinstance(error, _NOT_THE_TRANSPORT) or self._address.scheme == "rtsps":
                raise
        return self._open_over("udp")

    def _open_over(self, transport: str) -> InputContainer:
        options = self._trust.ffmpeg_options | {"rtsp_transport": transport}
        if transport == "udp":
            options["buffer_size"] = str(_UDP_ROOM)
        if not self._relayed:
            try:
                return open_live(self._address.url, options)
            except av.HTTPUnauthorizedError:
                if self._address.user is None:
                    raise
                self._relayed = True
        relay = Relay(self._address, self._trust)
        try:
            return open_live(relay.url, options | {"user_agent": relay.secret})
        except av.FFmpegError as error:
            raise relay.failure or error from None
