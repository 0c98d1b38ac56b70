"""An HTTP camera: a stream of JPEGs, one picture for each request, or what else FFmpeg can play."""

import time
from collections.abc import Generator, Iterator
from http.client import HTTPResponse
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, OpenerDirector, Request, build_opener

from coview_node.media import Frame, Sense, Sound, SourceError
from coview_node.sources.mjpeg import LARGEST, START, JpegSplitter, newest_frames
from coview_node.sources.network.catching_up import LONGEST_GAP, CatchingUp, open_live
from coview_node.sources.network.login import Login
from coview_node.sources.network.trust import Trust
from coview_node.sources.pump import Pump
from coview_shared.addresses import CameraAddress

_PLAYLISTS = (b"#EXTM3U", b"<?xml", b"<MPD")


class WebCamera:
    def __init__(
        self,
        address: CameraAddress,
        trust: Trust,
        catching_up: CatchingUp,
        rate: float,
        size: tuple[int, int] | None,
    ) -> None:
        """`rate` is how often a second to ask, if a request gives one picture.

        `size` is the least at which JPEGs are decoded.
        """
        self._size = size
        self._address, self._trust, self._catching_up = address, trust, catching_up
        self._period = min(1 / rate, LONGEST_GAP)
        self._login = None if address.user is None else Login(address.user, address.password)

    def stream(self, senses: set[Sense]) -> Generator[Frame | Sound]:
        secure = self._address.scheme == "https"
        opener = build_opener(*([HTTPSHandler(context=self._trust.context())] if secure else []))
        response = self._get(opener)
        start, kind = response.peek(8), response.headers.get_content_type()
        if start.startswith((START, b"--")) or kind.startswith(("multipart/", "image/")):
            if "sound" in senses:
                response.close()
                raise SourceError("the stream has no sound")
            with Pump(self._pictures(opener, response), response.close) as pump:
                yield from newest_frames(pump, self._size)
        elif kind == "text/html":
            response.close()
            raise SourceError("it gives a web page. Use the address of the stream on that page.")
        elif response.length or start.startswith(_PLAYLISTS):  # FFmpeg must seek, or fetch more
            response.close()
            container = open_live(self._address.url, self._trust.ffmpeg_options)
            yield from self._catching_up.play(container, senses)
        else:
            yield from self._catching_up.play(open_live(_AsItComes(response), {}), senses)

    def _pictures(self, opener: OpenerDirector, response: HTTPResponse) -> Iterator[bytes]:
        """When a reply ends, ask again."""
        due = time.monotonic()
        while True:
            with response:
                yield from _pictures_in(response)
            due = max(due + self._period, time.monotonic())
            time.sleep(max(0, due - time.monotonic()))
            response = self._get(opener)

    def _get(self, opener: OpenerDirector, repeat: bool = False) -> HTTPResponse:
        target = self._address.target
        target = target if target.startswith("/") else f"/{target}"
        url = self._address.origin + target
        request = Request(url, headers={"User-Agent": "Coview", "Accept": "*/*"})
        if self._login and (answer := self._login.authorization("GET", target)):
            request.add_unredirected_header("Authorization", answer)
        try:
            response: HTTPResponse = opener.open(request, timeout=LONGEST_GAP)
        except HTTPError as error:
            error.close()
            if error.code != 401 or repeat or not self._login:
                raise
            self._login.accept(error.headers.get_all("WWW-Authenticate", ()))
            return self._get(opener, repeat=True)
        return response


class _AsItComes:
    """A reply's own `read` would wait for as many bytes as FFmpeg has room for."""

    def __init__(self, response: HTTPResponse) -> None:
        self.read: Any = response.read1


def _pictures_in(response: HTTPResponse) -> Iterator[bytes]:
    if response.headers.get_content_type() in ("image/png", "image/bmp", "image/webp"):
        yield response.read(LARGEST)
        return
    splitter, count = JpegSplitter(), 0
    while data := response.read1(1 << 18):
        for jpeg in splitter.feed(data):
            count += 1
            yield jpeg
    if not count:
        raise SourceError("its answer holds no whole picture")
