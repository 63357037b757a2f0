"""Damaged and foreign files: the rest is kept and the loss is named, or the cause is."""

import gzip
import math
import zipfile

import pytest

from kernelfoundry_gui.readers import limits
from kernelfoundry_gui.support.errors import InputError
from tests.readers.support import (
    AXPY,
    FIXTURES,
    SCALE,
    fixtures_in,
    metrics,
    names_of,
    only_run,
    open_sources,
    runs_of,
    timing,
    write,
)

VTUNE_TOTAL = "Computing Task,Total Time,Instance Count\na,10,1\nb,20,1\nTotal,{},1\n"


@pytest.mark.parametrize(
    ("name", "warning", "discarded"),
    [
        ("cut_off_mid_row", "cut off", {}),
        ("cut_off_mid_name", "cut off", {}),
        ("cut_off_layout_c", "cut off", {}),
        ("cut_off_then_nul_bytes", "1 damaged row", {AXPY: 1}),
        ("report_error", "1 row with ReportError", {AXPY: 1}),
        ("negative_time", "1 row with an impossible time", {AXPY: 1}),
        ("wrapped_time", "1 row with an impossible time", {AXPY: 1}),
        ("corrupt_cell", "1 damaged row", {AXPY: 1}),
        ("extra_cell", "1 damaged row", {AXPY: 1}),
        ("missing_cell", "1 damaged row", {AXPY: 1}),
    ],
)
def test_last_row_is_left_out(fixture, name, warning, discarded):
    path = fixture(f"damage/{name}.csv")
    before = path.read_bytes()
    run = only_run(path)
    assert run.groups[0].time_ns.tolist() == [5000, 800, 4000]
    assert run.groups[0].discarded == discarded
    (said,) = run.warnings
    assert warning in said and path.name in said
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "times", "warning"),
    [
        ("zero_time", [5000, 800, 4000, 0], None),
        ("rows_run_together", [5000, 8000], "1 damaged row"),
        ("rounded_by_a_spreadsheet", [5000, 800, 4000, 8000], "1.23E+11 under GPU_MEMORY_BYTE_READ"),
        ("lone_sub_device", [5000, 800, 4000, 8000], "only sub-device 1"),
        ("repeated_columns_disagree", [5000, 800, 4000, 8000], "the first is used: GpuTime[ns]"),
    ],
)
def test_what_is_kept(fixture, name, times, warning):
    run = only_run(fixture(f"damage/{name}.csv"))
    assert run.groups[0].time_ns.tolist() == times
    assert [warning in said for said in run.warnings] == ([True] if warning else [])


def test_missing_is_not_zero(fixture):
    assert math.isnan(only_run(fixture("damage/empty_cell.csv")).groups[0].values("active_pct")[3])
    assert only_run(fixture("damage/all_zero_counters.csv")).groups[0].values("active_pct")[3] == 0


def test_blank_kernel_name(fixture):
    assert names_of(only_run(fixture("damage/blank_kernel_name.csv")).groups[0]) == [AXPY, SCALE, AXPY, ""]


def test_samples_with_report_error(fixture):
    run = only_run(fixture("damage/sample_with_report_error.csv"))
    assert run.groups[0].time_ns.tolist() == [5000, 4000, 6000]
    assert run.groups[0].discarded == {SCALE: 1}
    assert "3 rows with ReportError" in run.warnings[0] and "shorter" in run.warnings[1]


def test_a_last_value_that_may_be_cut_is_named(tmp_path):
    run = only_run(write(tmp_path / "p", "Kernel,GpuTime[ns]\nscale,5000\nscale,50"))
    assert "GpuTime[ns] = 50" in run.warnings[0]


@pytest.mark.parametrize(
    ("lost", "times"),
    [
        ('Kernel, GlobalInstanceId\n"scale', [5000, 800, 4000, 8000]),
        (f'"{SCALE}", 4\n', [5000, 4000, 8000]),
        (f'Kernel, GlobalInstanceId\n"{SCALE}", 4\n', [5000, 4000, 8000]),
    ],
)
def test_layout_c_rows_never_go_to_the_previous_launch(tmp_path, lost, times):
    whole = (FIXTURES / "same/layout_c_sampling.csv").read_text()
    run = only_run(write(tmp_path / "p", whole.replace(lost, '"scale' if len(times) == 4 else "")))
    assert run.groups[0].time_ns.tolist() == times
    assert any("2 damaged rows" in warning for warning in run.warnings) == (len(times) == 3)


@pytest.mark.parametrize(("last", "times"), [(30, [10, 20]), (31, [10, 20, 31])])
def test_total_row_of_a_spreadsheet(tmp_path, last, times):
    for text, scale in [("Kernel,GpuTime[ns]\na,10\nb,20\nTotal,{}\n", 1), (VTUNE_TOTAL, 1e9)]:
        table = only_run(write(tmp_path / "p", text.format(last))).groups[0]
        assert (table.time_ns / scale).tolist() == times


def test_cut_off_timing_table(tmp_path):
    whole = (FIXTURES / "timing/timing_table.txt").read_text()
    run = only_run(write(tmp_path / "p", whole[: whole.index(" 700,") + 3]))
    assert run.timing.time_ns.tolist() == [5000, 1500]
    assert "cut off" in run.warnings[0]


