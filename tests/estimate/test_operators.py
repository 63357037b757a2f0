"""The cost of one recorded call, worked out by hand."""

import math
import random
from dataclasses import replace

import pytest

from kernelfoundry_gui.estimate import operator_graph
from kernelfoundry_gui.estimate.operators import FORMS
from kernelfoundry_gui.model.operators import Argument, Operator
from tests.estimate.helpers import DRAM, XMX_FP16, on_b580
from tests.estimate.recorded import PYTORCH, call, cost, tensor, traced

X, ROW, STATISTIC = tensor(10, 64), tensor(64), tensor(10, 1, dtype="f32")
N = 640
IMAGE, CHANNELS = tensor(2, 8, 5, 8), tensor(8)
INDEX = tensor(3, dtype="i64")
QUERY, KEY = tensor(2, 8, 16, 32), tensor(2, 2, 16, 32)
PER_SCORE = 4 * 32
ONE_BY_ONE = (tensor(1, 4, 8, 8), tensor(6, 4, 1, 1))
GEOMETRY = ([2, 2], [0, 0], [1, 1], False, [0, 0], 1)


def name_of(value):
    return value.name if isinstance(value, Operator) else None


def flash(query, key, causal=False, starts=None, left=None):
    rest = (starts, starts, 16, 16, 0.0, causal, False, None, left, None)
    return call("_flash_attention_forward", query, key, key, *rest)


@pytest.mark.parametrize(
    ("operator", "read", "written"),
    [
        (call("add", X, ROW, 1), 2 * N + 128, 2 * N),
        (call("add", X, tensor(10, 64, strides=(0, 1)), 1), 2 * N + 128, 2 * N),
        (call("add", X, X, 1, X), 4 * N, 2 * N),
        (call("add", X, tensor(10, 64, dtype="f32"), 1), 6 * N, 4 * N),
        (call("add_", X, tensor(10, 64, dtype="f32"), 1), 6 * N, 2 * N),
        (call("mul", X, tensor(dtype="f64")), 2 * N, 2 * N),
        (call("gt", X, 0), 2 * N, N),
        (call("masked_fill_", X, tensor(64, dtype="bool"), tensor(dtype="f32")), 2 * N + 64, 2 * N),
        (call("silu_backward", X, X), 4 * N, 2 * N),
        (call("copy_", X, tensor(10, 64, dtype="f32"), False), 4 * N, 2 * N),
        (call("copy_", X, tensor(10, 64, strides=(0, 0)), False), 2, 2 * N),
        (call("clone", tensor(10, 4, strides=(1, 1)), None), 2 * 13, 2 * 40),
        (call("fill_", X, 1.5), 0, 2 * N),
        (call("embedding", tensor(1000, 64), INDEX, -1, False, False), 3 * 128 + 24, 3 * 128),
        (call("index_select", tensor(2, 64), 0, INDEX), 2 * 128 + 24, 3 * 128),
        (call("gather", X, 1, tensor(10, 2, dtype="i64"), False), 40 + 160, 40),
        (call("embedding_dense_backward", tensor(3, 64), INDEX, 1000, -1, False), 384 + 24, 128_000),
        (call("index_copy_", X, 0, INDEX, tensor(3, 64)), 384 + 24, 384),
        (call("index_add_", X, 0, INDEX, tensor(3, 64), 1), 2 * 384 + 24, 384),
        (call("sum", X, [-1], True, None), 2 * N, 20),
        (call("sum", X, 6), 2 * N, 2),
        (call("_softmax", X, -1, True), 2 * N, 4 * N),
        (call("_fused_rms_norm", X, [64], ROW, 1e-6), 2 * N + 128, 2 * N),
        (call("_fused_rms_norm_backward", X, X, [64], STATISTIC, ROW, [True, False]), 4 * N + 168, 2 * N),
        (call("_fused_rms_norm_backward", X, X, [64], STATISTIC, ROW, [False, True]), 4 * N + 40, 128),
        (call("native_batch_norm", IMAGE, *[CHANNELS] * 4, False, 0.1, 1e-5), 2 * N + 64, 2 * N),
        (
            call(
                "native_batch_norm_backward", IMAGE, IMAGE, *[CHANNELS] * 5, False, 0.1, [True, False, False]
            ),
            2 * N + 16,
            2 * N,
        ),
        (call("addmm", tensor(10, 10), X, tensor(64, 10), 0, 1), 4 * N, 200),
        (call("bmm", tensor(5, 10, 64), tensor(5, 64, 10, strides=(0, 10, 1))), 12 * N, 1000),
        (call("convolution_overrideable", *ONE_BY_ONE, None, *GEOMETRY), 2 * 64 + 48, 2 * 96),
        (
            call("convolution_backward_overrideable", tensor(1, 6, 4, 4), *ONE_BY_ONE, *GEOMETRY, [0, 1, 0]),
            2 * 96 + 2 * 64,
            48,
        ),
        (call("scaled_dot_product_attention", QUERY, KEY, KEY, None, 0.0, False), 16384 + 8192, 16384),
        (
            call(
                "scaled_dot_product_attention",
                QUERY,
                KEY,
                KEY,
                tensor(8, 16, 16, strides=(0, 16, 1)),
                0.0,
                False,
            ),
            16384 + 8192 + 512,
            16384,
        ),
    ],
    ids=name_of,
)
def test_bytes(operator, read, written):
    graph = operator_graph(operator)
    assert (graph.read_bytes, graph.write_bytes) == (read, written)


