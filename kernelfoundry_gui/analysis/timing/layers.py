"""Telling a model's layers from iterations, in a framework's trace that marks no steps.

One forward pass repeats its layers just as a loop repeats its passes, so only the other side can decide.
"""

import math

import numpy as np

from kernelfoundry_gui.analysis.timing.account import RunTime


def is_ambiguous(side: RunTime, other: RunTime) -> bool:
    """Say whether what repeats on this side may be either layers or iterations."""
    ours, theirs = side.ledger, other.ledger
    if ours.events.launchers is None or ours.run.is_all_loop or side.iterations.evidence == "user":
        return False
    if ours.steps is None:
        return not (ours.pattern and ours.pattern.holds_layers)
    return ours.steps.chosen_range not in (None, theirs.steps and theirs.steps.chosen_range)


def as_one_pass(side: RunTime) -> RunTime:
    return side.ledger.run_time(side.ledger.one_pass)


def as_loop(side: RunTime) -> RunTime:
    """Return the side with its repeats as iterations, or as one pass if nothing repeats."""
    iterations = side.ledger.faint_iterations
    return side.ledger.run_time(iterations) if iterations.count > 1 else as_one_pass(side)


def settled(side: RunTime, other: RunTime) -> RunTime:
    """Return the side as a loop only where the other side's iterations bear that out."""
    if not is_ambiguous(side, other) or not (side.has_loop or other.has_loop):
        return side
    if is_ambiguous(other, side):
        counts = side.iterations.count, other.iterations.count
        is_alike = counts[0] == counts[1] or _calls_per_iteration(side) == _calls_per_iteration(other)
        is_loop = min(counts) > 1 and is_alike and not (_has_head(side) or _has_head(other))
        return side if is_loop else as_one_pass(side)
    if not other.has_loop:
        return as_one_pass(side)
    return min(as_one_pass(side), as_loop(side), key=lambda reading: _distance(reading, other))


def _has_head(side: RunTime) -> bool:
    """Say whether a kernel follows the repeats, as a model's head follows its layers."""
    in_loop = side.ledger.calls_in_loop(side.iterations)[~side.ledger.events.is_transfer]
    return not in_loop[-1:].all()


def _calls_per_iteration(side: RunTime) -> dict[str, float]:
    return {name: calls / side.iterations.count for name, calls in side.calls_by_name().items()}


def _distance(side: RunTime, other: RunTime) -> float:
    """Return how far apart the sides' launches per iteration are, by the kernels they share if there are any."""
    ours, theirs = _calls_per_iteration(side), _calls_per_iteration(other)
    ratios = [ours[name] / theirs[name] for name in ours.keys() & theirs.keys()]
    ratios = ratios or [(sum(ours.values()) or 1) / (sum(theirs.values()) or 1)]
    return abs(math.log(np.median(ratios)))
