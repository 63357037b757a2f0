import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("KERNELFOUNDRY_GUI_TEST_DATA", Path(__file__).resolve().parents[2] / "shared"))


@pytest.fixture(scope="session")
def shared():
    """Real captures and other inputs that are not ours to distribute."""
    if not (SHARED / "captures").is_dir():
        pytest.skip("the real captures are absent: set KERNELFOUNDRY_GUI_TEST_DATA to their folder")
    return SHARED


@pytest.fixture(autouse=True)
def config_dir(tmp_path_factory, monkeypatch):
    """No test reads or writes the settings of the person who runs it."""
    folder = tmp_path_factory.mktemp("config")
    monkeypatch.setenv("KERNELFOUNDRY_GUI_CONFIG", str(folder))
    return folder
