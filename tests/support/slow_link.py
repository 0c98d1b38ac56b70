"""A slow link to a port on loopback."""

import asyncio
import contextlib
import threading
import time


class SlowLink:
    """Each direction of each connection has this delay in seconds, and so many bytes a second.

    `held` maps the start of a request to the seconds by which it is delayed beyond that.
    """

    def __init__(self, port, delay=0.0, rate=1e9):
        self._port, self._delay, self._rate, self.held = port, delay, rate, {}
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        starting = asyncio.start_server(self._relay, "127.0.0.1", 0)
        self._server = asyncio.run_coroutine_threadsafe(starting, self._loop).result()
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def close(self):
        async def end():
            self._server.close()
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(end(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _relay(self, reader, writer):
        with contextlib.suppress(OSError, asyncio.CancelledError), contextlib.closing(writer):
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
            with contextlib.closing(far_writer):
                await asyncio.gather(self._pipe(reader, far_writer), self._pipe(far_reader, writer))

    async def _pipe(self, reader, writer):
        waiting = asyncio.Queue(64)

        async def take():
            data = True
            while data:
                data = await reader.read(16_384)
                held = sum(more for start, more in self.held.items() if data.startswith(start))
                await waiting.put((time.monotonic() + self._delay + held, data))

        async def give():
            while (item := await waiting.get())[1]:
                await asyncio.sleep(max(0, item[0] - time.monotonic()) + len(item[1]) / self._rate)
                writer.write(item[1])
                await writer.drain()
            writer.close()

        await asyncio.gather(take(), give())
