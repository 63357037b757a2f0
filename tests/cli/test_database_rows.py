"""The commands give the right answers that `devtools/samples/database.py` lists for each row."""

import pytest
from pytest import approx

from tests.cli.summaries import finding_ids, load, main_kernel


@pytest.fixture
def database(either_database):
    return either_database


@pytest.mark.parametrize(
    ("row", "speedup", "correct"), [(1, 0.8, True), (2, 3.2, True), (3, 10, False), (5, 0.9, True)]
)
def test_speed_ups_of_the_database(as_json, database, row, speedup, correct):
    comparisons = as_json("compare", database, "--id", row)["comparisons"]
    benchmarks = 1 if row == 5 else 2
    assert [(one["speedup"], one["correct"]) for one in comparisons] == [
        (approx(speedup), correct)
    ] * benchmarks


def test_row_1_in_the_database_and_as_a_file(as_json, database):
    summary = as_json("summary", database, "--id", 1)
    times = {(run["side"], run["benchmark"].partition("[")[2]): run["time_ns"] for run in summary["runs"]}
    assert times == {
        ("custom", "small]"): 250e3,
        ("custom", "large]"): 2000e3,
        ("reference", "small]"): 200e3,
        ("reference", "large]"): 1600e3,
    }
    fused = main_kernel(summary)
    assert (fused["slm_conflict_pct"], load(fused, "ALU1")) == approx((40, 9), abs=0.01)
    assert (fused["bound"], finding_ids(fused)[0]) == ("latency", "slm-bank-conflicts")
    # A file may leave out the wall clock, which changes the evidence for the iterations but no figure.
    from_file = as_json("summary", database.with_name("kernel-1.json"))
    for run, same in zip(summary["runs"], from_file["runs"], strict=True):
        assert same | {"iterations_from": run["iterations_from"]} == run


def test_rows_2_5_and_6(as_json, database):
    child = main_kernel(as_json("summary", database, "--id", 2, "--benchmark", "small"))
    assert (child["time_ns"], load(child, "DRAM")) == (62_500, approx(80, abs=0.01))
    old = as_json("summary", database, "--id", 5)
    assert [load(main_kernel(old, side), "ALU2") for side in ("custom", "reference")] == approx(
        [80, 90], abs=0.01
    )
    vtune = main_kernel(as_json("summary", database, "--id", 6))
    assert vtune["time_ns"] == approx(200_000)
    assert [load(vtune, name) for name in ("ALU0", "ALU1", "DRAM")] == approx([5, 10, 90], abs=0.01)


@pytest.mark.parametrize("command", ["summary", "compare"])
def test_rows_with_nothing_to_show_say_why(cli, modelled_database, command):
    database = modelled_database
    everything = cli(command, database)
    assert everything.code == 0
    for row, reason in ((4, "did not build"), (7, "ncu data is not read")):
        result = cli(command, database, "--id", row)
        assert (result.code, result.out) == (2, "")
        assert reason in result.err and reason in everything.err


def test_a_row_as_the_reference(as_json, modelled_database):
    database = modelled_database
    for source in ([], ["--reference", database]):
        result = as_json("compare", database, "--id", 2, *source, "--reference-id", 1)
        assert result["geometric_mean"] == approx(4)
