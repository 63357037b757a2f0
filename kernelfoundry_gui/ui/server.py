"""Starting the app: one process, one port, behind the guard."""

import secrets
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import uvicorn
from fastapi import FastAPI
from nicegui import run, ui
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp

from kernelfoundry_gui.ui import native
from kernelfoundry_gui.ui.address import is_loopback, listen, url_of
from kernelfoundry_gui.ui.browser import open_in_browser
from kernelfoundry_gui.ui.browsing import given_paths
from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.guard import Guard, SafeHeaders
from kernelfoundry_gui.ui.page import register_pages
from kernelfoundry_gui.ui.routes import install_routes
from kernelfoundry_gui.ui.shutdown import stopping

__all__ = ["is_loopback", "serve"]

_TITLE = "kernelfoundry-gui"
# A tab that a laptop's sleep or a slow tunnel cut off keeps its state this long.
_RECONNECT_SECONDS = 30.0
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">'
    '<rect width="32" height="32" rx="7" fill="#1f7fc4"/><circle cx="20" cy="20" r="3.5" fill="#fff"/>'
    '<path d="M5 25 16 9h11" fill="none" stroke="#fff" stroke-width="3.5" stroke-linecap="round"/></svg>'
)


def serve(
    context: AppContext, *, host: str = "127.0.0.1", port: int | None = None, open_browser: bool = True
) -> None:
    """Serve until Ctrl-C, SIGTERM or the closing of the native window, and then close the workspace."""
    with stopping(context.workspace.close) as stopped:
        if context.native:
            native.check_available()
        with listen(host, port) as listener:
            port = listener.getsockname()[1]
            token = None if is_loopback(host) else secrets.token_urlsafe(32)
            url = url_of(host, port) + (f"?token={token}" if token else "")
            pages = _build_app(replace(context, confined=True) if token else context, compress=bool(token))

            def announce() -> None:
                print(f"{_TITLE} is at {url} (Ctrl-C stops it)", flush=True)
                if token:
                    note = "Other machines can connect with this token, at this machine's name or address."
                    print(note, "The connection is not encrypted.", file=sys.stderr)
                if open_browser and not context.native:
                    open_in_browser(url)

            server = _Server(SafeHeaders(Guard(pages, host, port, token)), announce, stopped)
            if context.native:
                threading.Thread(target=server.run, args=([listener],)).start()
                # The socket listens already, so the window's first request waits for the server.
                native.show(_TITLE, url, context.workspace.sources.inputs, stopped)
                stopped.set()
                server.finished.wait()
            else:
                server.run([listener])


def _build_app(context: AppContext, compress: bool) -> ASGIApp:
    if context.confined:
        # Noted now, before any page can open or close a source.
        given_paths(context.workspace)
    register_pages(context)
    install_routes()
    # This only makes the process pool, which we never use, and whose tracker is a second process.
    run.setup = lambda: None
    outer = FastAPI(openapi_url=None)
    ui.run_with(
        outer,
        title=_TITLE,
        favicon=_ICON,
        dark=None,
        language="en-US",
        tailwind=False,
        show_welcome_message=False,
        reconnect_timeout=_RECONNECT_SECONDS,
        gzip_middleware_factory=(lambda app: GZipMiddleware(app, compresslevel=3)) if compress else None,
    )
    return outer


class _Server(uvicorn.Server):
    """Ours rather than `ui.run`'s, which can neither take a socket nor say when it listens."""

    def __init__(self, app: ASGIApp, on_started: Callable[[], None], stopped: threading.Event) -> None:
        config = uvicorn.Config(
            app,
            ws="wsproto",
            workers=1,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=1,
        )
        super().__init__(config)
        self._on_started, self._stopped = on_started, stopped
        self.finished = threading.Event()

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        try:
            super().run(sockets)
        finally:
            self._stopped.set()
            self.finished.set()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._on_started()

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._stopped.is_set()

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """`stopping` has them. Uvicorn would raise them again at the end, for a non-zero exit."""
        yield
