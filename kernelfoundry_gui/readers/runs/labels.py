"""Names for the runs of an entry that has several devices, ranks or processes."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from kernelfoundry_gui.readers.runs.pairing import Member, ProcessTables
from kernelfoundry_gui.readers.runs.provenance import Provenance


def unit_labels(units: Sequence[ProcessTables]) -> list[str | None]:
    """Return a label for each unit that says only what tells it from the others."""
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
    alike: dict[str, list[Member]] = defaultdict(list)
    for label, lead in zip(labels, leads, strict=True):
        alike[", ".join(label)].append(lead)
    for label, lead in zip(labels, leads, strict=True):
        others = alike[", ".join(label)]
        if len(others) > 1 and all(other.file is lead.file for other in others):
            label.append(f"process {lead.table.process + 1}")
        elif len(others) > 1 or not label:
            label.append(file_label(lead.file.where, [other.file.where for other in others]))
    return distinct_labels([", ".join(label) for label in labels])


def file_label(where: Provenance, among: Sequence[Provenance]) -> str:
    if where.rank is not None and sum(other.rank == where.rank for other in among) == 1:
        return f"rank {where.rank}"
    if where.pid is not None and sum(other.pid == where.pid for other in among) == 1:
        return f"process {where.pid}"
    return (
        where.name
        if sum(other.name == where.name for other in among) == 1
        else f"{where.folder.name}/{where.name}"
    )


def distinct_labels(labels: Sequence[str]) -> list[str | None]:
    if len(labels) == 1:
        return [None]
    seen: Counter[str] = Counter()
    distinct: list[str | None] = []
    for label in labels:
        seen[label] += 1
        distinct.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return distinct
