"""Runs, and the profile that holds both sides' runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePath

from kernelfoundry_gui.model.launches import Launches
from kernelfoundry_gui.model.timeline import Trace

XVES_KEY, MAX_MHZ_KEY = "gpu_xves", "gpu_max_mhz"
"""The keys of `Run.worker` for what a trace states of its GPU."""


@dataclass(frozen=True)
class KernelProperties:
    """What the compiler made of a kernel."""

    simd: int | None = None
    slm_bytes: int | None = None
    private_bytes: int | None = None
    spill_bytes: int | None = None
    registers: int | None = None


@dataclass(frozen=True)
class Recording:
    """One go of profiling, in a folder that has been profiled into more than once."""

    id: str
    """Its lowest process id, or else its first file's name. It stays the same as more recordings arrive."""
    age: int
    """How many recordings are newer."""
    ended_ns: int
    process_ids: frozenset[int]
    later_failure: str | None = None
    """Set on the newest recording if a process after it left no profile: what is wrong with that one's file."""

    @property
    def name(self) -> str:
        return f"process {self.id}" if self.process_ids else f"file {self.id}"


@dataclass(frozen=True, eq=False)
class Run:
    """One benchmark of one program, on one device, in one process."""

    profiler: str | None
    """`unitrace`, `oneprof` or `VTune`. None for a benchmark that was timed but not profiled."""
    groups: tuple[Launches, ...] = ()
    """At most one table per metric group. Empty where there are only times."""
    timing: Launches | None = None
    """unitrace's timing table, where it covers this run alone. Its names can lack the shape."""
    trace: Trace | None = None
    trace_is_shared: bool = False
    """True if the trace may be another process's or hold other tiles, so its times are not this run's."""
    is_timed_apart: bool = False
    """True if the trace and the timing table come from a pass without counters, and so give every time."""
    properties: Mapping[str, KernelProperties] = field(default_factory=dict)
    """Each kernel's properties by its printed name, with or without the shape."""
    benchmark: str | None = None
    scope: str | None = None
    """The named range that the run was cut to."""
    arch: str | None = None
    unit: str | None = None
    """The name of the run's device, tile, process or rank, where the profile has several."""
    rank: int | None = None
    process_id: int | None = None
    """That of the process that wrote its first table or its trace, where the file's name has it."""
    is_part: bool = False
    """True for one tile of launches that another run holds whole. It is shown only on request."""
    recording: Recording | None = None
    folder: PurePath | None = None
    """The folder that `collect` wrote it to."""
    worker: Mapping[str, str] = field(default_factory=dict)
    """KernelFoundry's worker info, flat: `gpu_name`, `cpu_info` and so on."""
    wall_clock_ns: float | None = None
    """KernelFoundry's own mean time per iteration of this benchmark, host work included."""
    is_all_loop: bool = False
    """True if the launches are those of a benchmark's timed loop, with no set-up and no warm-up."""
    mixes_sizes: bool = False
    """True if the tables hold the launches of several benchmarks, which cannot be told apart."""
    warnings: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()
    """Sentences on measured time that was lost to damage. Each is shown as a doubt beside a speed-up."""

    @property
    def is_profiled(self) -> bool:
        return self.profiler is not None


@dataclass(frozen=True, eq=False)
class EntryRuns:
    runs: tuple[Run, ...] = ()
    reference_runs: tuple[Run, ...] = ()
    why_empty: str | None = None
    """A sentence for the user where no run was profiled, such as the build error."""
    failure_reason: str | None = None
    """The line of the log that says why the attempt failed."""
    failure_log: tuple[str, ...] = ()
    """That line with those around it."""
    warnings: tuple[str, ...] = ()
