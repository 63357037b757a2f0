"""Settling both sides' iterations at once, so that they are never divided by different guesses."""

import math
import re
from dataclasses import replace

import numpy as np

from kernelfoundry_gui.analysis.timing import layers
from kernelfoundry_gui.analysis.timing.account import Ledger, RunTime
from kernelfoundry_gui.analysis.timing.iterations import FEWEST_CALLS, NO_LOOP, TOTALS, Iterations
from kernelfoundry_gui.model.names.cpp import parse_cpp_name

# The whole name must say so: `random_walk` and `kmeans_init` may be the work itself.
_MAKES = "rand(?:n|om)?|rng|init(?:ialize)?"
_OF_INPUTS = "fill|gen(?:erate)?|uniform|normal|inputs?|data|matrix|tensor|buffer|array|weights|kernel"
# PyTorch draws every random tensor with a `DistributionElementwise…` kernel.
_MAKES_INPUTS = re.compile(
    rf"distribution_?elementwise.*|(?:(?:{_OF_INPUTS})_?)*(?:{_MAKES})(?:_?(?:{_MAKES}|{_OF_INPUTS}))*", re.I
)
_SAME_TIME = 0.1


def own_time(ledger: Ledger, count: int | None = None, totals: bool = False) -> RunTime:
    """Return a run's time by its own evidence, unless the user gave a `count` or asked for `totals`."""
    return ledger.run_time(TOTALS if totals else Iterations(count, "user") if count else ledger.iterations)


def settle_together(first: RunTime, second: RunTime) -> tuple[RunTime, RunTime]:
    """Return both run times, with a guess or a missing loop mended by what the other side shows."""
    first, second = _with_shared_first_step(first, second), _with_shared_first_step(second, first)
    if layers.is_ambiguous(first, second) or layers.is_ambiguous(second, first):
        return layers.settled(first, second), layers.settled(second, first)
    inputs = _shared_inputs(first.ledger, second.ledger)
    ours, theirs = (
        side.ledger.run_time(side.ledger.suggested_beside(inputs)) if side.iterations == NO_LOOP else side
        for side in (first, second)
    )
    if ours.has_loop and theirs.has_loop and _is_vouched_for(ours, theirs) and _is_vouched_for(theirs, ours):
        first, second = ours, theirs
    first, second = _confirmed(first, second), _confirmed(second, first)
    if _is_whole_run(first, second) or _is_whole_run(second, first):
        return first.ledger.run_time(NO_LOOP), second.ledger.run_time(NO_LOOP)
    return _in_step(first, second), _in_step(second, first)


def shared_ratio(first: RunTime, second: RunTime) -> float | None:
    """Return how many times more calls per iteration the first side makes of the kernels in both loops.

    It is None where the loops share no kernel, or where the shared ones disagree.
    """
    ours, theirs = first.calls_by_name(), second.calls_by_name()
    ratios = {
        ours[name] * second.iterations.count / (theirs[name] * first.iterations.count)
        for name in ours.keys() & theirs.keys()
    }
    return ratios.pop() if len(ratios) == 1 else None


def _with_shared_first_step(side: RunTime, other: RunTime) -> RunTime:
    """Return the side with its first step after all, if the other side runs what seemed to be its tuning."""
    ledger, known = side.ledger, {kernel.base_name for kernel in other.ledger.events.names.kernels}
    if ledger.steps and ledger.tuning and side.iterations == ledger.iterations and ledger.tuning <= known:
        return ledger.run_time(Iterations(len(ledger.steps), "steps"))
    if ledger.pattern and ledger.pattern.at_ends is not None and side.iterations == ledger.iterations:
        numbers = np.unique(ledger.events.name[ledger.pattern.at_ends]).tolist()
        names = {ledger.events.names.kernels[number].base_name for number in numbers}
        if names and names <= other.calls_by_name().keys():
            return ledger.run_time(replace(side.iterations, with_ends=True))
    return side


def _is_vouched_for(side: RunTime, other: RunTime) -> bool:
    """Say whether a table's set-up is small, or else is what the other side shows to be set-up."""
    if not (side.ledger.has_only_calls and side.iterations.is_guess):
        return True
    inputs = _shared_inputs(side.ledger, other.ledger)
    if not (names := side.weighty_set_up(inputs)):
        return True
    aside = {kernel.kernel.base_name for kernel in other.ledger.launches} - other.calls_by_name().keys()
    return names <= aside and not (other.ledger.has_only_calls and other.weighty_set_up(inputs))


def _shared_inputs(first: Ledger, second: Ledger) -> set[str]:
    """Return the kernels that are named for making inputs, and that both sides run alike.

    Being alike is not enough, since so is a main kernel that an edit left alone.
    """
    if not (first.has_only_calls or second.has_only_calls):
        return set()
    theirs = {kernel.kernel.full_name: kernel for kernel in second.launches}
    return {
        ours.kernel.full_name
        for ours in first.launches
        if (other := theirs.get(ours.kernel.full_name))
        and ours.launched == other.launched
        and math.isclose(ours.total_ns, other.total_ns, rel_tol=_SAME_TIME)
        and _MAKES_INPUTS.fullmatch(parse_cpp_name(ours.kernel.base_name).head)
    }


def _confirmed(side: RunTime, other: RunTime) -> RunTime:
    """Give a side the loop that its few repeats suggest, if the other side's loop bears it out."""
    if side.has_loop or not other.has_loop:
        return side
    faint = side.ledger.run_time(side.ledger.faint_iterations)
    is_related = bool(faint.calls_by_name().keys() & other.calls_by_name().keys())
    if side.ledger.has_only_calls and _is_whole_run(side, other):
        # Many calls have a small common divisor by chance.
        is_related = shared_ratio(faint, other) == 1
    return faint if is_related and _is_vouched_for(faint, other) else side


def _is_whole_run(side: RunTime, other: RunTime) -> bool:
    """Say whether a side without a loop launches so much that it cannot be one of the other's iterations."""
    if side.has_loop or not other.iterations.is_guess or other.iterations.count < FEWEST_CALLS:
        return False
    ours, theirs = side.calls_by_name().values(), other.calls_by_name().values()
    if side.ledger.has_only_calls and max(ours, default=0) >= FEWEST_CALLS and other.ledger.has_only_calls:
        return True
    return max(ours, default=0) >= other.iterations.count and 2 * sum(ours) >= sum(theirs)


def _in_step(side: RunTime, other: RunTime) -> RunTime:
    """Return the side with longer iterations, where it counted layers and the other side counts steps."""
    count, others = side.iterations.count, other.iterations.count
    ratio = shared_ratio(other, side) if side.iterations.is_guess and other.has_loop else None
    if count == others or ratio is None or ratio < 2 or not ratio.is_integer() or count % ratio:
        return side
    same_kernels = side.calls_by_name().keys() == other.calls_by_name().keys()
    if count == ratio * others or same_kernels:
        return side.ledger.run_time(Iterations(count // int(ratio), side.iterations.evidence))
    return side
