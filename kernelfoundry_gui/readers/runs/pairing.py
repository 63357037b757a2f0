"""Which metric groups' tables come from the same device and process."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from kernelfoundry_gui.readers.runs.contents import Contents, MetricTable
from kernelfoundry_gui.readers.runs.groups import VTUNE, group_order
from kernelfoundry_gui.readers.runs.index import Index
from kernelfoundry_gui.readers.runs.provenance import Provenance, compatible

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
    def folders(self) -> frozenset[str]:
        """Its folder and those above it."""
        return frozenset(map(str, (self.file.where.folder, *self.file.where.folder.parents)))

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
        by_rank = Index(waiting, lambda member: member.file.where.rank)
        pairs = [
            (unit, member)
            for unit in free
            for member in by_rank.compatible_with(unit.lead.file.where.rank)
            if compatible(unit.lead.device, member.device)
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


def _distance(lead: Member, member: Member) -> tuple[float, ...]:
    overlap = len(lead.names & member.names) / len(lead.names | member.names)
    times = sorted((lead.busy_ns, member.busy_ns))
    return (
        -overlap,
        -len(lead.folders & member.folders),
        abs(len(lead.table.launches) - len(member.table.launches)),
        -times[0] / max(times[1], 1),
    )
