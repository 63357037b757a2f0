import sqlite3
from contextlib import closing

import pytest

from devtools.samples import inputs
from tests.browser.conftest import browser, launch, page  # noqa: F401
from tests.records.databases import COLUMNS


@pytest.fixture
def database(tmp_path):
    """Makes a SQLite file of the given rows."""

    def make(rows, name="kernels.sqlite3"):
        definitions = "".join(f", {column} {kind}" for column, kind in COLUMNS.items())
        with closing(sqlite3.connect(tmp_path / name)) as connection:
            connection.execute(f"CREATE TABLE kernels (id INTEGER PRIMARY KEY{definitions})")
        inputs.add_rows(tmp_path / name, rows)
        return tmp_path / name

    return make
