"""Metric rows, gathered in batches and turned into columns while the next batch is gathered."""

import re
from collections import Counter, deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kernelfoundry_gui.model.launches import Column
from kernelfoundry_gui.model.names.cpp import clipped
from kernelfoundry_gui.readers import limits
from kernelfoundry_gui.readers.formats.cells.delimited import Header
from kernelfoundry_gui.readers.formats.cells.numbers import NumberStyle
from kernelfoundry_gui.readers.formats.unitrace import columns
from kernelfoundry_gui.readers.formats.unitrace.headers import MetricHeader
from kernelfoundry_gui.readers.formats.unitrace.stretches import Stretch
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.units import size

NAME, BREAK = "name", "break"
"""Columns of our own: a row's name, and whether a blank line or a header precedes it."""
WHOLE_LINE = 0
"""The prefix of a row whose name has not been cut off."""

SplitRows = dict[int, tuple[int, bytes | list[str]]]
"""Each row's name and cells by its place in the batch. A row that is already plain keeps its text."""

_LOCALISED = re.compile(r",|\..*\.")
_PLAIN_ROW = re.compile(rb"(?:, ?(?:-?[0-9]++(?:\.[0-9]++)?+(?:e[-+][0-9]++)?+)?+)++\n+")


@dataclass(eq=False)
class RawTable:
    """The rows of one device and metric group, as they are in the file."""

    header: MetricHeader
    device: int | None
    banner: str
    chunks: list[dict[str, Column]] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)
    damaged: Counter[int | None] = field(default_factory=Counter)
    """Unreadable rows by name, where that can be told."""
    damage_example: str = ""
    conflicting: set[str] = field(default_factory=set)
    gaps: list[str] = field(default_factory=list)
    """Warnings that the file ends within this table."""

    def note_damage(self, line: bytes, name: int | None) -> None:
        self.damaged[name] += 1
        if not self.damage_example:
            self.damage_example = clipped(line[:200].decode(errors="ignore").strip(), 80)


@dataclass(eq=False)
class Batch:
    table: RawTable
    header: MetricHeader
    prefixes: list[int] = field(default_factory=list)
    rests: list[bytes] = field(default_factory=list)
    breaks: set[int] = field(default_factory=set)


