"""Real exports from JAX, torch and TVM, against figures that were worked out apart from this code."""

import json
from functools import cache

import pytest

from kernelfoundry_gui.estimate import read_graph
from tests.estimate.helpers import by_name, on_b580

MODULES = """attention batched_matmul conv_grouped_strided decode_gemv_q4 diamond gather_scatter_sort layernorm
    matmul_bf16 scan_matmul softmax""".split()  # noqa: SIM905


@cache
def estimate(shared, name):
    if name.endswith(".mlir"):
        pytest.importorskip("jaxlib")
    return on_b580(read_graph(shared / "graphs" / name))


def expected(shared, module):
    return json.loads((shared / "graphs/stablehlo/expected.json").read_text())["modules"][module]


@pytest.mark.parametrize("module", MODULES)
def test_matrix_flops_and_compulsory_bytes(shared, module):
    result, known = estimate(shared, f"stablehlo/{module}.mlir"), expected(shared, module)
    # 1,024 rows are gathered, and as many read and written by the scatter; the sort reads and writes all.
    touched = 3 * 1024 * 256 * 4 + 1024 * 4 + 2 * 64 * 1024 * 4
    assert result.matrix_flops == known["dot_conv_flops"]
    assert result.compulsory_bytes == (
        touched if module == "gather_scatter_sort" else known["compulsory_bytes"]
    )
    assert not result.partial
    assert result.floor_ns <= result.unfused_ns


@pytest.mark.parametrize("module", ["attention", "decode_gemv_q4", "diamond", "layernorm", "softmax"])
def test_all_operations_agree_with_xla(shared, module):
    result, xla = estimate(shared, f"stablehlo/{module}.mlir"), expected(shared, module)["xla"]
    assert result.flops + result.integer_ops + result.conversions == pytest.approx(xla["flops"], rel=1e-6)
    assert result.transcendentals == xla["transcendentals"]


def test_diamond_metrics(shared):
    result, known = estimate(shared, "stablehlo/diamond.mlir"), expected(shared, "diamond")
    assert list(result.critical_path) == known["graph"]["critical_path"]
    assert (len(result.ops), result.depth, result.width) == (5, 4, 1.25)
    assert result.unfused_bytes == known["xla"]["bytes_accessed"]


def test_a_scan_is_one_node_with_all_its_trips(shared):
    result = estimate(shared, "stablehlo/scan_matmul.mlir")
    assert [op.kind for op in result.ops] == ["while"]
    assert result.op_counts["dot_general"] == 12
    assert result.transcendentals == 12 * 64 * 512


def test_a_comparator_is_no_part_of_the_graph(shared):
    result = estimate(shared, "stablehlo/gather_scatter_sort.mlir")
    assert result.op_counts["compare"] == 2
    ops = by_name(result)
    assert (ops["%6"].bytes, ops["%13"].bytes) == (2_101_248, 3_149_824)
    assert (ops["%14/%0"].flops, ops["%14/%0"].bytes) == (64 * 1024 * 10, 524_288)


def test_mlp(shared):
    result = estimate(shared, "torch/mlp.pt2")
    assert result.matrix_flops == 2 * 128 * (32 * 64 + 64 * 16)
    assert result.compulsory_bytes == 4 * (128 * 32 + 32 * 64 + 64 + 64 * 16 + 16 + 128 * 16)
    assert result.critical_path == ("linear", "relu", "linear_1")


@pytest.mark.parametrize("name", ["mixed", "mixed_dynamic"])
def test_mixed_archives_are_fully_costed(shared, name):
    result = estimate(shared, f"torch/{name}.pt2")
    convolution, linear, causal = 3 * 8 * 36 * 18, 3 * 8 * 16 * 36, 3 * (8 * 9 // 2) * 16
    assert result.matrix_flops == 2 * (convolution + linear + causal)
    assert (result.not_costed, result.partial) == ((), False)
    assert [("hints" in w and "s77 = 3" in w) for w in result.warnings] == [True] * (name == "mixed_dynamic")


@pytest.mark.parametrize(
    ("name", "launch", "problems"),
    [
        ("gemv_broken", "256 groups of 16×16", [("unbound-epilogue", 41)]),
        ("gemv_fixed", "256 groups of 16×16", []),
        ("broadcast_broken", "16 groups of 16×16", [("axis-bound-twice", 42)]),
        ("broadcast_fixed", "16 groups of 16×16", []),
    ],
)
def test_schedules(shared, name, launch, problems):
    schedule = read_graph(shared / f"graphs/tvm/{name}.tvmscript")
    assert list(map(str, schedule.launches)) == [launch]
    assert [(problem.id, problem.line) for problem in schedule.problems] == problems
