"""KernelFoundry's records: one row of its `kernels` table as a dictionary."""

import math
import random
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from kernelfoundry_gui.model.bundled import MODELLED_MARK
from tests.samples.gpus import B580, ModelledGpu
from tests.samples.kernels import ModelledKernel
from tests.samples.launches import ITERATIONS, jitter, run_program
from tests.samples.stored_profiles import stored_profile

Benchmarks = Mapping[str, Sequence[ModelledKernel]]
"""By benchmark, the kernels of one iteration."""

_BETWEEN_BENCHMARKS_NS = 500_000
_HOST_NS_PER_CALL, _HOST_NS_PER_KERNEL = 12_000, 4_000
_WALL_CLOCK_TRIALS = 100
_FIRST_TIMESTAMP = datetime(2026, 9, 21, 14, 0)


@dataclass(frozen=True)
class Job:
    id: int
    task: str
    reference: Benchmarks
    reference_code: str
    reference_language: str = "sycl"
    gpu: ModelledGpu = B580
    groups: tuple[str, ...] = ("ComputeBasic", "MemoryProfile", "VectorEngineProfile")
    iterations: int = ITERATIONS


@dataclass(frozen=True)
class Attempt:
    id: int
    code: str
    benchmarks: Benchmarks | None
    """None where it did not build."""
    trial: int = 1
    parent_id: int | None = None
    status: str = "correct"
    log: str = "Build succeeded.\nAll correctness tests passed.\n"


def record(job, attempt):
    """As KernelFoundry does, only a job's first trial stores the reference's profile."""
    rng = random.Random(f"{job.task} {attempt.id}")
    arch = job.gpu.arch
    counters, detail = _profile(job, attempt.benchmarks, rng)
    reference, reference_detail = _profile(job, job.reference if attempt.trial == 1 else None, rng)
    return {
        "note": MODELLED_MARK,
        "id": attempt.id,
        "uuid": _uuid(attempt.id),
        "parent_uuid": _uuid(attempt.parent_id) if attempt.parent_id else None,
        "task_name": job.task,
        "job_id": job.id,
        "job_name": f"{job.task}-search",
        "trial": attempt.trial,
        "timestamp": f"{_FIRST_TIMESTAMP + timedelta(minutes=3 * attempt.id):%Y-%m-%d %H:%M:%S.%f}",
        "status": attempt.status,
        **_wall_clock(job, attempt, rng),
        "gpu_arch": arch,
        "eval_worker_info": {arch: {"gpu_name": job.gpu.lspci_name, "cpu_info": "Modelled host"}},
        "input_language": job.reference_language,
        "input_code": job.reference_code,
        "output_language": "sycl",
        "output_code": attempt.code,
        "eval_log": attempt.log,
        "profiler_data": counters,
        "profiler_data_reference": reference,
        "profiler_data_detail": detail,
        "profiler_data_detail_reference": reference_detail,
    }


def _uuid(row_id):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{MODELLED_MARK} {row_id}"))


def _wall_clock(job, attempt, rng):
    if attempt.status != "correct":
        return {"runtime": -1.0, "runtime_stats": None, "improve_over_native": -1.0}
    stats = {label: _timed(kernels, rng) for label, kernels in attempt.benchmarks.items()}
    runtime = _mean([benchmark["mean"] for benchmark in stats.values()])
    reference = _mean([_call_ms(kernels) for kernels in job.reference.values()])
    return {
        "runtime": round(runtime, 6),
        "runtime_stats": {job.gpu.arch: stats},
        "improve_over_native": round(reference / runtime, 4),
    }


def _mean(values):
    return math.fsum(values) / len(values)


def _call_ms(kernels):
    return (_HOST_NS_PER_CALL + math.fsum(kernel.time_ns + _HOST_NS_PER_KERNEL for kernel in kernels)) / 1e6


def _timed(kernels, rng):
    times = sorted(_call_ms(kernels) * jitter(rng) for _ in range(_WALL_CLOCK_TRIALS))
    mean = _mean(times)
    deviation = math.sqrt(_mean([(time - mean) * (time - mean) for time in times]))
    stats = {"mean": mean, "std": deviation, "min": times[0], "median": times[len(times) // 2]}
    stats |= {"max": times[-1], "num_trials": len(times)}
    return {name: round(value, 6) for name, value in stats.items()}


def _profile(job, benchmarks, rng):
    """`profiler_data` and `profiler_data_detail`. Each group is a run of its own; the first is traced."""
    if benchmarks is None:
        return None, None
    return stored_profile(job.gpu, {group: _run(job, benchmarks, rng) for group in job.groups})


def _run(job, benchmarks, rng):
    run, next_id, now_ns = {}, 1, 0
    for label, kernels in benchmarks.items():
        steps = list(kernels) * job.iterations
        run[label] = list(run_program(steps, rng, next_id, now_ns + _BETWEEN_BENCHMARKS_NS))
        next_id, now_ns = next_id + len(steps), run[label][-1].end_ns
    return run
