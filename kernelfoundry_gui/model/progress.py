"""Progress of long loads, and their cancellation, without a parameter on every reader."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]

_listener: ContextVar[Listener | None] = ContextVar("progress_listener", default=None)


class Cancelled(Exception):
    """Raised by a listener to stop the load that reports to it."""


def report_progress(label: str, fraction: float) -> None:
    """Say how far the work on `label` is, from 0 to 1. May raise `Cancelled`."""
    if listener := _listener.get():
        listener(label, min(fraction, 1.0))


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
