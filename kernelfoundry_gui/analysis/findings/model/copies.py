"""Findings about copies that change only a tensor's type or layout. The remedy is to make none."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from kernelfoundry_gui.analysis.findings.finding import Finding
from kernelfoundry_gui.analysis.findings.model.calls import Calls
from kernelfoundry_gui.analysis.findings.model.tensors import is_cast, is_layout_copy
from kernelfoundry_gui.model.operators import Operator
from kernelfoundry_gui.support.arrays import Flags, Ints

# Autocast converts a layer's input, weight and bias in turn, just before their use.
_CALLS_TO_ITS_USE = 3
_WEIGHT_POSITIONS = {"aten::mm": 1, "aten::addmm": 2}
_OF_WEIGHTS = " Each has the shape and type of the weight that a GEMM or convolution reads next."
_IN_TRAINING = "Mixed-precision training needs those of the weights and their gradients, so not all can go."


def casts(calls: Calls) -> Iterator[Finding]:
    yield from _claim(
        calls,
        _of_weights(calls, calls.having(is_cast)),
        "casts",
        "Casting weights in every iteration takes",
        "Remove the cast",
        "Convert each weight once, when it is loaded, which autocast does not do. Where a cast widens it, compute "
        "in the weight's own type and cast the result.",
        _OF_WEIGHTS,
    )
    yield from _claim(
        calls,
        np.flatnonzero(calls.having(is_cast)),
        "casts",
        "Casts take",
        "Remove or fuse the casts",
        "Keep these tensors in one type, or let torch.compile fuse each cast into its neighbour.",
    )


def layout_copies(calls: Calls) -> Iterator[Finding]:
    yield from _claim(
        calls,
        _of_weights(calls, calls.having(is_layout_copy)),
        "layout-copies",
        "Reordering weights in every iteration takes",
        "Store the weights in the layout that is used",
        "Reorder each weight once, when it is loaded.",
        _OF_WEIGHTS,
    )
    yield from _claim(
        calls,
        np.flatnonzero(calls.having(is_layout_copy)),
        "layout-copies",
        "Copies that only change a layout take",
        "Remove the layout copies",
        "Drop .contiguous() where the next operator takes strides, as GEMM and attention mostly do. Else produce "
        "the tensor in the layout that is needed, or let torch.compile fuse the copy.",
    )


def _of_weights(calls: Calls, copies: Flags) -> Ints:
    """Return the copies that make a weight. In training weights change, so that they cannot be made once."""
    rows = np.flatnonzero(copies)
    if calls.is_training or not calls.analysis.time.has_loop:
        return rows[:0]
    feeds = cache(lambda copy, user: _makes_weight(calls.operators[copy], calls.operators[user]))
    found = np.zeros(len(rows), np.bool_)
    for ahead in range(1, _CALLS_TO_ITS_USE + 1):
        users = calls.operator_index[np.minimum(rows + ahead, len(copies) - 1)]
        found |= np.fromiter(map(feeds, calls.operator_index[rows].tolist(), users.tolist()), np.bool_)
    return rows[found]


def _makes_weight(copy: Operator, user: Operator) -> bool:
    position = 1 if "convolution" in user.name else _WEIGHT_POSITIONS.get(user.name)
    if position is None or not copy.arguments or len(user.arguments or ()) <= position:
        return False
    made, (source, weight) = copy.arguments[0], (user.arguments or ())[position - 1 : position + 1]
    # A linear layer reads its weight transposed. Where its input has the same shape, either may be the copy.
    is_transposed = len(weight.dims) == 2 and (weight.strides or (0,))[0] == 1
    dims = weight.dims[::-1] if is_transposed else weight.dims
    return (made.dtype, made.dims) == (weight.dtype, dims) and made.dims != source.dims


def _largest(calls: Calls, rows: Ints) -> list[int]:
    """Return a call of each of the three operators that take the most time."""
    _, firsts, alike = np.unique(calls.operator_index[rows], return_index=True, return_inverse=True)
    return [int(row) for row in rows[firsts[np.argsort(-np.bincount(alike, calls.time_ns[rows]))[:3]]]]


def _claim(
    calls: Calls, rows: Ints, id: str, subject: str, action: str, advice: str, remark: str = ""
) -> Iterator[Finding]:
    if not len(rows):
        return
    largest = "; ".join(dict.fromkeys(_described(calls, call) for call in _largest(calls, rows)))
    some_stay = id == "casts" and calls.is_training
    yield from calls.claim(
        rows,
        id,
        subject,
        saving_ns=None if some_stay else float(calls.time_ns[rows].sum()),
        evidence=f"{calls.counted(len(rows), 'call')}, above all: {largest}.{remark}"
        + ("" if some_stay else "\nThe saving is all of their time, and holds if none is needed."),
        action=action,
        advice=f"{advice} {_IN_TRAINING}" if some_stay else advice,
        removed_by="removed",
    )


def _described(calls: Calls, call: int) -> str:
    target, source = (calls.operator(call).arguments or ())[:2]
    change = f"{source.dtype} to {target.dtype}" if source.dtype != target.dtype else target.dtype
    return f"{'×'.join(map(str, target.dims)) or 'a scalar'} {change} in {calls.outer_name(call)}"
