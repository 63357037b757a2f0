"""PyTorch's printed values, and its rules for the shape and type of a result."""

import itertools
from collections.abc import Sequence

from kernelfoundry_gui.estimate.program import Unusable, bits, is_integer
from kernelfoundry_gui.model.operators import Dims

Value = int | float | tuple[int, ...] | None

SCALAR_TYPES = {
    **dict(enumerate(["u8", "i8", "i16", "i32", "i64", "f16", "f32", "f64", "c32", "c64", "c128", "bool"])),
    **{15: "bf16", 23: "f8e5m2", 24: "f8e4m3fn", 25: "f8e5m2fnuz", 26: "f8e4m3fnuz"},
}
"""The numbers of `c10::ScalarType`, which differ from those in an exported graph."""
DEFAULT_FLOAT = "f32"
_FLAGS = {"True": True, "False": False}


def require(condition: object) -> None:
    if not condition:
        raise Unusable("the arguments give no lower bound")


def parsed(text: str) -> Value:
    """Return the number, flag or list of whole numbers that was printed, or None for anything else."""
    try:
        if text.startswith("["):
            return tuple(_whole(item.strip()) for item in text.strip("[]").split(",") if item.strip())
        return _whole(text) if text in _FLAGS or text.lstrip("-").isdigit() else float(text)
    except ValueError:
        return None


def _whole(text: str) -> int:
    return _FLAGS[text] if text in _FLAGS else int(text)


def broadcast(*shapes: Dims) -> Dims:
    sizes = []
    for axis in itertools.zip_longest(*(shape[::-1] for shape in shapes), fillvalue=1):
        stretched = set(axis) - {1}
        require(len(stretched) <= 1)
        sizes.append(max(stretched, default=1))
    return tuple(sizes[::-1])


def axis_of(shape: Dims, dim: int) -> int:
    """Return the position of an axis that may be counted from the end."""
    rank = max(len(shape), 1)
    require(-rank <= dim < rank)
    return dim % rank


def resized(shape: Dims, dim: int, size: int) -> Dims:
    axis = axis_of(shape, dim)
    return (*shape[:axis], size, *shape[axis + 1 :])


def promoted(tensors: Sequence[str], scalars: Sequence[str] = ()) -> str:
    """Return the type of an elementwise result. A scalar counts only if it is of a higher category."""
    widest = max(tensors or scalars, key=_rank)
    if {"f16", "bf16"} <= set(tensors) and bits(widest) == 16:
        return "f32"
    scalar = max(scalars, key=_rank, default=widest)
    if _rank(scalar)[0] <= _rank(widest)[0]:
        return widest
    # A Python number is recorded as a tensor of 64-bit parts, but takes the default type.
    return {"f64": DEFAULT_FLOAT, "c128": "c64"}.get(scalar, scalar)


def _rank(dtype: str) -> tuple[int, int]:
    category = 0 if dtype == "bool" else 1 if is_integer(dtype) else 3 if dtype[0] == "c" else 2
    return category, bits(dtype)
