"""The commands on PyTorch's traces: operators, scopes, and busy and idle time."""

import json
import math

import pytest

from devtools.samples.stories import llm
from kernelfoundry_gui.support.bundled import SAMPLES

LLM = SAMPLES / "llm-pytorch"
B580_BYTES_PER_NS = 456


def named(run, name, shapes):
    return next(one for one in run["operators"] if (one["name"], one["shapes"][:2]) == (name, shapes))


@pytest.mark.parametrize("scope", [None, "prefill", "decode"])
def test_the_samples_scopes_compare_apart(as_json, scope):
    (comparison,) = as_json("compare", LLM, *(["--scope", scope] if scope else []))["comparisons"]
    assert comparison["speedup"] == pytest.approx(llm.speed_up(scope), rel=0.005)
    assert (comparison["speedup"] < 1, comparison["doubts"]) == (scope == "decode", [])
    assert (comparison["custom_iterations_from"], comparison["modelled"]) == ("steps", True)


def test_the_stray_cast_is_what_slows_decode(as_json, cli):
    (comparison,) = as_json("compare", LLM, "--scope", "decode")["comparisons"]
    first = comparison["changes"][0]
    assert (first["name"], first["status"]) == ("aten::copy_ (32000×2048, 32000×2048 f32)", "new")
    assert "--scope takes one of these: 'prefill', 'decode'" in cli("compare", LLM, "--scope", "encode").err


def test_an_operators_floor_follows_from_its_shapes(as_json):
    run = as_json("summary", LLM)["runs"][0]
    weights = llm.VOCABULARY * llm.HIDDEN
    cast = named(run, "aten::copy_", [[llm.VOCABULARY, llm.HIDDEN]] * 2)
    assert (cast["calls"], cast["bytes"]) == (llm.REQUESTS * llm.DECODED_TOKENS, weights * (2 + 4))
    assert cast["floor_ns"] == pytest.approx(weights * 6 / B580_BYTES_PER_NS, rel=1e-3)
    up = named(run, "aten::mm", [[llm.PROMPT_TOKENS, llm.HIDDEN], [llm.HIDDEN, llm.INTERMEDIATE]])
    assert up["flops"] == 2 * llm.PROMPT_TOKENS * llm.HIDDEN * llm.INTERMEDIATE
    assert sum(one["total_ns"] for one in run["operators"]) == pytest.approx(run["total_ns"])


def test_a_join_takes_its_type_from_its_kernels_name(as_json):
    joins = [one for one in as_json("summary", LLM)["runs"][0]["operators"] if one["name"] == "aten::cat"]
    assert joins
    for one in joins:
        assert (one["flops"], one["bytes"]) == (0, 2 * 2 * sum(map(math.prod, one["shapes"][0])))


def test_the_report_has_the_changes_the_operators_and_the_scopes(cli, tmp_path):
    assert cli("report", LLM, "-o", tmp_path / "r.html").code == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    for text in ("Largest changes", "aten::_softmax", "This step could take", "prefill", "not counted ones"):
        assert text in page


@pytest.mark.parametrize(
    "name", ["b70-graph-replay", "h100-bert-small", "mi300-bert-small", "mi300-compiled-block"]
)
def test_real_traces_give_their_answers(as_json, shared, name):
    folder = shared / "traces" / name
    answers = json.loads((folder / "answers.json").read_text())
    (run,) = as_json("summary", *folder.glob("trace.json*"))["runs"]
    assert (run["busy_ns"], run["idle_ns"]) == pytest.approx(
        (answers["busy_us"] * 1000, answers["idle_us"] * 1000)
    )
    for row in answers["operators"]:
        own = [one for one in run["operators"] if one["name"] == row["op"].replace("(none)", "(no operator)")]
        assert sum(one["total_ns"] for one in own) == pytest.approx(row["us"] * 1000)
        assert sum(one["calls"] for one in own) == (row["calls"] or row["device_events"])
    assert any(one["floor_ns"] for one in run["operators"]) == name.startswith(("h100", "mi300"))


def test_two_vendors_gpus_are_aligned_by_operator(as_json, cli, shared):
    ours, theirs = (shared / "traces" / f"{gpu}-bert-small" / "trace.json.gz" for gpu in ("mi300", "h100"))
    document = as_json("compare", ours, "--reference", theirs)
    for word, us in (("attention", 76.2), ("aten::addmm", -23.5)):
        rows = [row for row in document["comparisons"][0]["changes"] if word in row["name"]]
        assert sum(row["delta_ns"] for row in rows) / 1000 == pytest.approx(us, abs=0.05)
    assert document["warnings"] == []
    result = cli("summary", ours)
    assert "unitrace" not in result.out + result.err and "--device" not in result.err
