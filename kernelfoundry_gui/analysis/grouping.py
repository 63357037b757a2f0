"""A table's launches grouped by kernel, all kernels at once."""

import numpy as np

from kernelfoundry_gui.model.kernel import Kernel, parse_kernel
from kernelfoundry_gui.model.launches import NO_ID, Floats, Ints, Launches
from kernelfoundry_gui.model.timeline import Timeline


class ByKernel:
    """Kernels are numbered in the order of `kernels`; every array here has one value per kernel."""

    def __init__(self, table: Launches) -> None:
        self.table = table
        parsed = [parse_kernel(name) for name in table.names]
        used = np.bincount(table.name_index, minlength=len(parsed)) > 0
        distinct = {
            kernel.full_name: kernel for kernel, has_rows in zip(parsed, used, strict=True) if has_rows
        }
        self.kernels: list[Kernel] = list(distinct.values())
        self.number = {full_name: number for number, full_name in enumerate(distinct)}
        numbers = np.array([self.number.get(kernel.full_name, -1) for kernel in parsed], dtype=np.int64)
        self._codes = numbers[table.name_index]
        self._timed = table.time_ns > 0
        self.calls: Ints = self._sum(table.calls).astype(np.int64)

    def _sum(self, weights: Floats | Ints | None) -> Floats:
        return np.bincount(self._codes, weights, len(self.kernels)).astype(np.float64)

    def rows_of(self, kernel: Kernel) -> Ints:
        return np.flatnonzero(self._codes == self.number[kernel.full_name])

    def untimed(self) -> Ints:
        return self._sum((~self._timed).astype(np.int64)).astype(np.int64)

    def median_rows(self) -> Ints:
        """The median by time, the upper of two, among the launches that have a time."""
        order = np.lexsort((np.where(self._timed, self.table.time_ns, np.inf), self._codes))
        rows = self._sum(None).astype(np.int64)
        medians: Ints = order[np.cumsum(rows) - rows + (rows - self.untimed()) // 2]
        return medians

    def mean_ns(self) -> Floats:
        calls = self._timed * (1 if self.table.calls is None else self.table.calls)
        return self._sum(np.where(self._timed, self.table.time_ns, 0) * calls) / np.maximum(
            self._sum(calls), 1
        )

    def closest_rows(self, target_ns: Floats) -> Ints:
        """The launch nearest in time to each kernel's target; the first of equals."""
        distance = np.abs(self.table.time_ns - target_ns[self._codes])
        distance = np.where(self._timed & np.isfinite(distance), distance, np.inf)
        least = np.full(len(self.kernels), np.inf)
        np.minimum.at(least, self._codes, distance)
        nearest = np.flatnonzero(distance == least[self._codes])
        return nearest[np.unique(self._codes[nearest], return_index=True)[1]]


def timeline_launches(timeline: Timeline) -> Launches:
    """The device's slices as launches. Tiles that share a launch give it their longest time."""
    rows = np.flatnonzero(timeline.on_device)
    ids = timeline.instance_id[rows]
    if len(rows) and (ids != NO_ID).all():
        rows = rows[np.lexsort((timeline.start_ns[rows], timeline.name_index[rows], ids))]
        start, end = timeline.start_ns[rows], timeline.start_ns[rows] + timeline.duration_ns[rows]
        same = (np.diff(timeline.instance_id[rows]) == 0) & (np.diff(timeline.name_index[rows]) == 0)
        firsts = np.flatnonzero(np.r_[True, ~(same & (start[1:] < end[:-1]))])
        durations = np.maximum.reduceat(timeline.duration_ns[rows], firsts)
        rows = rows[firsts]
    else:
        durations = timeline.duration_ns[rows]
    order = np.argsort(timeline.start_ns[rows], kind="stable")
    rows = rows[order]
    return Launches(
        group="timeline",
        mode="timeline",
        origin="the trace",
        names=timeline.names,
        name_index=timeline.name_index[rows],
        time_ns=durations[order].astype(np.float64),
        instance_id=timeline.instance_id[rows],
        grid_unit="unknown",
    )
