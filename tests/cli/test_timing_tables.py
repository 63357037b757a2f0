"""Timing tables keep their stated total, and have iterations only where their calls are clear about them."""

import json
from pathlib import Path

import pytest
from pytest import approx

from tests.doubts import kinds

CASES = Path(__file__).parents[1] / "fixtures" / "cases"
TOP, HOST = CASES / "top-rows", CASES / "table-host-time"


@pytest.fixture
def compare(as_json):
    return lambda ours, theirs, *flags: as_json("compare", ours, "--reference", theirs, *flags)[
        "comparisons"
    ][0]


@pytest.fixture
def table(tmp_path):
    """Write a unitrace table from each kernel's calls and total time."""

    def write(name, stated=None, **rows):
        total = f"Total Device Time for L0 backend (ns): {stated}\n" if stated else ""
        lines = "".join(f'"{kernel}", {calls}, {ns}\n' for kernel, (calls, ns) in rows.items())
        (path := tmp_path / name).write_text(
            f"=== Device Timing Summary ===\n{total}\n Kernel, Calls, Time (ns)\n{lines}"
        )
        return path

    return write


def totals_of(run):
    return {row["name"]: row["total_ns"] for row in run["kernels"] + run["transfers"]}


@pytest.mark.parametrize(("name", "seconds"), [("after.txt", 20), ("after-sorted-by-cpu.txt", 50)])
def test_top_rows_are_compared_by_their_stated_totals(compare, name, seconds):
    found = compare(TOP / name, TOP / "before.txt", "--strict", "--max-slowdown", 5)
    assert (found["speedup"], found["basis"], found["doubts"]) == (approx(60 / seconds), "total", [])
    assert sum(row["delta_ns"] for row in found["changes"]) == approx((seconds - 60) * 1e9)
    assert {row["status"] for row in found["changes"]} <= {"changed", "unlisted"}


def test_what_is_not_listed_is_last_and_has_no_calls_or_findings(as_json, cli):
    [run] = as_json("summary", TOP / "after-sorted-by-cpu.txt")["runs"]
    assert totals_of(run) == approx({"addmm": 7e9, "mul": 1e9, "pow": 1e5, "not listed": 42e9 - 1e5})
    rest = run["kernels"][-1]
    assert (rest["name"], rest["calls"], rest["findings"]) == ("not listed", None, [])
    assert cli("summary", TOP / "after-sorted-by-cpu.txt").out.count("not listed") == 1


def test_a_slowdown_cannot_hide_in_what_is_not_listed(cli, table):
    before = table("before", 2000, gemm=(7, 1000), norm=(30, 500))
    after = table("after", 2000, gemm=(7, 500))
    result = cli("compare", after, "--reference", before, "--max-slowdown", 5)
    assert result.code == 1 and "what the tables do not both list is 50 % slower" in result.err


def test_a_row_too_large_to_hide_in_the_other_table_is_new(compare, table):
    found = compare(table("a", gemm=(7, 1000), pad=(7, 900)), table("b", 1100, gemm=(7, 1000)))
    statuses = {row["name"]: row["status"] for row in found["changes"]}
    assert statuses == {"gemm": "same", "pad": "new", "not listed": "unlisted"}


def test_what_is_not_listed_is_spread_over_the_iterations(compare, table):
    found = compare(table("a", 10_500, k=(10, 10_000)), table("b", 31_500, k=(15, 30_000)))
    assert (found["custom_time_ns"], found["reference_time_ns"], found["doubts"]) == (1050, 2100, [])


def test_the_timeline_holds_the_stated_total(cli, tmp_path):
    assert cli("trace", TOP / "after.txt", "-o", tmp_path / "out.json").code == 0
    slices = [
        one for one in json.loads((tmp_path / "out.json").read_text())["traceEvents"] if one["ph"] == "X"
    ]
    assert sum(one["dur"] for one in slices) == approx(20e6)
    assert [one["dur"] for one in slices if one["name"] == "not listed"] == [approx(11e6)]


def test_the_steps_host_time_is_the_elapsed_time(as_json, compare):
    found = compare(HOST / "after.txt", HOST / "before.txt")
    assert (found["speedup"], found["elapsed_speedup"]) == approx((1, 100 / 40))
    assert kinds(found["doubts"]) == ["elapsed"]
    [run] = as_json("summary", HOST / "before.txt")["runs"]
    assert (run["elapsed_ns"], [one["id"] for one in run["findings"]]) == (100e6, ["host-bound"])


def test_a_solver_has_no_loop(as_json):
    [run] = as_json("summary", CASES / "solver-iprof.txt")["runs"]
    assert (run["time_ns"], run["iterations_from"]) == (approx(860.4e6), None)
    assert totals_of(run)["advect_cells"] / run["time_ns"] == approx(0.35, abs=0.005)


