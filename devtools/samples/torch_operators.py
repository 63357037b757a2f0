"""ATen operators on an Arc B580, each timed from the FLOPs and bytes that it needs."""

from devtools.samples.gpus import B580
from devtools.samples.torch_calls import BF16, FLOAT, LONG, Call, Kernel, tensor

LAUNCH_FLOOR_US = 2.5
# XMX multiplies bf16, and the vector engines multiply float32.
_FLOPS_PER_US = {BF16: 116.7e6, FLOAT: 14.59e6}
_BYTES_PER_US = 1000 * B580.dram_gb_per_s
_DTYPE_NUMBERS = {FLOAT: 6, BF16: 15}
_XPU = "at::native::xpu::"


def timed(name, tensors, memory_share, flops=0, compute_share=1):
    """Return a kernel that moves each tensor once and reaches the given shares of its two roofs."""
    memory_us = sum(one.bytes for one in tensors) / (_BYTES_PER_US * memory_share)
    compute_us = flops and flops / (_FLOPS_PER_US[tensors[0].dtype] * compute_share)
    return Kernel(name, LAUNCH_FLOOR_US + max(memory_us, compute_us))


def _product(name, left, right):
    result = tensor(*left.dims[:-1], right.dims[-1], dtype=left.dtype)
    flops = 2 * result.elements * left.dims[-1]
    return Call(name, (left, right), (timed("gemm_kernel", (left, right, result), 0.88, flops, 0.78),))


def mm(left, right):
    return _product("aten::mm", left, right)


def bmm(left, right):
    return _product("aten::bmm", left, right)


def linear(source, weight):
    rows = tensor(source.elements // source.dims[-1], source.dims[-1], dtype=source.dtype)
    matmul = Call("aten::matmul", (source, weight.transposed()), (mm(rows, weight.transposed()),))
    return Call("aten::linear", (source, weight, None), (matmul,))


def _elementwise_name(functor, dtype, operands):
    return (
        f"{_XPU}VectorizedElementwiseKernel<8, {_XPU}{functor}Functor<{dtype}>, "
        f"at::detail::Array<char*, {operands}>, TrivialOffsetCalculator<{operands - 1}, unsigned int> >"
    )


def elementwise(name, *arguments, result=None):
    """The result is like the first argument unless it is given."""
    result = result or tensor(*arguments[0].dims, dtype=arguments[0].dtype)
    tensors = (*(one for one in arguments if hasattr(one, "dims")), result)
    kernel_name = _elementwise_name(name.strip("_").title(), result.dtype, len(tensors))
    return Call(f"aten::{name}", arguments, (timed(kernel_name, tensors, 0.84),))


def copy(target, source):
    kernel = timed(_elementwise_name("CopyScalar", target.dtype, 2), (target, source), 0.8)
    return Call("aten::copy_", (target, source, False), (kernel,))


def cast(source, dtype):
    arguments = (source, _DTYPE_NUMBERS[dtype], False, False, None)
    return Call("aten::to", arguments, (copy(tensor(*source.dims, dtype=dtype), source),))


def cat(parts, axis):
    name = f"{_XPU}CatArrayBatchedCopyKernelFunctor<{parts[0].dtype}, unsigned int, {len(parts[0].dims)}>"
    return Call("aten::cat", (parts, axis), (timed(name, parts * 2, 0.7),))


def _row_reduction(name, arguments, dtype):
    source = arguments[0]
    kernel_name = (
        f"{_XPU}ReduceKernel<1, {_XPU}ReduceOp<{source.dtype}, {_XPU}{name.title()}Ops<float>, "
        f"unsigned int, {dtype}, 4> >"
    )
    result = tensor(*source.dims[:-1], 1, dtype=dtype)
    return Call(f"aten::{name}", arguments, (timed(kernel_name, (source, result), 0.72),))


def mean(source):
    return _row_reduction("mean", (source, [-1], True, None), source.dtype)


def argmax(source):
    return _row_reduction("argmax", (source, -1, False), LONG)


def softmax(source):
    name = f"{_XPU}impl::DispatchSoftmaxForwardKernelFunctor<4, {source.dtype}, float, unsigned int, 32>"
    return Call("aten::_softmax", (source, -1, False), (timed(name, (source, source), 0.68),))


def embedding(table, indices):
    rows = tensor(indices.elements, table.dims[1], dtype=table.dtype)
    name = f"{_XPU}IndexKernel<{_XPU}IndexSelectScalarFunctor<{table.dtype}>, long, unsigned int>"
    kernel = timed(name, (rows, rows, indices), 0.6)
    select = Call("aten::index_select", (table, 0, tensor(indices.elements, dtype=LONG)), (kernel,))
    return Call("aten::embedding", (table, indices, -1, False, False), (select,))


def fused_rms_norm(source, weight, epsilon):
    name = f"{_XPU}VectorizedLayerNormKernelFunctor<{source.dtype}, float, true>"
    arguments = (source, list(weight.dims), weight, epsilon)
    fused = Call("aten::_fused_rms_norm", arguments, (timed(name, (source, weight, source), 0.8),))
    return Call("aten::rms_norm", arguments, (fused,))


def fused_attention(query, key, value, causal):
    """The tensors are [batch, heads, tokens, head size]. A causal mask halves the work."""
    flops = (2 if causal else 4) * query.elements * key.dims[2]
    kernel = timed("micro_sdpa", (query, key, value, query), 0.55, flops, 0.42)
    arguments = (query, key, value, None, 0.0, causal, False, None)
    return Call("aten::_scaled_dot_product_fused_attention_overrideable", arguments, (kernel,))
