"""What a kernel's work needs, by its operator's shapes or the computation's graph, beside what was counted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from kernelfoundry_gui.analysis.ideal import floor_under_roofs, one_iteration
from kernelfoundry_gui.analysis.metrics import KernelMetrics
from kernelfoundry_gui.analysis.operators import operator_of
from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.analysis.timing.kernels import RunKernel
from kernelfoundry_gui.estimate import Estimate, Graph

# Work beyond this factor of what is needed is an excess, and no longer the counters' or the floor's error.
EXCESS = 1.15
NEARLY_ALL = 0.95
# The floor of more kernels than could be fused, such as a model's, says nothing of any one of them.
_MOST_SHARING = 8


@dataclass(frozen=True)
class Floor:
    """Every figure is of one iteration, and of all the kernels that share the work."""

    estimates: Sequence[tuple[Estimate, float]]
    """Each estimate, and how often its work is done."""
    counted: KernelMetrics
    kernels: int
    """How many kernels share the work. One that takes nearly all of the time counts as the only one."""

    @property
    def ns(self) -> float:
        return math.fsum((estimate.floor_ns or 0) * calls for estimate, calls in self.estimates)

    @property
    def read_bytes(self) -> float:
        return math.fsum(estimate.graph.read_bytes * calls for estimate, calls in self.estimates)

    @property
    def write_bytes(self) -> float:
        return math.fsum(estimate.graph.write_bytes * calls for estimate, calls in self.estimates)

    @property
    def gain(self) -> float | None:
        """The most that the kernel could gain, if the floor is its own and no warm cache beats it."""
        factor = (self.counted.time_ns or 0) / self.ns
        return factor if self.kernels == 1 and factor > 1 else None

    def excess(self, unit: str) -> float | None:
        """Return DRAM's bytes over the needed ones, or a pipe's busy time over the floor at the same clock."""
        if unit == "DRAM":
            moved, needed = self.counted.memory["DRAM"].bytes, self.read_bytes + self.write_bytes
            return moved / needed if moved is not None and needed else None
        pipe, ghz = self.counted.pipes[unit], self.counted.roof_ghz
        if pipe.slots is None or pipe.roof is None or not ghz:
            return None
        least_ns = math.fsum(_floor_at(estimate, ghz) * calls for estimate, calls in self.estimates)
        return pipe.slots / pipe.roof.per_ns / least_ns


def _floor_at(estimate: Estimate, ghz: float) -> float:
    slowdown = (estimate.ghz or ghz) / ghz
    return max(ns if unit == "DRAM" else ns * slowdown for unit, ns in estimate.engine_ns.items())


def floor_of(analysis: RunAnalysis, kernel: RunKernel, graph: Graph | None) -> Floor | None:
    """Return the floor of the kernel's operator or else of the whole run, unless it leaves work out."""
    if not analysis.is_counted(kernel):
        return None
    estimates: list[tuple[Estimate, float]]
    if (operator := operator_of(analysis, kernel)) and operator.estimates:
        kernels = [one for one in operator.kernels if analysis.is_counted(one)]
        estimates = [(one, calls / operator.calls * operator.run_calls) for one, calls in operator.estimates]
        counted = analysis.metrics_of_sum(kernels, operator.name)
        share = analysis.time.kernel_ns[kernel.number] / (counted.time_ns or math.inf)
    elif graph:
        analysis = one_iteration(analysis)
        kernels, counted = list(analysis.time.counted), analysis.summed_metrics()
        estimates, share = [(floor_under_roofs(counted, graph), 1)], analysis.share(kernel) or 0
    else:
        return None
    if not share or any(one.partial or not one.floor_ns or not calls for one, calls in estimates):
        return None
    sharing = 1 if share >= NEARLY_ALL else len(kernels)
    return Floor(estimates, counted, sharing) if sharing <= _MOST_SHARING else None
