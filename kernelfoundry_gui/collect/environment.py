"""The environment that the profiled program gets."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

HIERARCHY_VARIABLE, FLAT = "ZE_FLAT_DEVICE_HIERARCHY", "FLAT"

_RANK_COUNTS = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")


def program_environment() -> dict[str, str]:
    """Return the user's environment, without what is there only for our sake."""
    environment = dict(os.environ)
    if _is_only_ours(environment.get("VIRTUAL_ENV")):
        del environment["VIRTUAL_ENV"]
    if _was_set_by_python(environment):
        del environment["LC_CTYPE"]
    # Counters need each tile to be a device.
    environment.setdefault(HIERARCHY_VARIABLE, FLAT)
    return environment


def launched_copies(environment: Mapping[str, str]) -> int:
    """Return how many copies of this process an MPI launcher started."""
    counts = (environment.get(name, "") for name in _RANK_COUNTS)
    return max((int(count) for count in counts if count.isdecimal()), default=1)


def _is_only_ours(virtual_environment: str | None) -> bool:
    """Return whether this is our own environment, whose `lib` unitrace would put on the library path.

    One that has shared libraries there also holds the user's GPU runtime, as with PyTorch, which needs that.
    """
    if not virtual_environment or os.path.realpath(virtual_environment) != os.path.realpath(sys.prefix):
        return False
    return not any(Path(virtual_environment, "lib").glob("*.so*"))


def _was_set_by_python(environment: Mapping[str, str]) -> bool:
    """Return whether Python added `LC_CTYPE`, as it does when it starts in the C locale."""
    with suppress(OSError):
        at_start = Path("/proc/self/environ").read_bytes().split(b"\0")
        was_given = any(entry.startswith(b"LC_CTYPE=") for entry in at_start)
        return not was_given and environment.get("LC_CTYPE") in ("C.UTF-8", "C.utf8", "UTF-8")
    return False
