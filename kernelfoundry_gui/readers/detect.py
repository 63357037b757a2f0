"""What a file is, told from its content."""

import re
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Literal

from kernelfoundry_gui.model.bundled import MODELLED_MARK
from kernelfoundry_gui.model.catalog import Entry
from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.timeline import EXPORTED_TRACE_START
from kernelfoundry_gui.readers import limits, unitrace, unsupported, vtune
from kernelfoundry_gui.readers.contents import Format, UnreadableTimes
from kernelfoundry_gui.readers.files import InputFile
from kernelfoundry_gui.readers.groups import VTUNE
from kernelfoundry_gui.readers.kernelfoundry import RecordFile, looks_like_record
from kernelfoundry_gui.readers.text import read_blocks
from kernelfoundry_gui.readers.trace import looks_like_trace
from kernelfoundry_gui.readers.worker import read_worker

FORMATS: tuple[Format, ...] = (unitrace, vtune)

_HEAD_BYTES = 1 << 16
_MARK_WITHIN_BYTES = 8192
# All that is known of a file that cannot be opened is its name.
_PROFILE_NAME = re.compile(r"\.(?:csv|json|txt|log|[0-9]+)(?:\.gz)?$", re.IGNORECASE)
_SQLITE_MAGIC = b"SQLite format 3\0"
_ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")

Kind = Literal["tables", "trace", "record", "worker", "database", "zip", "unusable", "unrelated"]


@dataclass(frozen=True)
class Found:
    file: InputFile
    kind: Kind
    format: Format | None = None
    group: str | None = None
    """Of the first table."""
    entry: Entry | None = None
    worker: Mapping[str, str] = field(default_factory=dict)
    modelled: bool = False
    problem: InputError | None = None
    """Why an `unusable` or `unrelated` file cannot be read. Only the first is worth a warning."""

    @property
    def is_of_run(self) -> bool:
        return self.kind in ("tables", "trace")


def detect(file: InputFile, to_end: bool = False) -> Found:
    """Never raises. A table can follow any amount of a program's output, but only `to_end` finds them all."""
    try:
        head = file.head(_HEAD_BYTES)
        found = replace(
            _detect(file, head, to_end), modelled=MODELLED_MARK.encode() in head[:_MARK_WITHIN_BYTES]
        )
    except InputError as error:
        found = Found(file, "unusable", problem=_unreadable(file, error))
    return replace(found, file=replace(file, archive=None))


def _unreadable(file: InputFile, error: InputError) -> InputError:
    """Return a copy of the error, marked as lost time if the file is named as a profiler's would be."""
    kind = UnreadableTimes if _PROFILE_NAME.search(file.name) else InputError
    return kind(error.source, error.cause, error.remedy)


def _detect(file: InputFile, head: bytes, to_end: bool) -> Found:
    if len(head) < _HEAD_BYTES and not head.strip(b"\0 \t\r\n"):
        what = "holds only blank space" if head else "is empty (zero bytes)"
        cause = f"{what}: the profiled program probably crashed"
        return Found(
            file, "unrelated", problem=InputError(file.name, cause, "Run it without the profiler to check.")
        )
    if head.startswith(_SQLITE_MAGIC):
        return Found(file, "database")
    if head.startswith(_ZIP_MAGIC):
        return Found(file, "zip")
    if head.startswith(EXPORTED_TRACE_START):
        cause, remedy = (
            "is a trace that kernelfoundry-gui wrote",
            "Open it in Perfetto, or open its profile here.",
        )
        return Found(file, "unrelated", problem=InputError(file.name, cause, remedy))
    if looks_like_trace(head):
        return Found(file, "trace")
    if vtune.is_counters_json(head):
        return Found(file, "tables", vtune, VTUNE)
    is_record = looks_like_record(head)
    if is_record:
        try:
            return Found(file, "record", entry=RecordFile(file, "").entry())
        except InputError as error:
            # A program can print JSON before the profiler prints its tables.
            if found := _find_table(file, to_end):
                return found
            # A record is an entry of its own, so no run beside it loses time.
            return Found(file, "unusable", problem=InputError(error.source, error.cause, error.remedy))
    is_tar = head.startswith(b"ustar", 257)
    if not (is_tar or unsupported.is_binary(head)):
        try:
            found = _find_table(file, to_end)
        except InputError as error:
            return Found(file, "unusable" if to_end else "unrelated", problem=_unreadable(file, error))
        if found:
            return found
    if problem := unsupported.other_profile(file.name, head):
        return Found(file, "unusable", problem=problem)
    if worker := read_worker(head):
        cause = "names a GPU, but holds no profile"
        return Found(
            file,
            "worker",
            worker=worker,
            problem=InputError(file.name, cause, "Open it with the metric files."),
        )
    return Found(file, "unrelated", problem=unsupported.unrelated(file.name, head))


def _find_table(file: InputFile, to_end: bool) -> Found | None:
    searched = 0
    with closing(read_blocks(file, progress=False)) as blocks:
        for block in blocks:
            for candidate in FORMATS:
                if (group := candidate.sniff(block)) is not None:
                    return Found(file, "tables", candidate, group)
            searched += len(block)
            if searched > limits.SEARCHED_BYTES and not to_end:
                break
    return None
