"""The plain columns of a record, from a file or a database, whatever type each was stored in."""

import math
import re
from collections.abc import Mapping

from kernelfoundry_gui.model.catalog import Entry, SourceCode

ENTRY_COLUMNS = (
    *("id", "uuid", "parent_uuid", "task_name", "job_name"),
    *("status", "trial", "improve_over_native", "job_id"),
)
CODE_COLUMNS = ("output_code", "input_code", "output_language", "input_language", "eval_log")
INCORRECT = ("compiled", "error")
UNNAMED_TASK = "(unnamed task)"

_LONGEST_REASON = 400
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_ERROR_LINES = (
    re.compile(r"\berror\s*:", re.I),
    re.compile(r"\w(?:Error|Exception)\b|\berror\b|\bfailed\b", re.I),
)


def as_text(stored: object) -> str | None:
    if isinstance(stored, bytes):
        return stored.decode(errors="replace") or None
    return (str(stored) or None) if isinstance(stored, str | int | float) else None


def as_status(stored: object) -> str | None:
    return (as_text(stored) or "").strip().lower() or None


def as_number(stored: object) -> float | None:
    if stored is None or isinstance(stored, bool):
        return None
    try:
        number = float(stored)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def as_positive(stored: object) -> float | None:
    """KernelFoundry stores -1 or NaN for a time or speed-up that it does not know."""
    number = as_number(stored)
    return number if number and number > 0 else None


def as_integer(stored: object) -> int | None:
    if type(stored) is int:
        return stored
    number = as_number(stored)
    return int(number) if number is not None and number.is_integer() else None


def entry_from(row: Mapping[str, object], key: str, name: str | None = None) -> Entry:
    """`name` stands in for a task or an id that the record lacks."""
    row_id = as_integer(row.get("id"))
    return Entry(
        key=key,
        task=as_text(row.get("task_name")) or name or UNNAMED_TASK,
        title=(name or key) if row_id is None else f"#{row_id}",
        row_id=row_id,
        job_id=as_integer(row.get("job_id")),
        job_name=as_text(row.get("job_name")),
        trial=as_integer(row.get("trial")),
        uuid=as_text(row.get("uuid")),
        parent_uuid=as_text(row.get("parent_uuid")),
        status=as_status(row.get("status")),
        wall_clock_speedup=as_positive(row.get("improve_over_native")),
    )


def source_code_from(row: Mapping[str, object]) -> SourceCode:
    custom, reference, language, reference_language, log = (as_text(row.get(name)) for name in CODE_COLUMNS)
    return SourceCode(custom, reference, language, reference_language, log and _COLOUR_CODE.sub("", log))


def why_not_built(log: object) -> str:
    """The log's first error, or else its last line."""
    lines = [line.strip() for line in _COLOUR_CODE.sub("", as_text(log) or "").splitlines() if line.strip()]
    if not lines:
        return "This kernel did not build, and no log was stored."
    reason = next((line for pattern in _ERROR_LINES for line in lines if pattern.search(line)), lines[-1])
    if len(reason) > _LONGEST_REASON:
        reason = reason[: _LONGEST_REASON - 1] + "…"
    return f"This kernel did not build: {reason}"
