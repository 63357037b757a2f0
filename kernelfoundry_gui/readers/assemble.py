"""Tables, timing summaries and traces, paired up into one run per device and process."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.launches import Launches
from kernelfoundry_gui.model.profile import KernelProperties, Run
from kernelfoundry_gui.model.timeline import Trace
from kernelfoundry_gui.readers.contents import Contents, DeviceTable
from kernelfoundry_gui.readers.groups import VTUNE, group_order
from kernelfoundry_gui.readers.provenance import Provenance, closeness, compatible
from kernelfoundry_gui.readers.worker import device_key


@dataclass(frozen=True, eq=False)
class TableFile:
    where: Provenance
    contents: Contents


@dataclass(frozen=True, eq=False)
class TraceFile:
    where: Provenance
    trace: Trace
    size: int


@dataclass(frozen=True, eq=False)
class Assembled:
    run: Run
    traces: Mapping[str, Trace]
    """By metric group: the trace that was collected together with it."""


@dataclass(frozen=True, eq=False)
class _Member:
    """A table in its file. A timing table stands in where there are no counters."""

    file: TableFile
    table: DeviceTable

    @property
    def device(self) -> int | None:
        return self.file.where.device if self.table.device is None else self.table.device

    @cached_property
    def busy_ns(self) -> float:
        launches = self.table.launches
        return float(np.nansum(launches.time_ns * (1 if launches.calls is None else launches.calls)))

    @cached_property
    def names(self) -> frozenset[str]:
        launches = self.table.launches
        return frozenset(
            launches.names[at] for at in np.flatnonzero(np.bincount(launches.name_index)).tolist()
        )


@dataclass(eq=False)
class _Unit:
    members: list[_Member] = field(default_factory=list)

    @property
    def lead(self) -> _Member:
        return self.members[0]


def assemble(
    files: Sequence[TableFile],
    traces: Sequence[TraceFile] = (),
    problems: Sequence[InputError] = (),
    worker: Mapping[str, str] | None = None,
) -> list[Assembled]:
    """Busiest first, and tiles after the whole runs. Raises the first of `problems` if nothing is usable."""
    worker = worker or {}
    members = [_Member(file, table) for file in files for table in file.contents.tables]
    units = _pair(members) or [
        _Unit([_Member(file, DeviceTable(timing, process=process))])
        for file in files
        for process, timing in enumerate(file.contents.timings)
    ]
    units.sort(key=lambda unit: (unit.lead.file.contents.profiler == VTUNE, -unit.lead.busy_ns))
    leading = {id(member.file) for unit in units for member in unit.members}
    common = (*map(str, problems), *(w for f in files if id(f) not in leading for w in f.contents.warnings))
    if not units:
        return _traces_alone(traces, problems, files, common, worker)
    wholes, parts = [], []
    for unit, label in zip(units, _labels(units), strict=True):
        own = {m.table.launches.group: t.trace for m in unit.members if (t := _own_trace(m, units, traces))}
        run = _run(unit, files, worker)
        run = replace(
            run,
            unit=label,
            trace=next(iter(own.values()), None) or _spare_trace(unit, units, traces),
            warnings=tuple(dict.fromkeys((*run.warnings, *common))),
        )
        wholes.append(Assembled(run, own))
        for tile in sorted(unit.lead.table.tiles):
            groups = tuple(m.table.tiles[tile] for m in unit.members if tile in m.table.tiles)
            name = f"{label}, tile {tile}" if label else f"tile {tile}"
            parts.append(Assembled(replace(run, groups=groups, timing=None, unit=name, is_part=True), own))
    return wholes + parts


def _traces_alone(
    traces: Sequence[TraceFile],
    problems: Sequence[InputError],
    files: Sequence[TableFile],
    warnings: tuple[str, ...],
    worker: Mapping[str, str],
) -> list[Assembled]:
    if not traces:
        if problems:
            raise problems[0]
        raise InputError(files[0].where.name, "has kernel properties, but no times or counters")
    traces = sorted(traces, key=lambda trace: -trace.size)
    labels = _distinct([_file_label(trace.where, [other.where for other in traces]) for trace in traces])
    return [
        Assembled(Run("unitrace", trace=trace.trace, unit=label, worker=worker, warnings=warnings), {})
        for trace, label in zip(traces, labels, strict=True)
    ]


def _pair(members: Sequence[_Member]) -> list[_Unit]:
    """Each group's tables join the units of the groups before it, the best matches first."""
    by_group: dict[str, list[_Member]] = defaultdict(list)
    for member in members:
        by_group[member.table.launches.group].append(member)
    units: list[_Unit] = []
    for group in sorted(by_group, key=group_order):
        waiting = dict.fromkeys(by_group[group])
        free = dict.fromkeys(unit for unit in units if VTUNE not in (group, unit.lead.table.launches.group))
        only_choice = len(waiting) == len(free) == 1
        pairs = [
            (unit, member)
            for unit in free
            for member in waiting
            if only_choice or _may_join(unit.lead, member)
        ]
        for unit, member in (
            pairs if only_choice else sorted(pairs, key=lambda pair: _distance(pair[0].lead, pair[1]))
        ):
            if unit in free and member in waiting:
                unit.members.append(member)
                del free[unit], waiting[member]
        units += [_Unit([member]) for member in waiting]
    return units