@pytest.mark.parametrize(
    ("operator", "flops", "transcendentals"),
    [
        (call("pow", X, 2), N, 0),
        (call("pow", X, 0.3), 0, N),
        (call("clamp", X, 0, None), N, 0),
        (call("gelu_backward", X, X, None), 4 * N, N),
        (call("_softmax", X, -1, False), 4 * N - 20, N),
        (call("_softmax_backward_data", X, X, 0, 15), 4 * N - 64, 0),
        (call("_log_softmax_backward_data", X, X, 1, 15), 3 * N - 10, N),
        (call("native_layer_norm", X, [64], ROW, ROW, 1e-5), 7 * N + 10, 10),
        (
            call("native_layer_norm_backward", X, X, [64], STATISTIC, STATISTIC, ROW, ROW, [True] * 3),
            7 * N + (2 * N - 64) + (N - 64),
            0,
        ),
    ],
    ids=name_of,
)
def test_vector_work(operator, flops, transcendentals):
    assert (cost(operator).flops, cost(operator).transcendentals) == (flops, transcendentals)


@pytest.mark.parametrize(
    ("operator", "flops"),
    [
        (call("linear", tensor(3, 10, 64), tensor(7, 64), None), 2 * 30 * 7 * 64),
        (call("matmul", tensor(3, 1, 10, 64), tensor(5, 64, 7)), 2 * 15 * 70 * 64),
        (call("matmul", ROW, tensor(5, 64, 7)), 2 * 35 * 64),
        (flash(tensor(2, 16, 8, 32), tensor(2, 20, 2, 32)), 16 * 16 * 20 * PER_SCORE),
        (flash(tensor(2, 16, 8, 32), tensor(2, 16, 2, 32), True), 16 * 136 * PER_SCORE),
        (flash(tensor(2, 16, 8, 32), tensor(2, 4, 2, 32), True), 16 * 10 * PER_SCORE),
        (call("_scaled_dot_product_fused_attention_overrideable", QUERY, KEY, KEY), 16 * 136 * PER_SCORE),
    ],
    ids=name_of,
)
def test_matrix_work(operator, flops):
    assert cost(operator).matrix_flops == flops


def test_packed_weights_are_read_packed_and_multiplied_in_the_activations_type():
    weight, scales, zeros = tensor(4096, 512, dtype="i32"), tensor(32, 4096), tensor(32, 4096, dtype="i8")
    estimate = cost(
        call("_weight_int4pack_mm_with_scales_and_zeros", tensor(1, 4096), weight, 128, scales, zeros)
    )
    assert estimate.graph.least_work == {("matrix", "bf16"): 2 * 4096**2}
    assert estimate.floor_ns == pytest.approx((4096**2 / 2 + 3 * 32 * 4096 + 4 * 4096) / DRAM)


@pytest.mark.parametrize(
    "operator",
    [
        Operator("aten::mm"),
        Operator("c10d::allreduce_", (X,)),
        Operator("mylibrary::add", (X, X)),
        Operator("triton_poi_fused_add_0", (X, X)),
        call("mm", X, X),
        call("add", X, tensor(3, 64), 1),
        call("add", X, tensor(0, 1, 1), 1),
        call("relu", tensor(8, dtype="c10::qint8")),
        call("where", tensor(8, dtype="bool")),
        call("cat", Argument(tensors=((10, 64), (2, 64))), 0),
        call("_weight_int4pack_mm", X, tensor(16, 4, dtype="i32"), 32, tensor(2, 16, 2)),
        call("convolution", *ONE_BY_ONE, *[None] * 7),
        flash(QUERY, QUERY, left=4),
        flash(QUERY, QUERY, starts=INDEX),
    ],
    ids=name_of,
)
def test_a_call_without_a_lower_bound_is_not_costed(operator):
    assert operator_graph(operator) is None


def test_a_generated_kernel_costs_what_its_compiler_states():
    kernel = Operator("triton_tem_fused_mm_0", (tensor(8, dtype="f32"), X), 4e9, 1000.4)
    assert (cost(kernel).flops, cost(kernel).compulsory_bytes) == (4e9, 1000)
    assert cost(kernel).floor_ns == pytest.approx(4e9 / XMX_FP16)
    assert cost(replace(kernel, stated_flops=math.nan)).floor_ns == pytest.approx(1000 / DRAM)


def nonsense(rng):
    def dims():
        return tuple(rng.choice((-1, 0, 1, 1, 2, 8, 8, 32, 2**40, 10**400)) for _ in range(rng.randrange(6)))

    values = (
        "",
        "0",
        "-7",
        "True",
        "[]",
        "[0, 0]",
        "[-1]",
        "[1.5]",
        "[[",
        "nan",
        "inf",
        "--1",
        "²",
        "9" * 5000,
    )
    dtype = rng.choice((None, None, "", "f32", "bf16", "bool", "i4", "c64", "c4", "f8e5m2", "f0", "?"))
    lists = rng.choice((None, None, (), (dims(), dims())))
    return Argument(dtype, dims(), rng.choice((None, dims())), rng.choice(values), lists)


def test_nonsense_arguments_never_raise():
    rng, kinds = random.Random(13), sorted(FORMS)
    real = [traced(row) for row in PYTORCH["model"] + PYTORCH["others"]]
    costed = 0
    for _ in range(20_000):
        operator = rng.choice(real)
        arguments = [nonsense(rng) if rng.random() < 0.2 else one for one in operator.arguments]
        arguments = arguments[: rng.choice((None, None, 0, 2))] + [nonsense(rng)] * rng.randrange(2)
        name = rng.choice((operator.name, f"aten::{rng.choice(kinds)}"))
        stated = rng.choice((None, -1.0, 0.2, 5.0, math.inf, math.nan))
        if graph := operator_graph(Operator(name, tuple(arguments), stated, stated)):
            assert 0 < on_b580(graph).floor_ns < math.inf
            costed += 1
    assert 2000 < costed < 18_000
