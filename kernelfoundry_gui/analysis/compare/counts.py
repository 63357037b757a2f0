"""Other ways to divide two runs into iterations and set-up, each with the speed-up that would follow."""

import math
from collections.abc import Iterator

from kernelfoundry_gui.analysis.compare.doubt import Doubt, Outcome, doubt, names_of, reading
from kernelfoundry_gui.analysis.timing import layers
from kernelfoundry_gui.analysis.timing.account import RunTime
from kernelfoundry_gui.analysis.timing.iterations import FEWEST_CALLS, NO_LOOP, busiest_count
from kernelfoundry_gui.analysis.timing.kernels import RunKernel
from kernelfoundry_gui.analysis.timing.pattern import loops_of
from kernelfoundry_gui.analysis.timing.speedup import Speedup
from kernelfoundry_gui.analysis.timing.together import own_time, shared_ratio

_NOTABLE_SHARE = 0.1


def other_counts(speedup: Speedup) -> Iterator[Doubt]:
    """Yield each other pair of counts that the launches allow. Setting those counts gives its figure."""
    sides = speedup.custom, speedup.reference
    if any(side.iterations.evidence == "user" for side in sides):
        return
    for counts in dict.fromkeys(_allowed_counts(speedup)):
        if counts != tuple(side.iterations.count for side in sides):
            times = (own_time(side.ledger, count).time_ns for side, count in zip(sides, counts, strict=True))
            yield doubt("counts", reading(*times), counts=counts)


def suggested_counts(speedup: Speedup) -> Iterator[Doubt]:
    """Yield the counts that tables' calls agree on, where they would leave too much as set-up to be taken."""
    sides = speedup.sides.values()
    if not _has_judged_calls(speedup) or any(side.iterations.is_totals for side in sides):
        return
    found = [
        side.ledger.suggested if side.ledger.has_only_calls else side.ledger.iterations for side in sides
    ]
    if NO_LOOP not in found:
        times = (side.ledger.run_time(one).time_ns for side, one in zip(sides, found, strict=True))
        yield doubt("counts", reading(*times), counts=tuple(one.count for one in found))


def _has_judged_calls(speedup: Speedup) -> bool:
    """Say whether totals are compared since a table's calls, which are many, show no clear loop."""
    ledgers = (side.ledger for side in speedup.sides.values())
    return speedup.basis == "total" and any(
        one.has_only_calls
        and one.iterations == NO_LOOP
        and any(k.launched >= FEWEST_CALLS for k in one.launches)
        for one in ledgers
    )


