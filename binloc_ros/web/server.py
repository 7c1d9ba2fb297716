"""Serves the page from a thread of its own. Whatever a browser sends is thrown away."""

import asyncio
import mimetypes
import os
import re
import socket
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from aiohttp import web

from binloc_ros.core.errors import BinlocError
from binloc_ros.display.monitor import Monitor
from binloc_ros.web.feed import Feed, History

_PAGE = Path(__file__).with_name("page")
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)
"""With any port, since a tunnel's end may have another."""
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_PERIOD_S = 0.08
_HEARTBEAT_S = 10.0
_WAITING_PIECES = 100
"""Of speech, for one listener. A slower one misses some."""

_Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]


class Server:
    """A context manager. The thread that feeds `monitor` hands over, and never waits for it."""

    def __init__(self, monitor: Monitor, port: int) -> None:
        """Port 0 is any that is free."""
        try:
            self._socket = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            cause = os.strerror(error.errno or 0).lower()
            raise BinlocError(f"cannot serve on port {port}: {cause}; try --web 0") from None
        self.port = self._socket.getsockname()[1]
        self.url = f"http://localhost:{self.port}"
        self.visited = threading.Event()
        """Set once the page has been opened."""
        self._monitor, self._history = monitor, History()
        self._loop, self._closing = asyncio.new_event_loop(), asyncio.Event()
        self._watcher = self._handing_to(self._history.add)
        self._thread = threading.Thread(target=self._run, name="web", daemon=True)

    def __enter__(self) -> "Server":
        self._monitor.watchers += (self._watcher,)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._monitor.watchers = _without(self._monitor.watchers, self._watcher)
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    def _handing_to(self, take: Callable[[Any], None]) -> Callable[[Any], object]:
        """What another thread may call, to have `take` run on the server's."""
        return lambda item: self._loop.call_soon_threadsafe(take, item)

    def _run(self) -> None:
        self._loop.run_until_complete(self._serve())
        self._loop.close()

    async def _serve(self) -> None:
        app = web.Application(middlewares=[_only_our_page])
        app.router.add_get("/", _file(_PAGE / "index.html"))
        for path in _PAGE.iterdir():
            app.router.add_get(f"/{path.name}", _file(path))
        app.router.add_get("/live", _stream(self._send_live))
        app.router.add_get("/speech", _stream(self._send_speech))
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, self._socket).start()
        await self._closing.wait()
        await runner.cleanup()

    async def _send_live(self, viewer: web.WebSocketResponse) -> None:
        self.visited.set()
        feed = Feed(self._monitor, self._history)
        while True:
            await viewer.send_str(feed.next())
            await asyncio.sleep(_PERIOD_S)

    async def _send_speech(self, viewer: web.WebSocketResponse) -> None:
        """As float32 at 16 kHz."""
        pieces: asyncio.Queue[np.ndarray] = asyncio.Queue(_WAITING_PIECES)

        def offer(samples: np.ndarray) -> None:
            with suppress(asyncio.QueueFull):
                pieces.put_nowait(samples)

        listener = self._handing_to(offer)
        self._monitor.listeners += (listener,)
        try:
            while True:
                await viewer.send_bytes((await pieces.get()).astype("<f4").tobytes())
        finally:
            self._monitor.listeners = _without(self._monitor.listeners, listener)


@web.middleware
async def _only_our_page(request: web.Request, handler: _Handler) -> web.StreamResponse:
    """Another site can make a browser call loopback, or point a name of its own at it."""
    host = request.headers.get("Host", "")
    if not _LOOPBACK.fullmatch(host):
        raise web.HTTPForbidden(text="Open this page as localhost, through an ssh tunnel.")
    if request.headers.get("Origin") not in (None, f"http://{host}"):
        raise web.HTTPForbidden(text="This is not for other sites' pages.")
    return await handler(request)


def _file(path: Path) -> _Handler:
    body, (kind, _) = path.read_bytes(), mimetypes.guess_type(path)

    async def handle(_: web.Request) -> web.StreamResponse:
        return web.Response(body=body, content_type=kind, charset="utf-8", headers=_HEADERS)

    return handle


def _stream(send: Callable[[web.WebSocketResponse], Awaitable[None]]) -> _Handler:
    """A WebSocket on which `send` runs for as long as the browser is there."""

    async def send_until_cut_off(viewer: web.WebSocketResponse) -> None:
        with suppress(ConnectionError):
            await send(viewer)

    async def handle(request: web.Request) -> web.StreamResponse:
        viewer = web.WebSocketResponse(heartbeat=_HEARTBEAT_S, compress=False, max_msg_size=1024)
        await viewer.prepare(request)
        sending = asyncio.create_task(send_until_cut_off(viewer))
        try:
            async for _ in viewer:
                pass
        finally:
            sending.cancel()
        return viewer

    return handle


def _without(items: tuple, item: object) -> tuple:
    return tuple(other for other in items if other is not item)
