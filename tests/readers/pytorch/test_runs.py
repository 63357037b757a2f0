"""Units, recordings, counters and the GPU of PyTorch's traces."""

import numpy as np
import pytest

from kernelfoundry_gui.hardware.devices import builtin_devices
from kernelfoundry_gui.readers.runs.join import join
from kernelfoundry_gui.workspace.matching import is_unit, recorded
from kernelfoundry_gui.workspace.workspace import analyse
from tests.readers.pytorch.traces import B580, device_names, event, kernel, launch, op, relu, saved
from tests.readers.support import metrics, only_run, runs_of, write

H100 = [{"id": 0, "name": "NVIDIA H100"}]


def busy_us(run):
    timeline = run.trace.read()
    return timeline.duration_ns[timeline.on_device].sum() / 1000


def handled(folder, worker, second, events, **keys):
    return saved(folder / f"{worker}.{(1_790_000_000 + second) * 10**9}.pt.trace.json", events, **keys)


def test_each_gpu_is_a_unit(tmp_path):
    events = [kernel("a", 1, 5), kernel("b", 1, 6, tid=1), kernel("c", 1, 7, device=1)]
    named = [*B580, {"id": 1, "name": "Intel(R) Arc(TM) A770 Graphics"}]
    runs = runs_of(saved(tmp_path / "t.json", events, deviceProperties=named))
    assert [(run.unit, busy_us(run)) for run in runs] == [("device 0", 11), ("device 1", 7)]
    assert [run.trace.read().device_names for run in runs] == [(one["name"],) for one in named]


@pytest.mark.parametrize("name", ["trace{}.json", "trace.{}.json"])
def test_ranks_are_units_with_the_slowest_first(tmp_path, name):
    for rank, dur in enumerate([20, 30, 10]):
        saved(tmp_path / name.format(rank + 5), relu(dur), distributedInfo={"rank": rank, "pg_config": [{}]})
    assert [(run.unit, run.recording) for run in runs_of(tmp_path)] == [
        (f"rank {n}", None) for n in (1, 0, 2)
    ]


@pytest.mark.parametrize(
    "workers", [("host_7", "host_7", "host_7"), ("host_9", "host_8", "host_7"), ("A b",) * 3]
)
def test_the_newest_cycle_is_the_default_and_each_can_be_chosen(tmp_path, workers):
    for turn, worker in reversed(list(enumerate(workers))):
        handled(tmp_path, worker, 60 * turn, relu(30 - 10 * turn))
    runs = runs_of(tmp_path)
    assert [(busy_us(run), run.recording.age, run.unit) for run in runs] == [
        (10, 0, None),
        (20, 1, None),
        (30, 2, None),
    ]
    assert recorded(runs, None) == runs[:1]
    for run in runs:
        unit = f"process {run.recording.id}"
        assert recorded(runs, None, unit) == (run,)
        assert is_unit(run, unit)


def test_a_cycle_holds_all_its_ranks(tmp_path):
    for rank, second, dur in [(0, 0, 40), (1, 20, 30), (1, 21, 20), (0, 50, 10)]:
        handled(tmp_path, f"host_{rank + 7}", second, relu(dur), distributedInfo={"rank": rank})
    found = [(run.recording.age, run.unit, busy_us(run)) for run in runs_of(tmp_path)]
    assert found == [(0, "rank 1", 20), (0, "rank 0", 10), (1, "rank 0", 40), (1, "rank 1", 30)]


def test_a_newer_cycle_without_work_is_named(tmp_path):
    handled(tmp_path, "host_7", 0, relu())
    handled(tmp_path, "host_7", 1, relu()[:1])
    assert "no GPU work" in only_run(tmp_path).recording.later_failure


def test_it_is_not_joined_to_another_profilers_counters(tmp_path):
    saved(tmp_path / "t.json", relu())
    write(tmp_path / "p.csv", metrics())
    found = [(run.unit, len(run.groups), run.trace is not None) for run in runs_of(tmp_path)]
    assert found == [("unitrace", 1, False), ("PyTorch", 0, True)]


