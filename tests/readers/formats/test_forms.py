"""Every way of writing or saving the same four launches gives the same table."""

import gzip

import pytest

from kernelfoundry_gui.readers import blocks as text
from tests.readers.support import AXPY, FIXTURES, SCALE, fixtures_in, names_of, only_run, write

EXPECTED = {
    "clocks": [10000, 1600, 8000, 16000],
    "active_pct": [81.25, 12.5, 80.5, 60.75],
    "ALU0.slots": [1_200_000, 6400, 1_200_000, 1_200_000],
    "DRAM.read": [2_000_000, 8000, 2_000_000, 2_000_000],
    "begin_ns": [1_000_000, 1_010_000, 1_020_000, 1_030_000],
}
WITHOUT_IDS = ("layout_a", "oneprof", "without_ids")


def check(run, name):
    (table,) = run.groups
    assert (run.warnings, run.unit, table.group) == ((), None, "ComputeBasic")
    assert run.profiler == ("oneprof" if "oneprof" in name else "unitrace")
    assert (table.mode, table.grid_unit) == (
        ("sampling", "unknown") if "sampling" in name else ("query", "groups")
    )
    assert names_of(table) == [AXPY, SCALE, AXPY, AXPY]
    assert table.time_ns.tolist() == [5000, 800, 4000, 8000]
    assert table.instance_id.tolist() == (
        [-1] * 4 if any(word in name for word in WITHOUT_IDS) else [3, 4, 6, 7]
    )
    assert {quantity: table.values(quantity).tolist() for quantity in EXPECTED} == EXPECTED
    raw = {label.lower(): column.tolist() for label, column in table.counters.items()}
    assert raw["gpu_memory_byte_read_rate[gbps]"] == [400, 10, 500, 250]
    assert raw["avggpucorefrequencymhz[mhz]"] == [2000] * 4
    assert table.values("L3.read") is None


@pytest.mark.parametrize("name", fixtures_in("same"))
def test_same_launches(fixture, name):
    check(only_run(fixture(name)), name)


@pytest.mark.parametrize("name", fixtures_in("same"))
@pytest.mark.parametrize("block_bytes", [37, 250])
def test_same_launches_in_small_blocks_through_pyarrow(monkeypatch, name, block_bytes):
    monkeypatch.setattr(text, "BLOCK_BYTES", block_bytes)
    monkeypatch.setattr("kernelfoundry_gui.readers.formats.unitrace.columns.ARROW_FROM_BYTES", 0)
    check(only_run(FIXTURES / name), name)


def test_gzip_of_utf16(tmp_path):
    packed = gzip.compress((FIXTURES / "same/utf16_powershell.txt").read_bytes())
    check(only_run(write(tmp_path / "log", packed)), "")


def test_table_after_megabytes_of_program_output(tmp_path):
    log = b"step done, loss falling\n" * 50_000 + (FIXTURES / "same/layout_c_query.csv").read_bytes()
    check(only_run(write(tmp_path / "log", log).parent), "")


@pytest.mark.parametrize("name", fixtures_in("names"))
def test_awkward_kernel_names(fixture, name):
    run = only_run(fixture(name))
    suffix = "" if "unquoted" in name else "[SIMD16 {1; 1; 1} {16; 1; 1}]"
    expected = [
        "a, b<1, 2>",
        'say "hi", 3 times',
        "grid[4][2]",
        "größe_核",
        "<script>alert(1)</script>",
        "x" * 5000,
    ]
    assert names_of(run.groups[0]) == [base + suffix for base in expected]
    assert run.groups[0].time_ns.tolist() == [5000] * 6
    assert run.warnings == ()


def test_timing_table_and_properties(fixture):
    run = only_run(fixture("timing/timing_table.txt"))
    assert (run.groups, run.warnings) == ((), ())
    assert names_of(run.timing) == ["axpy<float, 4>", "zeCommandListAppendMemoryCopy(M2D)", "scale"]
    assert run.timing.calls.tolist() == [3, 2, 1]
    assert run.timing.time_ns.tolist() == [5000, 1500, 700]
    axpy, scale = run.properties["axpy<float, 4>"], run.properties["scale"]
    assert (axpy.simd, axpy.slm_bytes, axpy.private_bytes, axpy.spill_bytes, axpy.registers) == (
        32,
        2048,
        16,
        192,
        256,
    )
    assert (scale.simd, scale.registers) == (1, None)


def test_timing_rows_of_one_name_merge(fixture):
    run = only_run(fixture("timing/repeated_name_and_properties_without_commas.txt"))
    assert (names_of(run.timing), run.timing.calls.tolist(), run.timing.time_ns.tolist()) == (
        [AXPY],
        [4],
        [3000],
    )
    assert (run.properties[AXPY].slm_bytes, run.properties[AXPY].spill_bytes) == (2048, 192)


def test_opencl_grids_are_work_items(fixture):
    assert only_run(fixture("timing/opencl_sampling.log")).groups[0].grid_unit == "items"
