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
    apart = {
        lead: part for others in alike.values() for lead, part in zip(others, _apart(others), strict=True)
    }
    for label, lead in zip(labels, leads, strict=True):
        if len(alike[", ".join(label)]) > 1 or not label:
            label.append(apart[lead])
    return distinct_labels([", ".join(label) for label in labels])


def _apart(leads: Sequence[Member]) -> list[str]:
    """Return what tells apart tables that have the same profiler, rank and device."""
    if len(leads) > 1 and all(lead.file is leads[0].file for lead in leads):
        return [f"process {lead.table.process + 1}" for lead in leads]
    return file_labels([lead.file.where for lead in leads])


def file_labels(files: Sequence[Provenance]) -> list[str]:
    """Return each file's rank, process or name: the first that no other file has."""
    ranks, pids = Counter(where.rank for where in files), Counter(where.pid for where in files)
    names = Counter(where.name for where in files)

    def label(where: Provenance) -> str:
        if where.rank is not None and ranks[where.rank] == 1:
            return f"rank {where.rank}"
        if where.pid is not None and pids[where.pid] == 1:
            return f"process {where.pid}"
        return where.name if names[where.name] == 1 else f"{where.folder.name}/{where.name}"

    return list(map(label, files))


def distinct_labels(labels: Sequence[str]) -> list[str | None]:
    if len(labels) == 1:
        return [None]
    seen: Counter[str] = Counter()
    distinct: list[str | None] = []
    for label in labels:
        seen[label] += 1
        distinct.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return distinct