def _allowed_counts(speedup: Speedup) -> Iterator[tuple[int, ...]]:
    sides = ours, theirs = speedup.custom, speedup.reference
    if _has_judged_calls(speedup) and all(side.ledger.has_only_calls for side in sides):
        yield from _unequal_calls(ours, theirs)
        return
    few, many = sorted(sides, key=lambda side: side.iterations.count)
    fewer, more = few.iterations.count, many.iterations.count
    calls = few.calls_by_name(), many.calls_by_name()
    main = max(calls[0], key=calls[0].__getitem__, default="")

    # A loop of twenty may be ten iterations of two launches each, and calls of unrelated kernels say little.
    is_unrelated = (
        "calls" in (few.iterations.evidence, many.iterations.evidence) and not calls[0].keys() & calls[1]
    )
    is_guess = many.iterations.is_guess and not many.has_whole_steps
    if is_guess and (more % fewer == 0 or calls[0].get(main) == calls[1].get(main, 0)):
        yield fewer, fewer
    elif is_unrelated and fewer != more:
        yield 1, 1

    # What repeats in a framework's trace without steps may be layers or iterations.
    if unsure := [side for side, other in (sides, sides[::-1]) if _may_be_layers(side, other)]:
        reread = layers.as_one_pass if any(side.iterations.count > 1 for side in unsure) else layers.as_loop
        # The other side's steps settle it, if an iteration launches what one of those does.
        if not (len(unsure) == 1 and speedup.basis == "iteration" and shared_ratio(ours, theirs) == 1):
            yield tuple((reread(side) if side in unsure else side).iterations.count for side in sides)
    elif speedup.basis == "total" and all(side.ledger.iterations == NO_LOOP for side in sides):
        if len(set(launched := tuple(map(_calls_of_main_kernel, sides)))) > 1:
            yield launched
    elif all(side.ledger.iterations != NO_LOOP for side in sides) or speedup.basis == "total":
        own = tuple(side.ledger.iterations.count for side in sides)
        is_in_step = speedup.basis == "iteration" and shared_ratio(ours, theirs) == 1
        # What both sides run in their first step alone counts, but may as well be tuning.
        if all(side.ledger.tuning for side in sides) or (own[0] != own[1] and not is_in_step):
            yield own

    # In a table, ten calls beside a hundred may be ten steps of ten layers, or ten uploads.
    if all(side.iterations.evidence == "calls" for side in sides):
        busiest = tuple(busiest_count(*side.ledger.call_table) or side.iterations.count for side in sides)
        finer = [
            own_time(side.ledger, count).calls_by_name() for side, count in zip(sides, busiest, strict=True)
        ]
        depths = [round(count / side.iterations.count) for side, count in zip(sides, busiest, strict=True)]
        is_alike = finer[0].keys() == finer[1].keys()
        # A kernel that both sides repeat is set-up on both or on neither.
        is_torn = (finer[0].keys() ^ finer[1].keys()) & calls[0].keys() & calls[1].keys()
        if not is_torn and (min(depths) >= FEWEST_CALLS or (is_alike and depths[0] != depths[1])):
            yield busiest

    # A scope that occurs several times in a step may be meant step by step.
    if ours.steps and theirs.steps and ours.steps.profiler_steps and theirs.steps.profiler_steps:
        yield ours.steps.profiler_steps, theirs.steps.profiler_steps


def _unequal_calls(ours: RunTime, theirs: RunTime) -> Iterator[tuple[int, int]]:
    """Yield the calls of the largest kernel that two whole tables repeat, if they repeat none equally often."""
    sides = ours.ledger, theirs.ledger
    if any(side.events.is_remainder.any() for side in sides) or all(s.suggested != NO_LOOP for s in sides):
        return
    others = theirs.calls_by_name()
    pairs = [(calls, others.get(name, 0)) for name, calls in ours.calls_by_name().items()]
    repeated = [pair for pair in pairs if min(pair) >= FEWEST_CALLS]
    if repeated and all(first != second for first, second in repeated):
        yield repeated[0]


def _may_be_layers(side: RunTime, other: RunTime) -> bool:
    return layers.is_ambiguous(side, other) and layers.as_loop(side).iterations.count > 1


def _calls_of_main_kernel(side: RunTime) -> int:
    main = next((kernel for kernel in side.counted if kernel.kernel.is_launch), None)
    return side.calls_by_name()[main.kernel.base_name] if main else 1


def recorded_counts(speedup: Speedup) -> Iterator[Doubt]:
    """Yield the counts that the runs record, where the user set others. Those may be another benchmark's."""
    recorded = [own_time(side.ledger) for side in speedup.sides.values()]
    is_set = any(side.iterations.evidence == "user" for side in speedup.sides.values())
    if is_set and all(side.iterations.evidence in ("steps", "wall_clock") for side in recorded):
        counts = tuple(side.iterations.count for side in recorded)
        yield doubt("recorded-counts", reading(*(side.time_ns for side in recorded)), counts=counts)


def several_loops(speedup: Speedup) -> Iterator[Doubt]:
    """Doubt a user's count that fits several loops, as where each step of a tuning runs that often."""
    for name, side in speedup.sides.items():
        count, ledger = side.iterations.count, side.ledger
        is_found_by_count = (
            side.iterations.evidence == "user" and ledger.pattern is None and ledger.steps is None
        )
        if is_found_by_count and len(loops := loops_of(count, ledger.events)) > 1:
            yield doubt("several-loops", side=name, loops=len(loops), count=count)


