"""Finds the launch and the operator of each device event."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from itertools import count

import numpy as np

from kernelfoundry_gui.model.launches import NO_ID
from kernelfoundry_gui.model.operators import NO_OPERATOR, Argument, Operator
from kernelfoundry_gui.model.timeline import Launchers
from kernelfoundry_gui.readers.formats.pytorch.arguments import arguments_of
from kernelfoundry_gui.readers.formats.pytorch.events import Role
from kernelfoundry_gui.readers.formats.pytorch.joins import joined_bytes
from kernelfoundry_gui.readers.formats.pytorch.nesting import Nesting
from kernelfoundry_gui.readers.formats.pytorch.slices import SliceColumns, Stated
from kernelfoundry_gui.readers.formats.pytorch.stacks import stacks_of
from kernelfoundry_gui.support.arrays import Floats, Ints, look_up

_NO_ROW = -1
_BYTES_PER_GB = 1e9
# SYCL replays a graph natively or as a command buffer, whose call has had two names. Level Zero appends it.
GRAPH_LAUNCH = re.compile(r"GraphLaunch|AppendGraph|Enqueue(?:Graph|CommandBuffer)|CommandBufferEnqueue")
# A launch on two tiles can have a kernel for each.
_MOST_KERNELS_OF_A_LAUNCH = 2
_Arguments = Callable[[int], tuple[Argument, ...] | None]


def launchers_of(slices: SliceColumns) -> Launchers:
    """Return what launched each slice. A call's number is the row of its operator's slice."""
    events = np.flatnonzero(slices.on_device)
    # The runtime's call is preferred, where the driver's call within it has the same correlation.
    calls = np.r_[slices.rows(Role.RUNTIME), slices.rows(Role.DRIVER)]
    launch = _first_with(slices.correlation[events], slices.correlation, calls)
    is_launched = launch != _NO_ROW

    # Kineto once gave an event without an operator its own correlation, which can be an unrelated one's id.
    external = slices.external_id[events]
    external = np.where(external == slices.correlation[events], NO_ID, external)
    innermost = _first_with(external, slices.external_id, slices.rows(Role.OPERATOR))
    nesting = Nesting(slices.spans, slices.rows(Role.OPERATOR))
    innermost[is_launched] = nesting.around(slices.spans.take(launch[is_launched]))

    # A graph's kernels were launched by none of the operators or regions that are open when it is replayed.
    is_graph = slices.per_row([bool(GRAPH_LAUNCH.search(kind.name)) for kind in slices.kinds])[launch] > 0
    kernels = np.bincount(launch + 1, slices.role[events] == Role.KERNEL, len(slices.kind) + 1)
    is_replayed = np.zeros(len(slices.kind), np.bool_)
    is_replayed[events] = is_launched & (is_graph | (kernels[launch + 1] > _MOST_KERNELS_OF_A_LAUNCH))
    innermost[is_replayed[events]] = _NO_ROW

    # Each distinct operator is built once, and only if it launched something.
    arguments = cache(lambda detail: arguments_of(*slices.shape_lists(detail)))
    call = np.full(len(slices.kind), _NO_ROW)
    call[events] = _with_shapes(innermost, nesting.parent, slices.detail, arguments)
    launched_ns, submitted_ns = slices.start_ns.copy(), slices.start_ns.copy()
    launched_ns[events[is_launched]] = slices.start_ns[launch[is_launched]]
    submitted_ns[events[is_launched]] = slices.end_ns[launch[is_launched]]
    # Ids rise with each launch, so work with an id below every recorded one was queued before the recording.
    if len(recorded := slices.correlation[events[is_launched]]):
        ids = slices.correlation[events]
        is_left_over = ~is_launched & (innermost == _NO_ROW) & (ids > 0) & (ids < recorded.min())
        launched_ns[events[is_left_over]] = slices.start_ns.min() - 1
    # Kineto can lose a replay's launch, so beside other replays work without a launch is taken for one.
    if is_replayed.any():
        is_replayed[events] |= (launched_ns == slices.start_ns)[events] & (innermost == _NO_ROW)
    hosts = np.where(is_launched, launch, innermost)
    stacks = stacks_of(slices, events[hosts != _NO_ROW], hosts[hosts != _NO_ROW])
    thread = np.full(len(call), NO_ID)
    thread[events] = np.append(slices.thread, NO_ID)[hosts]
    outer_call = _outermost(slices, call, nesting.parent)
    return Launchers(
        *_operators(slices, call, arguments),
        call,
        launched_ns,
        submitted_ns,
        is_replayed,
        thread,
        *_operators(slices, outer_call, arguments),
        outer_call,
        stacks,
    )


def _first_with(wanted: Ints, ids: Ints, rows: Ints) -> Ints:
    """Return, for each wanted id, the first of `rows` that has it."""
    rows = rows[ids[rows] != NO_ID]
    return np.append(rows, _NO_ROW)[look_up(wanted, ids[rows])]


def _operators(slices: SliceColumns, call: Ints, arguments: _Arguments) -> tuple[tuple[Operator, ...], Ints]:
    """Return the distinct operators, and each slice's index among them."""
    events = np.flatnonzero(call != _NO_ROW)
    calls, call_of_event = np.unique(call[events], return_inverse=True)
    numbers: dict[Operator, int] = defaultdict(count().__next__)

    def stated(per_detail: Iterable[Stated]) -> Floats:
        """Return each call's own figure, or else the one that Inductor's analysis repeats on its kernels."""
        figures, of_kernels = np.array([*map(_positive, per_detail)]), np.zeros(len(calls))
        np.maximum.at(of_kernels, call_of_event, figures[slices.detail[events]])
        own = figures[slices.detail[calls]]
        return np.where(own > 0, own, of_kernels)

    @cache
    def number(kind: int, detail: int, flops: float, gigabytes: float, width: int) -> int:
        name, given = slices.kinds[kind].name, arguments(detail)
        if width and given:
            given = tuple(replace(one, element_bytes=width) if one.tensors else one for one in given)
        return numbers[Operator(name, given, flops or None, gigabytes * _BYTES_PER_GB or None)]

    flops, gigabytes = stated(one[1] for one in slices.details), stated(one[2] for one in slices.details)
    widths = np.zeros(len(calls), np.int64)
    np.maximum.at(widths, call_of_event, slices.per_row([joined_bytes(k.name) for k in slices.kinds])[events])
    columns = (slices.kind[calls], slices.detail[calls], flops, gigabytes, widths)
    of_call = np.fromiter(map(number, *(column.tolist() for column in columns)), np.int64, len(calls))
    index = np.full(len(call), NO_OPERATOR)
    index[events] = of_call[call_of_event]
    return tuple(numbers), index


