import csv
import gc
import io
import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from devtools.samples.files import write_lines
from devtools.samples.gpus import B580, MAX_1550
from devtools.samples.launches import run_program
from devtools.samples.metric_text import metric_lines, plain_csv
from kernelfoundry_gui.export.documents import summary_json
from kernelfoundry_gui.support.bundled import SAMPLES
from kernelfoundry_gui.views import summary as views
from kernelfoundry_gui.workspace import choose
from kernelfoundry_gui.workspace.selection import Selection
from kernelfoundry_gui.workspace.workspace import Workspace
from tests.cli.profiles import edit_column, kernel, write_attempt, write_metrics


@pytest.fixture
def metrics(tmp_path):
    return write_metrics(tmp_path / "run.csv")


@pytest.fixture
def summarise(as_json):
    def run(path, device="arc-b580"):
        summary = as_json("summary", path, "--device", device)
        return summary["runs"][0]["kernels"][0], " ".join(summary["warnings"])

    return run


def test_json_has_the_fixed_keys_with_null_at_the_leaves(as_json, metrics):
    summary = as_json("summary", metrics, "--device", "arc-b580")
    (run,) = summary["runs"]
    assert (summary["schema"], summary["warnings"]) == (1, [])
    assert (run["side"], run["benchmark"], run["device"], run["time_ns"]) == ("custom", None, "arc-b580", 1e5)
    (scale,) = run["kernels"]
    assert (scale["name"], scale["full_name"]) == ("scale", "scale[SIMD32 {4096; 1; 1} {256; 1; 1}]")
    assert (scale["calls"], scale["bound"], scale["slm_conflict_pct"], scale["ops_per_s"]) == (
        5,
        "latency",
        None,
        {},
    )
    assert scale["pipes"]["ALU1"] == {
        "slots": 300_000,
        "utilization_pct": approx(300 / 456),
        "lower_bound": True,
    }
    assert scale["memory"]["DRAM"] == {
        "read_bytes": 15_200_000,
        "write_bytes": 7_600_000,
        "gb_per_s": 228,
        "utilization_pct": 50,
        "roof_estimated": False,
    }
    assert list(scale["memory"]) == ["DRAM", "L3", "L1", "SLM"] and scale["memory"]["L3"]["roof_estimated"]


