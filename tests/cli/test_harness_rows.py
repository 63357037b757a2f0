"""Rows that KernelFoundry's own harness wrote, on a virtual GPU whose true times are known."""

import pytest
from pytest import approx

from tests.doubts import kinds
from tests.readers.support import open_sources


@pytest.fixture
def harness(shared):
    return shared / "kernelfoundry" / "harness.sqlite3"


@pytest.mark.parametrize(
    ("rows", "speedups", "basis"),
    [
        ((1, 12, 14), [307 / 107], "wall_clock"),
        ((10,), [1], "wall_clock"),
        ((11,), [1.96], "wall_clock"),
        ((2,), [440 / 300], "iteration"),
        ((3,), [300 / 450], "iteration"),
        ((4, 7), [2], "iteration"),
        ((15,), [300 / 350], "iteration"),
        ((13,), [3, 3], "iteration"),
        ((6, 17), [2, 2], "iteration"),
        ((18,), [2, 0.25], "iteration"),
    ],
)
def test_speed_ups_without_a_doubt(as_json, harness, rows, speedups, basis):
    for row in rows:
        found = as_json("compare", harness, "--id", row, "--strict")["comparisons"]
        assert [one["speedup"] for one in found] == approx(speedups, rel=0.01)
        assert {one["basis"] for one in found} == {basis}


def test_each_side_has_its_own_iterations(as_json, harness):
    [found] = as_json("compare", harness, "--id", 3)["comparisons"]
    assert (found["custom_iterations"], found["reference_iterations"]) == (19, 20)


def test_opencl_runs_are_listed_once_and_their_mean_is_geometric(as_json, harness):
    assert [run["side"] for run in as_json("summary", harness, "--id", 18)["runs"]] == [
        *["custom"] * 2,
        *["reference"] * 2,
    ]
    assert as_json("compare", harness, "--id", 18)["geometric_mean"] == approx(0.71, abs=0.005)


def test_the_default_configuration_has_charts_and_says_how_to_get_the_references(as_json, harness):
    summary = as_json("summary", harness, "--id", 1)
    assert [(run["side"], run["kernels"][0]["bound"]) for run in summary["runs"]] == [("custom", "DRAM")]
    assert any("profiler_reference=default" in warning for warning in summary["warnings"])


@pytest.mark.parametrize("row", [5, 16])
def test_vtune_rows_that_mix_sizes_go_by_the_wall_clock(as_json, harness, row):
    document = as_json("compare", harness, "--id", row)
    assert [one["speedup"] for one in document["comparisons"]] == approx([2, 2], rel=0.02)
    assert all(one["basis"] == "wall_clock" and one["doubts"] for one in document["comparisons"])
    assert all("mix problem sizes" in warning for warning in document["warnings"]) and document["warnings"]


def test_a_row_that_timed_out_has_no_speed_up_and_fails_the_check(cli, as_json, harness):
    [found] = as_json("compare", harness, "--id", 8)["comparisons"]
    assert (found["speedup"], found["wall_clock_speedup"], found["failure"]) == (None, None, "timed out")
    result = cli("compare", harness, "--id", 8, "--min-speedup", 0.001)
    assert result.code == 1 and "There was a timeout error during benchmarking" in result.err


def test_a_crash_comes_with_the_logs_reason(cli, harness):
    result = cli("compare", harness, "--id", 9)
    assert result.code == 2 and "| Fatal Python error: Segmentation fault" in result.err


def test_an_agents_jobs_are_one_history(harness):
    [catalog] = open_sources([str(harness)])
    assert [attempt.row_id for attempt in catalog.job("11")] == [10, 11, 12]
    catalog.close()


def test_an_attempt_that_does_almost_no_work_is_in_doubt(as_json, shared):
    found = as_json("compare", shared / "kernelfoundry/search.sqlite3", "--id", 24)["comparisons"]
    assert found and all({"little-work", "less-than-stand-in"} & {*kinds(one["doubts"])} for one in found)