def _with_shapes(innermost: Ints, parent: Ints, details: Ints, arguments: _Arguments) -> Ints:
    """Return each operator's nearest ancestor with shapes, itself included, or itself if there is none."""
    found, current = innermost.copy(), innermost.copy()
    pending = np.flatnonzero(current != _NO_ROW)
    while len(pending):
        shaped = np.array([arguments(detail) is not None for detail in details[current[pending]].tolist()])
        found[pending[shaped]] = current[pending[shaped]]
        pending = pending[~shaped]
        current[pending] = parent[current[pending]]
        pending = pending[current[pending] != _NO_ROW]
    return found


def _outermost(slices: SliceColumns, call: Ints, parent: Ints) -> Ints:
    """Return the ATen operator that the program called, which may do its work through others."""
    is_aten = np.append(slices.per_row([kind.name.startswith("aten::") for kind in slices.kinds]), 0) > 0
    found, pending = call.copy(), np.flatnonzero(call != _NO_ROW)
    while len(pending := pending[is_aten[parent[found[pending]]]]):
        found[pending] = parent[found[pending]]
    return found


def _positive(stated: Stated) -> float:
    """Return a stated figure, or 0 for none. Inductor itself writes 0 where it has no estimate."""
    try:
        figure = float(stated or 0)
    except ValueError:
        return 0.0
    return figure if 0 < figure < 1e30 else 0.0
