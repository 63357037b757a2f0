"""Links from Review to the window."""

from urllib.parse import urlencode


def window_link(item: str, **choices: str | None) -> str:
    """Return the window's URL for an item, relative to Review's. Choices that are None are left out."""
    chosen = {name: value for name, value in choices.items() if value is not None}
    return "./?" + urlencode({"item": item, **chosen}, safe=":/", errors="replace")
