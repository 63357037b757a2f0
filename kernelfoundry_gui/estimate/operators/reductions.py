"""Reductions, scans and sorting."""

from kernelfoundry_gui.estimate.operators.recorded import Form, RecordedCall
from kernelfoundry_gui.estimate.operators.values import axis_of, require, resized
from kernelfoundry_gui.estimate.program import Tensor, is_integer
from kernelfoundry_gui.model.operators import Dims

_ACCUMULATING = ("sum", "prod", "cumsum", "cumprod")
_FIXED_TYPES = {"argmax": "i64", "argmin": "i64", "any": "bool", "all": "bool"}


def _has_axes(call: RecordedCall) -> bool:
    """Tell the overload with axes from that over everything, whose second argument is a type or a flag."""
    return sum(1 for one in call.positional[1:] if not one.dtype) >= 2 and call.value("dim") not in (None, ())


def _reduced_shape(call: RecordedCall) -> Dims:
    shape = call.tensor("input").shape
    if not _has_axes(call):
        return ()
    axes = {axis_of(shape, dim) for dim in call.integers("dim")}
    return tuple(size for axis, size in enumerate(shape) if axis not in axes)


def _result(call: RecordedCall, shape: Dims) -> Tensor:
    dtype = call.tensor("input").dtype
    widened = "i64" if call.kind in _ACCUMULATING and is_integer(dtype) else dtype
    return call.result(shape, _FIXED_TYPES.get(call.kind, widened))


def _reduction(call: RecordedCall) -> None:
    result = _result(call, _reduced_shape(call))
    call.aten(call.kind, ["input"], [result] * (2 if call.kind == "var_mean" else 1))


def _extremum(call: RecordedCall) -> None:
    source = call.tensor("input")
    # The overload for two tensors leaves its work to `maximum` or `minimum`.
    require(not call.present("dim"))
    values = call.result(_reduced_shape(call), source.dtype)
    indices = [Tensor.of(values.shape, "i64")] if _has_axes(call) else []
    call.aten(call.kind, ["input"], [values, *indices])


def _scan(call: RecordedCall) -> None:
    call.aten(call.kind, ["input"], [_result(call, call.tensor("input").shape)], dim=call.integer("dim"))


def _top(call: RecordedCall) -> None:
    source = call.tensor("input")
    values = Tensor.of(resized(source.shape, call.integer("dim"), call.integer("count")), source.dtype)
    require(values.elements <= source.elements)
    call.aten("topk", ["input"], [values, Tensor.of(values.shape, "i64")])


def _sort(call: RecordedCall) -> None:
    source = call.tensor("input")
    # One overload has `stable` before the axis.
    dim = call.integer("second" if type(call.value("second")) is int else "third")
    call.aten("sort", ["input"], [source, Tensor.of(source.shape, "i64")], dim=dim)


FORMS = {
    **dict.fromkeys(("sum", "mean", "prod"), Form("input dim _ dtype", _reduction)),
    **dict.fromkeys(
        ("amax", "amin", "argmax", "argmin", "any", "all", "var", "std", "var_mean", "logsumexp"),
        Form("input dim", _reduction),
    ),
    **dict.fromkeys(("linalg_vector_norm", "norm"), Form("input _ dim", _reduction)),
    **dict.fromkeys(("max", "min"), Form("input dim", _extremum)),
    **dict.fromkeys(("cumsum", "cumprod"), Form("input dim dtype", _scan)),
    "topk": Form("input count dim", _top),
    "sort": Form("input second third", _sort),
}
