"""Which timing summary, trace and kernel properties go with a process's tables.

The files are indexed once, since a job can have thousands of ranks.
"""

from collections.abc import Sequence

from kernelfoundry_gui.model.launches import Launches
from kernelfoundry_gui.model.profile import KernelProperties
from kernelfoundry_gui.model.timeline import Trace
from kernelfoundry_gui.readers.runs.groups import UNITRACE
from kernelfoundry_gui.readers.runs.index import Index
from kernelfoundry_gui.readers.runs.pairing import Member, ProcessTables, RunFile


class Logs:
    """The files of a recording that are no traces."""

    def __init__(self, files: Sequence[RunFile]) -> None:
        logs = [file for file in files if file.contents.timings and not file.contents.tables]
        counted = {file.where.pid for file in files if file.contents.tables} - {None}
        self._by_pid = Index(logs, lambda log: log.where.pid)
        # Any log but one that is known to come from a process with counters.
        self._spare = Index([log for log in logs if log.where.pid not in counted], lambda log: log.where.rank)
        remains = [file for file in files if not (file.contents.tables or file.contents.timings)]
        self._loose_properties = _properties(remains)
        self._loose_gaps = tuple(gap for file in remains for gap in file.contents.gaps)
        self._gaps = {
            timing: gaps
            for file in files
            for timing, gaps in zip(file.contents.timings, file.contents.timing_gaps, strict=False)
        }

    def timing_of(self, unit: ProcessTables) -> tuple[RunFile, Launches] | None:
        """Return the unit's timing table and its file, preferring the first metric group's own file or log."""
        for member in unit.members:
            timings = member.file.contents.timings
            if member.table.process < len(timings):
                return member.file, timings[member.table.process]
            for log in self._by_pid.known_as(member.file.where.pid):
                return log, log.contents.timings[0]
        lead = unit.lead.file
        candidates = [
            (log, timing)
            for log in self._spare.compatible_with(lead.where.rank)
            if log.contents.profiler in (lead.contents.profiler, UNITRACE)
            for timing in log.contents.timings
        ]
        bare = {name.partition("[SIMD")[0] for name in unit.lead.names} if candidates else set()

        def fit(candidate: tuple[RunFile, Launches]) -> tuple[int, bool]:
            log, timing = candidate
            shared = bare & {name.partition("[SIMD")[0] for name in timing.names}
            return len(shared), log.where.folder == lead.where.folder

        return max(candidates, key=fit, default=None)

    def properties(self, own: Sequence[RunFile]) -> dict[str, KernelProperties]:
        """Return the kernels' properties from a unit's own files, and else from files that hold nothing more."""
        return self._loose_properties | _properties(own)

    def gaps_of(self, timing: Launches | None) -> tuple[str, ...]:
        """Return the gaps of a run's timing table or, if it has none, those of files with only properties."""
        return self._loose_gaps if timing is None else self._gaps.get(timing, ())


def _properties(files: Sequence[RunFile]) -> dict[str, KernelProperties]:
    return {name: made for file in reversed(files) for name, made in file.contents.properties.items()}


class Traces:
    """The traces of a recording, beside its units."""

    def __init__(self, traces: Sequence[RunFile], units: Sequence[ProcessTables]) -> None:
        members = [member for unit in units for member in unit.members]
        counted = {member.file.where.pid for member in members} - {None}
        self._by_pid = Index(traces, lambda trace: trace.where.pid)
        self._spare = Index([t for t in traces if t.where.pid not in counted], lambda trace: trace.where.rank)
        by_folder, self._in_folder = Index(traces, lambda trace: trace.where.folder), {}
        for folder, held in Index(members, lambda member: member.file.where.folder).groups():
            taken = {member.file.where.pid for member in held} - {None}
            if len({member.table.launches.group for member in held}) == 1:
                free = [trace for trace in by_folder.known_as(folder) if trace.where.pid not in taken]
                self._in_folder[folder] = Index(free, lambda trace: trace.where.rank)

    def own(self, member: Member) -> Trace | None:
        """Return the trace of the table's process, or else of its folder if that holds no other metric group."""
        where = member.file.where
        near = self._by_pid.known_as(where.pid)
        if not near and where.folder in self._in_folder:
            near = self._in_folder[where.folder].compatible_with(where.rank)
        best = max(near, key=lambda trace: (trace.where.folder == where.folder, trace.size), default=None)
        return best.contents.trace if best else None

    def spare(self, unit: ProcessTables) -> Trace | None:
        """Return the largest trace that is not known to come from another process."""
        spare = self._spare.compatible_with(unit.lead.file.where.rank)
        return max(spare, key=lambda trace: trace.size).contents.trace if spare else None
