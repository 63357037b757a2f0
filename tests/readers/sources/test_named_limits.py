"""A limit that hides a table is named."""

import json

import pytest

from devtools.samples.kineto import many_operators
from kernelfoundry_gui.readers import limits
from kernelfoundry_gui.readers.files import InputFile
from kernelfoundry_gui.readers.formats import stall_sampling
from kernelfoundry_gui.readers.formats.cells import summaries
from kernelfoundry_gui.support.errors import InputError
from tests.readers.support import FIXTURES, open_sources, trace

HEADER = "Kernel,GlobalInstanceId,SubDeviceId,GpuTime[ns],GpuCoreClocks[cycles]"
ROW = '"scale[SIMD16 {4; 1; 1} {64; 1; 1}]",1,0,5000,9000'
TABLE = f"=== Device #0 Metrics ===\n\n{HEADER}\n{ROW}\n"
LONG_TABLE = f"=== Device #0 Metrics ===\n\n{HEADER},{'X' * 300_000}[events]\n{ROW},1\n"
CHATTER = "step 1: loss 0.25\n" * 10_000


def load(path):
    [catalog] = open_sources([str(path)])
    return catalog, catalog.load(catalog.entries()[0].key).runs


@pytest.fixture
def long_log(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SEARCHED_BYTES", 10_000)
    (tmp_path / "out.txt").write_text(CHATTER + TABLE)
    return tmp_path / "out.txt"


def test_too_much_output_before_the_table_in_a_folder(long_log):
    with pytest.raises(InputError, match=r"out\.txt: has no table in its first 10.* kB, the limit.*by name"):
        load(long_log.parent)
    assert load(long_log)[1][0].groups[0].time_ns.tolist() == [5000]


def test_a_long_log_beside_a_profile_is_a_warning_and_no_doubt(long_log):
    long_log.with_name("p.metrics.7.csv").write_text(TABLE)
    catalog, [run] = load(long_log.parent)
    assert "the limit" in catalog.warnings()[0] and not run.gaps


@pytest.mark.parametrize("before", ["", TABLE])
@pytest.mark.parametrize("by_name", [True, False])
def test_a_header_over_the_limit(tmp_path, before, by_name):
    (tmp_path / "p.csv").write_text(before + LONG_TABLE)
    with pytest.raises(InputError, match="header longer than 256 KiB, the limit"):
        load(tmp_path / "p.csv" if by_name else tmp_path)


def test_a_long_line_of_the_programs_own_hides_nothing(tmp_path):
    (tmp_path / "p.txt").write_text("times (ns): " + "12 " * 100_000 + "\n" + TABLE)
    assert load(tmp_path)[1][0].groups[0].time_ns.tolist() == [5000]


@pytest.mark.parametrize(
    ("limit", "words"),
    [("PYTORCH_SLICES", "events"), ("PYTORCH_NAMES_AND_SHAPES", "distinct names and shapes")],
)
def test_a_pytorch_trace_over_a_limit(tmp_path, monkeypatch, limit, words):
    path = many_operators(20).write(tmp_path / "trace.json")
    assert len(load(path)[1]) == 1
    monkeypatch.setattr(limits, limit, 15)
    with pytest.raises(InputError, match=f"more than 15 {words}, the limit. Profile fewer steps"):
        load(path)


@pytest.mark.parametrize("name", ["iprof.txt", "cliloader.txt"])
def test_a_printed_summary_with_too_many_tables(tmp_path, monkeypatch, name):
    (tmp_path / name).write_text(((FIXTURES / "cases" / name).read_text() + "\n") * 3)
    monkeypatch.setattr(limits, "TABLES", 2)
    with pytest.raises(InputError, match="more than 2 tables, the limit"):
        load(tmp_path / name)


@pytest.mark.parametrize("name", ["iprof.txt", "cliloader.txt"])
def test_a_printed_summary_with_too_many_rows_is_refused_unparsed(monkeypatch, name):
    monkeypatch.setattr(limits, "KERNEL_NAMES", 1)
    monkeypatch.delattr(summaries, "timing_contents")
    with pytest.raises(InputError, match="more than 1 timing rows, the limit"):
        load(FIXTURES / "cases" / name)


def test_too_many_stall_rows_are_refused_unparsed(tmp_path, monkeypatch):
    rows = "".join(f'"k", {8 * at:#x}, 1, 3\n' for at in range(4))
    (tmp_path / "s.csv").write_text(f"Kernel, IP[Address], Active[Events], SbidStall[Events]\n{rows}")
    file = InputFile.from_path(tmp_path / "s.csv")
    monkeypatch.setattr(limits, "STALL_ROWS", 4)
    assert stall_sampling.read_stalls(file).kernels["k"][0].total == 16
    monkeypatch.setattr(limits, "STALL_ROWS", 3)
    monkeypatch.delattr(stall_sampling, "_Tables")
    with pytest.raises(InputError, match="more than 3 rows, the limit"):
        stall_sampling.read_stalls(file)


@pytest.mark.parametrize("by_name", [True, False])
@pytest.mark.parametrize("megabytes", [5, 9, 33])
def test_too_many_of_a_users_keys_before_the_events(tmp_path, megabytes, by_name):
    kernel = {"ph": "X", "cat": "kernel", "name": "k", "pid": 0, "tid": 1, "ts": 1, "dur": 1}
    path = tmp_path / "trace.json"
    path.write_text(json.dumps({"schemaVersion": 1, "env": "x" * megabytes * 10**6, "traceEvents": [kernel]}))
    with pytest.raises(InputError, match=r"more than 4\.00 MB of other keys before traceEvents, the limit"):
        load(path if by_name else tmp_path)


def test_a_large_json_file_that_is_no_trace_is_passed_over(tmp_path):
    (tmp_path / "tokenizer.json").write_text(json.dumps({"vocab": "x" * 5 * 10**6}))
    (tmp_path / "p.csv").write_text(TABLE)
    assert not load(tmp_path)[0].warnings()


def test_an_event_over_the_limit(tmp_path):
    first, event, last = trace(5).splitlines()
    long = event.replace("scale", "x" * 2_600_000)
    (tmp_path / "t.json").write_text(f"{first}\n{event},\n{long},\n{event}\n{last}\n")
    timeline = load(tmp_path)[1][0].trace.read()
    assert len(timeline) == 2 and timeline.gaps
    assert any("an event longer than 2.00 MB, the limit" in warning for warning in timeline.warnings)
