"""Elementwise calls that follow each other in one module, in an order that has no name."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from kernelfoundry_gui.analysis.categories import operator_category
from kernelfoundry_gui.analysis.findings.finding import Finding
from kernelfoundry_gui.analysis.findings.model.calls import Calls
from kernelfoundry_gui.analysis.findings.model.chains import ChainBytes, Chains, chain_finding
from kernelfoundry_gui.analysis.findings.model.tensors import is_cast, operands, result
from kernelfoundry_gui.estimate.program import Tensor, Unusable
from kernelfoundry_gui.model.operators import Operator
from kernelfoundry_gui.support.groups import grouped

FEWEST_CALLS, FEWEST_NAMES = 4, 3
_ALSO_FUSED = ("aten::mean", "aten::sum", "aten::cat")
_ADVICE = (
    "Wrap the function in torch.compile, or use PyTorch's fused form where it has one: layer_norm, rms_norm, "
    "gelu, or an optimizer's fused=True."
)


def unfused_stretch(calls: Calls) -> Iterator[Finding]:
    found = []
    stretches = grouped(_stretches(calls), lambda span: calls.operator_index[slice(*span)].tobytes())
    for spans in stretches.values():
        indices = calls.operator_index[slice(*spans[0])].tolist()
        for linked, traffic in _linked([calls.operators[at] for at in indices]):
            # One or two operators over and over are a loop over other tensors.
            names = {calls.operators[indices[at]].name for at in linked}
            if len(linked) >= FEWEST_CALLS and len(names) >= FEWEST_NAMES:
                rows = np.array(spans)[:, :1] + linked
                found.append(Chains(rows, *(np.full(len(rows), float(moved)) for moved in traffic)))
    if found:
        subject = "Elementwise calls that seem to feed each other take"
        yield from chain_finding(subject, "Try fusing the elementwise calls", _ADVICE, calls, found)


def _stretches(calls: Calls) -> list[tuple[int, int]]:
    """Return where each begins and ends. It keeps to one thread, iteration, module and direction."""
    can_fuse = calls.having(_can_fuse)
    keys = [(place.modules, place.is_backward) for place in calls.analysis.events.places]
    numbers = {key: number for number, key in enumerate(keys)}
    module = np.array([numbers[key] for key in keys])[calls.place_index]
    stays = ~np.diff([module, calls.launchers.thread, calls.iteration]).any(axis=0)
    goes_on = can_fuse[1:] & can_fuse[:-1] & stays
    edges = np.r_[0, np.flatnonzero(~goes_on) + 1, len(can_fuse)]
    long = np.flatnonzero(np.diff(edges) >= FEWEST_CALLS)
    return list(zip(edges[long].tolist(), edges[long + 1].tolist(), strict=True))


@lru_cache(maxsize=4096)
def _can_fuse(operator: Operator) -> bool:
    name = operator.name
    is_simple = name.startswith("aten::") and "_foreach" not in name and "_fused" not in name
    if not (
        name in _ALSO_FUSED or is_cast(operator) or (is_simple and operator_category(name) == "elementwise")
    ):
        return False
    try:
        return result(operator, "f32").elements > 0
    except Unusable:
        return False


def _linked(operators: list[Operator]) -> Iterator[tuple[list[int], ChainBytes]]:
    """Yield each group of calls that seem to pass a tensor on, with its bytes.

    A result is taken to feed one later operand of its shape and type. Every other operand is still read when
    they are fused, and a result in place is still written, since it may be state.
    """
    dtype = next((one.dtype for one in operators if one.dtype), "f32")
    reads, results = [operands(one, dtype) for one in operators], [result(one, dtype) for one in operators]
    unread: dict[Tensor, list[int]] = {}
    reader: dict[int, int] = {}
    for at, (read, made) in enumerate(zip(reads, results, strict=True)):
        reader |= {unread[operand].pop(): at for operand in read if unread.get(operand)}
        unread.setdefault(made, []).append(at)
    last = list(range(len(operators)))
    for maker in sorted(reader, reverse=True):
        last[maker] = last[reader[maker]]
    for group in grouped(range(len(operators)), last.__getitem__).values():
        moved = sum(one.bytes for at in group for one in (*reads[at], results[at]))
        spared = sum(results[at].bytes * (1 if _is_in_place(operators[at]) else 2) for at in group[:-1])
        yield group, ChainBytes(moved, moved - spared)


def _is_in_place(operator: Operator) -> bool:
    return operator.name.endswith("_") and not is_cast(operator)
