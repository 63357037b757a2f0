import json
import sys

import pytest

from kernelfoundry_gui.cli import main
from tests.cli.conftest import Result
from tests.collect.bench import GpuMachine

collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]


@pytest.fixture
def machine(tmp_path_factory, tmp_path, monkeypatch):
    """Return the machine. The working directory is an empty one."""
    monkeypatch.chdir(tmp_path)
    return GpuMachine(tmp_path_factory.mktemp("bin"), monkeypatch)


@pytest.fixture
def cli(capfd):
    """Return a function that runs a command, and captures what its child processes print too."""
    return lambda *arguments: Result(main(list(map(str, arguments))), *capfd.readouterr())


@pytest.fixture
def summary(cli):
    def read(source="profile/custom", *options):
        result = cli("summary", source, *options, "--format", "json")
        assert result.code == 0, result.err
        return json.loads(result.out)

    return read