def test_scope_metrics_join_their_launches(tmp_path):
    events = []
    for turn, read in enumerate([None, 4000, 9000]):
        at, dur = 100 * turn + 100, 10 + turn
        events += [op("aten::mm", at, 9, [[1]]), launch(at + 1, turn + 1)]
        events += [kernel("gemm", at + 20, dur, turn + 1, more={"kernel_id": 5})]
        counters = {"kernel_id": 5, "queue": 64, "GpuTime::ns": 2000, "GPU_MEMORY_BYTE_READ::bytes": read}
        counters["GPU_MEMORY_BYTE_WRITE::bytes"] = 0
        events += [event("kernel", "metrics: gemm", at + 19.999, dur + 0.002, counters, 0, 0)] * bool(read)
    events += [event("kernel", "metrics: kernel_6", 1, 0.001, {"kernel_id": 6, "GpuTime::ns": 1}, 0, 0)]
    run = only_run(saved(tmp_path / "t.json", events[::-1], deviceProperties=B580))
    (table,) = run.groups
    assert (table.mode, table.time_ns.tolist()) == ("query", [2000, 2000])
    assert set(table.counters) == {
        "GpuTime[ns]",
        "GPU_MEMORY_BYTE_READ[bytes]",
        "GPU_MEMORY_BYTE_WRITE[bytes]",
    }
    assert device_names(run.trace.read()) == ["gemm"] * 3
    assert [
        "1 set of counters without" in run.warnings[0],
        "no counters for 1 launch" in run.warnings[1],
    ] == [True] * 2

    analysis = analyse(join(run), builtin_devices(), None)
    (gemm,) = analysis.kernels
    assert gemm.times().tolist() == [10_000, 11_000, 12_000]
    read = [analysis.metrics(gemm, turn).counters.get("GPU_MEMORY_BYTE_READ[bytes]") for turn in (1, 2)]
    assert read == [4000, 9000]
    assert analysis.events.operator_index.tolist() == [0, 0, 0]
    assert np.array_equal(table.values("DRAM.read"), read)


@pytest.mark.parametrize("chosen", [None, "arc-b580"])
def test_another_vendors_gpu_has_no_device(tmp_path, chosen):
    events = [launch(1, 1, cat="cuda_runtime"), kernel("k", 5, 5, 1)]
    run, devices = only_run(saved(tmp_path / "t.json", events, deviceProperties=H100)), builtin_devices()
    gpu = analyse(join(run), devices, devices.get(chosen)).gpu
    assert (gpu.device, gpu.family, gpu.candidates, gpu.is_other_vendor) == (None, None, (), True)
    assert gpu.reported_name == "NVIDIA H100"
    assert ["B580 are not used" in warning for warning in gpu.warnings] == [True] * bool(chosen)


@pytest.mark.parametrize(("listed", "device"), [(B580, "arc-b580"), ([], None), (H100, None)])
def test_an_xpu_trace_is_intels(tmp_path, listed, device):
    run = only_run(saved(tmp_path / "t.json", relu(), deviceProperties=listed))
    gpu = analyse(join(run), builtin_devices(), None).gpu
    assert (gpu.device and gpu.device.id, gpu.is_other_vendor, gpu.unlisted) == (device, False, "")


@pytest.mark.parametrize(
    "call", ["urEnqueueGraphExp", "urEnqueueCommandBufferExp", "urCommandBufferEnqueueExp", "hipGraphLaunch"]
)
def test_a_replayed_graph_without_kernels_is_lost_time(tmp_path, call):
    replay = event("xpu_runtime", call, 200, 1, {"correlation": 8})
    (lost,) = runs_of(saved(tmp_path / "lost.json", [*relu(), replay]))
    (gap,) = lost.trace.read().gaps
    assert "no kernel for 1 graph launch" in gap
    (whole,) = runs_of(saved(tmp_path / "whole.json", [*relu(), replay, kernel("gemm", 210, 5, 8)]))
    assert not whole.trace.read().gaps


@pytest.mark.parametrize(
    ("call", "is_replay"), [("zeCommandListAppendGraphExp", True), ("urGraphInstantiateGraphExp", False)]
)
def test_only_a_graphs_launch_is_a_replay(tmp_path, call, is_replay):
    events = [event("xpu_runtime", call, 200, 1, {"correlation": 8}), kernel("gemm", 210, 5, 8)]
    (run,) = runs_of(saved(tmp_path / "t.json", events))
    assert run.trace.read().launchers.is_replayed.any() == is_replay
