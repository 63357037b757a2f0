"""A while loop's trips, where a counter has a constant start, step and limit."""

import re
from typing import Any

from jaxlib.mlir import ir

_MIRRORED = {"LT": "GT", "GT": "LT", "LE": "GE", "GE": "LE", "NE": "NE"}
_MOST_HOPS = 16


def trip_count(loop: Any) -> int | None:
    condition, body = (region.blocks[0] for region in loop.regions)
    comparison = _maker(_returned(condition)[0], "compare")
    if comparison is None:
        return None
    spelled = re.search(r"\b(LT|GT|LE|GE|NE)\b", str(comparison.attributes["comparison_direction"]))
    if spelled is None:
        return None
    left, right = comparison.operands
    carried, updated = list(condition.arguments), _returned(body)
    for counter, bound, direction in ((left, right, spelled[1]), (right, left, _MIRRORED[spelled[1]])):
        if counter in carried:
            position = carried.index(counter)
            start, limit = _constant(loop.operands[position]), _constant(bound)
            step = _step(updated[position], body.arguments[position])
            if start is not None and limit is not None and step:
                return _trips(start, limit, step, direction)
    return None


def _trips(start: int, limit: int, step: int, direction: str) -> int | None:
    if direction == "NE":
        trips, rest = divmod(limit - start, step)
        return trips if trips >= 0 and not rest else None
    if direction in ("GT", "GE"):
        start, limit, step = -start, -limit, -step
    distance = limit - start + (direction in ("LE", "GE"))
    if distance <= 0:
        return 0
    return -(-distance // step) if step > 0 else None


def _step(updated: Any, counter: Any) -> int | None:
    for kind, sign in (("add", 1), ("subtract", -1)):
        if (operation := _maker(updated, kind)) is not None:
            left, right = operation.operands
            other = right if left == counter else left if right == counter and sign > 0 else None
            amount = None if other is None else _constant(other)
            return None if amount is None else sign * amount
    return None


def _constant(value: Any) -> int | None:
    """Return a constant's integer, or None. Look through loops that pass the value on unchanged."""
    for _ in range(_MOST_HOPS):
        if (operation := _maker(value, "constant")) is not None:
            attribute = operation.attributes["value"]
            is_count = isinstance(attribute, ir.DenseIntElementsAttr) and len(attribute) == 1
            return int(attribute[0]) if is_count else None
        if not isinstance(value.owner, ir.Block):
            return None
        loop, position = value.owner.owner.operation, ir.BlockArgument(value).arg_number
        if not loop.name.endswith("hlo.while"):
            return None
        body = loop.regions[1].blocks[0]
        if _returned(body)[position] != body.arguments[position]:
            return None
        value = loop.operands[position]
    return None


def _maker(value: Any, kind: str) -> Any:
    if isinstance(value.owner, ir.Block):
        return None
    operation = value.owner.operation
    return operation if operation.name.endswith(f"hlo.{kind}") else None


def _returned(block: Any) -> list[Any]:
    return list(block.operations[len(block.operations) - 1].operands)
