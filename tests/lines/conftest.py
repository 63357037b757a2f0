import pytest

from tests.cli.conftest import as_json, cli  # noqa: F401 (fixtures)


@pytest.fixture
def kernel_of(as_json):  # noqa: F811
    """Return a function that gives the one kernel that `lines` prints for these arguments."""

    def run(*arguments):
        (kernel,) = as_json("lines", *arguments)["kernels"]
        return kernel

    return run
