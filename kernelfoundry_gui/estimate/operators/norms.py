"""Norms and softmax, forward and backward. Statistics that are saved for the backward pass are left out."""

from kernelfoundry_gui.estimate.operators.recorded import Form, RecordedCall
from kernelfoundry_gui.estimate.operators.values import require
from kernelfoundry_gui.estimate.program import Tensor
from kernelfoundry_gui.model.operators import Dims


def _normalized_shape(call: RecordedCall) -> Dims:
    shape = call.integers("shape")
    require(call.tensor("input").shape[-len(shape) :] == shape)
    return shape


def _over_rows(call: RecordedCall) -> None:
    operands = call.present("input weight bias")
    call.aten(call.kind, operands, [call.tensor("input")], normalized_shape=_normalized_shape(call))


def _over_groups(call: RecordedCall) -> None:
    operands = call.present("input weight bias")
    call.aten("group_norm", operands, [call.tensor("input")], num_groups=call.integer("groups"))


def _over_batch(call: RecordedCall) -> None:
    training = call.value("training") == 1
    operands = call.present("input weight bias" if training else "input weight bias mean variance")
    call.aten("batch_norm", operands, [call.tensor("input")], training=training)


def _norm_backward(call: RecordedCall) -> None:
    grad, source = call.tensor("grad"), call.tensor("input")
    require(grad.shape == source.shape)
    of_input, of_weight, *of_bias = call.integers("wanted")
    shape = _normalized_shape(call) if "shape" in call.arguments else source.shape[1:2]
    parameter = Tensor.of(shape, (call.tensor("weight") if call.present("weight") else source).dtype)
    stored_statistics = "training" in call.arguments and call.value("training") != 1
    statistics = [] if stored_statistics else call.present("mean rstd")
    if of_input and stored_statistics:
        call.apply("arithmetic", call.present("grad weight"), [source])
    elif of_input:
        rule = "rms_norm_backward" if "rms" in call.kind else "layer_norm_backward"
        call.apply(rule, call.present("grad input weight") + statistics, [source])
    if of_weight:
        call.apply("weighted_sum", ["grad", "input", *statistics], [parameter])
    if any(of_bias):
        call.apply("reduce", ["grad"], [parameter])


def _softmax(call: RecordedCall) -> None:
    source = call.tensor("input")
    result = call.result(source.shape, "f32" if call.value("to_float") == 1 else source.dtype)
    call.aten(call.kind, ["input"], [result], dim=call.integer("dim"))


def _softmax_backward(call: RecordedCall) -> None:
    grad = call.tensor("grad")
    require(grad.shape == call.tensor("output").shape)
    call.aten(call.kind, ["grad", "output"], [call.result(grad.shape, grad.dtype)], dim=call.integer("dim"))


FORMS = {
    **dict.fromkeys(("layer_norm", "native_layer_norm"), Form("input shape weight bias", _over_rows)),
    **dict.fromkeys(("rms_norm", "_fused_rms_norm"), Form("input shape weight", _over_rows)),
    "group_norm": Form("input groups weight bias", _over_groups),
    "native_group_norm": Form("input weight bias _ _ _ groups", _over_groups),
    **dict.fromkeys(
        (
            "batch_norm",
            "native_batch_norm",
            "_native_batch_norm_legit",
            "cudnn_batch_norm",
            "miopen_batch_norm",
        ),
        Form("input weight bias mean variance training", _over_batch),
    ),
    "_native_batch_norm_legit_no_training": Form("input weight bias mean variance", _over_batch),
    "native_layer_norm_backward": Form("grad input shape mean rstd weight _ wanted", _norm_backward),
    "_fused_rms_norm_backward": Form("grad input shape rstd weight wanted", _norm_backward),
    "native_group_norm_backward": Form("grad input mean rstd weight _ _ _ _ wanted", _norm_backward),
    "native_batch_norm_backward": Form("grad input weight _ _ mean rstd training _ wanted", _norm_backward),
    **dict.fromkeys(("softmax", "log_softmax", "_safe_softmax"), Form("input dim dtype", _softmax)),
    **dict.fromkeys(("_softmax", "_log_softmax"), Form("input dim to_float", _softmax)),
    **dict.fromkeys(
        ("_softmax_backward_data", "_log_softmax_backward_data"),
        Form("grad output dim dtype", _softmax_backward),
    ),
}
