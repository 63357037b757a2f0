"""The log that marks a folder as one run of `collect`: a JSON object a line, so that a script can add to it."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

FORMAT_VERSION = 1
FORMAT_KEY = "kernelfoundry_gui_run"
LOG_NAME, DEVICES_NAME = "run.jsonl", "devices.txt"


class RunHeader(msgspec.Struct, frozen=True):
    version: int = msgspec.field(name=FORMAT_KEY)
    started: int
    """Seconds since the epoch. Unlike a file's time, this outlives a copy."""
    passes: tuple[str, ...]
    """The passes that were planned."""
    kernels: str | None = None
    """The filter that chose which kernels have counters."""


class PassOutcome(msgspec.Struct, frozen=True):
    name: str = msgspec.field(name="pass")
    exit_code: int
    kept: bool


@dataclass(frozen=True)
class RunLog:
    header: RunHeader
    outcomes: Sequence[PassOutcome]
