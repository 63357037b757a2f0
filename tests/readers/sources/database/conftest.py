import os
from contextlib import ExitStack, closing

import pytest
from sqlalchemy import URL

from kernelfoundry_gui.readers.sources.database import DatabaseCatalog
from tests.readers.sources.database.databases import Postgres, Writer, postgres_programs


@pytest.fixture(scope="session")
def server():
    programs = postgres_programs()
    if programs is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "PostgreSQL's initdb and pg_ctl are not installed"
        )
    with Postgres(programs) as running:
        yield running


@pytest.fixture
def postgres(server):
    return Writer(server.source, server.url).create()


@pytest.fixture
def sqlite(tmp_path):
    path = tmp_path / "runs ü#%20" / "kernels.sqlite3"
    path.parent.mkdir()
    return Writer(str(path), URL.create("sqlite", database=str(path))).create()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def open_catalog():
    with ExitStack() as stack:
        yield lambda source: stack.enter_context(closing(DatabaseCatalog(str(source))))
