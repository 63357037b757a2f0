"""Many rows' results at once, from the columns that SQLite reaches without passing through a profile."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, case

from kernelfoundry_gui.model.catalog import ParameterResult, StoredResult
from kernelfoundry_gui.readers.formats.record.columns import (
    ENTRY_COLUMNS,
    INCORRECT,
    TIMED_OUT_MS,
    entry_from,
    log_from,
)
from kernelfoundry_gui.readers.formats.record.results import TEMPLATE_RESULTS, parameter_results, result_from
from kernelfoundry_gui.readers.sources.database.backend import Backend, Damaged
from kernelfoundry_gui.readers.sources.database.rows import ID, Kernels, as_bytes

_PLAIN = tuple(name for name in ENTRY_COLUMNS if name not in ("id", "job_id"))
_NAMES = ("id", *_PLAIN, "gpu_arch")
# A writer waits while a query runs.
_BATCH_ROWS = 1000

_Columns = Callable[[Kernels], Sequence[ColumnElement[Any]]]


class LightColumns:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._parsed: dict[int, StoredResult] = {}

    def results(self, ids: list[int]) -> list[StoredResult]:
        """Return the rows' results in the order of `ids`. Only a row that has changed is parsed again."""
        found = {}
        for row in self._rows(ids, _light_columns):
            known, revision = self._parsed.get(row[0]), hash(row)
            if known is None or known.revision != revision:
                cells = dict(zip(_NAMES, row, strict=False))
                stats = as_bytes(row[-1]) if len(row) > 1 else None
                known = result_from(entry_from(cells, str(row[0])), cells, stats)._replace(revision=revision)
            found[row[0]] = self._parsed[row[0]] = known
        return [found[row_id] for row_id in ids if row_id in found]

    def logs(self, ids: list[int]) -> dict[str, str | None]:
        rows = self._rows(ids, lambda kernels: [kernels.text("eval_log")])
        return {str(row_id): log_from({"eval_log": cells[0]}) for row_id, *cells in rows if cells}

    def parameter_results(self, row_id: int) -> list[ParameterResult]:
        row = self._backend.query(lambda kernels: kernels.row(row_id, [TEMPLATE_RESULTS])) or {}
        return parameter_results(as_bytes(row.get(TEMPLATE_RESULTS)), f"{self._backend.label}, row {row_id}")

    def _rows(self, ids: list[int], columns: _Columns) -> Iterator[tuple[Any, ...]]:
        """Yield each row's id and cells. A damaged row has only its id."""
        for start in range(0, len(ids), _BATCH_ROWS):
            yield from self._batch(ids[start : start + _BATCH_ROWS], columns)

    def _batch(self, ids: list[int], columns: _Columns) -> list[tuple[Any, ...]]:
        def fetch(kernels: Kernels) -> list[tuple[Any, ...]]:
            labelled = (column.label(f"cell_{place}") for place, column in enumerate(columns(kernels)))
            query = kernels.select(ID, *labelled).where(ID.in_(ids))
            return list(map(tuple, kernels.connection.execute(query)))

        try:
            return self._backend.query(fetch)
        except Damaged:
            half = len(ids) // 2
            return (
                self._batch(ids[:half], columns) + self._batch(ids[half:], columns) if half else [(ids[0],)]
            )


def _light_columns(kernels: Kernels) -> list[ColumnElement[Any]]:
    # The architecture lies behind the profiles. A failed row has none, and a correct one's times name it.
    has_failed: ColumnElement[bool] = kernels.text("status").in_(INCORRECT)
    if "runtime" in kernels.columns:
        has_failed |= kernels["runtime"] >= TIMED_OUT_MS
    arch = case((has_failed, kernels.text("gpu_arch")))
    return [*(kernels[name] for name in _PLAIN), arch, kernels.text("runtime_stats")]
