"""Writes a small KernelFoundry database whose right answers are round numbers.

All rows but the last are on an Arc B580. The `large` benchmark takes eight times as long as `small`.

| id | Holds                                           | Right answer for `small`                       |
|----|-------------------------------------------------|------------------------------------------------|
| 1  | a fused softmax, and a three-kernel reference   | 250 against 200 us; SLM conflicts 40 %         |
| 2  | its child, with no reference of its own         | 62.5 us, so 3.2x; DRAM 80 %                    |
| 3  | a faster child that is wrong, yet has a profile | 20 us, so 10x, but incorrect                   |
| 4  | a child that did not build                      | the compiler's reason                          |
| 5  | the old shape, with `unitrace_ref`              | 400 against 360 us; XMX 80 % against 90 %      |
| 6  | VTune's counters, with no reference             | 200 us; ALU0 5 %, ALU1 10 %, DRAM 90 %         |
| 7  | NVIDIA's data                                   | that it is not read                            |

Unlike the samples, these rows try the readers on what is missing or unexpected: they have no `score` and no
`ref_speed`, and today's KernelFoundry would not profile row 3. They are not marked as modelled, so that
tests see what a user with measured profiles sees.
"""

import json
import math
import sqlite3
from contextlib import closing
from dataclasses import replace

from devtools.samples.files import write_json
from devtools.samples.gpus import B580
from devtools.samples.kernels import LINE_BYTES, Traffic, streaming
from devtools.samples.launches import Launch
from devtools.samples.metric_text import metric_lines
from devtools.samples.stored_profiles import stored_profile

SIZES = {"test_task.py::test_bench[small]": 1, "test_task.py::test_bench[large]": 8}
# Each iteration's time over the typical one. Both the median and the mean are exactly 1.
SPREAD = (1, 0.98, 1.01, 1.02, 0.99)
HOST_NS = 20_000
_GROUPS = ("ComputeBasic", "MemoryProfile", "VectorEngineProfile")
_GAP_NS, _BETWEEN_BENCHMARKS_NS = 4000, 100_000
_WORKER = {"gpu_name": B580.lspci_name, "cpu_info": "Modelled host"}
_COLUMNS = {
    "id": "INTEGER PRIMARY KEY",
    "timestamp": "DATETIME",
    **dict.fromkeys(("uuid", "parent_uuid", "task_name", "input_code", "input_language"), "TEXT"),
    **dict.fromkeys(("output_code", "output_language", "job_name", "answer", "status"), "TEXT"),
    "trial": "INTEGER",
    "runtime": "DOUBLE",
    "runtime_stats": "JSON",
    **dict.fromkeys(("improve_over_native", "improve_over_compile"), "DOUBLE"),
    "score": "INTEGER",
    **dict.fromkeys(("eval_log", "language_model"), "TEXT"),
    **dict.fromkeys(("profiler_data", "profiler_data_reference", "profiler_data_detail"), "JSON"),
    **dict.fromkeys(("profiler_data_detail_reference", "template_results"), "JSON"),
    "gpu_arch": "TEXT",
    "eval_worker_info": "JSON",
    "task_id": "TEXT NOT NULL",
    "job_id": "INTEGER",
    "db_user": "TEXT NOT NULL",
}


def _kernel(name, time_ns, dram_pct, **pipe_pcts):
    """Return a kernel that loads DRAM, and a pipe with each type of instruction, to these percentages.

    Three quarters of its traffic is read, so that a test notices where reads and writes change places.
    """
    quarter = round(time_ns * B580.dram_gb_per_s * dram_pct / 400)
    slots = {}
    for kind, pct in pipe_pcts.items():
        per_clock = B580.xmx_slots_per_clock if kind.startswith("XMX") else 1
        slots[kind] = round(time_ns * B580.mhz / 1000 * B580.xves * per_clock * pct / 100)
    return streaming(name, (2048, 1, 1), (256, 1, 1), slots, Traffic(3 * quarter, quarter), time_ns=time_ns)


def _reference(size):
    return [
        _kernel("at::native::xpu::ReduceKernel<MaxOps>", 40_000 * size, 70, FP32=4, INT32=5),
        _kernel("at::native::xpu::ElementwiseKernel<Exp>", 70_000 * size, 80, FP32=10, INT32=5, MATH=10),
        _kernel("at::native::xpu::ElementwiseKernel<Div>", 90_000 * size, 80, FP32=5, INT32=5),
    ]


def _conflicting(size):
    """Return a fused softmax in which two of every five SLM accesses are replays."""
    kernel = _kernel("FusedSoftmax", 250_000 * size, 20, FP32=8, INT32=5, MATH=4)
    lines = 150_000 * size
    slm = Traffic(2 * lines * LINE_BYTES, lines * LINE_BYTES)
    return [replace(kernel, slm=slm, slm_conflicts=2 * lines)]


def _padded(size):
    """Return the fused softmax without conflicts, which moves the same bytes in a quarter of the time."""
    return [_kernel("FusedSoftmax", 62_500 * size, 80, FP32=32, INT32=5, MATH=16)]


def _wrong(size):
    return [_kernel("FusedSoftmax", 20_000 * size, 80, FP32=32, INT32=5)]


def _loop(kernels, spread=SPREAD, first_id=1, start_ns=0):
    launches = []
    for factor in spread:
        for kernel in kernels:
            time_ns = round(kernel.time_ns * factor)
            launches.append(Launch(kernel, first_id + len(launches), start_ns + _GAP_NS, time_ns))
            start_ns = launches[-1].end_ns
    return launches


