"""The contents of an entry's files as one run per device and process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from kernelfoundry_gui.model.errors import InputError
from kernelfoundry_gui.model.profile import KernelProperties, Run
from kernelfoundry_gui.model.timeline import Trace
from kernelfoundry_gui.readers.contents import DeviceTable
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
from kernelfoundry_gui.readers.worker import device_key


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
    leading = {id(member.file) for unit in units for member in unit.members}
    common = (*map(str, problems), *(w for f in files if id(f) not in leading for w in f.contents.warnings))
    if not units:
        return _traces_alone(traces, problems, files, common, worker)
    wholes, parts = [], []
    for unit, label in zip(units, unit_labels(units), strict=True):
        own = {m.table.launches.group: t.trace for m in unit.members if (t := own_trace(m, units, traces))}
        run = _run(unit, files, worker)
        run = replace(
            run,
            unit=label,
            trace=next(iter(own.values()), None) or spare_trace(unit, units, traces),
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
    labels = distinct_labels([file_label(trace.where, [other.where for other in traces]) for trace in traces])
    return [
        Assembled(Run("unitrace", trace=trace.trace, unit=label, worker=worker, warnings=warnings), {})
        for trace, label in zip(traces, labels, strict=True)
    ]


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
    )
