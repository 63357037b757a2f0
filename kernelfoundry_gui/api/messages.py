"""Warnings and errors as a Python caller should get them."""

import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FrameType

from kernelfoundry_gui.model.errors import InputError

_FLAG = re.compile(
    r"(?<!\S)--(reference-id|reference|id|device|benchmark|arch|unit|iterations|totals)(?![\w-])"
)


class ProfileWarning(UserWarning):
    """Something to know before trusting a figure: modelled data, wrong results, an unknown device."""


def for_python(message: str) -> str:
    """With our keyword arguments in place of the command line's flags."""
    return _FLAG.sub(lambda flag: f"`{flag[1].replace('-', '_')}`", message)


@contextmanager
def python_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(*map(for_python, (error.source, error.cause, error.remedy))) from None


def warn(messages: Iterable[str]) -> None:
    """Attributed to the caller's own line."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__", "").startswith("kernelfoundry_gui."):
        level, frame = level + 1, frame.f_back
    for message in dict.fromkeys(messages):
        warnings.warn(message, ProfileWarning, stacklevel=level)
