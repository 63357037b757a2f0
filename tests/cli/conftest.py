import json
from dataclasses import dataclass

import pytest

from kernelfoundry_gui.cli import main


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def cli(capsys, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*arguments):
        return Result(main(list(map(str, arguments))), *capsys.readouterr())

    return run


@pytest.fixture
def as_json(cli):
    def run(*arguments):
        result = cli(*arguments, "--format", "json")
        assert result.code == 0, result.err
        return result.json

    return run