def _may_join(lead: _Member, member: _Member) -> bool:
    return (
        compatible(lead.file.where.rank, member.file.where.rank)
        and compatible(lead.device, member.device)
        and not lead.names.isdisjoint(member.names)
    )


def _distance(lead: _Member, member: _Member) -> tuple[float, ...]:
    overlap = len(lead.names & member.names) / len(lead.names | member.names)
    times = sorted((lead.busy_ns, member.busy_ns))
    return (
        -overlap,
        abs(len(lead.table.launches) - len(member.table.launches)),
        -times[0] / max(times[1], 1),
    )


def _run(unit: _Unit, files: Sequence[TableFile], worker: Mapping[str, str]) -> Run:
    timed = _timing_file(unit, files)
    sources = [member.file for member in unit.members] + ([timed[0]] if timed else [])
    sources += [file for file in files if not (file.contents.tables or file.contents.timings)]
    properties: dict[str, KernelProperties] = {}
    for file in reversed(sources):
        properties |= file.contents.properties
    device = unit.lead.device
    if device is not None and device_key(device) in worker:
        worker = {"gpu_name": worker[device_key(device)]}
    return Run(
        profiler=unit.lead.file.contents.profiler,
        groups=tuple(m.table.launches for m in unit.members if m.table.launches.mode != "timing"),
        timing=timed[1] if timed else None,
        properties=properties,
        worker=worker,
        warnings=tuple(w for m in unit.members for w in (*m.file.contents.warnings, *m.table.warnings)),
    )


def _timing_file(unit: _Unit, files: Sequence[TableFile]) -> tuple[TableFile, Launches] | None:
    """That of the first group: in its own file, or in the log beside it. Else that of a later group."""
    logs = [file for file in files if file.contents.timings and not file.contents.tables]
    for member in unit.members:
        timings = member.file.contents.timings
        if member.table.process < len(timings):
            return member.file, timings[member.table.process]
        for log in logs:
            if closeness(log.where, member.file.where)[0]:
                return log, log.contents.timings[0]
    # Any log but one that is known to come from another process.
    others = {file.where.pid for file in files if file.contents.tables} - {None}
    where = unit.lead.file.where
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


def _own_trace(member: _Member, units: Sequence[_Unit], traces: Sequence[TraceFile]) -> TraceFile | None:
    """The trace of the same process, or of a folder that holds no other metric group."""
    where = member.file.where
    same_process = [trace for trace in traces if closeness(trace.where, where)[0]]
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
    return max(near, key=lambda trace: (trace.where.folder == where.folder, trace.size), default=None)


def _spare_trace(unit: _Unit, units: Sequence[_Unit], traces: Sequence[TraceFile]) -> Trace | None:
    """The largest that is not known to come from another process."""
    taken = {member.file.where.pid for other in units for member in other.members} - {None}
    rank = unit.lead.file.where.rank
    spare = [trace for trace in traces if trace.where.pid not in taken and compatible(trace.where.rank, rank)]
    return max(spare, key=lambda trace: trace.size).trace if spare else None


def _labels(units: Sequence[_Unit]) -> list[str | None]:
    """Only what tells the units apart."""
    leads = [unit.lead for unit in units]
    labels: list[list[str]] = [[] for _ in leads]
    for values in (
        [lead.file.contents.profiler for lead in leads],
        [None if lead.file.where.rank is None else f"rank {lead.file.where.rank}" for lead in leads],
        [None if lead.device is None else f"device {lead.device}" for lead in leads],
    ):
        if len(set(values) - {None}) > 1:
            for label, value in zip(labels, values, strict=True):
                label += [value] if value else []
    alike: dict[str, list[_Member]] = defaultdict(list)
    for label, lead in zip(labels, leads, strict=True):
        alike[", ".join(label)].append(lead)
    for label, lead in zip(labels, leads, strict=True):
        others = alike[", ".join(label)]
        if len(others) > 1 and all(other.file is lead.file for other in others):
            label.append(f"process {lead.table.process + 1}")
        elif len(others) > 1 or not label:
            label.append(_file_label(lead.file.where, [other.file.where for other in others]))
    return _distinct([", ".join(label) for label in labels])


def _file_label(where: Provenance, among: Sequence[Provenance]) -> str:
    if where.rank is not None and sum(other.rank == where.rank for other in among) == 1:
        return f"rank {where.rank}"
    if where.pid is not None and sum(other.pid == where.pid for other in among) == 1:
        return f"process {where.pid}"
    return (
        where.name
        if sum(other.name == where.name for other in among) == 1
        else f"{where.folder.name}/{where.name}"
    )


def _distinct(labels: Sequence[str]) -> list[str | None]:
    if len(labels) == 1:
        return [None]
    seen: Counter[str] = Counter()
    distinct: list[str | None] = []
    for label in labels:
        seen[label] += 1
        distinct.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return distinct
