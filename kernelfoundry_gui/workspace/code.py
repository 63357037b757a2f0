"""The compiler dumps and stall samples that belong to each side, or that may."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import filterfalse

from kernelfoundry_gui.analysis.lines.builds import is_rounded_range
from kernelfoundry_gui.analysis.lines.side_code import SideCode
from kernelfoundry_gui.model.code_files import CodeFile, CodeFiles, Dump, StallFile
from kernelfoundry_gui.model.kernel import parse_kernel
from kernelfoundry_gui.model.names.aliases import aliases, lookup_name
from kernelfoundry_gui.model.profile import EntryRuns, Recording, Run
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.text import name_id
from kernelfoundry_gui.workspace.matching import recordings_of
from kernelfoundry_gui.workspace.pair import ROLES, Side
from kernelfoundry_gui.workspace.selection import PAIRED_WITH, Item
from kernelfoundry_gui.workspace.sources import Sources

# A file is of the recording that ended nearest to it only if every other is this many times as far.
_CLEARLY_NEARER = 3


def side_code(
    sources: Sources, side: Side, profile: EntryRuns, role: str, rival: Side | None, chosen: str | None
) -> SideCode:
    """Return the side's files. `role` is its place in its own entry, and `rival` is the other side.

    A dump of the wrong build would give wrong lines, so one that another side or run could claim is only offered.
    """
    item, catalog = side.item, sources.catalog(side.item.source_id)
    held, other = catalog.code(item.entry.key), rival.item if rival else None
    lenders = [one for one in sources.code_items() if one not in (item, other)]
    if not (held.by_role or lenders):
        return SideCode()

    def stored_text() -> str | None:
        code = catalog.source_code(item.entry.key)
        return code.reference if role == "reference" else code.custom

    chosen, kernel_id = _choice(chosen)
    code = SideCode(chosen=chosen, family=side.analysis.gpu.family, stored_text=stored_text)
    loans = [_of_role(sources, one, side.role) for one in lenders]
    own, near, offered = held.of(role), held.of(None), CodeFiles()
    if item.entry.only:
        return replace(code, own=_completed(own + near, loans))
    runs, rival_runs = (profile.runs, profile.reference_runs)[:: -1 if role == "reference" else 1]
    lent = _naming(_launched(runs), loans) if loans else CodeFiles()
    if held.is_shared:
        own, near, offered = CodeFiles(), CodeFiles(), own + near
    may_borrow = bool(loans) and _is_only_taker(sources, side, other)
    dumped = {dump.kernel for dump in (*own.dumps, *near.dumps)}
    spare = {dump for dump in lent.dumps if dump.kernel in dumped}
    borrowed, left = _split(lent, lambda file: may_borrow and file not in spare)
    near, offered = near + borrowed, offered + left

    rivals = _launched(rival_runs) if near else set()
    common = rivals & _launched(runs) if rivals else set()
    contested = {
        *(dump for dump in near.dumps if _is_among(dump, rivals)),
        *(file for file in near.stalls if common and common & _sampled(file)),
    }
    sure, unsure = _split(near, lambda file: file not in contested)
    recordings = recordings_of(runs)
    own, of_other_runs = _split(own + sure, lambda file: _is_of(file, side.run, recordings))
    code = replace(
        code, own=own, offered=offered + unsure + of_other_runs, foreign=frozenset(rivals - common)
    )
    within_reach = [*own.dumps, *(dump for loan in loans if may_borrow for dump in loan.dumps)]
    unmatched = _unmatched(within_reach, [side.run], [*runs, *rival_runs, *([rival.run] if rival else [])])
    return _paired(replace(code, unmatched=unmatched, undumped=_undumped(side, code)), kernel_id)


def _choice(chosen: str | None) -> tuple[str | None, str | None]:
    """Return the dump that was chosen, and the id of the kernel that it was paired with."""
    found = re.fullmatch(rf"([0-9a-f]+){PAIRED_WITH}([0-9a-f]+)", chosen or "")
    return (found[1], found[2]) if found else (chosen, None)


def _unmatched(dumps: Sequence[Dump], *runs: Sequence[Run]) -> tuple[Dump, ...]:
    """Return the dumps that none of the runs launches. Later runs are read only while some dump is left."""
    dumps = [dump for dump in dumps if not is_rounded_range(dump.kernel)]
    for some in runs:
        launched = set(map(lookup_name, _launched(some))) if dumps else set()
        dumps = [dump for dump in dumps if aliases(dump.kernel).isdisjoint(launched)]
    return tuple(dumps)


def _undumped(side: Side, code: SideCode) -> tuple[str, ...]:
    dumped = {dump.kernel for dump in (*code.own.dumps, *code.offered.dumps)}
    names = dict.fromkeys(one.kernel.base_name for one in side.analysis.kernels if one.kernel.is_launch)
    return tuple(name for name in names if dumped.isdisjoint(code.names_for(name)))


def _paired(code: SideCode, kernel_id: str | None) -> SideCode:
    """Pair a chosen dump that matches no kernel with this kernel, or else with the only one that lacks a dump."""
    dumps = [dump for dump in code.unmatched if code.is_chosen(dump)]
    kernels = [name for name in code.undumped if kernel_id in (None, name_id(name))]
    return code.pairing(kernels[0], dumps[0]) if len(dumps) == len(kernels) == 1 else code


def _is_only_taker(sources: Sources, side: Side, other: Item | None) -> bool:
    """Return whether dumps that were opened apart can only be meant for this side's entry."""
    is_other_profile = other is not None and other != side.item and not other.entry.only
    profiles = sources.page(limit=0)[1] - len(sources.code_items()) - is_other_profile
    return profiles == 1 and (side.role == "custom" or other == side.item)


