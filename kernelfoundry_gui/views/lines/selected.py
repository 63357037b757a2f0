"""Every kernel with code in the runs that a command covers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from kernelfoundry_gui.analysis.lines.builds import kernel_titles
from kernelfoundry_gui.model.code_files import CodeFile
from kernelfoundry_gui.model.kernel import Kernel, parse_kernel
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.options import option
from kernelfoundry_gui.support.units import listed
from kernelfoundry_gui.views.doubts import doubts_words
from kernelfoundry_gui.views.lines.changes import BuildChange, build_changes
from kernelfoundry_gui.views.lines.code_view import (
    HOW_TO_DUMP,
    CodeView,
    NamedKernel,
    code_views,
    kernel_title,
    kernels_with_code,
)
from kernelfoundry_gui.views.words import MODELLED_WARNING
from kernelfoundry_gui.workspace.choose import select_runs
from kernelfoundry_gui.workspace.pair import Pair, Side
from kernelfoundry_gui.workspace.selection import Selection
from kernelfoundry_gui.workspace.workspace import Workspace

_RANKS = {None: 0, "dumps": 1, "stalls": 2}


def _kernels(sides: Sequence[Side]) -> Iterator[tuple[Side, NamedKernel]]:
    """Yield the sides' kernels, without those whose files a fuller entry has borrowed and shows."""
    taken: set[tuple[CodeFile, str]] = set()
    for side in sorted(sides, key=lambda side: _RANKS[side.item.entry.only]):
        own, only = side.code.own, side.item.entry.only
        for named in kernels_with_code(side):
            names = side.code.names_for(named.kernel.base_name)
            dumps: set[tuple[CodeFile, str]] = {(one, one.kernel) for one in own.dumps if one.kernel in names}
            stalls: set[tuple[CodeFile, str]] = {(file, name) for file in own.stalls for name in names}
            files = stalls if only == "stalls" else dumps or stalls
            if not (only and side.role == "custom" and files <= taken):
                yield side, named
            taken |= dumps | stalls


def _matching(kernels: list[tuple[Side, NamedKernel]], name: str) -> list[tuple[Side, NamedKernel]]:
    """Return the kernels of this full name, else of this short one, else those whose names hold it."""
    tests: tuple[Callable[[Side, Kernel], bool], ...] = (
        lambda _, kernel: kernel.base_name == parse_kernel(name).base_name,
        lambda side, kernel: name in (kernel.short_name, kernel_title(side, kernel.base_name)),
        lambda _, kernel: name.casefold() in kernel.base_name.casefold(),
    )
    return next(filter(None, ([one for one in kernels if test(one[0], one[1].kernel)] for test in tests)), [])


class SelectedCode(NamedTuple):
    views: list[CodeView]
    changes: list[BuildChange]
    warnings: list[str]


def _paired(side: Side | None, name: str | None) -> Side | None:
    """Return the side with its chosen dump, if that matches no kernel, paired with the kernel of this name."""
    dumps = [one for one in side.code.unmatched if side.code.is_chosen(one)] if side else []
    if not (side and dumps and side.code.undumped) or side.code.paired:
        return side
    kernels = [(side, NamedKernel(parse_kernel(one))) for one in side.code.undumped]
    wanted = _matching(kernels, name) if name else kernels
    if len(dumps) > 1:
        cause = f"it fits {len(dumps):,} dumps that match no kernel"
        raise InputError(option("dump"), cause, "Name one of these.", choices=(one.name for one in dumps))
    if len(wanted) != 1:
        remedy, names = f"Say with {option('kernel')} whose code it is.", kernel_titles(side.code.undumped)
        raise InputError(
            option("dump"), "that dump matches no launched kernel", remedy, choices=names.values()
        )
    return replace(side, code=side.code.pairing(wanted[0][1].kernel.base_name, dumps[0]))


