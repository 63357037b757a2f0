"""Real profiler output. The expected values were read from the files themselves."""

import json

import numpy as np
import pytest

from kernelfoundry_gui.model.quantities import column_key
from kernelfoundry_gui.readers.formats.unitrace.headers import group_of
from tests.readers.support import names_of, only_run, open_sources


def test_folder_lists_five(shared):
    (catalog,) = open_sources([str(shared / "captures")])
    tasks = [entry.task for entry in catalog.entries()]
    assert tasks == ["b60-vtune", "b570-fp32-gemm", "pvc-bf16-gemm", "pvc-fp16-gemm", "timing-only.txt"]
    assert catalog.warnings() == ()
    assert [run.warnings for entry in catalog.entries() for run in catalog.load(entry.key).runs] == [()] * 5


def test_layout_a(shared):
    run = only_run(shared / "captures/pvc-fp16-gemm")
    basic, types = run.groups
    assert (basic.group, types.group) == ("ComputeBasic", "VectorEngine138")
    assert basic.time_ns.tolist() == [563_720, 4_733_040, 4_504_960]
    assert types.values("XMX_FP16.slots")[1] == 2_048_000_000
    assert (run.timing.calls[1], run.timing.time_ns[1]) == (2, (4_731_360 + 4_503_360) / 2)


def test_layout_b_amid_output(shared):
    (table,) = only_run(shared / "captures/pvc-bf16-gemm").groups
    assert (len(table), np.sort(table.time_ns[2:])[15]) == (32, 4_331_160)
    assert table.values("ALU2.slots")[2] * 512 == 2 * 2048 * 2048 * 98560


def test_oneprof(shared):
    run = only_run(shared / "captures/b570-fp32-gemm")
    assert (run.profiler, run.groups[0].time_ns[0]) == ("oneprof", 6_409_010)
    assert run.groups[0].values("L3.read")[0] == 63_774_207 * 64


def test_vtune(shared):
    (table,) = only_run(shared / "captures/b60-vtune").groups
    assert "moe_fp4g_t" in names_of(table)[0]
    assert (table.calls[0], table.time_ns[0]) == (9060, pytest.approx(1.875260e9 / 9060))
    assert np.isnan(table.values("active_pct")).sum() == 3


def test_every_intel_group_is_recognised(shared):
    families = json.loads((shared / "facts/metric-groups.json").read_text())
    pairs = [
        (name, columns)
        for family, groups in families.items()
        if family[0] != "_"
        for name, columns in groups.items()
    ]
    assert [group_of(map(column_key, columns)) for _, columns in pairs] == [name for name, _ in pairs]
