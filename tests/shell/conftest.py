import pytest

from devtools.harness import Launcher
from tests.shell.helpers import TINY_APP


@pytest.fixture
def launch(tmp_path_factory):
    with Launcher(tmp_path_factory) as launcher:
        yield launcher


@pytest.fixture(scope="package")
def app(tmp_path_factory):
    with Launcher(tmp_path_factory) as launcher:
        yield launcher.python(TINY_APP)
