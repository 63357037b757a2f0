import math

import pytest

from kernelfoundry_gui.readers.formats.record.embedded import run_from_vtune_counters
from tests.readers.support import FIXTURES, fixtures_in, names_of, only_run, runs_of, write

BLUR = "blur<3, float>[SIMD16 {4096; 16; 1} {64; 2; 1}]"


@pytest.mark.parametrize("name", fixtures_in("vtune"))
def test_report(fixture, name):
    run = only_run(fixture(name))
    (table,) = run.groups
    assert (run.profiler, table.group, table.mode, table.grid_unit) == ("VTune", "VTune", "vtune", "items")
    assert run.warnings == ()
    assert names_of(table) == [
        BLUR,
        "blur<3, float>[SIMD32 {2048; 1; 1} {64; 1; 1}]",
        "tiny[SIMD? {128; 1; 1} {128; 1; 1}]",
        "zeCommandListAppendMemoryCopy",
    ]
    assert table.calls.tolist() == [200, 4, 3, 2]
    assert table.time_ns.tolist() == [200_000, 500_000, 4000, 2_500_000]
    # The first two rows merge: 30 ms at 40 % and 200 GB/s, 10 ms at 80 % and 100 GB/s.
    assert table.values("active_pct") == pytest.approx([50, 10, math.nan, 0], nan_ok=True)
    assert table.values("DRAM.read") == pytest.approx([35e6, math.nan, math.nan, 18.75e6], nan_ok=True)
    assert table.values("ALU0.slots") == pytest.approx([60_000, 1000, math.nan, 0], nan_ok=True)
    assert table.values("peak_occupancy_pct")[2] == 25
    assert (run.properties[BLUR].simd, run.properties[BLUR].spill_bytes) == (16, 128)


@pytest.mark.parametrize("name", fixtures_in("vtune_json"))
def test_counters_json(fixture, name):
    (table,) = only_run(fixture(name)).groups
    assert (names_of(table), table.calls.tolist(), table.time_ns.tolist()) == (["relu"], [1000], [4000])
    assert (table.values("ALU0.slots")[0], table.values("L3.miss_pct")[0]) == (7000, 12.5)


def test_calls_from_the_average_are_flagged():
    run = run_from_vtune_counters({"k": {"Total Time": 0.5, "Average Time": "0.125"}}, "row 1")
    assert (run.groups[0].calls.tolist(), run.groups[0].time_ns.tolist()) == ([4], [125e6])
    assert "no Instance Count" in run.warnings[0]


def test_unsampled_row_does_not_dilute_its_twin(tmp_path):
    header = (
        "Computing Task\tTotal Time\tInstance Count\tXVE Array:Idle(%)\tXVE Instructions:ALU0 Instructions\n"
    )
    (table,) = only_run(write(tmp_path / "r", header + "k\t0.3\t3\t20.0\t900\nk\t0.1\t1\t100.0\t0\n")).groups
    assert (table.values("idle_pct")[0], table.values("ALU0.slots")[0]) == pytest.approx((20, 300))


def test_adapters_stay_apart(tmp_path):
    text = "Computing Task\tGPU Adapter\tTotal Time\tInstance Count\nk\tGPU 0\t0.1\t1\nk\tGPU 1\t0.2\t1\n"
    runs = runs_of(write(tmp_path / "r", text))
    assert [(run.unit, run.groups[0].time_ns[0]) for run in runs] == [("device 1", 2e8), ("device 0", 1e8)]


def test_slots_outside_any_task():
    (warning,) = only_run(FIXTURES / "cases/vtune-outside-task.csv").warnings
    assert "90 % of the ALU slots lie outside any task (ALU0 90 %, ALU1 90 %)" in warning


def test_slots_outside_any_task_in_a_real_report(shared):
    run = only_run(shared / "reports/b60-small-problem.tsv")
    (warning,) = run.warnings
    assert "91 % of the ALU slots lie outside any task (ALU0 87 %, ALU1 91 %" in warning
    assert run.gaps == ()


HEADER = "Computing Task,Work Size:Global,Total Time,Average Time,Instance Count,XVE Array:Active(%)\n"
OTHER = "other,64,0.002000,0.001000,2,10.0\n"


