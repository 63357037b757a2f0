"""Wording that several views share."""

from kernelfoundry_gui.analysis.findings.finding import Finding
from kernelfoundry_gui.analysis.timing.account import RunTime
from kernelfoundry_gui.analysis.timing.iterations import NO_LOOP
from kernelfoundry_gui.model.catalog import FAILURE_SENTENCES, Failure
from kernelfoundry_gui.support.options import option
from kernelfoundry_gui.support.units import duration, listed, plural
from kernelfoundry_gui.workspace.pair import Pair, Side

_EVIDENCE = {
    "user": "as you set",
    "steps": "from the marked steps",
    "wall_clock": "found from the wall clock",
    "pattern": "found from the pattern",
    "calls": "guessed from the calls",
}
MODELLED_WARNING = "These figures are modelled, not measured on a GPU."


def time_words(*times: RunTime) -> str:
    """Say whether the times are totals or per iteration, and why. Of two, pass the custom side's first."""
    if not any(time.has_loop for time in times):
        is_chosen = any(time.ledger.iterations != NO_LOOP for time in times)
        return "in total, set-up included" if is_chosen else "in total, since no loop is evident"
    counts = [time.iterations for time in times]
    if len({count.evidence for count in counts}) == 1:
        numbers = list(dict.fromkeys(f"{count.count:,}" for count in counts))
        noun = "iteration" if numbers == ["1"] else "iterations"
        found = f"{' and '.join(numbers)} {noun} {_EVIDENCE[counts[0].evidence or '']}"
    else:
        found = " against ".join(
            f"{plural(one.count, 'iteration')} {_EVIDENCE[one.evidence]}"
            if one.evidence
            else "the whole of a run with no loop"
            for one in counts
        )
    if not any(time.setup_ns for time in times):
        return f"per iteration, {found}"
    set_ups = dict.fromkeys(duration(time.setup_ns) for time in times)
    return f"per iteration, {found}; {' and '.join(set_ups)} of set-up aside"


def failure_words(side: Side) -> str:
    """Return how a side failed and what that means for its speed, with the log's reason."""
    assert side.failure
    meaning = "it has no speed-up" if side.failure == "timed out" else "its speed means little"
    reason = f" The log says: {side.failure_reason}" if side.failure_reason else ""
    return f"{FAILURE_SENTENCES[side.failure]}, so {meaning}.{reason}"


def winnable_words(finding: Finding) -> str:
    """Return what could be won, as sentences to add to the finding's message."""
    gain = f" Could be {finding.gain_words}." if finding.gain else ""
    return gain + (f" Could save {duration(finding.saving_ns)}." if finding.saving_ns else "")


def with_failure(label: str, failure: Failure | None) -> str:
    return f"{label} ({failure})" if failure else label


def scope_words(pair: Pair) -> str | None:
    """Return how a command can be given one of the run's named ranges, if it has any and none was given."""
    names = listed([repr(name) for name in pair.scopes], between=" or ")
    return (
        f"For a named range alone, give {option('scope')} {names}."
        if pair.scopes and not pair.scope
        else None
    )