def test_cut_off_vtune_report(fixture):
    run = only_run(fixture("damage/vtune_cut_off.tsv"))
    assert run.groups[0].calls.tolist() == [200, 4]
    assert "cut off" in run.warnings[0]


REFUSED = {
    "ambiguous_number.csv": "1.234 under GpuTime[ns] is ambiguous",
    "banner_only.csv": "ends before its first metric row",
    "cut_off_gzip.csv.gz": "cannot be unpacked",
    "cut_off_zip.zip": "cannot be unpacked",
    "decimal_points_as_thousands.csv": "took its decimal point for a thousands separator",
    "every_row_an_error.csv": "4 rows with ReportError",
    "header_only.csv": "header but no rows",
    "no_time_column.csv": "without the GpuTime[ns] column",
    "nsight_compute.csv": "NVIDIA Nsight",
    "nsight_compute.ncu-rep": "NVIDIA Nsight",
    "perfetto.pftrace": "binary Perfetto trace",
    "stall_sampling.csv": "stall sampling",
    "stall_sampling_by_kernel_id.csv": "stall sampling",
    "time_in_another_unit.csv": "GpuTime[us]",
    "unrelated.txt": "is not a profile",
    "vtune_aligned_text.txt": "aligned text",
    "vtune_summary.csv": "VTune summary report",
    "workbook.xlsx": "save the sheet as CSV",
    "zero_bytes.csv": "is empty",
}


@pytest.mark.parametrize("name", [name for name in fixtures_in("refused") if "." in name])
def test_refused_with_the_cause(fixture, name):
    path = fixture(name)
    with pytest.raises(InputError) as raised:
        runs_of(path)
    assert raised.value.source == str(path)
    assert REFUSED[name.removeprefix("refused/")] in str(raised.value)
    assert raised.value.remedy


def test_binary_vtune_result_folder():
    with pytest.raises(InputError, match=r"binary VTune result folder.*vtune -report hotspots"):
        open_sources([str(FIXTURES / "refused/vtune_result")])


@pytest.mark.parametrize(
    ("name", "cause"), [("absent.csv", "no such file"), ("", "holds no unitrace output")]
)
def test_nothing_there(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        open_sources([str(tmp_path / name)])


def test_a_runs_manifest_alone_is_no_profile(tmp_path):
    manifest = write(tmp_path / "run.jsonl", '{"kernelfoundry_gui_run":1,"started":1,"passes":["times"]}\n')
    with pytest.raises(InputError, match="holds no unitrace output"):
        open_sources([str(manifest)])


def test_folder_of_a_crashed_program(tmp_path):
    write(tmp_path / "p.metrics.41.csv", "")
    write(tmp_path / "run.sh", "./app\n")
    with pytest.raises(InputError, match=r"p\.metrics\.41\.csv.*is empty"):
        open_sources([str(tmp_path)])


@pytest.mark.parametrize("as_folder", [True, False])
def test_bad_files_among_good_ones(tmp_path, as_folder):
    bad = ["stall_sampling.csv", "every_row_an_error.csv", "zero_bytes.csv", "unrelated.txt"]
    paths = [write(tmp_path / name, (FIXTURES / "refused" / name).read_bytes()) for name in bad]
    paths.append(write(tmp_path / "good.csv", metrics(time=700)))
    (catalog,) = open_sources([str(tmp_path)] if as_folder else [str(path) for path in paths])
    (run,) = catalog.load(catalog.entries()[0].key).runs
    assert run.groups[0].time_ns.tolist() == [700]
    assert ["stall sampling" in warning for warning in catalog.warnings()] == [True]
    assert len(run.warnings) == 2 and "every_row_an_error.csv" in "".join(run.warnings)


@pytest.mark.parametrize(
    ("limit", "value", "text", "cause"),
    [
        ("FILE_BYTES", 100, metrics(), "larger than the limit of 100 B"),
        ("LINE_BYTES", 70_000, metrics() + "x" * 200_000, "line longer than the limit of 70.0 kB"),
        ("COLUMNS", 5, metrics(), "more than 5 columns"),
        ("TABLES", 2, metrics() * 3, "more than 2 tables"),
        ("KERNEL_NAMES", 1, metrics(kernel="a") + metrics(kernel="b"), "more than 1 kernel names"),
        ("KERNEL_NAMES", 1, timing(5) * 2, "more than 1 timing rows"),
        ("TABLE_MEMORY_BYTES", 30, metrics(), "more than 30 B of memory"),
        ("SMALL_FILE_BYTES", 100, (FIXTURES / "vtune/tabs.tsv").read_bytes(), "limit for a VTune report"),
    ],
    ids=lambda value: str(value)[:18].strip() if isinstance(value, str | int) else "",
)
def test_limits(monkeypatch, tmp_path, limit, value, text, cause):
    path = write(tmp_path / "p", text)
    assert runs_of(path)
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=cause):
        runs_of(path)


@pytest.mark.parametrize("packing", ["gzip", "zip"])
def test_file_that_unpacks_without_end(tmp_path, packing):
    text, path = metrics().encode() + (b" " * 9999 + b"\n") * 1000, tmp_path / "p"
    if packing == "gzip":
        path.write_bytes(gzip.compress(metrics().encode() + (b" " * 99_999 + b"\n") * 200))
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_BZIP2) as archive:
            archive.writestr("p.csv", text)
    with pytest.raises(InputError, match="unpacks to more than"):
        runs_of(path)
