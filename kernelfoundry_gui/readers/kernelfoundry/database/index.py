"""Search, order and paging of a SQLite file, from an index in memory.

SQLite reaches a row's `job_id` only by walking through all its profiler data, and KernelFoundry makes
no index. So the file is scanned once, and not before something needs it.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from threading import Lock
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement

from kernelfoundry_gui.model.catalog import Entry, Order
from kernelfoundry_gui.model.progress import report_progress
from kernelfoundry_gui.readers.kernelfoundry.columns import (
    INCORRECT,
    UNNAMED_TASK,
    as_integer,
    as_positive,
    as_text,
)
from kernelfoundry_gui.readers.kernelfoundry.database.backend import Backend, Damaged
from kernelfoundry_gui.readers.kernelfoundry.database.listing import SqlListing, search_words
from kernelfoundry_gui.readers.kernelfoundry.database.rows import ID, Kernels

# A writer waits while a query runs, so each is kept short.
_BATCH_ROWS = 4000
# The rows that a running search may still be filling in.
_RECENT_ROWS = 1000
_EARLY_COLUMNS = ("id", "timestamp", "task_name", "job_name", "status", "trial", "improve_over_native")
_ALL_COLUMNS = (*_EARLY_COLUMNS, "job_id")


class _Line(NamedTuple):
    """Sorts in task order."""

    folded_task: str
    task: str
    job: float
    trial: float
    id: int
    speedup: float
    words: str
    fingerprint: int


class IndexedListing(SqlListing):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._lock = Lock()
        self._version: Hashable = None
        self._lines: dict[int, _Line] = {}
        self._orders: dict[Order, list[_Line]] = {}
        self._counted: tuple[Hashable, int] = (None, 0)

    def count(self, search: str) -> int:
        if search_words(search):
            return len(self._found(search, "newest"))
        version = self._backend.version()
        if version == self._version:
            return len(self._lines)
        if version != self._counted[0]:
            self._counted = version, super().count("")
        return self._counted[1]

    def page(self, search: str, order: Order, offset: int, limit: int) -> list[int]:
        if order == "newest" and not search_words(search):
            return super().page("", order, offset, limit)
        return [line.id for line in self._found(search, order)[offset : offset + limit]]

    def job(self, entry: Entry) -> list[int]:
        if self._version != self._backend.version():
            # One task's rows are quicker to search than the index is to make.
            with suppress(Damaged):
                return super().job(entry)
        lines = [line for line in self._found("", "newest") if line.job == entry.job_id]
        return [
            line.id for line in lines if entry.task == UNNAMED_TASK or line.task in (entry.task, UNNAMED_TASK)
        ]

    def _found(self, search: str, order: Order) -> list[_Line]:
        with self._lock:
            if (version := self._backend.version()) != self._version:
                self._lines, self._orders, self._version = self._scan(), {}, version
            if order not in self._orders:
                self._orders[order] = sorted(self._lines.values(), key=_SORT_KEYS[order])
            lines = self._orders[order]
        for word in search_words(search):
            lines = [line for line in lines if word in line.words]
        return lines

    def _scan(self) -> dict[int, _Line]:
        """After the first time, old rows are read only as far as their early columns, if those are the same."""
        ids = self._backend.query(lambda kernels: kernels.ids(kernels.select(ID).order_by(ID)))
        settled = [row_id for row_id in ids[:-_RECENT_ROWS] if row_id in self._lines]
        lines = {
            row[0]: line
            for row in self._rows(settled, _EARLY_COLUMNS)
            if (line := self._lines[row[0]]).fingerprint == hash(row)
        }
        others = [row_id for row_id in ids if row_id not in lines]
        return lines | {row[0]: _line(row) for row in self._rows(others, _ALL_COLUMNS)}

    def _rows(self, ids: list[int], names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        for start in range(0, len(ids), _BATCH_ROWS):
            report_progress(self._backend.label, start / len(ids))
            yield from self._batch(ids[start : start + _BATCH_ROWS], names)

    def _batch(self, ids: list[int], names: Sequence[str]) -> list[tuple[Any, ...]]:
        def fetch(kernels: Kernels) -> list[tuple[Any, ...]]:
            unbroken = ids[-1] - ids[0] == len(ids) - 1
            wanted: ColumnElement[bool] = ID.between(ids[0], ids[-1]) if unbroken else ID.in_(ids)
            query = kernels.select(*(kernels[name].label(name) for name in names)).where(wanted)
            return list(map(tuple, kernels.connection.execute(query).all()))

        try:
            return self._backend.query(fetch)
        except Damaged:
            if len(ids) == 1:
                return [(ids[0], *[None] * (len(names) - 1))]
            return self._batch(ids[: len(ids) // 2], names) + self._batch(ids[len(ids) // 2 :], names)


def _line(row: tuple[Any, ...]) -> _Line:
    row_id, _, task, job_name, status, trial, speedup, job = row
    task, status = as_text(task) or UNNAMED_TASK, as_text(status) or ""
    job, trial = as_integer(job), as_integer(trial)
    return _Line(
        task.lower(),
        task,
        math.inf if job is None else job,
        math.inf if trial is None else trial,
        row_id,
        0 if status in INCORRECT else as_positive(speedup) or 0,
        f"{task} #{row_id} {as_text(job_name) or ''} {'' if job is None else job} {status}".lower(),
        hash(row[:-1]),
    )


_SORT_KEYS: dict[Order, Callable[[_Line], Any]] = {
    "task": lambda line: line,
    "newest": lambda line: -line.id,
    "speedup": lambda line: (-line.speedup, -line.id),
}