def _of_role(sources: Sources, item: Item, role: str) -> CodeFiles:
    """Return the files of a folder of dumps, unless it is named after the other side."""
    held = sources.catalog(item.source_id).code(item.entry.key)
    is_the_others = not (set(ROLES) - {role}).isdisjoint(item.entry.title.lower().split("/"))
    return CodeFiles() if is_the_others else held.of(role) + held.of(None)


def _split(files: CodeFiles, holds: Callable[[CodeFile], bool]) -> tuple[CodeFiles, CodeFiles]:
    """Return the files for which `holds` is true, and the rest."""
    kept = CodeFiles(tuple(filter(holds, files.dumps)), tuple(filter(holds, files.stalls)), files.sources)
    return kept, CodeFiles(tuple(filterfalse(holds, files.dumps)), tuple(filterfalse(holds, files.stalls)))


def _sampled(file: StallFile) -> set[str]:
    # What is wrong with the file is said where its samples would be shown.
    with suppress(InputError):
        return set(file.read().kernels)
    return set()


def _is_among(dump: Dump, kernels: set[str]) -> bool:
    return not aliases(dump.kernel).isdisjoint(map(lookup_name, kernels))


def _naming(kernels: set[str], loans: Sequence[CodeFiles]) -> CodeFiles:
    """Return the files that name one of these kernels, with the source files beside them."""
    named = (
        CodeFiles(
            tuple(dump for dump in loan.dumps if _is_among(dump, kernels)),
            tuple(file for file in loan.stalls if kernels & _sampled(file)),
            loan.sources,
        )
        for loan in loans
    )
    return sum(filter(None, named), CodeFiles())


def _completed(own: CodeFiles, loans: Sequence[CodeFiles]) -> CodeFiles:
    """Return dumps with the samples that were opened alone, or samples with such dumps."""
    if own.dumps and own.stalls:
        return own
    kernels = {dump.kernel for dump in own.dumps}.union(*map(_sampled, own.stalls))
    return own + _naming(kernels, [loan for loan in loans if not (loan.dumps if own.dumps else loan.stalls)])


def _launched(runs: Sequence[Run]) -> set[str]:
    names: set[str] = set()
    for run in runs:
        tables = [*run.groups, *([] if run.timing is None else [run.timing])]
        names.update(name for table in tables for name in table.names)
        if run.trace and not tables:
            with suppress(InputError):
                names.update(run.trace.read().names)
    return {parse_kernel(name).base_name for name in names}


def _is_of(file: CodeFile, run: Run, recordings: Sequence[Recording]) -> bool:
    """Return whether a file was written by the run's go of profiling: by its folder, or else by its time."""
    if file.run_folder:
        return file.run_folder == run.folder
    if run.recording is None:
        return True
    own = abs(run.recording.ended_ns - file.written_ns)
    others = (abs(one.ended_ns - file.written_ns) for one in recordings if one != run.recording)
    return all(_CLEARLY_NEARER * own < distance for distance in others)
