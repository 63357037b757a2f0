"""The kernels of a run, with their calls and representative times."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from kernelfoundry_gui.analysis.grouping import ByKernel
from kernelfoundry_gui.model.kernel import Kernel, parse_kernel
from kernelfoundry_gui.model.launches import Floats, Ints

TIMES_DIFFER = 0.2


@dataclass(frozen=True)
class OtherTime:
    """A time measured without the counters that is far from theirs."""

    time_ns: float
    source: str


@dataclass(frozen=True, eq=False)
class RunKernel:
    kernel: Kernel
    source: ByKernel
    """The first table that has this kernel, which gives its time."""
    row: int
    """The representative launch in that table."""
    calls: int
    launched: int
    """`calls`, and the launches that are known to have run but left no usable row."""
    time_ns: float | None
    mean_ns: float
    untimed: int
    other_time: OtherTime | None = None
    is_stand_in: bool = False
    """A later group's run launched this in place of another shape of the kernel, which is the one to count."""

    @property
    def total_ns(self) -> float:
        return (self.time_ns or 0) * self.launched

    @property
    def may_count(self) -> bool:
        return not (self.kernel.is_transfer or self.is_stand_in)

    @property
    def is_averaged(self) -> bool:
        """VTune and timing tables keep no single launches."""
        return self.source.table.calls is not None

    def rows(self) -> Ints:
        return self.source.rows_of(self.kernel)

    def times(self) -> Floats:
        return self.source.table.time_ns[self.rows()]


def list_kernels(groups: Sequence[ByKernel], clocks: Sequence[ByKernel], may_add: bool) -> list[RunKernel]:
    """Largest total time first.

    `clocks` are tables timed without counters. They check the counters' times and, if `may_add`,
    supply the kernels and launches that the counters missed.
    """
    found: dict[str, RunKernel] = {}
    for group in groups:
        own = _kernels_of(group)
        known = {kernel.kernel.base_name for kernel in found.values()}
        reshaped = known - {k.kernel.base_name for k in own if k.kernel.full_name in found}
        for kernel in own:
            is_stand_in = kernel.kernel.base_name in reshaped
            found.setdefault(
                kernel.kernel.full_name, replace(kernel, is_stand_in=True) if is_stand_in else kernel
            )
    kernels = list(found.values())
    for index, clock in enumerate(clocks):
        kernels = _merge(kernels, _kernels_of(clock), (may_add and index == 0) or not kernels)
    return sorted(kernels, key=lambda kernel: (-kernel.total_ns, kernel.kernel.full_name))


def _kernels_of(group: ByKernel) -> list[RunKernel]:
    discarded: Counter[str] = Counter()
    for name, count in group.table.discarded.items():
        discarded[parse_kernel(name).full_name] += count
    rows = group.median_rows()
    columns = (rows, group.calls, group.table.time_ns[rows], group.mean_ns(), group.untimed())
    return [
        RunKernel(
            kernel,
            group,
            row,
            calls,
            calls + discarded[kernel.full_name],
            time if time > 0 else None,
            mean,
            bad,
        )
        for kernel, row, calls, time, mean, bad in zip(
            group.kernels, *(column.tolist() for column in columns), strict=True
        )
    ]


def _merge(kernels: list[RunKernel], timed: list[RunKernel], may_add: bool) -> list[RunKernel]:
    by_name: dict[str, list[int]] = defaultdict(list)
    for index, kernel in enumerate(kernels):
        # Either side can lack the launch shape.
        for name in {kernel.kernel.full_name, kernel.kernel.base_name}:
            by_name[name].append(index)
    shapeless = {kernel.kernel.full_name: [i] for i, kernel in enumerate(kernels) if not kernel.kernel.suffix}
    merged, unmatched, matched = list(kernels), [], set()
    shapes_timed = Counter(other.kernel.base_name for other in timed)
    for other in timed:
        same = by_name.get(other.kernel.full_name) or shapeless.get(other.kernel.base_name, [])
        matched.update(same)
        if not same:
            unmatched.append(other)
        elif len(same) == 1 and (
            other.kernel.full_name in by_name or shapes_timed[other.kernel.base_name] == 1
        ):
            merged[same[0]] = _checked(merged[same[0]], other, may_add)
    # Unless every name was recognised, an unmatched one may be the same kernel spelled differently.
    names_agree = len(matched) == len(kernels)
    known = {kernel.kernel.base_name for kernel in kernels}
    return merged + [
        other
        for other in unmatched
        if may_add and (other.kernel.base_name not in known if other.kernel.is_transfer else names_agree)
    ]


def _checked(kernel: RunKernel, other: RunKernel, may_add: bool) -> RunKernel:
    if may_add and kernel.source.table.mode == "sampling":
        # A launch shorter than the sampling interval can leave no row.
        kernel = replace(kernel, launched=max(kernel.launched, other.calls))
    if kernel.other_time or kernel.time_ns is None or other.time_ns is None:
        return kernel
    ours = (kernel.time_ns, kernel.mean_ns) if other.is_averaged else (kernel.time_ns,)
    if all(abs(time - other.time_ns) > TIMES_DIFFER * other.time_ns for time in ours):
        source = "the timing table" if other.is_averaged else "the timeline"
        return replace(kernel, other_time=OtherTime(other.time_ns, source))
    return kernel
