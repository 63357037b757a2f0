"""Matrix products, plain and quantised."""

from kernelfoundry_gui.estimate.operators.recorded import Form, RecordedCall
from kernelfoundry_gui.estimate.operators.values import broadcast, require
from kernelfoundry_gui.model.operators import Dims


def _shape(call: RecordedCall) -> Dims:
    """Return the shape of `left @ right`, where either may be a vector."""
    left, right = call.tensor("left").shape, call.tensor("right").shape
    require(left[-1] == right[-2:][0])
    columns = right[-1:] if len(right) > 1 else ()
    return (*broadcast(left[:-2], right[:-2]), *left[-2:-1], *columns)


def _product(call: RecordedCall) -> None:
    dtype = "i32" if call.kind == "_int_mm" else call.tensor("left").dtype
    result = call.result(_shape(call), dtype)
    if "bias" in call.arguments and call.value("beta") != 0:
        require(broadcast(call.tensor("bias").shape, result.shape) == result.shape)
        call.aten("addmm", ["bias", "left", "right"], [result])
    else:
        call.aten("matmul", ["left", "right"], [result])


def _linear(call: RecordedCall) -> None:
    source, weight = call.tensor("input"), call.tensor("weight")
    require(source.shape[-1] == weight.shape[-1] and len(weight.shape) <= 2)
    result = call.result((*source.shape[:-1], *weight.shape[:-1]), source.dtype)
    call.aten("linear", call.present("input weight bias"), [result])


def _scaled(call: RecordedCall) -> None:
    result = call.result(_shape(call), call.tensor("left").dtype)
    operands = call.present("left right bias left_scale right_scale")
    call.aten("linear" if "bias" in operands else "matmul", operands, [result])


def _packed(call: RecordedCall) -> None:
    """Cost a product with packed weights. Their layout differs by device, so the scales give the width."""
    source, scales = call.tensor("input"), call.tensor("scales")
    per_byte, columns = (1, scales.elements) if "int8" in call.kind else (2, scales.shape[1])
    require(call.tensor("weight").bytes * per_byte == columns * source.shape[-1])
    result = call.result((*source.shape[:-1], columns), source.dtype)
    call.aten("matmul", call.present("input weight scales zeros"), [result])


FORMS = {
    **dict.fromkeys(("mm", "bmm", "matmul", "mv", "dot", "vdot", "_int_mm"), Form("left right", _product)),
    **dict.fromkeys(
        ("addmm", "addmm_", "baddbmm", "baddbmm_", "addmv", "addmv_", "_addmm_activation"),
        Form("bias left right beta", _product),
    ),
    "linear": Form("input weight bias", _linear),
    "_scaled_mm": Form("left right left_scale right_scale bias result_scale dtype", _scaled),
    "_weight_int8pack_mm": Form("input weight scales", _packed),
    **dict.fromkeys(
        ("_weight_int4pack_mm", "_weight_int4pack_mm_for_cpu", "_weight_int4pack_mm_with_scales_and_zeros"),
        Form("input weight group scales zeros", _packed),
    ),
}
