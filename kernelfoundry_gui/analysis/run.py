"""One run analysed: its kernels, iterations and run time. Counters are read only for what is shown."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kernelfoundry_gui.analysis.grouping import ByKernel, timeline_launches
from kernelfoundry_gui.analysis.kernels import RunKernel, list_kernels
from kernelfoundry_gui.analysis.metrics import KernelMetrics, kernel_metrics
from kernelfoundry_gui.analysis.readings import Readings, read_launches, read_sum
from kernelfoundry_gui.hardware.gpu import Gpu
from kernelfoundry_gui.model.kernel import parse_kernel
from kernelfoundry_gui.model.launches import Ints, Launches
from kernelfoundry_gui.model.profile import KernelProperties, Run
from kernelfoundry_gui.model.timeline import Timeline

MAIN_KERNELS_SHARE = 0.8
WHOLE_RUN = "Whole run"
_METRICS_KEPT = 8


@dataclass(frozen=True, eq=False)
class RunAnalysis:
    run: Run
    gpu: Gpu
    timeline: Timeline | None
    groups: Sequence[ByKernel]
    kernels: Sequence[RunKernel]
    """Largest total time first."""
    transfers: Sequence[RunKernel]
    chosen_iterations: int | None = None

    def with_iterations(self, iterations: int | None) -> "RunAnalysis":
        return self if iterations == self.chosen_iterations else replace(self, chosen_iterations=iterations)

    @cached_property
    def detected_iterations(self) -> int:
        """The fewest calls among the largest kernels that together cover 80 % of kernel time."""
        kernels = [kernel for kernel in self.kernels if kernel.may_count]
        goal = MAIN_KERNELS_SHARE * sum(kernel.total_ns for kernel in kernels)
        covered, calls = 0.0, []
        for kernel in kernels:
            calls.append(kernel.launched)
            covered += kernel.total_ns
            if covered >= goal:
                break
        return max(min(calls, default=1), 1)

    @property
    def iterations(self) -> int:
        return self.chosen_iterations or self.detected_iterations

    def is_counted(self, kernel: RunKernel) -> bool:
        return kernel.may_count and kernel.launched >= self.iterations

    @cached_property
    def counted(self) -> list[RunKernel]:
        return [kernel for kernel in self.kernels if self.is_counted(kernel) and kernel.time_ns]

    @cached_property
    def time_ns(self) -> float | None:
        return (
            math.fsum(kernel.total_ns for kernel in self.counted) / self.iterations if self.counted else None
        )

    def share(self, kernel: RunKernel) -> float | None:
        """Of the run time, from 0 to 1. None for what is not counted."""
        if not (self.time_ns and self.is_counted(kernel)):
            return None
        return kernel.total_ns / self.iterations / self.time_ns

    @property
    def main_kernel(self) -> RunKernel | None:
        return next(iter(self.counted or self.kernels or self.transfers), None)

    def display_name(self, kernel: RunKernel) -> str:
        """The short name, with the launch shape where another kernel of the run shares it."""
        name = kernel.kernel.short_name
        return name + kernel.kernel.suffix if name in self._shared_short_names else name

    @cached_property
    def _shared_short_names(self) -> set[str]:
        names = Counter(kernel.kernel.short_name for kernel in (*self.kernels, *self.transfers))
        return {name for name, count in names.items() if count > 1}

    def properties(self, kernel: RunKernel) -> KernelProperties:
        names = (kernel.kernel.full_name, kernel.kernel.base_name)
        return next(
            (self._properties[name] for name in names if name in self._properties), KernelProperties()
        )

    @cached_property
    def _properties(self) -> dict[str, KernelProperties]:
        return {parse_kernel(name).full_name: found for name, found in self.run.properties.items()}

    @cached_property
    def _closest(self) -> list[Ints]:
        """For each group, the row of each of its kernels that is nearest to the representative's time."""
        times = {kernel.kernel.full_name: kernel.time_ns for kernel in (*self.kernels, *self.transfers)}
        targets = ([times[kernel.full_name] for kernel in group.kernels] for group in self.groups)
        return [
            group.closest_rows(np.array(target, dtype=np.float64))
            for group, target in zip(self.groups, targets, strict=True)
        ]

    def _row_in(self, index: int, kernel: RunKernel) -> int:
        group = self.groups[index]
        if group is kernel.source:
            return kernel.row
        number = group.number.get(kernel.kernel.full_name)
        return -1 if number is None else int(self._closest[index][number])

    def launches_shown(self, kernel: RunKernel, launch: int | None = None) -> list[tuple[Launches, int]]:
        """One row per group: the representative or the `launch`-th launch, and those nearest to it."""
        if launch is None:
            rows = [self._row_in(index, kernel) for index in range(len(self.groups))]
        else:
            own = int(kernel.rows()[launch])
            target = kernel.source.table.time_ns[own]
            rows = [
                own if group is kernel.source else _nearest(group, kernel, target) for group in self.groups
            ]
        return [(group.table, row) for group, row in zip(self.groups, rows, strict=True) if row >= 0]

    def metrics(self, kernel: RunKernel, launch: int | None = None, rated: bool = False) -> KernelMetrics:
        key, recent = (kernel, launch, rated), self._recent_metrics
        if (metrics := recent.get(key)) is None:
            if len(recent) >= _METRICS_KEPT:
                recent.clear()
            metrics = recent[key] = self._metrics(*key)
        return metrics

    @cached_property
    def _recent_metrics(self) -> dict[tuple[RunKernel, int | None, bool], KernelMetrics]:
        """One page asks for the same kernel several times."""
        return {}

    def _metrics(self, kernel: RunKernel, launch: int | None, rated: bool) -> KernelMetrics:
        launches = self.launches_shown(kernel, launch)
        counters: dict[str, float] = {}
        for table, row in launches:
            for label, column in table.counters.items():
                if math.isfinite(value := column[row].item()):
                    counters.setdefault(label, value)
        time = kernel.time_ns if launch is None else float(kernel.times()[launch])
        time = time if time and time > 0 else None
        metrics = kernel_metrics(
            kernel.kernel.short_name, time, read_launches(launches), self.gpu, rated, counters
        )
        # A copy that leaves the GPU idle is bound by the link to the host, which no counter here sees.
        is_unexplained = kernel.kernel.is_transfer and metrics.bound == "latency"
        return replace(metrics, bound=None) if is_unexplained else metrics

    def summed_metrics(self, rated: bool = False) -> KernelMetrics:
        """One iteration of the run as if it were one kernel."""
        return kernel_metrics(WHOLE_RUN, self.time_ns, self._summed_readings, self.gpu, rated)

    @cached_property
    def _summed_readings(self) -> Readings:
        if not self.counted:
            return Readings([])
        chosen = [
            (group.table, np.array([self._row_in(index, kernel) for kernel in self.counted], dtype=np.int64))
            for index, group in enumerate(self.groups)
        ]
        weights = np.array([kernel.launched / self.iterations for kernel in self.counted])
        return read_sum(chosen, weights, np.array([kernel.time_ns for kernel in self.counted]))


def _nearest(group: ByKernel, kernel: RunKernel, target_ns: float) -> int:
    number = group.number.get(kernel.kernel.full_name)
    return -1 if number is None else int(group.closest_rows(np.full(len(group.kernels), target_ns))[number])


def analyse_run(run: Run, gpu: Gpu, timeline: Timeline | None = None) -> RunAnalysis:
    groups = [ByKernel(table) for table in run.groups]
    clocks = [ByKernel(run.timing)] if run.timing is not None else []
    knows_every_launch = bool(clocks)
    if timeline is not None and (devices := timeline.count_devices()):
        is_own = devices == 1 and not run.trace_is_shared
        if is_own or not (groups or clocks):
            # Without counters, single launches are better than a table's averages.
            first = not groups and timeline.complete
            clocks.insert(0 if first else len(clocks), ByKernel(timeline_launches(timeline)))
            knows_every_launch |= timeline.complete
    found = list_kernels(groups, clocks, may_add=knows_every_launch)
    return RunAnalysis(
        run,
        gpu,
        timeline,
        groups,
        [kernel for kernel in found if not kernel.kernel.is_transfer],
        [kernel for kernel in found if kernel.kernel.is_transfer],
    )
