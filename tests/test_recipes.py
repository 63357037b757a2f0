"""The recipes and rules of docs/architecture.md hold."""

import ast
import json
from collections import Counter

import numpy as np

from devtools.harness import CHECKOUT
from kernelfoundry_gui.cli import main
from kernelfoundry_gui.model.launches import Launches
from kernelfoundry_gui.readers.formats import FORMATS
from kernelfoundry_gui.readers.formats.file_format import FileFormat
from kernelfoundry_gui.readers.runs.contents import Contents, MetricTable


def read_stopwatch(file):
    """Read a made-up format: a title, and then a kernel's nanoseconds on each line."""
    with file.open() as stream:
        times = np.array(stream.read().split()[1:], dtype=np.float64)
    rows = np.arange(len(times))
    launches = Launches("Stopwatch", "query", file.name, ("axpy",), rows * 0, times, rows)
    return Contents("stopwatch", [MetricTable(launches)])


STOPWATCH = FileFormat("stopwatch log", "tables", lambda head: head.startswith(b"STOP"), read=read_stopwatch)


def test_a_new_format_needs_only_its_line_in_the_table(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("kernelfoundry_gui.readers.sources.detect.FORMATS", (*FORMATS, STOPWATCH))
    for side, time in (("custom", 2000), ("reference", 5000)):
        (tmp_path / side).mkdir()
        (tmp_path / side / "log").write_text("STOP\n" + f"{time}\n" * 8)

    assert main(["compare", str(tmp_path), "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["comparisons"][0]["speedup"] == 2.5
    assert main(["summary", str(tmp_path), "--format", "json"]) == 0
    assert {run["profiler"] for run in json.loads(capsys.readouterr().out)["runs"]} == {"stopwatch"}


def test_no_two_classes_of_the_package_share_a_name():
    modules = (ast.parse(path.read_bytes()) for path in (CHECKOUT / "kernelfoundry_gui").rglob("*.py"))
    names = Counter(node.name for module in modules for node in module.body if isinstance(node, ast.ClassDef))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
