"""Each StableHLO, MHLO and CHLO op's rule, and the numbers that the rule needs from its attributes."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from jaxlib.mlir._mlir_libs import _chlo, _mlirHlo, _stablehlo

from kernelfoundry_gui.estimate.mlir.trips import trip_count
from kernelfoundry_gui.estimate.program import Op, Tensor

DIALECTS = {"stablehlo", "mhlo", "chlo", "sdy", "func"}

_OPS_BY_RULE = {
    "free": "constant iota partition_id replica_id get_dimension_size",
    "view": "reshape broadcast broadcast_in_dim bitcast bitcast_convert real imag",
    "move": "transpose reverse pad copy",
    "join": "concatenate complex",
    "extract": "slice dynamic_slice gather torch_index_select",
    "overwrite": "dynamic_update_slice",
    "scatter": "scatter",
    "convert": "convert reduce_precision",
    "arithmetic": """add subtract multiply divide remainder maximum minimum and or xor not abs negate sign
        floor ceil round_nearest_even round_nearest_afz is_finite is_inf compare select popcnt square
        count_leading_zeros shift_left shift_right_logical shift_right_arithmetic next_after""",
    "two_steps": "clamp",
    "transcendental": """exponential exponential_minus_one log log_plus_one logistic power sqrt rsqrt cbrt
        sine cosine tan tanh atan2 erf erfc erf_inv sinh cosh asin acos atan asinh acosh atanh lgamma digamma""",
    "dot": "dot dot_general ragged_dot convolution",
    "reduce": "reduce top_k topk",
    "window": "reduce_window",
    "select_and_scatter": "select_and_scatter",
    "sort": "sort",
    "layer_norm": "batch_norm_training",
    "fusion": "fusion",
    "loop": "while",
    "branch": "if case",
}
RULE_OF = {kind: rule for rule, kinds in _OPS_BY_RULE.items() for kind in kinds.split()}
RULE_OF["batch_norm_inference"] = "two_steps"

Tensors = Sequence[Tensor]
Refinement = Callable[[Op, Any, Tensors, Tensors], Sequence[Any] | None]
"""Completes an op from its operation, operands and results, and gives the regions that its rule needs."""


def _integers(operation: Any, name: str) -> list[int]:
    """Return an attribute's integers, whether it is a StableHLO array or an MHLO dense tensor."""
    return [int(value) for value in operation.attributes[name]] if name in operation.attributes else []


def _integer(operation: Any, name: str, default: int) -> int:
    return int(operation.attributes[name].value) if name in operation.attributes else default


def _bindings(operation: Any) -> Any:
    return _mlirHlo if operation.name.startswith("mhlo") else _stablehlo


def _constant(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> None:
    is_splat = getattr(operation.attributes["value"], "is_splat", False)
    op.extent = 0 if is_splat else outputs[0].bytes


def _slice(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> None:
    op.window = str([_integers(operation, name) for name in ("start_indices", "limit_indices", "strides")])


def _dynamic_update_slice(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> None:
    target, update, *indices = op.inputs
    op.inputs = [target, *indices, update]


def _scatter(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> Sequence[Any]:
    if len(outputs) > 1:
        op.rule = "unknown"
        return []
    body = operation.regions[0].blocks[0]
    if len(body.operations) == 1:
        op.rule = "overwrite"
        return []
    return [operation.regions[0]]


def _dot(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> None:
    op.extent = outputs[0].elements * math.prod(inputs[0].shape[-1:])


def _dot_general(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> None:
    numbers = _bindings(operation).DotDimensionNumbers(operation.attributes["dot_dimension_numbers"])
    contracted = math.prod(inputs[0].shape[axis] for axis in numbers.lhs_contracting_dimensions)
    op.extent = outputs[0].elements * contracted
    if "algorithm" in operation.attributes:
        asked = re.search(r"lhs_precision_type = (tf32|bf16|f16)\b", str(operation.attributes["algorithm"]))
        op.dtype = asked[1] if asked else None


def _ragged_dot(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> None:
    """Count the multiply-adds: every element of the left operand meets each free column of one group."""
    attribute = operation.attributes["ragged_dot_dimension_numbers"]
    names = ("rhs_batching_dimensions", "rhs_contracting_dimensions", "rhs_group_dimensions")
    if operation.name.startswith("chlo"):
        numbers = _chlo.RaggedDotDimensionNumbers(attribute)
        bound = {axis for name in names for axis in getattr(numbers, name)}
    else:
        # MHLO's attribute has no bindings.
        lists = re.findall(rf"(?:{'|'.join(names)}) = \[([\d, ]*)\]", str(attribute))
        bound = {int(axis) for axis in re.findall(r"\d+", " ".join(lists))}
    columns = math.prod(size for axis, size in enumerate(inputs[1].shape) if axis not in bound)
    op.extent = inputs[0].elements * columns


def _convolution(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> None:
    numbers = _bindings(operation).ConvDimensionNumbers(operation.attributes["dimension_numbers"])
    image, kernel = inputs
    features = max(kernel.shape[numbers.kernel_output_feature_dimension], 1)
    op.extent = outputs[0].elements * kernel.elements // features
    groups = _integer(operation, "feature_group_count", 1) * _integer(operation, "batch_group_count", 1)
    # The multiply-adds if every element of the image met each of its taps only once.
    once_each = image.elements * features // groups
    if any(factor > 1 for factor in _integers(operation, "lhs_dilation")):
        taps = math.prod(kernel.shape[axis] for axis in numbers.kernel_spatial_dimensions)
        op.extent = min(op.extent, once_each * taps)
    op.share = min(op.extent / max(once_each, 1), 1.0)


def _reduce_window(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> Sequence[Any]:
    window = _integers(operation, "window_dimensions")
    op.extent = math.prod(window)
    op.share = min(outputs[0].elements * op.extent / max(inputs[0].elements, 1), 1.0)
    whole_axis = any(
        op.extent == size == length for size, length in zip(window, inputs[0].shape, strict=True)
    )
    padding = _integers(operation, "padding")
    if whole_axis and inputs[0].shape == outputs[0].shape and op.extent - 1 in padding:
        # This is how JAX spells a cumulative sum, which needs one step for each element.
        op.rule = "scan"
    return [operation.regions[0]]


def _select_and_scatter(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> None:
    op.extent = math.prod(_integers(operation, "window_dimensions"))


def _sort(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> None:
    op.extent = inputs[0].shape[_integer(operation, "dimension", -1)] if inputs[0].shape else 1


def _batch_norm_training(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> None:
    op.extent = inputs[0].elements // max(inputs[1].elements, 1)


def _while(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> Sequence[Any]:
    op.extent = trip_count(operation)
    condition, body = operation.regions
    return [body, condition]


def _regions(op: Op, operation: Any, inputs: Tensors, outputs: Tensors) -> Sequence[Any]:
    return list(operation.regions)


REFINEMENTS: dict[str, Refinement] = {
    "constant": _constant,
    "slice": _slice,
    "dynamic_update_slice": _dynamic_update_slice,
    "scatter": _scatter,
    "dot": _dot,
    "dot_general": _dot_general,
    "ragged_dot": _ragged_dot,
    "convolution": _convolution,
    "reduce_window": _reduce_window,
    "select_and_scatter": _select_and_scatter,
    "sort": _sort,
    "batch_norm_training": _batch_norm_training,
    "while": _while,
    **dict.fromkeys(("reduce", "fusion", "if", "case"), _regions),
}
