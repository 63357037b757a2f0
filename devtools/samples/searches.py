"""Modelled searches of any length, and a tuning sweep, whose winners follow from their formulas."""

import json
from dataclasses import replace

from devtools.samples.files import write_json, write_lines
from devtools.samples.gpus import B580
from devtools.samples.inputs import WORKER, kernels
from devtools.samples.kernels import Traffic, slots_for, streaming
from devtools.samples.launches import Launch
from devtools.samples.metric_text import metric_lines
from devtools.samples.records import Attempt, Job, Outcome, record
from devtools.samples.timing_text import timing_lines

SWEEP_SIZES = (256, 512, 1024, 2048, 4096, 8192)
SWEEP_TILES = tuple(f"{rows}x{columns}" for rows in (8, 16, 32, 64) for columns in (16, 32, 64))
_SWEEP_LAUNCHES = 10
_SPEEDS = 16
_FAILURES = {
    3: (Outcome.WRONG_VALUES, "AssertionError: max abs diff 0.31"),
    5: (Outcome.DID_NOT_BUILD, "kernel.cpp:12:5: error: use of undeclared identifier 'tile'"),
    8: (Outcome.CRASHED, "Fatal Python error: Segmentation fault"),
}


def sweep_time_ns(size_index, tile_index):
    """Return a run's time. Tile 2n + 1 wins size n, and each place further from it costs 15 % more."""
    return 2**size_index * (100_000 + 15_000 * abs(tile_index - 2 * size_index - 1))


def write_sweep(folder, nesting="{size}/{tile}"):
    """Write twelve tile shapes over six sizes. The three largest tiles take the large register file, and spill."""
    for size_index, size in enumerate(SWEEP_SIZES):
        for tile_index, tile in enumerate(SWEEP_TILES):
            scale, is_large = 2**size_index, tile_index >= 9
            traffic = Traffic(scale * 2_000_000 * (14 - tile_index), scale * 4_000_000)
            kernel = streaming(
                "Gemm", (64 * scale, 1, 1), (256, 1, 1), slots_for(scale << 22, FP32=24), traffic
            )
            kernel = replace(kernel, simd=32 if tile_index % 2 else 16, registers=256 if is_large else 128)
            kernel = replace(kernel, spill_per_thread=512 * is_large)
            time_ns = sweep_time_ns(size_index, tile_index)
            launches = [Launch(kernel, n + 1, n * 10**8, time_ns) for n in range(_SWEEP_LAUNCHES)]
            run = folder / nesting.format(size=size, tile=tile)
            write_lines(run / "gemm.metrics.100.csv", metric_lines(B580, "ComputeBasic", launches))
            write_lines(run / "gemm.100.csv", timing_lines(launches))
            write_json(run / "worker_info.json", WORKER)
    return folder


def long_search(count, per_task):
    """Yield rows that are ready for SQLite: a job for each task, in which three of ten attempts fail.

    Each attempt is the child of the one ten before it, and later ones tend to be faster.
    """

    def benchmarks(speed):
        return {
            f"task.py::bench[{name}]": kernels(1, scale=n, speed=speed)
            for name, n in (("small", 1), ("large", 8))
        }

    def cells(attempt):
        row = record(job, attempt) | {"task_id": "modelled", "db_user": "modelled"}
        row |= {"profiler_data_detail": None, "profiler_data_detail_reference": None}
        return {name: json.dumps(cell) if isinstance(cell, dict) else cell for name, cell in row.items()}

    job = Job(1, "task", benchmarks(0.8), "", groups=("ComputeBasic",), iterations=5)
    first = cells(Attempt(1, "// 0\n", benchmarks(0.7)))
    correct = [cells(Attempt(n + 2, f"// {n}\n", benchmarks(0.7 + n / 10), trial=2)) for n in range(_SPEEDS)]
    failed = {
        place: cells(Attempt(1, "", trial=2, outcome=outcome, output=output))
        for place, (outcome, output) in _FAILURES.items()
    }
    for row_id in range(1, count + 1):
        task, place = divmod(row_id - 1, per_task)
        speed = row_id * 7919 % (1 + _SPEEDS * place // per_task)
        yield (first if place == 0 else failed.get(place % 10, correct[speed])) | {
            "id": row_id,
            "uuid": f"row-{row_id}",
            "parent_uuid": f"row-{row_id - min(place, 10)}" if place else None,
            "task_name": f"task-{task + 1}",
            "job_name": "night",
            "job_id": task + 1,
            "trial": place // 4 + 1,
        }
