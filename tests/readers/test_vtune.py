import math

import pytest

from kernelfoundry_gui.readers.embedded import run_from_vtune_counters
from tests.readers.support import fixtures_in, names_of, only_run, runs_of, write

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