def _changes(pairs: Sequence[Pair], views: Sequence[CodeView]) -> list[BuildChange]:
    """Return the changes of the kernels that are shown, each once however many benchmarks run it."""
    shown = {view.found.dump for view in views}
    changes = {}
    for change in (change for pair in pairs for change in build_changes(pair)):
        dumps = tuple(view.found.dump if view else None for view in (change.custom, change.reference))
        if any(dump in shown for dump in dumps if dump):
            changes[dumps] = change
    return list(changes.values())


def select_code(
    pairs: Sequence[Pair], label: str, name: str | None = None, dump: str | None = None
) -> SelectedCode:
    """Return the views that have code. With none to show, raise `InputError` with the reason."""
    pairs = [
        replace(pair, custom=_paired(pair.custom, name), reference=_paired(pair.reference, name))
        for pair in pairs
    ]
    sides = [side for pair in pairs for side in pair.sides if side.code]
    mismatches = [*dict.fromkeys(filter(None, (side.code.mismatch for side in sides)))]
    kernels = list(_kernels(sides))
    problems = [problem for side in sides for problem in side.code.problems]
    if not kernels:
        raise next(iter(problems), _no_code(label, sides))
    if name is not None:
        names = [kernel_title(side, named.kernel.base_name) for side, named in kernels]
        if not (kernels := _matching(kernels, name)):
            cause = " ".join([f"has no dump of a kernel named {name!r}.", *mismatches])
            raise InputError(label, cause, "Give one of these.", choices=names)
    dumps = [(side, one) for side in sides for one in (*side.code.own.dumps, *side.code.offered.dumps)]
    if dump is not None and not any(side.code.is_chosen(one) for side, one in dumps):
        raise InputError(option("dump"), f"no dump's path ends with {dump!r}")
    views = {
        (side.item.id, side.role, view.found.name, view.found.dump, view.found.sampled_in): view
        for side, named in reversed(kernels)
        for view in reversed(code_views(side, named))
    }
    ordered = list(views.values())[::-1]
    warnings = [
        *map(str, problems),
        *mismatches,
        *(warning for view in ordered for warning in _warnings(view)),
    ]
    if shown := [view for view in ordered if view.found.code]:
        return SelectedCode(shown, _changes(pairs, shown), warnings)
    error = next((view.found.error for view in ordered if view.found.error), None)
    raise error or InputError(label, " ".join(["has no dump that can be shown.", *warnings]))


def _no_code(label: str, sides: Sequence[Side]) -> InputError:
    unmatched = {
        one.location.name: side.code.titles[one.kernel] for side in sides for one in side.code.unmatched
    }
    if not unmatched:
        return InputError(label, "has no compiler dump or stall samples", HOW_TO_DUMP)
    cause = f"has no dump of its kernels, only of {listed([*dict.fromkeys(unmatched.values())], 3)}"
    remedy = f"To pair a dump with a kernel, give {option('kernel')}, and {option('dump')} one of these."
    return InputError(label, cause, remedy, choices=unmatched)


def code_of_sources(
    workspace: Workspace, row_id: int | None, name: str | None, dump: str | None
) -> SelectedCode:
    """Return the code in the given sources, with the sources' own warnings too."""
    runs = select_runs(workspace, Selection(dump=dump, reference_dump=dump), row_id, takes_code=True)
    views, changes, warnings = select_code(runs.pairs, runs.label, name, dump)
    outdated = (text for pair in runs.pairs for text in doubts_words(pair.outdated))
    modelled = [MODELLED_WARNING] if any(view.is_modelled for view in views) else []
    return SelectedCode(views, changes, [*runs.warnings, *outdated, *warnings, *modelled])


def _warnings(view: CodeView) -> Iterator[str]:
    found = view.found
    yield from (f"{view.title}: {note}" for note in view.notes)
    if found.question:
        names = listed([dump.name for dump in found.candidates])
        yield f"{view.title}: {found.question} Choose one with {option('dump')}: {names}."
