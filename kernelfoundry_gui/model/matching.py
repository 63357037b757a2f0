"""Which rows of two tables are the same launch. Every join of a trace, a timing table and counters asks here."""

from dataclasses import replace

import numpy as np

from kernelfoundry_gui.model.kernel import parse_kernel
from kernelfoundry_gui.model.launches import NO_ID, Launches
from kernelfoundry_gui.support.arrays import NONE, Flags, Ints, count_by, look_up, occurrences
from kernelfoundry_gui.support.units import plural


def matching_rows(launches: Launches, others: Launches) -> Ints:
    """Return each launch's row among `others`, or `NONE`.

    Instance ids decide where they fit. They do not fit between two runs of a program that number their
    commands differently, and a kernel's nth launch then goes with its nth row. A row of averages stands
    for every launch of its kernel, and is never taken for a single one.
    """
    if launches is others:
        return np.arange(len(launches))
    if not len(others) or (launches.calls is not None and others.calls is None):
        return np.full(len(launches), NONE)
    ours, theirs = _kernel_numbers(launches.names, others.names)
    kernels = len(ours) + len(theirs)
    ours, theirs = ours[launches.name_index], theirs[others.name_index]
    if others.calls is not None:
        return look_up(ours, theirs)
    ids, their_ids = launches.instance_id, others.instance_id
    by_id = np.where(ids == NO_ID, NONE, look_up(*_paired((ours, ids), (theirs, their_ids))))
    turns_shared = np.minimum(count_by(ours, kernels), count_by(theirs, kernels)).sum()
    is_found = np.isin(np.arange(len(others)), by_id)
    # A row that was discarded shifts the turns of those after it, which then seem to fit as well.
    found = np.count_nonzero(is_found) + sum(others.discarded.values())
    is_anothers = np.isin(their_ids[~is_found], ids[ids != NO_ID]).any()
    if is_found.any() and not is_anothers and found >= turns_shared:
        return by_id
    return look_up(*_paired((ours, occurrences(ours)), (theirs, occurrences(theirs))))


def part_of(group: Launches, launches: Launches, rows: Ints, inside: Flags) -> Launches:
    """Return the group with only the rows of the launches that are `inside`. `rows` are the launches' rows."""
    part = group.take(np.unique(rows[inside & (rows != NONE)]))
    if not group.discarded:
        return part
    # A discarded launch has no row to place, but it is among the launches.
    ours, discarded = _kernel_numbers(launches.names, tuple(group.discarded))
    rowless = ours[launches.name_index[inside & (rows == NONE)]]
    counts = {
        name: min(count, int(np.count_nonzero(rowless == kernel)))
        for (name, count), kernel in zip(group.discarded.items(), discarded, strict=True)
    }
    return replace(part, discarded={name: count for name, count in counts.items() if count})


def unplaced_launches(group: Launches, rows: Ints, part: str) -> list[str]:
    """Return a warning if the group has rows that none of a trace's launches has, given those launches' rows."""
    count = len(group) - len(np.unique(rows[rows != NONE]))
    warning = (
        f"{group.origin}: the trace has no event for {plural(count, 'launch')}, which no {part} includes."
    )
    return [warning] if count else []


def _kernel_numbers(ours: tuple[str, ...], theirs: tuple[str, ...]) -> list[Ints]:
    """Number both sides' names so that a kernel has one number. Shapes count only if both print them."""
    sides = [[parse_kernel(name) for name in names] for names in (ours, theirs)]
    shaped = all(any(kernel.shape for kernel in side) for side in sides)
    keys = [[kernel.full_name if shaped else kernel.base_name for kernel in side] for side in sides]
    numbers: dict[str, int] = {}
    return [np.array([numbers.setdefault(key, len(numbers)) for key in side], np.int64) for side in keys]


def _paired(left: tuple[Ints, Ints], right: tuple[Ints, Ints]) -> tuple[Ints, Ints]:
    """Encode each pair of numbers as one number, in the same way on both sides."""
    distinct, seconds = np.unique(np.concatenate([left[1], right[1]]), return_inverse=True)
    codes = np.concatenate([left[0], right[0]]) * len(distinct) + seconds
    return codes[: len(left[0])], codes[len(left[0]) :]
