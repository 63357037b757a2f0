"""Searches that a test writes row by row, to SQLite and to PostgreSQL."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from devtools.samples.kernels import Traffic
from devtools.samples.records import Attempt, Job, record
from tests.cli.profiles import kernel
from tests.readers.sources.database.databases import COLUMNS

_MORE_COLUMNS = {
    **dict.fromkeys(("runtime", "improve_over_compile"), "DOUBLE PRECISION"),
    **{"score": "INTEGER", "answer": "TEXT", "language_model": "TEXT", "template_results": "JSON"},
}
REFERENCE_US = {"small": 400, "large": 3200}


class Search:
    def __init__(self, writer):
        self.writer, self.source = writer, writer.source
        for name, kind in _MORE_COLUMNS.items():
            writer.execute(f"ALTER TABLE kernels ADD COLUMN {name} {kind}")

    def add(self, *rows):
        for cells in rows:
            self.writer.add(
                cells["id"], **{n: c for n, c in cells.items() if n in COLUMNS or n in _MORE_COLUMNS}
            )
        return self.source

    def copy(self, path):
        with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as connection:
            connection.row_factory = sqlite3.Row
            return self.add(*map(dict, connection.execute("SELECT * FROM kernels")))


@pytest.fixture(params=["sqlite", "postgres"])
def search(request):
    return Search(request.getfixturevalue(request.param))


def _benchmarks(times_us, is_idle=False):
    def modelled(us):
        made, little = kernel(1000 * us), Traffic(640, 640)
        return replace(made, slots={"FP32": 100}, l1=little, l3=little, dram=little) if is_idle else made

    return {f"test.py::bench[{name}]": [modelled(us)] for name, us in times_us.items()}


def row(
    row_id, small=None, large=None, task="scale", job=1, is_idle=False, profiles_reference=True, **fields
):
    """Return an attempt with these GPU times in µs, against `REFERENCE_US`. The wall clock adds 16 µs.

    The times carry 1 % of noise. Row 1 brings the reference's profile, as does any row with `trial=1`.
    """
    times = {name: us for name, us in (("small", small), ("large", large)) if us}
    reference = _benchmarks(REFERENCE_US)
    made_by = Job(
        job, task, reference, "", "sycl", groups=("ComputeBasic",), profiles_reference=profiles_reference
    )
    fields = {"trial": row_id, "code": f"int width = {row_id};\n"} | fields
    attempt = Attempt(row_id, benchmarks=_benchmarks(times, is_idle) or None, **fields)
    return record(replace(made_by, iterations=7), attempt)


def unprofiled(cells):
    return cells | {"profiler_data": None, "profiler_data_detail": None}
