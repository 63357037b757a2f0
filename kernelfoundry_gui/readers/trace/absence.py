"""Why a trace gives no GPU work: none was recorded, it was lost, or another tool wrote the trace."""

import re
from dataclasses import dataclass

from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.readers.trace.events import DEVICE_CATEGORY, HOST_CATEGORY, EventScanner
from kernelfoundry_gui.readers.trace.handles import JsonTrace

_COLLECT = "unitrace --chrome-kernel-logging ./app"
_PYTORCH_KEY = re.compile(rb'"(?:schemaVersion|deviceProperties|External id)"\s*:')
_PYTORCH_CATEGORIES = {"kernel", "gpu_memcpy", "gpu_memset", "python_function", "user_annotation"}


@dataclass(frozen=True)
class Absence:
    """The reason why a trace gives no device events."""

    error: InputError
    is_foreign: bool = False
    """Another tool wrote the trace, so it may hold GPU work that is not read."""
    is_damaged: bool = False


def absence_of_work(trace: JsonTrace, *, has_tables: bool) -> Absence | None:
    """Return why the trace gives no device events, or None if it has some, without parsing a long one.

    Beside tables, a trace that marks any event as the device's is not parsed at all.
    Raises `InputError` where the trace's bytes cannot be read.
    """
    is_marked = trace.mentions(f'"{DEVICE_CATEGORY}"'.encode())
    if is_marked and has_tables:
        return None
    start = trace.preview()
    if is_marked and (not start.complete or start.on_device.any()):
        return None
    if not is_marked and (cause := _foreign_cause(trace.head())):
        remedy = f"On an Intel GPU, collect with: {_COLLECT}"
        return Absence(InputError(trace.origin, cause, remedy), is_foreign=True)
    if start.gaps:
        cause = "is cut off or damaged, and no GPU work is left in it"
        remedy = f"Check that the program ends normally, then collect again with: {_COLLECT}"
        return Absence(InputError(trace.origin, cause, remedy), is_damaged=True)
    cause = f"is a trace with no GPU work: it holds {'only host events' if len(start) else 'no timed events'}"
    remedy = f"Check that the program runs a kernel on the GPU, and collect with: {_COLLECT}"
    return Absence(InputError(trace.origin, cause, remedy))


def _foreign_cause(head: bytes) -> str | None:
    """Return what a trace is, if its start shows that unitrace did not write it."""
    batches = EventScanner().scan([head], to_end=False)
    categories = {event.cat for events in batches for event in events if event.ph in ("X", "B")}
    if _PYTORCH_KEY.search(head) or categories & _PYTORCH_CATEGORIES:
        return "is a PyTorch profiler trace, which is not read"
    if categories - {HOST_CATEGORY}:
        return (
            "is a trace from a tool other than unitrace, such as onetrace, which is not read: "
            "nothing in it marks which events ran on the GPU"
        )
    return None
