"""Modelled inputs of any size. Large ones repeat a pool of launches with new ids and varied times."""

import json
import os
import random
import re
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from itertools import cycle, islice, product

from devtools.samples.chrome_trace import device_events, trace_lines
from devtools.samples.files import write_lines
from devtools.samples.gpus import B580
from devtools.samples.kernels import Traffic, slots_for, streaming
from devtools.samples.launches import run_program
from devtools.samples.metric_text import metric_lines
from devtools.samples.records import Attempt, Job, record
from devtools.samples.timing_text import timing_lines

GROUPS = ("ComputeBasic", "MemoryProfile", "VectorEngineProfile")
WORKER = {"gpu_name": B580.lspci_name, "cpu_info": "Modelled host"}
SMALL_JOB_ROWS = 8
_LAUNCHES_IN_POOL = 2000
_SAMPLES_PER_LAUNCH = 4
_ID_MARK, _TIME_MARK = "987654321987", "<time>"
_FIRST_TIME = re.compile(rf"({_ID_MARK}(?:,0,|, |\n.*\n))(\d+)")
_ROWS_PER_JOB, _JOBS_PER_TASK = 50, 10
_CODE = "// The kernel's source.\n" * 40


def kernels(count, prefix="Kernel", scale=1, speed=1.0):
    def kernel(number):
        elements = scale * (1 << 20) * (4 + number % 13)
        slots = slots_for(elements, FP32=6 + number % 7, INT32=3 + number % 5, MATH=1)
        traffic = Traffic(4 * elements, 2 * elements)
        made = streaming(f"{prefix}{number}", (elements // 1024, 1, 1), (256, 1, 1), slots, traffic)
        return made.running_at(B580, "DRAM", speed * (0.4 + number % 9 / 20))

    return [kernel(number) for number in range(count)]


def small_job():
    """One fused kernel against three, in two benchmarks of five iterations, over several attempts."""

    def benchmarks(count, prefix, speed=1.0):
        sizes = {"small": 1, "large": 8}
        return {f"task.py::bench[{name}]": kernels(count, prefix, n, speed) for name, n in sizes.items()}

    job = Job(1, "a-small-task", benchmarks(3, "Step"), _CODE, iterations=5)
    return [
        record(job, Attempt(n, _CODE, benchmarks(1, "Fused", 1 + n / 8), trial=n, parent_id=n - 1))
        for n in range(1, SMALL_JOB_ROWS + 1)
    ]


def wide_record(kernel_count, launches, reference_count=None):
    reference = {"task.py::bench": kernels(reference_count or kernel_count, "Step", speed=0.8)}
    job = Job(1, "a-wide-task", reference, _CODE, iterations=launches)
    return record(job, Attempt(1, _CODE, {"task.py::bench": kernels(kernel_count)}))


def many_rows(count):
    """The small job, and then jobs whose every row has a short profile. Rows are ready for SQLite."""
    yield from small_job()
    job = Job(2, "task", {"bench": kernels(1, "Step")}, _CODE, iterations=1)
    first, later = (record(job, Attempt(1, _CODE, {"bench": kernels(1)}, trial=trial)) for trial in (1, 2))
    for row in (first, later):
        stored = row["profiler_data"][B580.arch]["unitrace"]
        row["profiler_data"][B580.arch]["unitrace"] = {"segments": stored["segments"]}
    first, later = _cells(first), _cells(later)
    for row_id in range(SMALL_JOB_ROWS + 1, count + 1):
        job_number, trial = divmod(row_id - SMALL_JOB_ROWS - 1, _ROWS_PER_JOB)
        yield (later if trial else first) | {
            "id": row_id,
            "uuid": f"row-{row_id}",
            "task_name": f"task-{job_number // _JOBS_PER_TASK:04}",
            "job_id": job_number + 2,
            "trial": trial + 1,
            "improve_over_native": 0.5 + row_id * 7919 % 1000 / 400,
        }


def _cells(row):
    cells = {name: json.dumps(cell) if isinstance(cell, dict) else cell for name, cell in row.items()}
    cells.pop("note", None)
    return cells | {"task_id": "modelled", "db_user": "modelled"}


def add_rows(database, rows):
    """Into a `kernels` table that exists. Cells without a column in it are left out."""
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("PRAGMA synchronous = OFF")
        columns = {row[1] for row in connection.execute("PRAGMA table_info(kernels)")}
        for cells in map(_cells, rows):
            names = [name for name in cells if name in columns]
            connection.execute(
                f"INSERT INTO kernels ({', '.join(names)}) VALUES (:{', :'.join(names)})", cells
            )


def write_metrics(folder, launches, layout="B", sampled=False, kernel_count=40, looped=True):
    """One unitrace file per group, with `launches` launches in each: in a loop, or in a random order."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "worker_info.json").write_text(json.dumps(WORKER), encoding="utf-8")
    steps = list(islice(cycle(kernels(kernel_count)), min(launches, max(_LAUNCHES_IN_POOL, kernel_count))))
    for pid, group in enumerate(GROUPS, 100):
        rng = random.Random(pid)
        head = _text(metric_lines(B580, group, [], layout, 1 if sampled else None))
        # The pool repeats, so slow first launches in it would come back as a pattern of their own.
        warm = run_program(steps, rng, warmed_up=True)
        pool = [_marked(group, launch, layout, sampled, len(head)) for launch in warm]
        ordered = islice(cycle(pool), launches) if looped else random.Random(0).choices(pool, k=launches)
        with (folder / f"{group}.metrics.{pid}.csv").open("w", encoding="utf-8", newline="") as file:
            file.write(head)
            file.writelines(
                text.replace(_ID_MARK, str(number)).replace(_TIME_MARK, str(time_ns + rng.getrandbits(9)))
                for number, (text, time_ns) in enumerate(ordered, 1)
            )


def _text(lines):
    return "".join(f"{line}\n" for line in lines)


def _marked(group, launch, layout, sampled, head_length):
    """A launch's text with marks for its id and its first GPU time, and that time."""
    sample_ns = launch.time_ns // _SAMPLES_PER_LAUNCH + 1 if sampled else None
    lines = metric_lines(B580, group, [replace(launch, instance_id=_ID_MARK)], layout, sample_ns)
    text = _text(lines)[head_length:]
    return _FIRST_TIME.sub(rf"\1{_TIME_MARK}", text, 1), int(_FIRST_TIME.search(text)[2])


def write_ranks(folder, ranks):
    """What MPI ranks leave: for each group and rank a metric file, a log and a trace, of one moment a pass."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "worker_info.json").write_text(json.dumps(WORKER), encoding="utf-8")
    steps, began = kernels(4) * 5, time.time()
    for (number, group), rank in product(enumerate(GROUPS), range(ranks)):
        launches = list(run_program(steps, random.Random(f"{group} {rank}")))
        process = f"{1000 + number * ranks + rank}.{rank}"
        files = {
            f"{group}.metrics.{process}.csv": metric_lines(B580, group, launches),
            f"{group}.{process}.csv": timing_lines(launches),
            f"program.{process}.json": trace_lines(device_events(B580, launches)),
        }
        for name, lines in files.items():
            write_lines(folder / group / name, lines)
            os.utime(folder / group / name, (began + number,) * 2)


def write_traced_run(folder, events):
    """Counters of the first thousand launches, and a trace of all."""
    write_metrics(folder, 1000)
    launches = run_program(islice(cycle(kernels(40)), events), random.Random(0))
    with (folder / "program.100.json").open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in trace_lines(device_events(B580, launches)))
