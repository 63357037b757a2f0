"""Each ATen op's rule, and the numbers that the rule needs from its arguments."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from kernelfoundry_gui.estimate.program import Op, Tensor

_OPS_BY_RULE = {
    "free": """arange zeros ones full empty empty_strided eye linspace scalar_tensor zeros_like ones_like
        full_like empty_like new_zeros new_ones new_full new_empty""",
    "view": """view _unsafe_view view_as reshape reshape_as flatten unflatten squeeze unsqueeze expand expand_as
        broadcast_to permute transpose t numpy_T mT swapaxes movedim select slice narrow split split_with_sizes
        chunk tensor_split unbind unfold diagonal alias detach as_strided view_as_real view_as_complex
        lift_fresh_copy broadcast_tensors dropout feature_dropout""",
    "move": """clone contiguous flip roll repeat tile repeat_interleave pad constant_pad_nd pixel_shuffle
        pixel_unshuffle upsample_nearest1d upsample_nearest2d upsample_nearest3d""",
    "join": "cat concat stack",
    "extract": "embedding index index_select gather take_along_dim",
    "overwrite": "index_put index_copy scatter slice_scatter select_scatter",
    "scatter": "index_add scatter_add scatter_reduce",
    "fill": "copy fill zero",
    "convert": "to _to_copy type_as",
    "arithmetic": """add sub rsub mul multiply div divide true_divide floor_divide remainder fmod neg abs sign
        square reciprocal floor ceil round trunc maximum minimum relu clamp_min clamp_max threshold eq ne lt le
        gt ge isnan isinf isfinite where masked_fill tril triu logical_and logical_or logical_not logical_xor
        bitwise_and bitwise_or bitwise_xor bitwise_not bitwise_left_shift bitwise_right_shift __and__ __or__
        __xor__ __lshift__ __rshift__ threshold_backward""",
    "two_steps": """clamp clip hardtanh relu6 leaky_relu prelu softsign addcmul addcdiv hardtanh_backward
        leaky_relu_backward hardsigmoid_backward elu_backward native_dropout_backward""",
    "three_steps": "hardsigmoid hardswish lerp hardswish_backward sigmoid_backward tanh_backward",
    "transcendental": """exp exp2 expm1 log log2 log10 log1p sqrt rsqrt pow sin cos tan tanh sinh cosh asin acos
        atan atan2 erf erfc sigmoid""",
    "gated": "silu glu elu selu celu softplus mish log_sigmoid softplus_backward",
    "gelu": "gelu gelu_backward silu_backward mish_backward",
    "dot": "mm bmm matmul mv dot _int_mm einsum",
    "dot_with_bias": """linear addmm baddbmm addmv conv1d conv2d conv3d convolution conv_transpose1d
        conv_transpose2d conv_transpose3d""",
    "attention": "scaled_dot_product_attention",
    "reduce": """sum prod amax amin max min argmax argmin any all topk adaptive_max_pool1d adaptive_max_pool2d
        adaptive_max_pool3d""",
    "mean": """mean adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d _adaptive_avg_pool2d
        _adaptive_avg_pool3d""",
    "variance": "var var_mean",
    "deviation": "std",
    "vector_norm": "norm linalg_vector_norm linalg_norm",
    "logsumexp": "logsumexp cross_entropy_loss",
    "squared_error": "mse_loss l1_loss",
    "scan": "cumsum cumprod cummax cummin",
    "window": """max_pool1d max_pool2d max_pool3d max_pool1d_with_indices max_pool2d_with_indices
        max_pool3d_with_indices""",
    "mean_window": "avg_pool1d avg_pool2d avg_pool3d",
    "sort": "sort argsort",
    "softmax": "softmax _softmax _safe_softmax log_softmax _log_softmax",
    "softmax_backward": "_softmax_backward_data",
    "log_softmax_backward": "_log_softmax_backward_data",
    "layer_norm": """layer_norm native_layer_norm group_norm native_group_norm instance_norm batch_norm
        native_batch_norm _native_batch_norm_legit _native_batch_norm_legit_functional
        _native_batch_norm_legit_no_training""",
    "rms_norm": "rms_norm _fused_rms_norm",
}
_RULE_OF = {kind: rule for rule, kinds in _OPS_BY_RULE.items() for kind in kinds.split()}
_ON_THE_HOST = ("_assert", "sym_", "_local_scalar_dense", "item")
_ATEN = "torch.ops.aten."


class Call(NamedTuple):
    """A node's arguments by name. Those left at their default are absent."""

    target: str
    tensors: Sequence[Tensor]
    operands: Mapping[str, int]
    settings: Mapping[str, Any]
    results: Sequence[Tensor]

    def tensor(self, *names: str) -> Tensor:
        """Return the tensor of the first of `names` that the call has."""
        return self.tensors[self.operands[next((n for n in names if n in self.operands), names[0])]]