def with_row(folder, row):
    """Return the run of a report whose line 2 is `row`, and the calls and time of `main` in it."""
    run = only_run(write(folder / "r", f"{HEADER}{row}\n{OTHER}"))
    (table,) = run.groups
    rows = zip(names_of(table), table.calls, table.time_ns, strict=True)
    return run, next(((calls, time) for name, calls, time in rows if name.startswith("main[")), None)


@pytest.mark.parametrize("cell", ["", "-", "#REF!", "0.1x", "-5", "1e999", "1e15"])
@pytest.mark.parametrize("row", ["main,64,{},0.000250,400,50.0", "main,64,0.100000,0.000250,{},50.0"])
def test_one_lost_cell_is_recovered_from_the_other_two(tmp_path, row, cell):
    run, main = with_row(tmp_path, row.format(cell))
    (warning,) = run.warnings
    assert (main, run.gaps) == ((400, 250_000), ())
    assert "line 2: the row of main has no usable" in warning


@pytest.mark.parametrize("row", ["main,64,0.100000,?,400,50.0", "main,64,0.100000,0.000250,400,5o.0"])
def test_a_lost_average_or_counter_is_only_a_warning(tmp_path, row):
    run, main = with_row(tmp_path, row)
    assert (main, run.gaps, len(run.warnings)) == ((400, 250_000), (), 1)


@pytest.mark.parametrize(
    ("row", "kept", "words"),
    [
        ("main,64,0.100000,0.000250,40,50.0", (40, 2_500_000), "contradicts itself"),
        ("main,64,0,0.000250,400,50.0", (400, 250_000), "contradicts itself"),
        ("main,64,0.100000,0.000250,0,50.0", (400, 250_000), "contradicts itself"),
        ("main,64,?,0.000004,400,50.0", (400, 4000), "too short to give it within 1 %"),
        ("main,64,?,0.000000,400,50.0", None, "left out"),
        ("main,64,-,-,400,50.0", None, "left out"),
        ("main,64,?,0.000250,?,50.0", None, "left out"),
        ("main,64,0.100000,0.000250,400", None, "left out"),
        ("main,64,0.100000,0.000250,400,50.0,7", None, "left out"),
        ("main,64,0.1", None, "left out"),
        ("main,64,0.100000,0.000250,400,50.0" + OTHER.strip(), None, "left out"),
    ],
)
def test_time_that_is_lost_or_in_doubt_is_a_gap(tmp_path, row, kept, words):
    run, main = with_row(tmp_path, row)
    (gap,) = run.gaps
    assert (main, gap in run.warnings) == (kept, True)
    assert "line 2: the row of main " in gap and words in gap


def test_a_cut_off_row_is_a_gap():
    (gap,) = only_run(FIXTURES / "damage/vtune_cut_off.tsv").gaps
    assert "line 5: the row of tiny is cut off" in gap


@pytest.mark.parametrize(
    "row",
    [
        "Done, 3 passed",
        "vtune: 1, 2, 3",
        "Notes,,,,,",
        "idle,64,0.0,0.0,0,0.0",
        "[Outside any task],,0.0,0.0",
    ],
)
def test_lines_without_measured_time_are_no_gaps(tmp_path, row):
    assert with_row(tmp_path, row)[0].gaps == ()


def test_many_gaps_are_counted(tmp_path):
    run, _ = with_row(tmp_path, "\n".join(["main,64,-,-,400,50.0"] * 25))
    assert (len(run.gaps), "15 more rows" in run.gaps[-1]) == (11, True)


@pytest.mark.parametrize("cell", ["1.875260", "9060"])
def test_a_real_reports_main_row_survives_a_bad_cell(shared, tmp_path, cell):
    text = (shared / "captures/b60-vtune/hotspots.tsv").read_text()
    run = only_run(write(tmp_path / "r", text.replace(f"\t{cell}\t", "\t###\t")))
    assert (run.groups[0].time_ns[0], run.gaps) == (pytest.approx(207_000, abs=50), ())
    assert "line 2: the row of moe_fp4g_t" in run.warnings[0]


def test_a_spreadsheets_total_under_a_single_kernel_is_no_kernel(tmp_path):
    text = "Computing Task;Total Time;Instance Count\nblur;0.040000;20\nTotal;0.040000;20\n"
    [table] = only_run(write(tmp_path / "report.csv", text)).groups
    assert [table.names[index] for index in table.name_index] == ["blur"]
