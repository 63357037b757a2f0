"""The error for bad input, and the exit code of a program that it ends."""

from collections.abc import Iterable
from pathlib import PurePath

from kernelfoundry_gui.support.dropped import as_user_knows
from kernelfoundry_gui.support.units import listed

CHECK_FAILED = 1
"""The exit code for a check that was made and failed."""
NO_RESULT = 2
"""The exit code for bad input or any other failure."""


class InputError(Exception):
    """Input that cannot be used: which input, why, and what to do about it.

    An agent acts on `remedy`, so it never holds a profile's text. Names to choose from go in `choices`, with
    `count` if they are only the first of more. What a program printed goes in `log`.
    """

    def __init__(
        self,
        source: object,
        cause: str,
        remedy: str = "",
        *further: str,
        choices: Iterable[str] = (),
        count: int | None = None,
        log: Iterable[str] = (),
    ) -> None:
        self.source = str(as_user_knows(source) if isinstance(source, PurePath) else source)
        super().__init__(self.source, cause, remedy, *further)
        self.cause = cause
        self.remedy = "\n".join([remedy, *further])
        self.choices, self.log = list(dict.fromkeys(choices)), list(log)
        self.count = count or len(self.choices)
        if self.choices:
            remedy = f"{remedy.rstrip('.')}: {listed([*map(repr, self.choices)], count=self.count)}."
        first = f"{self.source}: {cause.rstrip('.')}. {remedy}".rstrip()
        self.lines = [first, *further, *(f"| {line}" for line in self.log)]

    def __str__(self) -> str:
        return "\n".join(self.lines)


class AccessError(InputError):
    """A file was refused, or a database is locked. Another try may succeed though nothing has changed."""