def kind_of(target: str) -> str:
    """Return `add_` for `torch.ops.aten.add_.Tensor`. Other libraries' ops keep the library's name."""
    if target.startswith(_ATEN):
        return target.removeprefix(_ATEN).partition(".")[0]
    return target.removeprefix("torch.ops.").removesuffix(".default")


def aten_op(op: Op, call: Call) -> bool:
    """Give `op` its rule, if any. Return False for checks and size arithmetic, which are no GPU work."""
    if not op.outputs:
        return bool(op.inputs) and not op.kind.startswith(_ON_THE_HOST)
    in_place = op.kind.endswith("_") and not op.kind.endswith("__")
    kind = op.kind.removesuffix("_") if in_place else op.kind
    if not call.target.startswith(_ATEN) or kind not in _RULE_OF:
        return True
    op.rule = _RULE_OF[kind]
    if op.rule == "free":
        op.inputs = []
        return True
    first = call.tensors[op.inputs[0]]
    if refine := _BY_KIND.get(kind) or _BY_RULE.get(op.rule):
        refine(op, call, first)
    op.mutates = in_place and op.rule != "view"
    if op.extent is not None and (type(op.extent) is not int or not 0 <= op.extent < 2**127):
        raise ValueError(f"{op.name} has impossible arguments")
    if len(op.outputs) > 1 and (op.mutates or op.rule in _ONE_RESULT):
        raise ValueError(f"{op.name} has too many results")
    return True


def _view(op: Op, call: Call, first: Tensor) -> None:
    op.window = repr((op.kind, call.settings))
    if op.kind != "broadcast_tensors":
        op.inputs = op.inputs[:1]
    if call.settings.get("train") and call.settings.get("p"):
        # The cost of drawing random numbers is unknown.
        op.rule = "unknown"


def _convert(op: Op, call: Call, first: Tensor) -> None:
    op.inputs = op.inputs[:1]
    if first.dtype == call.results[0].dtype:
        op.rule = "view"


def _update(op: Op, call: Call, first: Tensor) -> None:
    """Set `extent` to the elements updated, which a broadcast or scalar source does not show."""
    if op.kind.startswith("scatter"):
        op.extent = call.tensor("index").elements
    elif op.kind.startswith("index_put"):
        op.extent = call.tensor("values").elements
    if call.settings.get("accumulate"):
        op.rule = "scatter"


def _power(op: Op, call: Call, first: Tensor) -> None:
    op.rule = {2: "arithmetic", 3: "two_steps"}.get(call.settings.get("exponent", 0), op.rule)


def _clamp(op: Op, call: Call, first: Tensor) -> None:
    if not {"min", "max"} <= {*call.settings, *call.operands}:
        op.rule = "arithmetic"


def _extremum(op: Op, call: Call, first: Tensor) -> None:
    if "other" in call.operands:
        op.rule = "arithmetic"


def _product(op: Op, call: Call, first: Tensor) -> None:
    if op.kind.startswith(("add", "badd")):
        op.inputs = [*op.inputs[1:], op.inputs[0]]
        if op.kind.endswith("_"):
            op.rule = "unknown"
    left, _ = (call.tensors[number] for number in op.inputs[:2])
    op.extent = call.results[0].elements * left.shape[-1]


