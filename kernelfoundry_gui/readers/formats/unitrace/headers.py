"""The headers of unitrace's tables, and what each metric column is."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Literal

from kernelfoundry_gui.readers.formats.cells.delimited import Header, parse_header
from kernelfoundry_gui.readers.formats.cells.numbers import is_number
from kernelfoundry_gui.readers.runs.groups import detect_group

KERNEL, INSTANCE, TILE, DEVICE = "KERNEL", "GLOBALINSTANCEID", "SUBDEVICEID", "DEVICE"
TIME, ERROR = "GPUTIME", "REPORTERROR"
LAUNCH_TIME = "KERNELTIME"
"""In oneprof's aggregated report, the launch's time, of which `GpuTime` is the sampled part."""
IDENTITY = frozenset({KERNEL, INSTANCE, TILE, DEVICE})
QUERY_MARKS = frozenset({"REPORTID", "QUERYSPLITOCCURRED"})
SAMPLING_MARKS = frozenset({"REPORTREASON", "STREAMMARKER"})
REPORT_IDS = SAMPLING_MARKS | {"REPORTID", "CONTEXTID", "CONTEXTIDVALID", "SOURCEID"}
_FLAG = re.compile(r"REPORT|MIDQUERY|OVERRUN|QUERYSPLIT|COREFREQUENCYCHANGED")

HeaderKind = Literal["metrics", "identity", "counters", "timing", "properties", "other"]


def is_flag(key: str) -> bool:
    return _FLAG.match(key) is not None


def is_bookkeeping(key: str) -> bool:
    return (
        key in IDENTITY or key in REPORT_IDS or key in ("QUERYBEGINTIME", "COREFREQUENCYMHZ") or is_flag(key)
    )


def unit_of(label: str) -> str:
    return label[label.rfind("[") + 1 : -1].strip().lower() if label.endswith("]") else ""


def group_of(keys: Iterable[str]) -> str:
    return detect_group({key for key in keys if key and not is_bookkeeping(key)})


def _kind(keys: Sequence[str]) -> HeaderKind | None:
    if KERNEL not in keys:
        if TIME in keys:
            return "counters"
        return "other" if keys and keys[0] == "FUNCTION" and "CALLS" in keys else None
    if TIME in keys:
        return "metrics"
    if sorted(keys) == [INSTANCE, KERNEL]:
        return "identity"
    if "CALLS" in keys and "TIME(NS)" in keys:
        return "timing"
    if "SLMPERWORKGROUP" in keys or "SPILLMEMORYPERTHREAD" in keys:
        return "properties"
    return "other" if {"CALLS", "IP", "KERNELID"} & set(keys) else None


@lru_cache(maxsize=64)
def read_header(line: str) -> tuple[HeaderKind, Header] | None:
    """Return a header line's kind and columns. Layout C has two headers: `identity`, then `counters`."""
    header = parse_header(line, lambda keys: _kind(keys) is not None)
    kind = header and _kind(header.keys)
    if not (header and kind):
        return None
    return kind, replace(header, name_at=header.keys.index(KERNEL)) if KERNEL in header.keys else header


@dataclass(frozen=True)
class MetricHeader:
    """The header of a metric table. Layout C's two headers are joined into one."""

    header: Header
    spaced: bool = False
    """Flat sampling files put a space after each comma."""

    @cached_property
    def free_text(self) -> tuple[bool, ...]:
        """Return, per column, whether someone added it, in which case it need not hold numbers."""
        columns = zip(self.header.value_labels, self.header.value_keys, strict=True)
        has_units = any(map(unit_of, self.header.labels))
        return tuple(
            not key or (has_units and not unit_of(label) and not is_bookkeeping(key))
            for label, key in columns
        )

    @cached_property
    def group(self) -> str:
        return group_of(self.header.keys)

    def split(self, line: str) -> tuple[str, list[str]] | None:
        return self.header.split(line, self._fits)

    def _fits(self, cells: Sequence[str]) -> bool:
        return all(free or is_number(cell) for cell, free in zip(cells, self.free_text, strict=True))


@lru_cache(maxsize=64)
def metric_header(header: Header, spaced: bool, identity: Header | None = None) -> MetricHeader:
    if identity is None:
        return MetricHeader(header, spaced)
    return MetricHeader(replace(header, labels=identity.labels + header.labels, name_at=identity.name_at))
