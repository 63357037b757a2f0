"""Convolutions, forward and backward."""

from kernelfoundry_gui.estimate.aten import convolution_taps
from kernelfoundry_gui.estimate.operators.recorded import Form, RecordedCall
from kernelfoundry_gui.estimate.operators.values import require
from kernelfoundry_gui.estimate.program import Tensor
from kernelfoundry_gui.model.operators import Dims


def _per_axis(call: RecordedCall, name: str, rank: int) -> Dims:
    values = call.integers(name)
    return values * rank if len(values) == 1 else values


def _is_transposed(call: RecordedCall) -> bool:
    return "transposed" in call.arguments and bool(call.integer("transposed"))


def _result(call: RecordedCall) -> Tensor:
    source = call.tensor("input")
    batch, channels, *sizes = source.shape
    first, second, *kernel = call.tensor("weight").shape
    rank, groups = len(sizes), call.integer("groups")
    steps = (_per_axis(call, name, rank) for name in ("stride", "padding", "dilation"))
    axes = [
        (size, stride, dilation * (taps - 1) + 1 - 2 * padding)
        for size, taps, stride, padding, dilation in zip(sizes, kernel, *steps, strict=True)
    ]
    if _is_transposed(call):
        require(channels == first)
        extras = zip(axes, _per_axis(call, "output_padding", rank), strict=True)
        grown = ((size - 1) * stride + reach + extra for (size, stride, reach), extra in extras)
        return call.result((batch, second * groups, *grown), source.dtype)
    require(channels == second * groups)
    shrunk = ((size - reach) // stride + 1 for size, stride, reach in axes)
    return call.result((batch, first, *shrunk), source.dtype)


def _forward(call: RecordedCall) -> None:
    operands, groups = call.present("input weight bias"), call.integer("groups")
    call.aten("convolution", operands, [_result(call)], transposed=_is_transposed(call), groups=groups)


def _backward(call: RecordedCall) -> None:
    """Cost the gradients that are wanted. Those of the input and the weight each take the forward's taps."""
    grad, source, weight = map(call.tensor, ("grad", "input", "weight"))
    require(grad.shape == _result(call).shape)
    taps, share = convolution_taps(source, weight, grad, _is_transposed(call), call.integer("groups"))
    of_input, of_weight, of_bias = call.integers("wanted")
    if of_input:
        call.apply("dot", ["grad", "weight"], [source], taps)
    if of_weight:
        call.apply("dot", ["input", "grad"], [weight], taps, share)
    if of_bias:
        call.apply("reduce", ["grad"], [Tensor.of(grad.shape[1:2], grad.dtype)])


_GEOMETRY = "stride padding dilation transposed output_padding groups"
FORMS = {
    **dict.fromkeys(
        ("convolution", "_convolution", "convolution_overrideable"),
        Form(f"input weight bias {_GEOMETRY}", _forward),
    ),
    **dict.fromkeys(
        ("conv1d", "conv2d", "conv3d"), Form("input weight bias stride padding dilation groups", _forward)
    ),
    **dict.fromkeys(
        ("mkldnn_convolution", "miopen_convolution"),
        Form("input weight bias padding stride dilation groups", _forward),
    ),
    "cudnn_convolution": Form("input weight padding stride dilation groups", _forward),
    "convolution_backward": Form(f"grad input weight _ {_GEOMETRY} wanted", _backward),
    "convolution_backward_overrideable": Form(f"grad input weight {_GEOMETRY} wanted", _backward),
}
