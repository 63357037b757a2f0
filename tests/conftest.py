import os
from pathlib import Path

import pytest
from hypothesis import settings

from devtools.samples.database import write_database

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("KERNELFOUNDRY_GUI_TEST_DATA", Path(__file__).resolve().parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    """Real captures and other inputs that are not ours to distribute."""
    if not (SHARED / "captures").is_dir():
        pytest.skip("the real captures are absent: set KERNELFOUNDRY_GUI_TEST_DATA to their folder")
    return SHARED


@pytest.fixture(scope="session")
def modelled_database(tmp_path_factory):
    """Return the database of `devtools/samples/database.py`. A test that changes it must write its own."""
    return write_database(tmp_path_factory.mktemp("runs"))


@pytest.fixture(params=["modelled", "real"])
def either_database(request):
    """Return our database, and then one with KernelFoundry's own tables that has the same right answers.

    Running a test on both shows that ours is a fair stand-in. Each has `kernel-1.json` beside it.
    """
    if request.param == "modelled":
        return request.getfixturevalue("modelled_database")
    return request.getfixturevalue("shared") / "kernelfoundry" / "kernels.sqlite3"


@pytest.fixture(autouse=True)
def config_dir(tmp_path_factory, monkeypatch):
    """No test reads or writes the settings of the person who runs it."""
    folder = tmp_path_factory.mktemp("config")
    monkeypatch.setenv("KERNELFOUNDRY_GUI_CONFIG", str(folder))
    return folder
