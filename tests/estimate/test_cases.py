"""Sharded and complex modules, whose counts are worked out by hand."""

import pytest

from kernelfoundry_gui.estimate import read_graph
from tests.estimate.helpers import CASES, FP32, by_name, on_b580, read_text

pytest.importorskip("jaxlib")

MANUAL = (CASES / "manual-computation.mlir").read_text()


def test_a_manual_computation_on_one_device_is_inlined():
    result = on_b580(read_graph(CASES / "manual-computation.mlir"))
    assert (result.matrix_flops, result.compulsory_bytes, result.partial) == (128, 4 * (32 + 16 + 8), False)


def test_one_devices_shard_does_not_pass_for_the_whole(tmp_path):
    head, body = MANUAL.replace('"d"=1', '"d"=2').split("manual_axes")
    head = head.replace("shardings=[<@m, [{}", 'shardings=[<@m, [{"d"}')
    inside, rest = body.split("    } :")
    text = f"{head}manual_axes{inside.replace('<4x', '<2x')}    }} :{rest}"
    result = on_b580(read_text(tmp_path, text))
    assert (result.not_costed, result.partial) == (("manual_computation",), True)


def test_other_sharding_wrappers_hide_no_work(tmp_path):
    v = "tensor<8xf32>"
    text = f"""func.func @main(%a: {v}) -> {v} {{
        %0 = stablehlo.custom_call @SPMDFullToShardShape(%a) : ({v}) -> {v}
        %1 = sdy.named_computation<"twice">(%0) (%x: {v}) {{
            %2 = stablehlo.add %x, %x : {v}
            sdy.return %2 : {v}
        }} : ({v}) -> {v}
        sdy.sharding_group %1 group_id=0 : {v}
        %3 = sdy.propagation_barrier %1 allowed_direction=NONE : {v}
        return %3 : {v} }}"""
    result = on_b580(read_text(tmp_path, text))
    assert (result.vector_flops, result.compulsory_bytes, result.partial) == (8, 64, False)


def test_a_complex_dot_is_four_real_ones_on_the_roof_of_its_parts():
    result = on_b580(read_graph(CASES / "complex-dot.mlir"))
    assert (result.matrix_flops, result.warnings) == (8 * 1024**3, ())
    assert result.floor_ns == pytest.approx(8 * 1024**3 / FP32)


def test_complex_arithmetic_counts_real_operations(tmp_path):
    c, r = "tensor<4x4xcomplex<f32>>", "tensor<4x4xf32>"
    text = f"""func.func @main(%c: {c}, %r: {r}) -> {c} {{
        %sum = stablehlo.add %c, %c : {c}
        %product = stablehlo.multiply %sum, %c : {c}
        %real = stablehlo.convert %r : ({r}) -> {c}
        %scaled = stablehlo.multiply %product, %real : {c}
        %dot = stablehlo.dot %scaled, %real : ({c}, {c}) -> {c}
        return %dot : {c} }}"""
    flops = {name: op.flops for name, op in by_name(on_b580(read_text(tmp_path, text))).items()}
    assert flops == {"%sum": 2 * 16, "%product": 6 * 16, "%real": 0, "%scaled": 2 * 16, "%dot": 4 * 64}
