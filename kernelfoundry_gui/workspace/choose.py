"""Finding all the runs that a command covers, from a selection that names no item."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from kernelfoundry_gui.model.benchmarks import benchmark_labels
from kernelfoundry_gui.model.profile import Run
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.options import option
from kernelfoundry_gui.workspace.matching import is_benchmark, is_unit
from kernelfoundry_gui.workspace.no_profile import no_profile
from kernelfoundry_gui.workspace.pair import Pair
from kernelfoundry_gui.workspace.selection import NO_REFERENCE, Item, Selection
from kernelfoundry_gui.workspace.workspace import Workspace

MOST_ENTRIES = 200


class TooManyKernels(InputError):
    """The sources hold more kernels than the command takes."""


@dataclass
class SelectedRuns:
    """The runs that a command covers. They stay usable once the workspace is closed."""

    label: str
    pairs: list[Pair]
    warnings: list[str]
    unchecked: list[str]
    """The warnings about skipped input, each of which may hide a kernel that was not checked."""
    scopes: dict[Pair, list[Pair]] = field(default_factory=dict)
    """The named ranges of each whole run, once `with_scopes` has added them."""
    selection: Selection = field(default_factory=Selection)

    def require_reference(self, remedy: str) -> None:
        if not any(pair.reference_runs for pair in self.pairs):
            notes = dict.fromkeys(note for pair in self.pairs for note in pair.notes)
            cause = " ".join(["there is no reference profile to compare with.", *notes])
            raise InputError(self.label, cause, remedy)


def select_runs(
    workspace: Workspace,
    selection: Selection,
    row_id: int | None = None,
    only_one: bool = False,
    needs_profile: bool = False,
    takes_code: bool = False,
) -> SelectedRuns:
    """Return the matching runs of every entry of the given sources, or of the one with this id.

    An entry with only compiler dumps or stall samples counts only with `takes_code`.
    """
    label = ", ".join(workspace.sources.labels[source_id] for source_id in workspace.given)
    items, pairs, left_out, seen = _items(workspace, label, row_id, only_one, takes_code), [], [], list[Run]()
    scopes: list[str] = []
    for item in items:
        own = selection.changed(item=item.id, reference=workspace.reference)
        try:
            recording = workspace.recording_of(item, selection.unit)
            alone = workspace.pair(
                Selection(item.id, unit=selection.unit, recording=recording, reference=NO_REFERENCE)
            )
            runs, takes_times = alone.runs, not (needs_profile or (item.entry.only and not takes_code))
            if alone.why_empty and not any(run.is_profiled or takes_times for run in runs):
                if len(items) == 1:
                    raise no_profile(alone)
                # Among many attempts, each one's log and remedy would bury the answer.
                left_out.append(" ".join([f"{item.entry.label}: {alone.why_empty}", *alone.notes]))
                continue
            # A name that is no benchmark's may be a scope's.
            if own.benchmark and not (own.scope or any(is_benchmark(run, own.benchmark) for run in runs)):
                own = own.changed(benchmark=None, scope=own.benchmark)
            found = [workspace.pair(own.of_run(run), own.unit is None) for run in runs if _matches(run, own)]
            pairs += [pair for pair in found if pair.scope == own.scope]
            scopes += [name for pair in found for name in pair.scopes]
            seen += runs
        except InputError as error:
            if len(items) == 1:
                raise
            left_out.append(str(error))
    if not seen:
        remedy = f"For what to do about one, give {option('id')} or its file."
        raise InputError(label, "no kernel has a profile to show", remedy, log=left_out)
    if not pairs:
        raise _no_match(label, selection, seen, list(dict.fromkeys(scopes)))
    warnings = [*workspace.sources.warnings(), *left_out]
    # Among a search's records, a file that was passed over may have been one more kernel.
    is_search = row_id is None and any(pair.item.entry.status for pair in pairs)
    return SelectedRuns(label, pairs, warnings, warnings if is_search else left_out, selection=selection)


def with_scopes(workspace: Workspace, selection: Selection, runs: SelectedRuns) -> SelectedRuns:
    """Return the runs with the named ranges of those that are whole."""
    scopes = {}
    for pair in (pair for pair in runs.pairs if pair.scopes and pair.scope is None):
        own = selection.changed(item=pair.item.id, reference=workspace.reference).of_run(pair.sides[0].run)
        scopes[pair] = [one for one in workspace.scope_pairs(own, pair) if one.scope]
    return replace(runs, scopes=scopes)


def _items(
    workspace: Workspace, label: str, row_id: int | None, only_one: bool, takes_code: bool
) -> list[Item]:
    if row_id is not None:
        items = workspace.sources.items_by_row(row_id, workspace.given)
        count = len(items)
    else:
        items, count = workspace.sources.page(limit=MOST_ENTRIES, among=workspace.given)
        # A reference that lies among the sources is not compared with itself.
        if count > 1 and workspace.reference:
            reference = workspace.sources.location(workspace.sources.item(workspace.reference))
            others = [item for item in items if workspace.sources.location(item) != reference]
            items, count = others, count - len(items) + len(others)
        if only_one or not takes_code:
            # Dumps and samples beside a profile are a part of it, as samples are of dumps.
            kinds = (
                [item for item in items if item.entry.only == only] for only in (None, "dumps", "stalls")
            )
            fullest = next(filter(None, kinds), [])
            items, count = fullest, count - len(items) + len(fullest)
    if not items:
        raise InputError(label, " ".join(["holds no kernels.", *workspace.sources.warnings()]))
    if count > (1 if only_one else MOST_ENTRIES):
        has_ids = row_id is None and any(item.entry.row_id is not None for item in items)
        how = (
            f"Choose one with {option('id')}, or name its file or folder"
            if has_ids
            else "Name one file or folder"
        )
        limit = "this command takes one" if only_one else f"at most {MOST_ENTRIES} are read at once"
        other = "" if only_one else "For each task's best, use the review command. "
        cause, names = f"holds {count:,} kernels, and {limit}", (item.entry.label for item in items)
        raise TooManyKernels(label, cause, f"{other}{how}.", choices=names, count=count)
    return items


def _matches(run: Run, selection: Selection) -> bool:
    return (
        (selection.benchmark is None or is_benchmark(run, selection.benchmark))
        and selection.arch in (None, run.arch)
        and (not run.is_part if selection.unit is None else is_unit(run, selection.unit))
    )


def _no_match(label: str, selection: Selection, runs: Sequence[Run], scopes: list[str]) -> InputError:
    known = {
        "arch": [run.arch for run in runs if run.arch],
        "unit": [run.unit for run in runs if run.unit],
        "benchmark": [*benchmark_labels(tuple(runs)).values(), *scopes],
        "scope": scopes,
    }
    given = {name: value for name in known if (value := getattr(selection, name)) is not None}
    cause = "no run matches " + " ".join(f"{option(name)} {value!r}" for name, value in given.items())
    # The option to change is the first that matches no run by itself, or else the last.
    wrong = (
        name for name in given if not any(_matches(run, Selection(**{name: given[name]})) for run in runs)
    )
    name = next(wrong, [*known, *given][-1])
    if not known[name]:
        return InputError(label, cause, f"Leave out {option(name)}: the profile names none.")
    return InputError(label, cause, f"{option(name)} takes one of these.", choices=known[name])
