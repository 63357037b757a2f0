"""Chains of operators that one fused kernel would replace.

A trace has no tensor ids, so a chain is believed only where the names, shapes, types, scalars and stack agree.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kernelfoundry_gui.analysis.findings.finding import Finding
from kernelfoundry_gui.analysis.findings.model.calls import Calls
from kernelfoundry_gui.analysis.findings.model.tensors import has_known_scalars, operands, result
from kernelfoundry_gui.estimate.operators.values import require
from kernelfoundry_gui.estimate.program import Tensor, Unusable
from kernelfoundry_gui.model.operators import Operator
from kernelfoundry_gui.support.arrays import Floats, Ints, renumbered
from kernelfoundry_gui.support.units import bandwidth, size

_LETTERS = {"copy": "c", "pow": "p", "mean": "e", "add": "a", "sub": "b", "rsqrt": "r", "mul": "m"}
_LETTERS |= {"neg": "n", "cat": "k", "addcmul": "u", "silu": "s", "gelu": "s", "mm": "G", "addmm": "G"}
_MOST_NAMED = 12


class ChainKind(NamedTuple):
    name: str
    patterns: tuple[str, ...]
    """The longest first. A group holds other calls that lie between a chain's two."""
    inputs: int
    """How many tensors of the result's shape the fused kernel reads."""
    advice: str


KINDS = (
    ChainKind(
        "RMSNorm",
        # After a subtraction, these operators are the end of a LayerNorm.
        tuple(
            f"(?<!b){lead}pearm{tail}"
            for tail in ("camc", "cm", "mc", "m", "c", "")
            for lead in ("c", "(?<!bc)")
        ),
        1,
        "Call torch.nn.functional.rms_norm, or wrap the module in torch.compile.",
    ),
    ChainKind(
        "RoPE",
        ("mnkma", "nkmma", "kmu"),
        1,
        "Wrap the function in torch.compile, or call a fused rotary embedding, as vLLM's and SGLang's.",
    ),
    ChainKind(
        "activation and product",
        ("s(c{0,3}G)m", "sm"),
        2,
        "Wrap the module in torch.compile, or join its two projections and call a fused silu_and_mul or "
        "gelu_and_mul.",
    ),
)


class ChainBytes(NamedTuple):
    unfused: int
    fused: int


class Chains(NamedTuple):
    """The instances of one pattern."""

    calls: Ints
    """A row of calls for each instance."""
    unfused_bytes: Floats
    fused_bytes: Floats


def named_chains(calls: Calls) -> Iterator[Finding]:
    text = calls.spelled(_LETTERS)
    for kind in KINDS:
        if found := list(_chains_of(kind, calls, text)):
            yield from chain_finding(
                f"Unfused {kind.name} takes", f"Fuse {kind.name}", kind.advice, calls, found
            )


def _chains_of(kind: ChainKind, calls: Calls, text: str) -> Iterator[Chains]:
    is_taken = np.zeros(len(text), np.bool_)
    for pattern in kind.patterns:
        matches = list(re.finditer(pattern, text))
        if not matches:
            continue
        spans, has_gap = np.array([match.span() for match in matches]), matches[0].lastindex is not None
        rows = spans - [0, 1] if has_gap else spans[:, :1] + np.arange(len(matches[0][0]))
        rows = rows[~is_taken[rows].any(axis=1) & calls.in_one_function(rows[:, 0], rows[:, -1])]
        keys = calls.operator_index[np.c_[rows, rows[:, -1] - 1] if has_gap else rows]
        _, firsts, alike = np.unique(renumbered(*keys.T), return_index=True, return_inverse=True)
        traffic = [
            _traffic(kind, tuple(calls.operators[at] for at in key), has_gap) for key in keys[firsts].tolist()
        ]
        unfused, fused = np.array(traffic, np.float64).reshape(-1, 2)[alike].T
        if (fits := unfused > 0).any():
            is_taken[rows[fits]] = True
            yield Chains(rows[fits], unfused[fits], fused[fits])


@lru_cache(maxsize=4096)
def _traffic(kind: ChainKind, operators: tuple[Operator, ...], ends_with_gap: bool) -> ChainBytes:
    """Return the bytes that the chain moves and those that it needs, or zeros where its tensors do not fit."""
    chain = operators[:-1] if ends_with_gap else operators
    try:
        dtype = next(one.dtype for one in chain if one.dtype)
        reads, results = [operands(one, dtype) for one in chain], [result(one, dtype) for one in chain]
        require(all(map(has_known_scalars, chain)))
        for at, made in enumerate(results[:-1], 1):
            require(any(made in later for later in reads[at:]))
        whole = results[-1]
        products = [read for one, read in zip(chain, reads, strict=True) if "mul" in one.name]
        require(all(len(read) > 1 for read in products))
        tables = [one for read in products for one in read if one.shape != whole.shape and one not in results]
        if kind.inputs > 1:
            # A GEMM that takes the activation's width may have consumed it, and is then no second projection.
            matrices = [one for one in operands(operators[-1]) if len(one.shape) == 2]
            require(not tables and not (ends_with_gap and matrices[0].shape[-1] == whole.shape[-1]))
        elif kind.name == "RMSNorm":
            # A second product must be with the weight, and not with a gate.
            require(all(any(one.shape != whole.shape for one in read) for read in products))
        inputs = [Tensor.of(whole.shape, reads[0][0].dtype)] * kind.inputs
    except (Unusable, StopIteration, IndexError):
        return ChainBytes(0, 0)
    moved = [*results, *(one for read in reads for one in read)]
    return ChainBytes(sum(one.bytes for one in moved), sum(one.bytes for one in (*inputs, *tables, whole)))


def chain_finding(
    subject: str, action: str, advice: str, calls: Calls, found: list[Chains]
) -> Iterator[Finding]:
    gpu, iterations = calls.analysis.gpu, calls.analysis.iterations
    roof, attainable = gpu.memory_roof("DRAM", None), gpu.attainable("DRAM")
    rate = roof.per_ns * (attainable.share if attainable else 1) if roof else None
    saving_ns = 0.0
    for one in found:
        times = calls.time_ns[one.calls]
        fused_ns = times.sum(axis=1) * one.fused_bytes / one.unfused_bytes
        fused_ns = np.minimum(fused_ns, one.fused_bytes / rate) if rate else fused_ns
        # One launch remains, however few its bytes.
        saving_ns += float(times.sum() - np.maximum(fused_ns, times.min(axis=1)).sum())
    longest = max(found, key=lambda one: calls.time_ns[one.calls].sum()).calls[0].tolist()
    names = [calls.operator(call).name.removeprefix("aten::").replace("copy_", "cast") for call in longest]
    names[_MOST_NAMED:] = ["…"] if names[_MOST_NAMED:] else []
    unfused, fused = (size(sum(one[at].sum() for one in found) / iterations) for at in (1, 2))
    speed = f"{bandwidth(rate)} or more" if rate else "the rate that the chain reaches now"
    yield from calls.claim(
        np.concatenate([one.calls.ravel() for one in found]),
        "unfused-chain",
        subject,
        saving_ns=saving_ns,
        evidence=f"{calls.counted(sum(len(one.calls) for one in found), 'chain')}: {', '.join(names)}. They move "
        f"{unfused}, and fused would move {fused}. The saving takes those bytes at {speed}.\n"
        "It holds if the calls feed each other. A trace shows only that their order, shapes and types fit.",
        action=action,
        advice=advice,
        removed_by="fused",
        placed_at=np.concatenate([np.repeat(one.calls[:, -1], one.calls.shape[1]) for one in found]),
    )
