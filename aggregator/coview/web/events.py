"""Results as server-sent events."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator

from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.types import Receive, Scope, Send

from coview.outputs.broadcast import MOST_READERS, Broadcast
from coview.types.results import Result

_KEEP_ALIVE = 10.0  # seconds; readers and proxies give up on a stream that stays silent


class EventStream(Response):
    """It takes its place among the readers before it answers, so a burst cannot pass the limit."""

    def __init__(self, broadcast: Broadcast, zone: str | None) -> None:
        super().__init__()
        self._broadcast, self._zone = broadcast, zone

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._broadcast.reader() as backlog:
            answer: Response
            if backlog is None:
                detail = f"too many event streams are open; the limit is {MOST_READERS}"
                answer = JSONResponse({"detail": detail}, 503)
            else:
                answer = StreamingResponse(self.events(backlog), media_type="text/event-stream")
            await answer(scope, receive, send)

    async def events(self, backlog: deque[Result]) -> AsyncIterator[str]:
        """It looks for news, so that a zone need not wake anything."""
        yield "retry: 1000\n\n"
        sent = time.monotonic()
        while not self._broadcast.closed:
            results = [backlog.popleft() for _ in range(len(backlog))]
            text = "".join(
                f"data: {r.to_json()}\n\n" for r in results if self._zone in (None, r.zone)
            )
            if text or time.monotonic() - sent >= _KEEP_ALIVE:
                sent = time.monotonic()
                yield text or ":\n\n"
            await asyncio.sleep(0.03)
