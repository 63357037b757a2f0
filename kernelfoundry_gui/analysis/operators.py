"""A run's time by the framework's operators, beside the least time that each one's shapes allow."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from kernelfoundry_gui.analysis.run import RunAnalysis
from kernelfoundry_gui.analysis.timing.grouped import Flags
from kernelfoundry_gui.analysis.timing.kernels import RunKernel
from kernelfoundry_gui.estimate import Estimate, estimate_graph, operator_graph
from kernelfoundry_gui.hardware.gpu import Gpu
from kernelfoundry_gui.model.operators import Operator

NO_OPERATOR_NAME = "(no operator)"


@dataclass(frozen=True, eq=False)
class OperatorTime:
    """The calls of one operator on the same shapes and type. FLOPs, bytes and the floor are those of one call."""

    operator: Operator | None
    """None for the device events that no operator is known to have launched."""
    kernels: Sequence[RunKernel]
    variants: dict[Operator, int]
    """Its calls over the scope, by their strides and scalar arguments."""
    calls: int
    total_ns: float
    run_calls: float
    """Its calls in one iteration, or in all where the run has no loop."""
    run_ns: float
    gpu: Gpu

    @property
    def name(self) -> str:
        return self.operator.name if self.operator else NO_OPERATOR_NAME

    @cached_property
    def estimates(self) -> list[tuple[Estimate, int]]:
        """Each variant's estimate and calls. Empty where any of them is not costed."""
        graphs = [(operator_graph(variant), calls) for variant, calls in self.variants.items()]
        costed = [(estimate_graph(graph, self.gpu, None), calls) for graph, calls in graphs if graph]
        return costed if len(costed) == len(graphs) else []

    def _mean(self, figure: Callable[[Estimate], float | None]) -> float | None:
        values = [(figure(estimate), calls) for estimate, calls in self.estimates]
        known = [value * calls for value, calls in values if value is not None]
        return math.fsum(known) / self.calls if known and len(known) == len(values) else None

    @cached_property
    def flops(self) -> float | None:
        return self._mean(lambda estimate: estimate.floor_flops)

    @cached_property
    def bytes(self) -> float | None:
        return self._mean(lambda estimate: estimate.compulsory_bytes)

    @cached_property
    def floor_ns(self) -> float | None:
        """The least time at the rated clock, with a cold cache."""
        return self._mean(lambda estimate: estimate.floor_ns)

    @property
    def call_ns(self) -> float | None:
        return (self.run_ns / self.run_calls if self.run_calls else self.total_ns / self.calls) or None

    @property
    def gap_ns(self) -> float | None:
        """Its part of the run time that lies above the floor. A warm cache can beat the floor, which leaves none."""
        return None if self.floor_ns is None else max(self.run_ns - self.floor_ns * self.run_calls, 0)


_known: WeakKeyDictionary[RunAnalysis, dict[RunKernel, OperatorTime]] = WeakKeyDictionary()


def operator_times(analysis: RunAnalysis) -> list[OperatorTime]:
    """Return the operators, the largest part of the run time first. Together they hold all of the run's time."""
    distinct = dict.fromkeys(_by_kernel(analysis).values())
    return sorted(distinct, key=lambda one: (-one.run_ns, -one.total_ns))


def operator_of(analysis: RunAnalysis, kernel: RunKernel) -> OperatorTime | None:
    return _by_kernel(analysis).get(kernel) if kernel.operator else None


def _by_kernel(analysis: RunAnalysis) -> dict[RunKernel, OperatorTime]:
    if analysis not in _known:
        groups: dict[object, list[RunKernel]] = {}
        for kernel in (
            (*analysis.kernels, *analysis.transfers) if analysis.time.ledger.events.launchers else ()
        ):
            operator = kernel.operator
            groups.setdefault(operator and (operator.name, operator.shapes, operator.dtype), []).append(
                kernel
            )
        in_loop = (
            analysis.time.ledger.calls_in_loop(analysis.time.iterations) > 0
            if groups
            else np.zeros(0, np.bool_)
        )
        times = (_operator_time(analysis, kernels, in_loop) for kernels in groups.values())
        _known[analysis] = {kernel: one for one in times for kernel in one.kernels}
    return _known[analysis]


def _operator_time(analysis: RunAnalysis, kernels: list[RunKernel], in_loop: Flags) -> OperatorTime:
    time, launchers = analysis.time, analysis.time.ledger.events.launchers
    assert launchers
    operator, events = kernels[0].operator, np.concatenate([kernel.members for kernel in kernels])
    variants: dict[Operator, int] = {}
    calls, run_calls = len(events), int(in_loop[events].sum())
    if operator:
        # One call can launch several events, such as a fill and then a GEMM.
        firsts = events[np.unique(launchers.call[events], return_index=True)[1]]
        indices, counts = np.unique(launchers.operator_index[firsts], return_counts=True)
        variants = {
            launchers.operators[at]: n for at, n in zip(indices.tolist(), counts.tolist(), strict=True)
        }
        calls, run_calls = len(firsts), len(np.unique(launchers.call[events[in_loop[events]]]))
    return OperatorTime(
        operator,
        kernels,
        variants,
        calls,
        math.fsum(kernel.total_ns for kernel in kernels),
        run_calls / time.iterations.count,
        math.fsum(time.kernel_ns[kernel.number] for kernel in kernels),
        analysis.gpu,
    )