class RowParser:
    """Holds one file's names. A prefix is a name as it is spelled at the start of a row."""

    def __init__(self, origin: str, style: NumberStyle) -> None:
        self._origin, self._style = origin, style
        self.names: dict[str, int] = {}
        self.known: dict[bytes, int] = {}
        self._spellings = [b""]
        self._prefix_names = [-1]
        self._memory = 0
        self.pool = ThreadPoolExecutor(columns.WORKERS, "metric-rows")
        self._pending: deque[tuple[Batch, Future[Any]]] = deque()

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)

    def name_number(self, name: str) -> int:
        if name not in self.names:
            self._spend(len(name))
            self.names[name] = len(self.names)
            limits.check_count(self._origin, len(self.names), limits.KERNEL_NAMES, "kernel names")
        return self.names[name]

    def add_prefix(self, spelling: bytes, name: str) -> int:
        self._spend(len(spelling))
        self.known[spelling] = len(self._spellings)
        self._spellings.append(spelling)
        self._prefix_names.append(self.name_number(name))
        return self.known[spelling]

    def is_native(self, header: Header) -> bool:
        """Return whether rows under this header may be as unitrace wrote them, and not a spreadsheet."""
        return header.delimiter == "," and self._style.point != ","

    def add_stretch(self, stretch: Stretch, batch: Batch) -> None:
        """Add rows that follow all that were submitted. `batch` is still empty, and goes on after them."""
        stretch.breaks[0] |= 0 in batch.breaks
        batch.breaks = {0} if stretch.breaks[-1] else set()
        names = np.array([self._prefix_names[self.known[one]] for one in stretch.spellings])
        values = columns.from_arrow(stretch.table, len(stretch.header.value_labels))
        self._add_chunk(batch, names[stretch.name_index], stretch.breaks[:-1], values)

    def submit(self, batch: Batch) -> None:
        header = batch.header.header
        text = b"".join(batch.rests)
        # A capital E is a spreadsheet's, which may have rounded the number.
        plain = self.is_native(header) and WHOLE_LINE not in batch.prefixes and b"E" not in text
        if plain and len(text) >= columns.ARROW_FROM_BYTES:
            self._pending.append((batch, self.pool.submit(columns.parse_in_arrow, text, header)))
            self.drain(columns.WORKERS)
        else:
            self.drain()
            width = len(header.labels) - 1
            self._finish(batch, columns.parse_in_python(text, width, header.trailing) if plain else None)

    def drain(self, keep: int = 0) -> None:
        while len(self._pending) > keep:
            batch, parsing = self._pending.popleft()
            table = parsing.result()
            width = len(batch.header.header.labels) - 1
            self._finish(batch, None if table is None else columns.from_arrow(table, width))

    def _finish(self, batch: Batch, values: list[Column] | None) -> None:
        starts = np.zeros(len(batch.rests) + 1, dtype=np.bool_)
        starts[list(batch.breaks)] = True
        if values is None or len(values[0]) != len(batch.rests):
            kept, names, values = self._repair(batch)
            if not kept:
                return
            breaks = np.diff(np.cumsum(starts)[kept], prepend=0) > 0
        else:
            names, breaks = [self._prefix_names[prefix] for prefix in batch.prefixes], starts[:-1]
        self._add_chunk(batch, names, breaks, values)

    def _add_chunk(self, batch: Batch, names: ArrayLike, breaks: Column, values: list[Column]) -> None:
        chunk: dict[str, Column] = {NAME: np.array(names, dtype=np.int32), BREAK: breaks}
        header, table = batch.header.header, batch.table
        for key, label, column in zip(header.value_keys, header.value_labels, values, strict=True):
            if key in chunk and not np.array_equal(chunk[key], column, equal_nan=True):
                table.conflicting.add(label)
            if key and key not in chunk:
                chunk[key] = column
                table.labels.setdefault(key, label)
        self._spend(sum(map(columns.memory_of, chunk.values())))
        table.chunks.append(chunk)

    def _repair(self, batch: Batch) -> tuple[list[int], list[int], list[Column]]:
        """Parse a batch row by row, which is slow but handles damaged rows and a spreadsheet's numbers."""
        rows = self._split_rows(batch, keep_plain=self._style.point != ",")
        cells = _numeric_cells(rows, batch.header)
        native = batch.header.header.delimiter == "," and not any(map(_LOCALISED.search, cells))
        if not native and any(isinstance(row, bytes) for _, row in rows.values()):
            rows = self._split_rows(batch, keep_plain=False)
            cells = _numeric_cells(rows, batch.header)
        self._style.learn(cells, presumed="." if native else None)
        kept, names, lines = [], [], []
        for at, prefix in enumerate(batch.prefixes):
            name, row = rows.get(at, (self._prefix_names[prefix], b""))
            if plain := row if isinstance(row, bytes) else self._plain_row(row, batch.header):
                kept.append(at)
                names.append(name)
                lines.append(plain)
            else:
                batch.table.note_damage(self._spellings[prefix] + batch.rests[at], None if name < 0 else name)
        return kept, names, _parse_repaired(b"".join(lines), batch.header.header) if kept else []

    def _split_rows(self, batch: Batch, keep_plain: bool) -> SplitRows:
        header, rows = batch.header.header, SplitRows()
        for at, (prefix, rest) in enumerate(zip(batch.prefixes, batch.rests, strict=True)):
            if keep_plain and prefix and is_plain(rest, header):
                rows[at] = self._prefix_names[prefix], rest
            elif split := batch.header.split((self._spellings[prefix] + rest).decode().rstrip("\n")):
                rows[at] = self.name_number(split[0]), split[1]
        return rows

    def _plain_row(self, cells: list[str], header: MetricHeader) -> bytes | None:
        row = [""]
        for cell, label, free in zip(cells, header.header.value_labels, header.free_text, strict=True):
            plain = "" if free and not self._style.point else self._style.plain(cell, label)
            if plain is None and not free:
                return None
            row.append(plain or "")
        return (",".join(row) + "," * header.header.trailing + "\n").encode()

    def _spend(self, count: int) -> None:
        self._memory += count
        if self._memory > limits.TABLE_MEMORY_BYTES:
            raise InputError(
                self._origin,
                f"needs more than {size(limits.TABLE_MEMORY_BYTES)} of memory, the limit for one file",
                "Profile fewer iterations.",
            )


def is_plain(rest: bytes, header: Header) -> bool:
    return (
        rest.count(b",") == len(header.value_labels) + header.trailing
        and _PLAIN_ROW.fullmatch(rest) is not None
        and not b"".join(rest.rsplit(b",", header.trailing)[1:]).strip()
    )


def _numeric_cells(rows: SplitRows, header: MetricHeader) -> list[str]:
    split = (row for _, row in rows.values() if isinstance(row, list))
    return [cell for row in split for cell, free in zip(row, header.free_text, strict=True) if not free]


def _parse_repaired(text: bytes, header: Header) -> list[Column]:
    if len(text) >= columns.ARROW_FROM_BYTES and (table := columns.parse_in_arrow(text, header)) is not None:
        return columns.from_arrow(table, len(header.value_labels))
    values = columns.parse_in_python(text, len(header.value_labels), header.trailing)
    assert values is not None, "every repaired row is plain"
    return values
