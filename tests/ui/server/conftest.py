import pytest

from devtools.harness import Launcher
from tests.ui.helpers import TINY_APP


@pytest.fixture(scope="package")
def app(tmp_path_factory):
    with Launcher(tmp_path_factory) as launcher:
        yield launcher.python(TINY_APP)
