"""The operators' costs agree with what real PyTorch recorded, and with TraceLens on real traces."""

import ast
import csv
import gzip
import json
import math

import pytest

from kernelfoundry_gui.estimate import operator_graph
from kernelfoundry_gui.estimate.operators import FORMS
from kernelfoundry_gui.estimate.program import bits
from tests.estimate.recorded import KEYS, PYTORCH, cost, traced

ROWS = PYTORCH["model"] + PYTORCH["others"]
NOT_COSTED = {
    "cat",
    *("_unsafe_view", "ones_like", "new_zeros", "new_empty_strided", "scatter_add", "slice_backward"),
    "_convert_weight_to_int4pack_for_cpu",
}
TYPES = {
    **{"float32": "f32", "float16": "f16", "bfloat16": "bf16", "float8_e4m3fn": "f8e4m3fn"},
    **{"int64": "i64", "int32": "i32", "bool": "bool"},
}
TRACES = ("h100-bert-small", "mi300-bert-small", "mi300-compiled-block")


def kind(row):
    return row["name"].removeprefix("aten::")


COSTED = [row for row in ROWS if kind(row) not in NOT_COSTED]


def needed_flops(row):
    """Return flop_counter's figure, less the work that it counts and no kernel needs."""
    flops, values = row["flops"], row["Concrete Inputs"]
    if "attention" in kind(row) and "True" in values:
        positions = row["Input Dims"][0][2]
        return flops * (positions + 1) / (2 * positions)
    if kind(row) == "convolution_backward" and (groups := int(values[9])) > 1:
        assert values[10].startswith("[True, True")
        return flops * 2 / (1 + groups)
    return flops


def test_every_recorded_operator_is_costed_but_for_a_few():
    assert {kind(row) for row in ROWS if operator_graph(traced(row)) is None} == NOT_COSTED


@pytest.mark.parametrize("row", [row for row in ROWS if row["flops"]], ids=kind)
def test_matrix_flops_agree_with_flop_counter(row):
    assert cost(traced(row)).matrix_flops == needed_flops(row)


def test_the_whole_model_agrees_with_flop_counter_forward_and_backward():
    rows = [row for row in PYTORCH["model"] if kind(row) not in NOT_COSTED and "attention" not in kind(row)]
    counted_in_excess = sum(row["flops"] - needed_flops(row) for row in rows if row["flops"])
    total = sum(cost(traced(row)).matrix_flops * row["calls"] for row in rows)
    assert total + counted_in_excess == PYTORCH["model_flops_without_attention"]


@pytest.mark.parametrize("row", COSTED, ids=kind)
def test_inferred_results_are_the_real_ones(row):
    graph, results = operator_graph(traced(row)), row["results"]
    dtype, _, shape = graph.nodes[0].result.partition("[")
    assert dtype == TYPES[results[0][1]]
    assert [n for n in json.loads(f"[{shape}") if n != 1] == [n for n in results[0][0] if n != 1]
    if not kind(row).startswith("index_") or not kind(row).endswith("_"):
        saves_statistics = ("norm" in kind(row) or "attention" in kind(row)) and "backward" not in kind(row)
        written = results[:1] if saves_statistics else results
        assert graph.write_bytes == sum(math.prod(dims) * bits(TYPES[name]) // 8 for dims, name in written)


SPELLINGS = {
    "grad": "grad_out grad_out_ grad_output",
    "input": "self",
    "mask": "attn_mask attn_bias bias",
    "causal": "is_causal custom_mask_type",
    "output": "out",
    "wanted": "output_mask grad_input_mask",
    "starts": "cum_seq_q cu_seqlens_q",
    "key_lengths": "seqused_k seqlen_k",
    "pages": "block_table",
    "left": "window_size_left",
    "right": "window_size_right",
    "window": "window_size",
    "shape": "normalized_shape",
}


@pytest.mark.parametrize(("name", "schema"), [one for one in PYTORCH["schemas"] if one[0] in FORMS])
def test_arguments_are_read_from_their_places_in_the_real_schema(name, schema):
    ours, real = FORMS[name].names.split(), schema.split()
    assert len(ours) <= len(real)
    for mine, theirs in zip(ours, real, strict=False):
        assert mine in ("_", theirs) or theirs in SPELLINGS[mine].split()


def tracelens(shared, trace, table):
    with (shared / "traces" / trace / "tracelens" / table).open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            lists = {key: ast.literal_eval(row[f"{key}_first"]) for key in KEYS}
            flops, moved = float(row["GFLOPS_first"]) * 1e9, float(row["Data Moved (MB)_first"]) * 2**20
            yield traced({"name": row["name"], **lists}), round(flops), round(moved)


def operators_of(shared, trace, *names):
    events = json.loads(gzip.decompress((shared / "traces" / trace / "trace.json.gz").read_bytes()))
    return [{"name": one["name"], **one["args"]} for one in events["traceEvents"] if one["name"] in names]


@pytest.mark.parametrize("trace", TRACES)
def test_gemms_agree_with_tracelens(shared, trace):
    rows = list(tracelens(shared, trace, "GEMM.csv"))
    assert len(rows) >= 3
    for operator, flops, moved in rows:
        assert (cost(operator).flops, cost(operator).compulsory_bytes) == (flops, moved)


@pytest.mark.parametrize("trace", TRACES)
def test_gemms_agree_with_the_answers(shared, trace):
    answers = json.loads((shared / "traces" / trace / "answers.json").read_text(encoding="utf-8"))["gemms"]
    rows = operators_of(shared, trace, "aten::mm", "aten::addmm")
    assert len(answers) >= 3
    for answer in answers:
        estimate = cost(traced(next(row for row in rows if row["Input Dims"] == answer["dims"])))
        assert estimate.matrix_flops == answer["flop_per_call"]
        assert estimate.vector_flops == answer["bias_flop_per_call"]
        assert estimate.compulsory_bytes == answer["bytes_per_call"]


@pytest.mark.parametrize("trace", TRACES)
def test_attention_agrees_with_tracelens_in_both_layouts(shared, trace):
    ((outer, flops, moved),) = tracelens(shared, trace, "SDPA_fwd.csv")
    inner = traced(operators_of(shared, trace, "aten::_flash_attention_forward")[0])
    for operator in (outer, inner):
        assert (cost(operator).matrix_flops, cost(operator).compulsory_bytes) == (flops, moved)
