"""The contents of an entry's files as one run per device and process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.profile import KernelProperties, Run
from kernelfoundry_gui.model.timeline import Trace
from kernelfoundry_gui.readers.contents import DeviceTable, UnreadableTimes
from kernelfoundry_gui.readers.gaps import table_gaps, timing_gaps, unreadable_gaps
from kernelfoundry_gui.readers.groups import VTUNE
from kernelfoundry_gui.readers.labels import distinct_labels, file_label, unit_labels
from kernelfoundry_gui.readers.pairing import (
    Member,
    TableFile,
    TraceFile,
    Unit,
    own_trace,
    pair_groups,
    spare_trace,
    timing_of,
)
from kernelfoundry_gui.readers.trace import DeviceTrace, FileTrace
from kernelfoundry_gui.readers.trace.absence import Absence, absence_of_work
from kernelfoundry_gui.readers.worker import device_key

# The processes of one run write their files within this of each other.
_SAME_RUN_NS = 5 * 10**9


@dataclass(frozen=True, eq=False)
class Assembled:
    run: Run
    traces: Mapping[str, Trace]
    """By metric group: the trace that was collected together with it."""


def assemble(
    files: Sequence[TableFile],
    traces: Sequence[TraceFile] = (),
    problems: Sequence[InputError] = (),
    worker: Mapping[str, str] | None = None,
) -> list[Assembled]:
    """Busiest first, and tiles after the whole runs. Raises the first of `problems` if nothing is usable."""
    worker = worker or {}
    members = [Member(file, table) for file in files for table in file.contents.tables]
    units = pair_groups(members) or [
        Unit([Member(file, DeviceTable(timing, process=process))])
        for file in files
        for process, timing in enumerate(file.contents.timings)
    ]
    units.sort(key=lambda unit: (unit.lead.file.contents.profiler == VTUNE, -unit.lead.busy_ns))
    traces, unused = _usable_traces(traces, has_tables=bool(units))
    problems = (*problems, *unused)
    leading = {id(member.file) for unit in units for member in unit.members}
    common = (*map(str, problems), *(w for f in files if id(f) not in leading for w in f.contents.warnings))
    if not units:
        return _traces_alone(traces, problems, files, common, worker)
    labels = unit_labels(units)
    found = {unit: _assembled(unit, units, files, traces, worker) for unit in units}
    wholes, parts = [], []
    for unit, label in zip(units, labels, strict=True):
        whole = _kept_apart(unit, found)
        warnings = (*whole.run.warnings, *_superseded(unit, units, labels), *common)
        gaps = (
            *table_gaps(unit),
            *timing_gaps(whole.run, files),
            *unreadable_gaps(whole.run, problems, unit.lead.file.where.rank),
        )
        run = replace(
            whole.run,
            unit=label,
            warnings=tuple(dict.fromkeys((*warnings, *gaps))),
            gaps=tuple(dict.fromkeys(gaps)),
        )
        wholes.append(Assembled(run, whole.traces))
        for tile in sorted(unit.lead.table.tiles):
            groups = tuple(m.table.tiles[tile] for m in unit.members if tile in m.table.tiles)
            name = f"{label}, tile {tile}" if label else f"tile {tile}"
            part = replace(run, groups=groups, timing=None, trace_is_shared=True, unit=name, is_part=True)
            parts.append(Assembled(part, whole.traces))
    return wholes + parts


def _usable_traces(traces: Sequence[TraceFile], has_tables: bool) -> tuple[list[TraceFile], list[InputError]]:
    """Return the traces that runs may use, and what has to be said about those that give no GPU work."""
    busy: list[TraceFile] = []
    absent: dict[TraceFile, Absence] = {}
    problems: list[InputError] = []
    for file in traces:
        try:
            # A record's trace is not fetched until it is needed.
            trace = file.trace
            absence = absence_of_work(trace, has_tables=has_tables) if isinstance(trace, FileTrace) else None
        except InputError as error:
            problems.append(UnreadableTimes.of(error))
            continue
        if absence:
            absent[file] = absence
        else:
            busy.append(file)
    # A child process leaves an empty trace beside its parent's, which is not worth a warning.
    notable = [why.error for why in absent.values() if why.is_foreign or why.is_damaged]
    if busy:
        return busy, problems + notable
    # Beside tables, a trace without work still names the GPU and shows the host's calls.
    idle = [file for file, why in absent.items() if has_tables and not why.is_foreign]
    return idle, problems + (notable or [why.error for why in absent.values()][:1])


def _assembled(
    unit: Unit,
    units: Sequence[Unit],
    files: Sequence[TableFile],
    traces: Sequence[TraceFile],
    worker: Mapping[str, str],
) -> Assembled:
    own = {m.table.launches.group: t.trace for m in unit.members if (t := own_trace(m, units, traces))}
    trace = next(iter(own.values()), None) or spare_trace(unit, units, traces)
    return Assembled(replace(_run(unit, files, worker), trace=trace), own)


def _kept_apart(unit: Unit, everyone: Mapping[Unit, Assembled]) -> Assembled:
    """Without what it would take over from other units through a timing table or trace that they share."""
    one = everyone[unit]
    run, others = one.run, [(other, theirs.run) for other, theirs in everyone.items() if other is not unit]
    if run.groups and any(theirs.timing is run.timing for _, theirs in others):
        run = replace(run, timing=None)
    devices = [other.lead.device for other, theirs in others if theirs.trace is run.trace]
    if run.trace is None or not devices:
        return Assembled(run, one.traces)
    device = unit.lead.device
    if device is None or device in devices:
        return Assembled(replace(run, trace_is_shared=True), one.traces)
    cut = {trace: DeviceTrace(trace, device) for trace in (run.trace, *one.traces.values())}
    return Assembled(replace(run, trace=cut[run.trace]), {g: cut[trace] for g, trace in one.traces.items()})


def _superseded(unit: Unit, units: Sequence[Unit], labels: Sequence[str | None]) -> list[str]:
    """unitrace names its files by process id, so profiling again leaves the earlier run in the folder."""

    def place(lead: Member) -> tuple[object, ...]:
        return lead.file.where.folder.parent, lead.file.where.rank, lead.device, lead.table.launches.group

    later = [
        (other.lead.file.changed_ns, label)
        for other, label in zip(units, labels, strict=True)
        if other.lead.file.changed_ns > unit.lead.file.changed_ns + _SAME_RUN_NS
        and place(other.lead) == place(unit.lead)
    ]
    if not later:
        return []
    return [
        f"“{max(later)[1]}” was written later. If that is a newer run, select it or remove this one's files."
    ]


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
    labels = distinct_labels([file_label(trace.where, [other.where for other in traces]) for trace in traces])
    bare = Run("unitrace", worker=worker, warnings=warnings)
    return [
        Assembled(
            replace(bare, trace=part, unit=unit, gaps=unreadable_gaps(bare, problems, trace.where.rank)), {}
        )
        for trace, label in zip(traces, labels, strict=True)
        for unit, part in _by_device(trace.trace, label)
    ]


def _by_device(trace: Trace, label: str | None) -> list[tuple[str | None, Trace]]:
    numbers = {track.device_number for track in trace.preview().device_tracks()}
    devices = sorted(number for number in numbers if number is not None)
    if len(devices) < 2:
        return [(label, trace)]
    return [(f"{label}, device {n}" if label else f"device {n}", DeviceTrace(trace, n)) for n in devices]


def _run(unit: Unit, files: Sequence[TableFile], worker: Mapping[str, str]) -> Run:
    timed = timing_of(unit, files)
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
        gaps=tuple(gap for m in unit.members for gap in m.file.contents.gaps),
    )
