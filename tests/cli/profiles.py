"""Profiles for the commands and the workspace to open."""

import random
from dataclasses import replace

from devtools.samples.files import write_json, write_lines
from devtools.samples.gpus import B580, MAX_1550
from devtools.samples.kernels import Traffic, slots_for, streaming
from devtools.samples.launches import Launch, run_program
from devtools.samples.metric_text import metric_lines
from devtools.samples.records import Attempt, Job, record
from devtools.samples.timing_text import timing_lines


def kernel(ns=100_000, name="scale"):
    """Moves 22.8 MB, which is half of a B580's peak in 100 µs."""
    slots = slots_for(1_600_000, FP32=2, INT32=3, MATH=1)
    return replace(
        streaming(name, (4096, 1, 1), (256, 1, 1), slots, Traffic(15_200_000, 7_600_000)), time_ns=ns
    )


def write_metrics(path, times=(100_000,) * 5, name="scale", **options):
    """A ComputeBasic file with exactly these times."""
    launches = [Launch(kernel(name=name), index + 1, index * 10**7, ns) for index, ns in enumerate(times)]
    write_lines(path, metric_lines(B580, "ComputeBasic", launches, **options))
    return path


def write_noisy(path, seed):
    write_lines(path, metric_lines(B580, "ComputeBasic", run_program([kernel()] * 15, random.Random(seed))))
    return path


def _even_launches(count):
    return [Launch(kernel(), index + 1, index * 10**7, 100_000) for index in range(count)]


def write_timing(path):
    """Write a timing table of four launches of 100 µs, which are too few for a loop."""
    write_lines(path, timing_lines(_even_launches(4)))
    return path


def write_unnamed_max(path):
    """Write the counters of 448 XVEs, which a Max 1100 has, and so do some tiles of a Max 1550."""
    write_lines(path, metric_lines(replace(MAX_1550, xe_cores=56), "ComputeBasic", _even_launches(5)))
    return path


def write_unsampled(path):
    """Write a VTune report in which `long` moves 228 GB/s, and `brief` fell between the samples."""
    columns = "Computing Task", "Total Time", "Instance Count", "XVE Array:Idle(%)"
    counters = (
        "XVE Instructions:ALU0 Instructions",
        *(f"GPU Memory Bandwidth, GB/sec:{way}" for way in ("Read", "Write")),
    )
    rows = [
        (*columns, *counters),
        ("long", 0.5, 100, 5.0, 9_000_000, 200.0, 28.0),
        ("brief", 0.00002, 2, 100.0, 0, 0.0, 0.0),
    ]
    write_lines(path, ("\t".join(map(str, row)) for row in rows))
    return path


def edit_column(path, ending, value, rows=slice(None)):
    """Sets the columns whose label ends in `ending`, in a file from `write_metrics`."""
    lines = [line.split(",") for line in path.read_text(encoding="utf-8").splitlines()]
    header, *launches = [line for line in lines if len(line) > 1]
    for launch in launches[rows]:
        launch[:] = [
            value if label.endswith(ending) else cell for label, cell in zip(header, launch, strict=True)
        ]
    write_lines(path, map(",".join, lines))
    return path


def attempt(row_id, times, reference=None, status="correct", **fields):
    """Return a record of a job of its own, with one kernel per benchmark. The times carry 1 % of noise.

    With another `status` it keeps its profile. KernelFoundry writes no such row, but an edited file can hold
    one, and it must never pass for a win.
    """

    def benchmarks(by_label):
        return {f"test.py::bench[{label}]": [kernel(ns)] for label, ns in by_label.items()}

    job = Job(row_id, "scale", benchmarks(reference or times), "", groups=("ComputeBasic",), iterations=7)
    row = record(job, Attempt(row_id, "", benchmarks(times), trial=1 if reference else 2, **fields))
    untimed = {"score": None, "runtime": -1.0, "runtime_stats": None, "improve_over_native": -1.0}
    return row if status == "correct" else row | untimed | {"status": status}


def write_attempt(path, *arguments, **fields):
    write_json(path, attempt(*arguments, **fields))
    return path