def test_each_of_two_tables_has_only_its_own_warning(as_json):
    summary = as_json("summary", CASES / "two-tables.txt")
    assert [run["kernels"][0]["name"] for run in summary["runs"]] == ["window_attention_fwd"] * 2
    assert [run["time_ns"] for run in summary["runs"]] == approx([60e9, 20e9])
    first, second = summary["warnings"]
    assert "process 1" in first and "of the 60.0 s" in first
    assert "process 2" in second and "of the 20.0 s" in second


def test_the_largest_kernel_is_not_set_up_but_the_loop_is_a_doubt(compare, table):
    sides = table("a", solve=(1, 9000), poll=(10, 1000)), table("b", solve=(1, 9000), poll=(10, 3000))
    found = compare(*sides)
    assert (found["speedup"], found["basis"], kinds(found["doubts"])) == (approx(1.2), "total", ["counts"])
    assert compare(*sides, "--totals")["doubts"] == []
    assert compare(*sides, "--iterations", 10)["speedup"] == approx(3)


@pytest.mark.parametrize(
    ("name", "reference_row", "speedup"),
    [
        ("at::native::xpu::DistributionElementwiseKernelFunctor<float, float, 4>", (2, 9000), 3),
        ("init_matrix", (2, 9000), 3),
        ("fillRandom", (2, 9000), 3),
        pytest.param("scale_operand", (2, 9000), 12_000 / 10_000, id="a part of a word"),
        pytest.param("sort<random_keys>", (2, 9000), 12_000 / 10_000, id="a template's argument"),
        pytest.param("random_walk", (2, 9000), 12_000 / 10_000, id="work that is random"),
        pytest.param("kmeans_init", (2, 9000), 12_000 / 10_000, id="work that comes first"),
        pytest.param("random_fill", (2, 18_000), 21_000 / 10_000, id="changed"),
        pytest.param("random_fill", (1, 9000), 12_000 / 10_000, id="other calls"),
    ],
)
def test_the_largest_kernel_is_set_up_where_it_makes_both_sides_inputs(
    compare, table, name, reference_row, speedup
):
    ours, theirs = {name: (2, 9000), "k": (10, 1000)}, {name: reference_row, "k": (10, 3000)}
    found = compare(table("a", **ours), table("b", **theirs))
    assert (found["speedup"], bool(found["doubts"])) == (approx(speedup), speedup != 3)


def test_many_inputs_do_not_hide_the_loop(compare, table):
    ours, theirs = (table(str(ns), random_fill=(6, 30_000), k=(100, ns)) for ns in (10_000, 30_000))
    found = compare(ours, theirs)
    assert (found["speedup"], found["basis"]) == (approx(3), "iteration")


def test_a_small_divisor_of_many_calls_is_no_loop(compare, table):
    ours = table("a", fused=(46, 9000), gemm=(23, 2000))
    found = compare(ours, table("b", op=(22, 3000), gemm=(12, 1400)))
    assert (found["speedup"], found["basis"], kinds(found["doubts"])) == (approx(0.4), "total", ["counts"])


def test_a_kernel_is_not_set_up_on_one_side_only(compare, table):
    found = compare(table("a", fused=(80, 8000), gemm=(10, 1000)), table("b", op=(80, 7200), gemm=(90, 2700)))
    assert (found["speedup"], found["doubts"]) == (approx(1.1), [])


def test_set_up_stays_set_up_when_the_loop_gets_faster_than_it(compare, table):
    found = compare(table("a", fill=(1, 2000), k=(10, 1000)), table("b", fill=(1, 2000), k=(10, 5000)))
    assert (found["speedup"], found["basis"]) == (approx(5), "iteration")


def test_one_call_that_replaces_a_loop_is_not_set_up(compare, table):
    found = compare(table("a", fused=(1, 4000), k=(10, 1000)), table("b", gemm=(10, 9000), k=(10, 1000)))
    assert (found["speedup"], found["basis"]) == (approx(2), "total")


@pytest.mark.parametrize(("calls", "doubts"), [(24, []), (12, ["counts"])])
def test_totals_are_in_doubt_only_where_no_kernel_is_called_alike(compare, table, calls, doubts):
    found = compare(
        table("a", fused=(46, 9000), gemm=(24, 2000)), table("b", op=(67, 4000), gemm=(calls, 1500))
    )
    assert (found["speedup"], kinds(found["doubts"])) == (approx(0.5), doubts)


def test_real_top_rows_from_a_b60(shared, as_json, compare):
    r1, r2, r4 = (shared / "reports" / "b60-diffusion" / f"r{number}.txt" for number in (1, 2, 4))
    for path, seconds in ((r4, 20.680), (r2, 80.597)):
        found = compare(path, r1, "--max-slowdown", 5)
        assert (found["speedup"], found["doubts"]) == (approx(87.553 / seconds), [])
    [run] = as_json("summary", r1)["runs"]
    main = run["kernels"][0]
    assert (main["name"], main["counted"]) == ("_attn_fwd", True)
    assert main["total_ns"] / run["time_ns"] == approx(0.57, abs=0.005)