def test_the_table_marks_lower_bounds_and_estimates_and_stays_whole_in_a_pipe(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    name = "a_long_name" * 6
    out = cli("summary", write_metrics(tmp_path / "run.csv", name=name), "--device", "arc-b580").out
    row = next(line for line in out.splitlines() if line.startswith(name))
    assert " ".join(row.split()) == f"{name} none 5 100 µs 100 % 0.4 % ≥0.7 % 0.0 % 50.0 %"
    assert "228.0 GB/s, ~6.2 %" in out and "\x1b" not in out


def test_a_narrow_terminal_wraps_names_and_keeps_figures(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    out = cli("summary", write_metrics(tmp_path / "run.csv", name="Q" * 70), "--device", "arc-b580").out
    assert "…" not in out and out.count("Q") == 2 * 70
    assert "100 µs" in out and "≥0.7 %" in out


def test_csv_has_a_row_per_kernel_with_empty_cells_for_the_unknown(cli, metrics):
    (row,) = csv.DictReader(io.StringIO(cli("summary", metrics, "--format", "csv").out))
    assert (row["name"], row["time_ns"], row["DRAM_gb_per_s"]) == ("scale", "100000", "228")
    assert row["device"] == row["DRAM_utilization_pct"] == row["slm_conflict_pct"] == ""


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_a_name_stays_text(cli, tmp_path, form):
    name = "=k[red]:smile:\x1b[2J\x9b\u202eé[/x]"
    path = edit_column(write_metrics(tmp_path / "run.csv", name=name), "GpuTime[ns]", "0", slice(1))
    result = cli("summary", path, "--format", form)
    assert not set("\x1b\x9b\u202e") & set(result.out + result.err)
    assert "[red]:smile:" in result.out and "[red]:smile:" in result.err
    if form == "json":
        assert result.json["runs"][0]["kernels"][0]["full_name"].startswith(name)
    if form == "csv":
        assert ",'=k" in result.out and ",=k" not in result.out


def test_modelled_and_incorrect_kernels_are_marked_in_every_format(cli, tmp_path):
    path = write_attempt(tmp_path / "a.json", 1, {"small": 1e5}, {"small": 2e5}, status="compiled")
    for command in (["summary"], ["compare"], ["compare", "--format", "markdown"]):
        out = cli(*command, path).out
        assert "WRONG RESULTS" in out and "modelled, not measured" in out
    row = next(csv.DictReader(io.StringIO(cli("summary", path, "--format", "csv").out)))
    assert (row["correct"], row["modelled"]) == ("False", "True")
    for command, key in (("summary", "runs"), ("compare", "comparisons")):
        first = cli(command, path, "--format", "json").json[key][0]
        assert (first["correct"], first["modelled"]) == (False, True)


def test_a_blank_name_is_labelled(tmp_path, summarise):
    found, warnings = summarise(write_metrics(tmp_path / "run.csv", name=""))
    assert found["name"] == "(unnamed kernel)" and "blank name" in warnings


def test_all_zero_counters_are_flagged(metrics, summarise):
    found, warnings = summarise(edit_column(metrics, ("[events]", "[bytes]", "[%]", "[GBpS]"), "0"))
    assert (found["bound"], found["findings"], found["time_ns"]) == (None, [], 100_000)
    assert "All counters are zero" in warnings


@pytest.mark.parametrize("time", ["0", "-5", "nan", "inf", str(2**64 - 1000)])
def test_zero_and_impossible_times_are_flagged(metrics, summarise, time):
    found, warnings = summarise(edit_column(metrics, "GpuTime[ns]", time, slice(3)))
    assert found["time_ns"] == 100_000 and "3 " in warnings


def test_a_kernel_without_any_time_has_no_rates(metrics, summarise, cli):
    found, warnings = summarise(edit_column(metrics, "GpuTime[ns]", "0"))
    assert found["time_ns"] is found["bound"] is found["memory"]["DRAM"]["gb_per_s"] is None
    assert "no usable time" in warnings
    assert "Run time unknown" in cli("summary", metrics).out


def test_rows_with_a_report_error_are_left_out_but_still_ran(tmp_path, as_json):
    path = write_metrics(tmp_path / "run.csv", [900_000, 900_000, 100_000])
    summary = as_json("summary", edit_column(path, "ReportError", "1", slice(2)))
    assert (summary["runs"][0]["time_ns"], summary["runs"][0]["iterations"]) == (100_000, 3)
    assert "ReportError" in " ".join(summary["warnings"])


@pytest.mark.parametrize(
    ("flag", "warning"), [("OverrunOccured", "overflowed"), ("QuerySplitOccurred", "was split")]
)
def test_the_drivers_flags_become_warnings(metrics, summarise, flag, warning):
    assert warning in summarise(edit_column(metrics, flag, "1"))[1]


def test_a_point_above_its_roof_stays_there(metrics, summarise):
    found, warnings = summarise(metrics, "arc-140v-258v")
    assert found["memory"]["DRAM"]["utilization_pct"] == approx(100 * 228 / 136.5)
    assert found["findings"][0]["id"] == "above-roof"
    assert "above its roof: the device may be wrong" in warnings


def test_absent_counters_come_with_their_command(cli, tmp_path):
    launches = run_program([kernel()] * 3, random.Random(0))
    write_lines(tmp_path / "run.csv", metric_lines(B580, "MemoryProfile", launches))
    out = cli("summary", tmp_path / "run.csv", "--device", "arc-b580").out
    assert "Not collected. Collect it with: unitrace --metric-query --group ComputeBasic" in out


def test_two_tiles_of_one_launch_keep_their_clock_and_load(tmp_path, as_json):
    header, row = plain_csv(MAX_1550, "ComputeBasic", run_program([kernel()], random.Random(0))).splitlines()
    write_lines(tmp_path / "one.csv", [header, row])
    write_lines(tmp_path / "two.csv", [header, row, row.replace('",1,0,', '",1,1,')])
    one, two = (
        as_json("summary", tmp_path / name)["runs"][0]["kernels"][0] for name in ("one.csv", "two.csv")
    )
    assert (two["calls"], two["time_ns"], two["clock_mhz"]) == (1, one["time_ns"], one["clock_mhz"])
    for part, name, count in (("pipes", "ALU0", "slots"), ("memory", "DRAM", "read_bytes")):
        assert two[part][name][count] == 2 * one[part][name][count]
        assert two[part][name]["utilization_pct"] == approx(one[part][name]["utilization_pct"])


def leaves(value, path=()):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {where: leaf for key, item in items for where, leaf in leaves(item, (*path, key)).items()}
    return {path: value}


@settings(max_examples=8)
@given(
    st.sampled_from([(B580, "arc-b580"), (MAX_1550, "max-1550")]),
    st.lists(
        st.tuples(st.sampled_from(["a", "ns::b<int, 2>"]), st.integers(60_000, 200_000)),
        min_size=1,
        max_size=6,
    ),
)
def test_all_layouts_give_the_same_summary(hardware, steps):
    gpu, device = hardware
    launches = list(run_program([kernel(ns, name) for name, ns in steps], random.Random(0)))
    summaries = []
    for layout, sample_ns in (("A", None), ("B", None), ("C", None), ("B", 50_000), ("C", 50_000)):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch) / "run"
            for group in gpu.groups:
                write_lines(folder / f"{group}.csv", metric_lines(gpu, group, launches, layout, sample_ns))
            runs = choose.select_runs(Workspace([str(folder)], device=device), Selection())
            summaries.append(leaves(summary_json(views.summarise(runs.pairs))["runs"]))
    assert summaries[0][0, "time_ns"] > 0
    assert summaries[1:] == [approx(summaries[0])] * 4


def test_every_entry_is_covered_and_a_corrupt_one_is_a_warning(cli, tmp_path):
    for row in (1, 2, 3):
        write_attempt(tmp_path / f"{row}.json", row, {"small": 1e5})
    (tmp_path / "2.json").write_bytes((tmp_path / "2.json").read_bytes()[:3000])
    result = cli("summary", tmp_path, "--format", "json")
    assert (result.code, [run["id"] for run in result.json["runs"]]) == (0, [1, 3])
    assert "2.json" in result.err and "2.json" in " ".join(result.json["warnings"])


def test_a_large_source_asks_for_an_id(cli, monkeypatch):
    monkeypatch.setattr(choose, "MOST_ENTRIES", 3)
    result = cli("summary", SAMPLES / "softmax")
    assert result.code == 2 and "holds 7 kernels" in result.err and "--id" in result.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--benchmark", "huge"], "--benchmark takes one of these: 'small', 'large'"),
        (["--arch", "lnl"], "--arch takes one of these: 'bmg'"),
        (["--unit", "x"], "Leave out --unit"),
        (["--iterations", "0"], "not a count"),
        (["--id", "99"], "no kernel has the id 99. Give one of these: '1'."),
        (["--id", "9" * 30], "no kernel has the id"),
        (["--device", "b580"], "Did you mean arc-b580"),
        (["--device", "x" * 5000], "unknown device"),
        (["--device", "absent.toml"], "absent.toml"),
    ],
)
def test_a_choice_that_does_not_exist_is_refused(cli, options, message):
    result = cli("summary", SAMPLES / "softmax" / "attempt-1.json", *options)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_processes_stay_apart_and_can_be_chosen(as_json, tmp_path):
    for pid, ns in ((11, 100_000), (12, 300_000)):
        write_metrics(tmp_path / f"ComputeBasic.metrics.{pid}.csv", [ns] * 3)
    runs = as_json("summary", tmp_path)["runs"]
    assert sorted(run["time_ns"] for run in runs) == [100_000, 300_000]
    assert as_json("summary", tmp_path, "--unit", runs[1]["unit"])["runs"] == runs[1:]


def test_a_program_that_asks_for_a_summary_keeps_its_garbage_collector_as_it_was(cli, metrics):
    before = gc.get_threshold()
    gc.set_threshold(701, 11, 12)
    try:
        assert cli("summary", metrics).code == 0
        assert gc.get_threshold() == (701, 11, 12)
    finally:
        gc.set_threshold(*before)


@pytest.mark.parametrize("command", ["summary", "compare"])
def test_the_terminal_leads_with_the_windows_three_lines(cli, command):
    lines = cli(command, SAMPLES / "transpose").out.splitlines()
    assert lines[0].startswith("1.81× slower in GPU time")
    assert [line.partition(": ")[0] for line in lines[1:3]] == ["Why", "Next"]


def test_a_table_has_ten_rows_and_no_column_of_dashes(cli, shared):
    lines = cli("summary", shared / "traces/mi300-vllm-replay").out.splitlines()
    rule = max(number for number, line in enumerate(lines) if line.startswith("──"))
    assert lines[rule - 1].split() == ["Kernel", "Calls", "Time", "Share"]
    assert lines[rule + 11].startswith("And ")