def _einsum(op: Op, call: Call, first: Tensor) -> None:
    """Count the multiply-adds for two operands. With more, the cost depends on the order and is unknown."""
    terms = call.settings["equation"].replace(" ", "").partition("->")[0].split(",")
    if len(op.inputs) != 2:
        op.rule = "unknown"
        return
    sizes = []
    for term, number in zip(terms, op.inputs, strict=True):
        shape = call.tensors[number].shape
        before, _, after = term.partition("...")
        named = [*zip(before, shape, strict=False), *zip(after[::-1], shape[::-1], strict=False)]
        sizes.append(dict(named))
    kept = call.settings["equation"].partition("->")[2]
    summed = [
        min(size, sizes[1][axis]) for axis, size in sizes[0].items() if axis in sizes[1] and axis not in kept
    ]
    op.extent = call.results[0].elements * math.prod(summed)
    if not summed:
        op.rule = "arithmetic"


def convolution_taps(
    source: Tensor, weight: Tensor, result: Tensor, transposed: bool, groups: int
) -> tuple[int, float]:
    """Return a convolution's multiply-adds, and the share of its input that they can reach."""
    per_feature = weight.elements // max(weight.shape[0], 1)
    if transposed:
        return source.elements * per_feature, 1.0
    taps, once_each = result.elements * per_feature, source.elements * weight.shape[0] // groups
    return taps, min(taps / max(once_each, 1), 1.0)


def _convolution(op: Op, call: Call, first: Tensor) -> None:
    transposed = "transpose" in op.kind or bool(call.settings.get("transposed"))
    weight, groups = call.tensor("weight"), call.settings.get("groups", 1)
    op.extent, op.share = convolution_taps(first, weight, call.results[0], transposed, groups)


def unmasked_scores(queries: int, keys: int, causal: bool) -> int:
    """Return the scores of one head. In causal attention, query i sees keys 0 to i."""
    rising = min(queries, keys) if causal else 0
    return rising * (rising + 1) // 2 + (queries - rising) * keys


def _attention(op: Op, call: Call, first: Tensor) -> None:
    op.inputs = [call.operands[name] for name in ("query", "key", "value")] + op.inputs[3:]
    queries, keys, _ = (call.tensor(name).shape[-2] for name in ("query", "key", "value"))
    scores = unmasked_scores(queries, keys, bool(call.settings.get("is_causal")))
    op.extent = math.prod(call.results[0].shape[:-2]) * scores


def _along_axis(op: Op, call: Call, first: Tensor) -> None:
    op.extent = first.shape[call.settings.get("dim", -1)] if first.shape else 1


def _pool(op: Op, call: Call, first: Tensor) -> None:
    window, rank = call.settings["kernel_size"], int(op.kind.partition("pool")[2][0])
    op.extent = math.prod(window) ** (rank if len(window) == 1 else 1)
    op.share = min(call.results[0].elements * op.extent / max(first.elements, 1), 1.0)


def _norm(op: Op, call: Call, first: Tensor) -> None:
    """Set `extent` to the number of elements that share their statistics."""
    settings = call.settings
    if "normalized_shape" in settings:
        op.extent = math.prod(first.shape[len(first.shape) - len(settings["normalized_shape"]) :])
    elif "group" in op.kind:
        op.extent = math.prod(first.shape[1:]) // (settings.get("num_groups") or settings["group"])
    elif settings.get("use_input_stats"):
        op.extent = math.prod(first.shape[2:])
    elif settings.get("training"):
        op.extent = first.elements // max(first.shape[1], 1)
    else:
        # Stored statistics fold into one scale and one shift.
        op.rule = "two_steps"


_Refinement = Callable[[Op, Call, Tensor], None]
_ONE_RESULT = {"move", "convert", "extract", "overwrite", "scatter", "fill"}
_BY_RULE: dict[str, _Refinement] = {
    "view": _view,
    "convert": _convert,
    "attention": _attention,
    **dict.fromkeys(("overwrite", "scatter"), _update),
    **dict.fromkeys(("dot", "dot_with_bias"), _product),
    **dict.fromkeys(("scan", "sort", "softmax", "softmax_backward", "log_softmax_backward"), _along_axis),
    **dict.fromkeys(("window", "mean_window"), _pool),
    **dict.fromkeys(("layer_norm", "rms_norm"), _norm),
}
_BY_KIND: dict[str, _Refinement] = {
    "pow": _power,
    "einsum": _einsum,
    **dict.fromkeys(("clamp", "clip"), _clamp),
    **dict.fromkeys(("max", "min"), _extremum),
    **{kind: _convolution for kind in _RULE_OF if kind.startswith("conv")},
}
