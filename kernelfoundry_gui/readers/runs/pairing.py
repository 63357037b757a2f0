"""Which tables, timing summaries and traces come from the same device and process."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kernelfoundry_gui.model.launches import Launches
from kernelfoundry_gui.model.timeline import Trace
from kernelfoundry_gui.readers.runs.contents import Contents, MetricTable
from kernelfoundry_gui.readers.runs.groups import UNITRACE, VTUNE, group_order
from kernelfoundry_gui.readers.runs.provenance import Provenance, compatible, is_same_process

# Processes that run together write their files within this of each other.
SAME_RUN_NS = 5 * 10**9


@dataclass(frozen=True, eq=False)
class RunFile:
    where: Provenance
    contents: Contents
    changed_ns: int = 0
    size: int = 0


@dataclass(frozen=True, eq=False)
class Member:
    """A table in its file. A timing table stands in where there are no counters."""

    file: RunFile
    table: MetricTable

    @property
    def device(self) -> int | None:
        return self.file.where.device if self.table.device is None else self.table.device

    @cached_property
    def busy_ns(self) -> float:
        launches = self.table.launches
        times = launches.time_ns if launches.launch_ns is None else launches.launch_ns
        return float(np.nansum(times * (1 if launches.calls is None else launches.calls)))

    @cached_property
    def names(self) -> frozenset[str]:
        launches = self.table.launches
        return frozenset(
            launches.names[at] for at in np.flatnonzero(np.bincount(launches.name_index)).tolist()
        )


@dataclass(eq=False)
class ProcessTables:
    members: list[Member] = field(default_factory=list)

    @property
    def lead(self) -> Member:
        return self.members[0]


def pair_groups(members: Sequence[Member]) -> list[ProcessTables]:
    """Gather the tables by device and process. Each group joins the groups before it, best matches first."""
    by_group: dict[str, list[Member]] = defaultdict(list)
    for member in members:
        by_group[member.table.launches.group].append(member)
    units: list[ProcessTables] = []
    for group in sorted(by_group, key=group_order):
        waiting = dict.fromkeys(by_group[group])
        free = dict.fromkeys(unit for unit in units if VTUNE not in (group, unit.lead.table.launches.group))
        only_choice = len(waiting) == len(free) == 1
        pairs = [
            (unit, member)
            for unit in free
            for member in waiting
            if _same_place(unit.lead, member)
            and (only_choice or not unit.lead.names.isdisjoint(member.names))
        ]
        for unit, member in (
            pairs if only_choice else sorted(pairs, key=lambda pair: _distance(pair[0].lead, pair[1]))
        ):
            if unit in free and member in waiting:
                unit.members.append(member)
                del free[unit], waiting[member]
        units += [ProcessTables([member]) for member in waiting]
    return units


def _same_place(lead: Member, member: Member) -> bool:
    """Return whether nothing says that two tables come from different ranks or devices."""
    return compatible(lead.file.where.rank, member.file.where.rank) and compatible(lead.device, member.device)


def _distance(lead: Member, member: Member) -> tuple[float, ...]:
    overlap = len(lead.names & member.names) / len(lead.names | member.names)
    times = sorted((lead.busy_ns, member.busy_ns))
    folders = (one.file.where.folder for one in (lead, member))
    shared_parents = set.intersection(*({folder, *folder.parents} for folder in folders))
    return (
        -overlap,
        -len(shared_parents),
        abs(len(lead.table.launches) - len(member.table.launches)),
        -times[0] / max(times[1], 1),
    )


def timing_of(unit: ProcessTables, files: Sequence[RunFile]) -> tuple[RunFile, Launches] | None:
    """Return the unit's timing table and its file, preferring the first metric group's own file or log."""
    logs = [file for file in files if file.contents.timings and not file.contents.tables]
    for member in unit.members:
        timings = member.file.contents.timings
        if member.table.process < len(timings):
            return member.file, timings[member.table.process]
        for log in logs:
            if is_same_process(log.where, member.file.where):
                return log, log.contents.timings[0]
    # Any log but one that is known to come from another process.
    others = {file.where.pid for file in files if file.contents.tables} - {None}
    where = unit.lead.file.where
    logs = [log for log in logs if log.contents.profiler in (unit.lead.file.contents.profiler, UNITRACE)]
    logs = [log for log in logs if log.where.pid not in others and compatible(log.where.rank, where.rank)]
    bare = {name.partition("[SIMD")[0] for name in unit.lead.names} if logs else set()
    candidates = [
        (
            len(bare & {name.partition("[SIMD")[0] for name in timing.names}),
            log.where.folder == where.folder,
            log,
            timing,
        )
        for log in logs
        for timing in log.contents.timings
    ]
    return max(candidates, key=lambda candidate: candidate[:2])[2:] if candidates else None


def own_trace(member: Member, units: Sequence[ProcessTables], traces: Sequence[RunFile]) -> Trace | None:
    """Return the trace of the table's process, or else of its folder if that holds no other metric group."""
    where = member.file.where
    same_process = [trace for trace in traces if is_same_process(trace.where, where)]
    near = same_process or [
        trace
        for trace in traces
        if trace.where.folder == where.folder and compatible(trace.where.rank, where.rank)
    ]
    if near and not same_process:
        neighbours = [m for unit in units for m in unit.members if m.file.where.folder == where.folder]
        if any(m.table.launches.group != member.table.launches.group for m in neighbours):
            return None
        taken = {m.file.where.pid for m in neighbours} - {None}
        near = [trace for trace in near if trace.where.pid not in taken]
    near.sort(key=lambda trace: (trace.where.folder == where.folder, trace.size), reverse=True)
    return near[0].contents.trace if near else None


def spare_trace(
    unit: ProcessTables, units: Sequence[ProcessTables], traces: Sequence[RunFile]
) -> Trace | None:
    """Return the largest trace that is not known to come from another process."""
    taken = {member.file.where.pid for other in units for member in other.members} - {None}
    rank = unit.lead.file.where.rank
    spare = [trace for trace in traces if trace.where.pid not in taken and compatible(trace.where.rank, rank)]
    return max(spare, key=lambda trace: trace.size).contents.trace if spare else None
