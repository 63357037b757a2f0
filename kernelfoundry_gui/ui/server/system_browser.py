"""Opening the user's browser, where there is one."""

import os
import sys
import threading
import webbrowser
from pathlib import PurePath

# These would take over the terminal, and cannot show the page.
_TEXT_BROWSERS = {"www-browser", "links", "links2", "elinks", "lynx", "w3m"}


def has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def open_in_browser(url: str) -> None:
    # Remote editors set BROWSER to a helper that opens the URL on the user's own machine.
    if has_display() or os.environ.get("BROWSER"):
        threading.Thread(target=_open, args=(url,), daemon=True).start()


def _open(url: str) -> None:
    try:
        browser = webbrowser.get()
    except webbrowser.Error:
        return
    # `webbrowser.open` would go on to the text browsers when the first choice fails.
    if PurePath(getattr(browser, "name", "").partition(" ")[0]).name not in _TEXT_BROWSERS:
        browser.open(url, new=2)
