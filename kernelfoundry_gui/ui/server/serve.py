"""Starting the app: one process, one port, behind the guard. NiceGUI is imported only once the port is ours."""

import gc
import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from kernelfoundry_gui.ui.context import AppContext
from kernelfoundry_gui.ui.server import native
from kernelfoundry_gui.ui.server.address import is_loopback, listen, url_of
from kernelfoundry_gui.ui.server.guard import Guard, SafeHeaders
from kernelfoundry_gui.ui.server.shutdown import stopping
from kernelfoundry_gui.ui.server.system_browser import open_in_browser

__all__ = ["is_loopback", "serve"]

_TITLE = "kernelfoundry-gui"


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
            with _quick_imports():
                from kernelfoundry_gui.ui.server.asgi import Server, build_app
            pages = build_app(replace(context, confined=True) if token else context, _TITLE, bool(token))

            def announce() -> None:
                print(f"{_TITLE} is at {url} (Ctrl-C stops it)", flush=True)
                if token:
                    note = "Other machines can connect with this token, at this machine's name or address."
                    print(note, "The connection is not encrypted.", file=sys.stderr)
                if open_browser and not context.native:
                    open_in_browser(url)

            server = Server(SafeHeaders(Guard(pages, host, port, token)), announce, stopped)
            if context.native:
                threading.Thread(target=server.run, args=([listener],)).start()
                # The socket listens already, so the window's first request waits for the server.
                native.show(_TITLE, url, context.workspace.sources.inputs, stopped)
                stopped.set()
                server.finished.wait()
            else:
                server.run([listener])


@contextmanager
def _quick_imports() -> Iterator[None]:
    """Leaves out two costs that buy nothing: an HTTP client, and searching new modules for garbage."""
    # Socket.IO imports it if it can, for its client. We run only its server.
    hidden = "aiohttp" not in sys.modules
    if hidden:
        sys.modules["aiohttp"] = None  # type: ignore[assignment]
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        if hidden:
            del sys.modules["aiohttp"]
