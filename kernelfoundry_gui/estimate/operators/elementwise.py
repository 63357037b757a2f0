"""Elementwise work, with broadcasting and type promotion. Work in place moves the same bytes."""

from kernelfoundry_gui.estimate.operators.recorded import Form, RecordedCall
from kernelfoundry_gui.estimate.operators.values import DEFAULT_FLOAT, broadcast, promoted, require
from kernelfoundry_gui.estimate.program import is_integer

_REAL = """exp exp2 expm1 log log2 log10 log1p sqrt rsqrt sin cos tan tanh sinh cosh asin acos atan erf erfc
    sigmoid reciprocal"""
_COMPARISONS = "eq ne lt le gt ge logical_and logical_or logical_xor"
_TESTS = "isnan isinf isfinite logical_not"
_KINDS_BY_OPERANDS = {
    "input": f"""{_REAL} {_TESTS} neg abs sign square floor ceil round trunc bitwise_not relu relu6 threshold
        hardtanh leaky_relu hardsigmoid hardswish silu gelu elu selu celu softplus mish""",
    "input other": f"""{_COMPARISONS} add sub rsub mul multiply div divide true_divide floor_divide remainder
        fmod maximum minimum clamp_min clamp_max atan2 bitwise_and bitwise_or bitwise_xor bitwise_left_shift
        bitwise_right_shift threshold_backward hardtanh_backward leaky_relu_backward hardsigmoid_backward
        hardswish_backward sigmoid_backward tanh_backward gelu_backward silu_backward mish_backward
        softplus_backward native_dropout_backward""",
    "input exponent": "pow",
    "input min max": "clamp clip",
    "input other third": "addcmul addcdiv lerp",
    "input mask _": "masked_fill",
    "mask input other": "where",
    "input _ _ _ _ other": "elu_backward",
}
_OPERANDS = "input other third exponent min max"
_GIVES_BOOL = {*_COMPARISONS.split(), *_TESTS.split()}
_GIVES_FLOAT = {*_REAL.split(), "atan2", "true_divide"}


def _scalar_type(call: RecordedCall, name: str) -> str | None:
    if call.present(name):
        return call.tensor(name).dtype
    return {bool: "bool", int: "i64", float: "f64"}.get(type(call.value(name)))


def _result_type(call: RecordedCall, kind: str, tensors: list[str]) -> str:
    if call.kind.endswith("_") or kind == "masked_fill":
        return call.tensor("input").dtype
    if kind in _GIVES_BOOL:
        return "bool"
    scalars = [_scalar_type(call, name) for name in _OPERANDS.split() if name not in tensors]
    dtypes = [call.tensor(name).dtype for name in tensors if name != "mask"]
    dtype = promoted(dtypes, [scalar for scalar in scalars if scalar])
    if not dtypes and dtype == "f64":
        # These may all be Python numbers.
        return DEFAULT_FLOAT
    # A third argument of a division may be a rounding mode, which keeps integers.
    is_real = kind in _GIVES_FLOAT or (kind in ("div", "divide") and len(call.positional) == 2)
    return DEFAULT_FLOAT if is_real and is_integer(dtype) else dtype


def _elementwise(call: RecordedCall) -> None:
    kind = call.kind.removesuffix("_")
    given = call.present(f"{_OPERANDS} mask")
    require(given and (kind != "where" or len(call.positional) >= 3))
    # A tensor without dimensions is usually a Python number, which the GPU does not read from memory.
    tensors = [name for name in given if call.tensor(name).shape] or given[:1]
    shape = broadcast(*(call.tensor(name).shape for name in tensors))
    dtype = _result_type(call, kind, [name for name in tensors if call.tensor(name).shape])
    settings = {name: call.value(name) for name in ("min", "max", "exponent")}
    if kind == "pow" and "exponent" not in tensors and settings["exponent"] is None:
        # An exponent that was not recorded may be 2, which takes one multiplication.
        settings["exponent"] = 2
    call.aten(kind, tensors, [call.result(shape, dtype)], **settings)


FORMS = {
    kind + in_place: Form(names, _elementwise)
    for names, kinds in _KINDS_BY_OPERANDS.items()
    for kind in kinds.split()
    for in_place in ("", "_")
}
