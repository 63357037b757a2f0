"""Array types, and statistics for every group of an array at once, so that many groups cost no Python loop."""

from dataclasses import fields
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
NONE = -1
_Table = TypeVar("_Table")


def constant(value: int, length: int) -> Ints:
    """Return a read-only column of one value, which takes no memory."""
    return np.broadcast_to(np.int64(value), length)


def count_by(groups: Ints, size: int, weights: Ints | Flags | None = None) -> Ints:
    """Return how many members each of `size` groups has, or the sum of their whole `weights`."""
    return np.bincount(groups, weights, size).astype(np.int64)


def sum_by(groups: Ints, size: int, values: Floats) -> Floats:
    """Return the sum of each group's values, with NaN taken as nothing."""
    return np.bincount(groups, np.nan_to_num(values), size).astype(np.float64)


def least_by(groups: Ints, size: int, values: Floats) -> Floats:
    """Return each group's smallest value, or NaN for a group that has none."""
    least = np.full(size, np.nan)
    np.fmin.at(least, groups, values)
    return least


def nearest_by(groups: Ints, size: int, distances: Floats) -> Ints:
    """Return the index of each group's member at the least distance: the first of equals, or `NONE`."""
    distances = np.where(np.isnan(distances), np.inf, distances)
    return first_by(groups, size, distances == least_by(groups, size, distances)[groups])


def first_by(groups: Ints, size: int, among: Flags) -> Ints:
    """Return the index of each group's first member that is `among` those wanted, or `NONE`."""
    first, wanted = np.full(size, len(groups)), np.flatnonzero(among)
    np.minimum.at(first, groups[wanted], wanted)
    return np.where(first < len(groups), first, NONE)


def median_by(groups: Ints, size: int, values: Floats, *preferences: Flags) -> Ints:
    """Return the index of each group's median member, the upper of two, or `NONE` for an empty group.

    Each preference narrows a group to the members that meet it, unless that would leave none.
    """
    eligible = np.ones(len(groups), np.bool_)
    for preferred in preferences:
        if not preferred.all():
            eligible &= preferred | (count_by(groups, size, eligible & preferred) == 0)[groups]
    members = np.flatnonzero(eligible)
    own, counts = groups[members], count_by(groups[members], size)
    # A sort that keeps equal values in order is several times slower, so only each median's equals get one.
    keys = own * len(members) + np.unique(values[members], return_inverse=True)[1]
    medians = np.append(np.sort(keys), NONE)[np.cumsum(counts) - counts + counts // 2]
    equals = np.flatnonzero(keys == medians[own])
    equals = equals[np.argsort(own[equals], kind="stable")]
    among_equals = counts // 2 - count_by(own, size, keys < medians[own])
    middle = np.searchsorted(own[equals], np.arange(size)) + among_equals
    return np.where(counts > 0, np.append(members[equals], NONE)[middle], NONE)


def at(values: Floats, indices: Ints) -> Floats:
    """Return the values at `indices`, with NaN where the index is `NONE`."""
    found: Floats = np.append(values, np.nan)[indices]
    return found


def picked(values: Ints, indices: Ints, missing: int) -> Ints:
    """Return the values at `indices`, with `missing` where the index is `NONE`. The values are not copied."""
    found, is_known = np.full(len(indices), missing), indices != NONE
    found[is_known] = values[indices[is_known]]
    return found


def renumbered(*labels: Ints) -> Ints:
    """Return one number from 0 up for each distinct combination of the labels, which may be `NONE`."""
    combined = np.zeros(len(labels[0]), np.int64)
    for label in labels:
        combined = np.unique(combined * (label.max(initial=0) + 2) + label + 1, return_inverse=True)[1]
    return combined


def split_at_gaps(groups: Ints, values: Floats, gaps: Floats | float) -> Ints:
    """Return new group numbers, with each group cut wherever its sorted values leave more than a gap."""
    order = np.lexsort((values, groups))
    widest = np.broadcast_to(gaps, len(groups))[order][1:]
    cuts = (np.diff(groups[order]) != 0) | (np.diff(values[order]) > widest)
    split = np.zeros(len(groups), np.int64)
    split[order[1:]] = np.cumsum(cuts)
    return split


def occurrences(values: Ints) -> Ints:
    """Return, for each value, how many times it has occurred before."""
    order = np.argsort(values, kind="stable")
    counts = np.empty(len(values), np.int64)
    counts[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return counts


def look_up(wanted: Ints, keys: Ints) -> Ints:
    """Return the index of the first key that equals each wanted one, or `NONE`."""
    order = np.argsort(keys, kind="stable")
    nearest = np.append(order, NONE)[np.searchsorted(keys[order], wanted)]
    return np.where(np.append(keys, 0)[nearest] == wanted, nearest, NONE)


def taken(table: _Table, rows: Ints, **changes: object) -> _Table:
    """Return a copy of a dataclass with only these rows of each of its arrays, and with any other changes."""
    values = {one.name: getattr(table, one.name) for one in fields(table)}  # type: ignore[arg-type]
    columns = {name: value[rows] for name, value in values.items() if isinstance(value, np.ndarray)}
    return type(table)(**values | columns | changes)