def _profile_columns(model, suffix=""):
    run, next_id, now_ns = {}, 1, 0
    for label, size in SIZES.items():
        run[label] = _loop(model(size), first_id=next_id, start_ns=now_ns + _BETWEEN_BENCHMARKS_NS)
        next_id, now_ns = next_id + len(run[label]), run[label][-1].end_ns
    counters, detail = stored_profile(B580, dict.fromkeys(_GROUPS, run))
    return {f"profiler_data{suffix}": counters, f"profiler_data_detail{suffix}": detail}


def _wall_clock_columns(model):
    def times_ms(of):
        return [(HOST_NS + sum(kernel.time_ns for kernel in of(size))) / 1e6 for size in SIZES.values()]

    own = times_ms(model)
    stats = {
        label: {
            "mean": ms,
            "std": ms / 200,
            "min": ms * 0.99,
            "max": ms * 1.01,
            "median": ms,
            "num_trials": 10,
        }
        for label, ms in zip(SIZES, own, strict=True)
    }
    return {
        "runtime": math.fsum(own) / len(own),
        "runtime_stats": {B580.arch: stats},
        "improve_over_native": math.fsum(times_ms(_reference)) / math.fsum(own),
    }


def _row(row_id, task, job_id, parent_id=None, **columns):
    return {
        "id": row_id,
        "timestamp": f"2026-09-21 14:{row_id:02}:00.000000",
        "uuid": f"row-{row_id}",
        "parent_uuid": parent_id and f"row-{parent_id}",
        "task_name": task,
        "task_id": task,
        "job_id": job_id,
        "trial": row_id,
        "status": "correct",
        "output_language": "sycl",
        "gpu_arch": B580.arch,
        "eval_worker_info": {B580.arch: _WORKER},
        "db_user": "tester",
        **columns,
    }


def _softmax_rows():
    def timed(model, code):
        source = {
            "input_code": "def reference(x):\n    return torch.softmax(x, dim=1)\n",
            "output_code": code,
        }
        return source | _wall_clock_columns(model) | _profile_columns(model)

    reference = _profile_columns(_reference, "_reference")
    failed = {"parent_id": 2, "runtime": -1.0, "improve_over_native": -1.0}
    build_error = "softmax.cpp:12:7: error: use of undeclared identifier 'scratch'\n"
    return [
        _row(1, "softmax", 1, **timed(_conflicting, "float tile[32][32];\n"), **reference),
        _row(2, "softmax", 1, parent_id=1, **timed(_padded, "float tile[32][33];\n")),
        _row(3, "softmax", 1, status="compiled", **failed, **_profile_columns(_wrong)),
        _row(4, "softmax", 1, status="error", **failed, eval_log=build_error),
    ]


def _old_row():
    """Return a row without the architecture level, whose counters are unitrace's raw text."""

    def side(name, time_ns, xmx_pct):
        launches = _loop([_kernel(name, time_ns, 25, XMX_FP16=xmx_pct, INT32=6)], SPREAD[:3])
        return {f"{group}.metrics.4100": "\n".join(metric_lines(B580, group, launches)) for group in _GROUPS}

    custom = side("TiledGemm", 400_000, 80) | {"timeline": {"traceEvents": []}}
    counters = {"unitrace": custom, "unitrace_ref": side("gemm_kernel", 360_000, 90)}
    return _row(5, "gemm", 2, profiler_data=counters, eval_worker_info=_WORKER)


def _vtune_row():
    """Return a row whose values are formatted text, and whose reference is the JSON text `null`."""
    calls = 100
    relu = _kernel("_ZTS4Relu", 200_000, 90, FP32=5, INT32=10)
    cells = {
        "Computing Task": relu.name,
        "Computing Task:Total Time": f"{calls * relu.time_ns / 1e9:.6f}",
        "Computing Task:Average Time": f"{relu.time_ns / 1e9:.6f}",
        "Computing Task:Instance Count": str(calls),
        "XVE Array:Active(%)": "14.5%",
        "XVE Array:Stalled(%)": "84.5%",
        "XVE Instructions:ALU0 Instructions": f"{calls * relu.slots['FP32']:,}",
        "XVE Instructions:ALU1 Instructions": f"{calls * relu.slots['INT32']:,}",
        "XVE Instructions:XMX instructions": "0",
        "GPU Memory Bandwidth, GB/sec:Read": f"{relu.dram.read / relu.time_ns:.1f}",
        "GPU Memory Bandwidth, GB/sec:Write": f"{relu.dram.write / relu.time_ns:.1f}",
    }
    counters = {B580.arch: {"vtune": {"counters": {relu.name: cells}}}}
    return _row(6, "relu", 3, profiler_data=counters, profiler_data_reference="null")


def _nvidia_row():
    counters = {"Ampere": {"ncu": {"report.csv": "Kernel Name,Metric Name,Metric Value\n"}}}
    worker = {"Ampere": {"gpu_name": "NVIDIA A100"}}
    return _row(7, "relu", 4, profiler_data=counters, gpu_arch="Ampere", eval_worker_info=worker)


def write_database(folder):
    """Write `kernels.sqlite3`, and its first row as `kernel-1.json`, and return the database's path."""
    rows = [*_softmax_rows(), _old_row(), _vtune_row(), _nvidia_row()]
    write_json(folder / "kernel-1.json", rows[0])
    path = folder / "kernels.sqlite3"
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"CREATE TABLE kernels ({', '.join(map(' '.join, _COLUMNS.items()))})")
        for row in rows:
            cells = [json.dumps(cell) if isinstance(cell, dict) else cell for cell in row.values()]
            marks = ", ".join("?" * len(row))
            connection.execute(f"INSERT INTO kernels ({', '.join(row)}) VALUES ({marks})", cells)
    return path
