"""What a time or a speed-up is based on, in words."""

from kernelfoundry_gui.analysis.timing.account import RunTime
from kernelfoundry_gui.analysis.timing.iterations import NO_LOOP
from kernelfoundry_gui.model.units import duration, plural
from kernelfoundry_gui.workspace.selection import Pair, Side

_EVIDENCE = {
    "user": "as you set",
    "steps": "from the marked steps",
    "wall_clock": "found from the wall clock",
    "pattern": "found from the pattern",
    "calls": "guessed from the calls",
}
_HOW_TO_PROFILE = (
    "The reference was timed but not profiled. To compare GPU times and see its charts, run KernelFoundry "
    "with profiler_reference=default."
)


def basis_words(pair: Pair) -> str:
    """Return what the pair's times are, such as `per iteration, 6 iterations found from the pattern`."""
    by_wall_clock = pair.comparison and pair.comparison.speedup.basis == "wall_clock"
    times = [side.analysis.time for side in pair.sides if side.run.is_profiled]
    if by_wall_clock or not times:
        return "per iteration by KernelFoundry's wall clock, host work included"
    return time_words(*times)


def time_words(*times: RunTime) -> str:
    """Return what one side's time is, or both sides' times, the custom side first."""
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


def unprofiled_words(pair: Pair) -> str | None:
    """Return why a stored reference has no charts, and how to get them."""
    other = pair.other
    is_stored = other is not None and other.item == pair.item
    return _HOW_TO_PROFILE if other and is_stored and not other.run.is_profiled else None


def failure_words(side: Side) -> str:
    """Return how a side failed and what that means for its speed, with the log's reason."""
    if side.failure == "timed out":
        text = "This kernel's benchmark timed out, so it has no speed-up."
    elif side.failure in ("wrong values", "wrong shape"):
        text = f"This kernel gives wrong results ({side.failure}), so its speed means little."
    elif side.failure == "wrong results":
        text = "This kernel gives wrong results, so its speed means little."
    else:
        text = f"This kernel {side.failure}, so its speed means little."
    return text + (f" The log says: {side.failure_reason}" if side.failure_reason else "")
