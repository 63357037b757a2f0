"""The checks with which `compare` can fail a CI job."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kernelfoundry_gui.analysis.changes.slowdowns import NOTABLE_SHARE, slowdowns
from kernelfoundry_gui.analysis.compare.comparison import NO_READING
from kernelfoundry_gui.analysis.compare.doubt import Doubt
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.options import option
from kernelfoundry_gui.views.changes import slowdown_words
from kernelfoundry_gui.views.doubts import doubt_words
from kernelfoundry_gui.views.job import JobView, job_name, waited_ns
from kernelfoundry_gui.workspace.choose import SelectedRuns, select_runs, with_scopes
from kernelfoundry_gui.workspace.jobs import whole_jobs
from kernelfoundry_gui.workspace.pair import Pair
from kernelfoundry_gui.workspace.selection import Selection, run_label
from kernelfoundry_gui.workspace.workspace import Workspace

# A speed-up that equals the threshold must not fail on the last bit of a division.
_ROUNDING = 1e-9


class Check(NamedTuple):
    name: str
    """Its flag, without the dashes."""
    failures: list[str]


def checked(
    runs: SelectedRuns, min_speedup: float | None, max_slowdown_pct: float | None, strict: bool
) -> list[Check]:
    """Return each check that was asked for, those that failed first. What cannot be checked fails them all."""
    found: dict[str, list[str]] = {}
    whole = whole_jobs(runs.pairs)
    if min_speedup is not None:
        found["min-speedup"] = [
            text for pair in runs.pairs for text in _too_slow(pair, min_speedup, pair.job in whole)
        ]
    if max_slowdown_pct is not None:
        slower = (
            (pair, _slower(pair, runs.scopes.get(pair, ()), max_slowdown_pct, pair.job in whole))
            for pair in runs.pairs
        )
        found["max-slowdown"] = [f"{_where(pair)}: {text}" for pair, texts in slower for text in texts]
    if strict:
        doubts = ((pair, one) for pair in runs.pairs for one in pair.doubts if one not in pair.too_good)
        found["strict"] = [_in_doubt(pair, one) for pair, one in doubts]
    unchecked = [
        *runs.unchecked,
        *(text for pair in runs.pairs for text in _uncheckable(pair, runs.selection)),
    ]
    checks = [Check(name, list(dict.fromkeys([*unchecked, *failures]))) for name, failures in found.items()]
    return sorted(checks, key=lambda check: not check.failures)


def failures_of(checks: Sequence[Check]) -> list[str]:
    """Return each failure once, with the checks that it fails."""
    failed: dict[str, list[str]] = {}
    for check in checks:
        for text in check.failures:
            failed.setdefault(text, []).append(f"--{check.name}")
    return [f"{text} ({', '.join(flags)})" for text, flags in failed.items()]


def _where(pair: Pair) -> str:
    return f"{pair.sides[0].label} ({run_label(pair.sides[0].run)})"


def _in_doubt(pair: Pair, doubt: Doubt) -> str:
    return f"{_where(pair)} is in doubt. {doubt_words(doubt)}"


def _uncheckable(pair: Pair, selection: Selection) -> Iterator[str]:
    if failure := pair.sides[0].failure:
        yield f"{pair.sides[0].label}: {failure}."
    elif pair.too_good:
        yield f"{_where(pair)} cannot be believed. {doubt_words(pair.too_good[0])}"
    elif pair.speedup is None:
        yield f"{_where(pair)} has no speed-up to check."
    # A check must not pass on the run before the one that it was meant for, or on a part of a run's time.
    lost = [one for one in pair.doubts if one.kind == "lost-time" and ("side", "custom side") in one.facts]
    # Work that only one side ran, or may have run, has no figure that could pass, unless the user chose another part.
    is_of_concern = {
        "nothing-shared": True,
        "unchecked": True,
        "lone-benchmarks": not (selection.benchmark or selection.scope),
        "unit-counts": not selection.unit,
    }
    unlike = [one for one in pair.doubts if is_of_concern.get(one.kind)]
    yield from (_in_doubt(pair, doubt) for doubt in (*pair.outdated, *lost, *unlike))


def _doubts_below(pair: Pair, least: float) -> list[Doubt]:
    return [one for one in pair.doubts if one.other and one.other.factor < least * (1 - _ROUNDING)]


def _slack(pair: Pair, of_job: bool) -> float:
    """Return how much slower the rank's reference could be before it slowed its job.

    The job's speed-up is the least of its ranks' speed-ups, each times this.
    """
    reference = pair.job.reference if of_job and pair.job else None
    own_ns = pair.comparison.speedup.times_ns[1] if pair.comparison else None
    return reference.time_ns / own_ns if reference and own_ns else 1


def _too_slow(pair: Pair, least: float, of_job: bool) -> Iterator[str]:
    if not (pair.comparison and pair.speedup):
        return
    speedup, own_least = pair.comparison.speedup, least / _slack(pair, of_job)
    if of_job and pair.job and (pair.job.speedup or least) < least * (1 - _ROUNDING):
        text = f"{job_name(pair)}: the speed-up is {pair.job.speedup:.6g}, below {least:g}."
        yield " ".join([text, *JobView(pair, pair.job).stragglers])
    elif pair.speedup < own_least * (1 - _ROUNDING):
        yield f"{_where(pair)}: the speed-up is {pair.speedup:.6g}, below {least:g}."
    elif doubts := _doubts_below(pair, own_least):
        yield f"{_where(pair)}: the speed-up may be below {least:g}. {doubt_words(doubts[0])}"
    elif speedup.cannot_tell and speedup.interval and speedup.interval[0] < own_least and not pair.reading:
        yield f"{_where(pair)}: the runs cannot tell whether the speed-up reaches {least:g}. Record more steps."


def _slower(pair: Pair, scopes: Sequence[Pair], percent: float, of_job: bool) -> Iterator[str]:
    # Only GPU time can be split by kernel.
    changes = pair.changes if pair.reading in (None, "gpu") else []
    for slowdown in slowdowns(changes, percent):
        change = slowdown.change
        # A rank that waits longer in a collective has not made it slower.
        waited = waited_ns(pair, change)
        if not waited or change.delta_ns - waited - change.noise_ns > percent / 100 * change.reference_ns:
            yield f"{slowdown_words(pair, slowdown)}."
    least = 1 / (1 + percent / 100)
    for one in [pair, *(scope for scope in scopes if _total_ns(scope) >= NOTABLE_SHARE * _total_ns(pair))]:
        if not (one.comparison and one.speedup):
            continue
        name, interval = (
            f"the range “{one.scope}”" if one.scope else "the whole run",
            one.comparison.speedup.interval,
        )
        # The one kernel of a run has been judged already.
        is_judged = one is pair and len(changes) == 1 and not waited_ns(pair, changes[0])
        if of_job and one.job and one.job.speedup:
            is_slower = one.job.speedup * (one.job.noise or 1) < least * (1 - _ROUNDING)
            if is_slower and one.sides[0].run.unit == one.job.lead.unit:
                text = f"the job is {100 / one.job.speedup - 100:.0f} % slower" + (
                    f" in {name}." if one.scope else "."
                )
                yield " ".join([text, *JobView(one, one.job).stragglers])
        elif is_slower := not is_judged and (interval[1] if interval else one.speedup) < least * (
            1 - _ROUNDING
        ):
            yield f"{name} is {100 / one.speedup - 100:.0f} % slower."
        if not is_slower and (doubts := _doubts_below(one, least / _slack(one, of_job))):
            yield f"{name} may be over {percent:g} % slower. {doubt_words(doubts[0])}"


def _total_ns(pair: Pair) -> float:
    return (pair.custom.analysis.time.ledger.total_ns if pair.custom else None) or 0


def checked_runs(
    workspace: Workspace,
    selection: Selection,
    row_id: int | None,
    min_speedup: float | None,
    max_slowdown: float | None,
    strict: bool,
) -> tuple[SelectedRuns, list[Check]]:
    """Return the runs to compare and their checks, or raise `InputError` where nothing can be compared."""
    reading = selection.reading
    if selection.totals and reading not in (None, "gpu"):
        cause = f"it leaves no use for {option('reading')} {reading}"
        raise InputError(option("totals"), cause, "Give only one of the two.")
    runs = with_scopes(workspace, selection, select_runs(workspace, selection, row_id))
    runs.require_reference(
        f"Give a profiled one with {option('reference')} SOURCE, or a database row with {option('reference_id')} N."
    )
    checks = checked(runs, min_speedup, max_slowdown, strict)
    if reading in NO_READING and not checks and not any(pair.speedup for pair in runs.pairs):
        raise InputError(runs.label, NO_READING[reading])
    return runs, checks