def other_splits(speedup: Speedup) -> Iterator[Doubt]:
    """Yield the readings of a table's rows whose calls are no multiple of the iterations: all loop, or set-up."""
    sides = speedup.sides.values()
    uneven = [[kernel for kernel in side.ledger.kernels if _is_uneven(kernel, side)] for side in sides]
    if not any(uneven) or any(side.ledger.run.is_all_loop for side in sides):
        return
    without = [
        (side.time_ns or 0) - sum(side.kernel_ns[kernel.number] for kernel in kernels)
        for side, kernels in zip(sides, uneven, strict=True)
    ]
    whole = [
        rest + sum(kernel.total_ns for kernel in kernels) / side.iterations.count
        for side, kernels, rest in zip(sides, uneven, without, strict=True)
    ]
    for times in (whole, without):
        if min(times) > 1:
            yield doubt("table", reading(*times), kernels=names_of([*uneven[0], *uneven[1]]))


def _is_uneven(kernel: RunKernel, side: RunTime) -> bool:
    count = side.iterations.count
    is_guessed = kernel.is_averaged and count != side.ledger.events.tables[0].stated_steps
    return is_guessed and kernel.launched > count and kernel.launched % count > 0


def totals(speedup: Speedup) -> Outcome | None:
    """Return the speed-up with set-up and warm-up, unless both programs or the user said what the work is."""
    sides = speedup.sides.values()
    if speedup.basis != "iteration" or all(side.iterations.evidence in ("steps", "user") for side in sides):
        return None
    # Both loops are brought to one length, since differing counts alone would explain differing totals.
    length = min(side.iterations.count for side in sides)
    return reading(*(_total_of(length, side) for side in sides))


def _total_of(length: int, side: RunTime) -> float:
    """Return the total with a loop of this length. Whole steps leave out tuning and delays, as marked ones do."""
    ledger = side.ledger
    if side.has_whole_steps and ledger.pattern:
        first, last = side.event_calls.nonzero()[0][[0, -1]]
        outside_ns = float(ledger.times[:first].sum() + ledger.times[last + 1 :].sum())
        return outside_ns + length * (side.time_ns or 0)
    return side.setup_ns + ((ledger.total_ns or 0) - side.setup_ns) * length / side.iterations.count


def loops_outside(speedup: Speedup, is_even: bool) -> Iterator[Doubt]:
    """Doubt the loops where what repeats outside them is the other side's work, or all that has changed."""
    sides = speedup.custom, speedup.reference
    aside = [_repeated_set_up(side) for side in sides]
    times = [math.fsum((kernel.time_ns or 0) * kernel.launched for kernel in own) for own in aside]
    kernels = aside[0] if is_even and all(times) and abs(times[0] / times[1] - 1) > _NOTABLE_SHARE else []
    for side, other, others in zip(sides, sides[::-1], aside[::-1], strict=True):
        names, looped = {kernel.kernel.full_name for kernel in others}, other.calls_by_name()
        moved = [k for k in side.counted if k.kernel.full_name in names and k.kernel.base_name not in looped]
        if sum(side.kernel_ns[kernel.number] for kernel in moved) > _NOTABLE_SHARE * (side.time_ns or 0):
            kernels = moved
    if kernels:
        yield doubt(
            "loop-outside", reading(*(side.ledger.total_ns for side in sides)), kernels=names_of(kernels)
        )


def _repeated_set_up(side: RunTime) -> list[RunKernel]:
    """Return the kernels that repeat outside a loop that was found, not marked."""
    kernels = () if side.has_whole_steps else side.ledger.kernels
    return [
        kernel
        for kernel in kernels
        if kernel.launched >= FEWEST_CALLS
        and kernel.time_ns
        and not (side.loop_calls[kernel.number] or kernel.kernel.is_transfer or kernel.is_stand_in)
    ]
