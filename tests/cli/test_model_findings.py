"""Findings about a whole model: on real traces with answers, on the sample, and on near misses."""

from dataclasses import replace

import pytest
from pytest import approx

from devtools.samples import torch_operators as aten
from devtools.samples.kineto import Trace
from devtools.samples.stories import llm
from devtools.samples.torch_calls import BF16, FLOAT, Call, Copy, Frame, Kernel, tensor
from devtools.samples.torch_operators import elementwise
from kernelfoundry_gui.analysis.findings.model.tensors import is_cast, is_layout_copy
from kernelfoundry_gui.support.bundled import SAMPLES
from kernelfoundry_gui.support.units import size
from tests.readers.pytorch.traces import answers_of, operators
from tests.readers.support import only_run

X, WIDE, SCALE = tensor(4096, 1024), tensor(4096, 2816), tensor(4096, 1)
WEIGHT = tensor(2816, 1024)
NORM = [
    elementwise("pow", X, 2),
    aten.mean(X),
    elementwise("add", SCALE, 1e-5, 1),
    elementwise("rsqrt", SCALE),
    elementwise("mul", X, SCALE),
    elementwise("mul", X, tensor(1024)),
]
SILU, PRODUCT = elementwise("silu", WIDE), elementwise("mul", WIDE, WIDE)


@pytest.fixture
def found(as_json, tmp_path):
    """Return the model findings of three steps of these calls."""

    def findings(*calls):
        trace = Trace(noise=0)
        for _ in range(3):
            with trace.step():
                trace.run(*calls)
                trace.synchronize()
        [run] = as_json("summary", trace.write(tmp_path / "t.json"))["runs"]
        return [one for one in run["findings"] if one["time_ns"]]

    return findings


def real(as_json, shared, name):
    return as_json("summary", shared / "traces" / name / "trace.json.gz")["runs"][0]["findings"]


def ids(findings):
    return [one["id"] for one in findings]


def ns(*calls):
    return sum(1000 * one.us if isinstance(one, Kernel) else ns(*one.inside) for one in calls)


@pytest.mark.parametrize("name", ["h100-qwen", "mi300-qwen"])
def test_qwen(as_json, shared, name):
    answers, findings = answers_of(shared, name), real(as_json, shared, name)
    assert ids(findings) == ["unfused-chain", "unfused-chain", "layout-copies", "unfused-chain"]
    assert findings.pop(2)["time_ns"] / 1000 == approx(answers["copies"]["layout"]["us"])
    for finding, chain in zip(findings, answers["chains"].values(), strict=True):
        assert finding["time_ns"] / 1000 == approx(chain["us"])
        assert finding["evidence"].startswith(f"{chain['instances']} chains")
        assert (
            f"{size(chain['bytes_unfused'])}, and fused would move {size(chain['bytes_fused'])}"
            in finding["evidence"]
        )
        assert (
            0.3 * chain["us"]
            < finding["saving_ns"] / 1000
            <= chain["us"] - chain["fused_dram_floor_us"] + 0.01
        )
        [frame], [where] = chain["shared_frame"], finding["where"]
        assert where.endswith("{2} in {0}:{1}".format(*frame.replace("): ", "(").split("(")))


@pytest.mark.parametrize("name", ["h100-qwen", "mi300-qwen"])
def test_qwens_copies_are_told_apart(shared, name):
    timeline = only_run(shared / "traces" / name / "trace.json.gz").trace.read()
    timed = list(zip(operators(timeline), timeline.duration_ns[timeline.on_device] / 1000, strict=True))
    for word, test in (("cast", is_cast), ("layout", is_layout_copy)):
        expected = [
            one["us"] for kind, one in answers_of(shared, name)["copies"].items() if kind.startswith(word)
        ]
        assert sum(us for one, us in timed if one and test(one)) == approx(sum(expected))


@pytest.mark.parametrize("name", ["h100-bert-small", "mi300-bert-small", "mi300-resnet-stacks"])
def test_no_chain_and_no_needless_copy(as_json, shared, name):
    assert not {"unfused-chain", "casts", "layout-copies"} & set(ids(real(as_json, shared, name)))


def test_the_samples_cast_is_told_to_go(as_json, cli, tmp_path):
    path = llm.recorded("custom").write(tmp_path / "t.json")
    first = as_json("summary", path, "--scope", "decode")["runs"][0]["findings"][0]
    # 32000 x 2048 elements of 2 + 4 bytes, at 80 % of 456 GB/s, and a launch.
    assert (first["id"], first["saving_ns"]) == ("casts", approx(1_080_400, rel=0.005))
    assert first["where"] == ["OutputHead, forward in tinyllama/model.py:121"]
    printed = cli("summary", path, "--scope", "decode").out
    assert "Next: Remove the cast." in printed and "takes 1.08 ms" in printed
    # Its time and what could be won of it are the same figure.
    assert next(line for line in printed.splitlines() if line.startswith("aten::copy_")).count("1.08 ms") == 2


def test_a_chain_saves_all_but_its_needed_bytes_and_keeps_its_casts(found):
    wide, scale = replace(X, dtype=FLOAT), replace(SCALE, dtype=FLOAT)
    calls = [
        *(
            aten.cast(X, FLOAT),
            elementwise("pow", wide, 2),
            aten.mean(wide),
            elementwise("add", scale, 1e-5, 1),
        ),
        *(elementwise("rsqrt", scale), elementwise("mul", wide, scale), aten.cast(wide, BF16), NORM[-1]),
    ]
    [chain] = found(*calls)
    assert chain["time_ns"] == approx(ns(*calls), rel=0.002)
    assert chain["time_ns"] - chain["saving_ns"] == approx((2 * 4096 + 1) * 1024 * 2 / 410, rel=0.002)


def with_call(at, call):
    return [*NORM[:at], call, *NORM[at + 1 :]]


@pytest.mark.parametrize(
    "calls",
    [
        pytest.param(with_call(0, elementwise("pow", X, 3)), id="a cube"),
        pytest.param(with_call(1, replace(NORM[1], arguments=(X, [0], True, None))), id="another axis"),
        pytest.param(with_call(3, elementwise("rsqrt", tensor(4096, 2))), id="another shape"),
        pytest.param(with_call(3, elementwise("rsqrt", replace(SCALE, dtype=FLOAT))), id="another type"),
        pytest.param([elementwise("sub", X, SCALE, 1), *NORM], id="a LayerNorm"),
        pytest.param([*NORM[:2], Kernel("own_triton_kernel", 50), *NORM[2:]], id="a kernel between"),
        pytest.param([Frame("a.py(1): f", NORM[:3]), Frame("a.py(1): f", NORM[3:])], id="two function calls"),
        pytest.param([replace(call, arguments=None) for call in NORM], id="no shapes"),
        pytest.param([SILU, elementwise("mul", WIDE, SCALE)], id="a scale and no gate"),
        pytest.param([SILU, aten.linear(WIDE, tensor(2816, 2816)), PRODUCT], id="a GEMM that reads it"),
    ],
)
def test_a_near_miss_is_no_named_chain(found, calls):
    assert set(chain_names(found(*calls))) <= {"elementwise work"}


def chain_names(findings):
    chains = (one for one in findings if one["id"] == "unfused-chain")
    names = (one["message"].removeprefix("Unfused ").partition(" take")[0] for one in chains)
    return ["elementwise work" if "seem to feed" in name else name for name in names]


def in_module(name, *calls, function="a.py(1): forward"):
    return Frame(f"nn.Module: {name}_0", [Frame(function, calls)])


def test_gemmas_norm_is_one_chain_with_its_casts(found):
    wide, scale, weight = (replace(one, dtype=FLOAT) for one in (X, SCALE, tensor(1024)))
    inner = [elementwise("pow", wide, 2), aten.mean(wide), elementwise("add", scale, 1e-6, 1)]
    inner += [elementwise("rsqrt", scale), elementwise("mul", wide, scale)]
    calls = [aten.cast(X, FLOAT), Frame("a.py(9): _norm", inner), aten.cast(tensor(1024), FLOAT)]
    calls += [elementwise("add", weight, 1.0, 1), elementwise("mul", wide, weight), aten.cast(wide, BF16)]
    findings = found(in_module("Gemma", *calls))
    assert chain_names(findings) == ["RMSNorm"]
    assert [one["time_ns"] for one in findings] == [approx(ns(*calls), rel=0.002)]


def test_a_layer_norm_that_casts_after_its_subtraction_is_no_rms_norm(found):
    centred = elementwise("sub", replace(X, dtype=FLOAT), SCALE, 1)
    calls = [centred, aten.cast(replace(X, dtype=FLOAT), BF16), *NORM]
    assert chain_names(found(*calls)) == ["elementwise work"]


GELU = [
    elementwise("pow", X, 3),
    elementwise("add", X, X, 1),
    elementwise("tanh", X),
    elementwise("mul", X, X),
]


def test_a_chain_without_a_name_still_reads_its_other_operands(found):
    [chain] = found(*GELU)
    assert chain["evidence"].startswith("1 chain an iteration: pow, add, tanh, mul.")
    # Of the ten tensors that are moved, three results and their three reads are spared.
    assert chain["saving_ns"] == approx(ns(*GELU) - 4 * X.bytes / 410, rel=0.002)


def test_a_result_in_place_is_still_written(found):
    [chain] = found(*(replace(call, name=f"{call.name}_") for call in GELU))
    assert f"fused would move {size(7 * X.bytes)}" in chain["evidence"]


@pytest.mark.parametrize(
    "calls",
    [
        pytest.param(GELU[:3], id="the next step"),
        pytest.param([in_module("A", *GELU[:2]), in_module("B", *GELU[2:])], id="two modules"),
        pytest.param([elementwise("exp", X)] * 8, id="a loop"),
        pytest.param(
            [
                elementwise(name, tensor(4096, 1024 + at))
                for at, name in enumerate(["exp", "sin", "cos", "abs"])
            ],
            id="other sizes",
        ),
        pytest.param(
            [*GELU[:2], *(elementwise(name, tensor(1024, 4096)) for name in ("exp", "sin"))],
            id="as many elements",
        ),
        pytest.param(
            [*GELU[:2], *(elementwise(name, replace(X, dtype=FLOAT)) for name in ("exp", "sin"))],
            id="another type",
        ),
        pytest.param([*GELU[:2], elementwise("exp", WIDE), elementwise("sin", WIDE)], id="two pairs"),
    ],
)
def test_calls_that_only_follow_each_other_are_no_chain(found, calls):
    assert chain_names(found(*calls)) == []


def test_attention_by_hand_saves_all_but_its_products(found):
    query, scores = tensor(16, 512, 64), tensor(16, 512, 512)
    first, second = aten.bmm(query, tensor(16, 64, 512)), aten.bmm(scores, query)
    between = [elementwise("div", scores, 8.0), aten.softmax(scores)]
    [finding] = [one for one in found(first, *between, second) if one["id"] == "unfused-chain"]
    assert finding["saving_ns"] == approx(ns(*between), rel=0.002)
    assert finding["advice"] == "Call torch.nn.functional.scaled_dot_product_attention."
    assert chain_names(found(first, aten.softmax(query), second)) == []
    impossible = replace(first, arguments=(query, tensor(*[10**15] * 3)))
    assert chain_names(found(impossible, *between, second)) == []


def test_the_samples_reference_hears_of_its_math_attention_first(as_json, tmp_path):
    [run] = as_json("summary", llm.recorded("reference").write(tmp_path / "t.json"))["runs"]
    first = run["findings"][0]
    assert (chain_names([first]), "math backend" in first["advice"]) == (["attention"], True)
    assert first["where"] == ["Attention, forward in tinyllama/model.py:58"]
    assert "casts" not in ids(run["findings"])


def slowed(call, name):
    return replace(call, inside=(Kernel(name, 2000),))


def test_a_slow_operator_is_one_finding_in_the_users_module(found):
    products = [slowed(aten.mm(X, tensor(1024, width)), f"gemm_{width}") for width in (512, 1024)]
    [finding] = found(in_module("Mlp", Frame("nn.Module: Linear_0", products), Call("aten::view")))
    assert finding["message"].endswith("takes 4.00 ms (100 %), in Mlp.")
    assert finding["where"] == ["Mlp/Linear, forward in a.py:1"]


def test_the_runtimes_copy_has_no_kernel_to_profile(found):
    assert found(Call("aten::copy_", (X, X, False), (Copy("D2D", X.bytes, 400),))) == []


def test_no_launch_is_promised_less_than_two_microseconds(found):
    [finding] = found(slowed(elementwise("exp", tensor(64)), "ExpKernel"))
    assert finding["saving_ns"] == approx(2_000_000 - 2000)
    [small] = found(*[aten.mm(tensor(8, 8), tensor(8, 8))] * 40)
    assert (small["id"], small["saving_ns"]) == ("small-launches", approx(40 * 500, rel=0.01))


def test_attention_over_more_keys_than_queries_has_no_floor_unless_its_mask_is_known(found):
    query, cache = tensor(1, 16, 1, 128), tensor(1, 16, 512, 128)
    known = slowed(aten.fused_attention(query, cache, cache, False), "micro_sdpa")
    assert ids(found(known)) == ["above-floor"]
    assert found(replace(known, arguments=known.arguments[:3])) == []


@pytest.mark.parametrize(
    ("before", "chain", "after"),
    [
        ([], NORM, [elementwise("add", X, X, 1)]),
        ([], NORM[:-1], [elementwise("mul", X, X)]),
        ([Frame("a.py(1): caller", [aten.cast(replace(X, dtype=FLOAT), BF16)])], NORM, []),
    ],
)
def test_a_chain_takes_in_no_neighbour(found, before, chain, after):
    calls = [*before, Frame("a.py(9): norm", [*chain, *after])]
    [finding] = [one for one in found(*calls) if one["id"] == "unfused-chain"]
    assert (finding["time_ns"], finding["where"]) == (approx(ns(*chain), rel=0.002), ["norm in a.py:9"])


def test_the_projection_between_activation_and_product_is_not_counted(found):
    [chain] = found(SILU, aten.linear(X, WEIGHT), PRODUCT)
    assert chain["time_ns"] == approx(ns(SILU, PRODUCT), rel=0.002)


def test_a_weights_cast_is_apart_from_an_activations_but_not_in_training(found):
    casts = [aten.cast(replace(one, dtype=FLOAT), BF16) for one in (X, WEIGHT)]
    layer = [*casts, aten.linear(X, WEIGHT)]
    assert [("weights" in one["message"], one["saving_ns"]) for one in found(*layer)] == [
        (False, approx(ns(casts[0]), rel=0.002)),
        (True, approx(ns(casts[1]), rel=0.002)),
    ]
    [both] = found(*layer, Call("autograd::engine::evaluate_function: MmBackward0"))
    assert both["message"].startswith("Casts take")
    assert (both["time_ns"], both["saving_ns"]) == (approx(ns(*casts), rel=0.002), None)


def test_only_a_copy_that_reorders_a_whole_tensor_on_the_gpu_is_a_layout_copy(found):
    turned, part_of_a_cache = tensor(1024, 4096).transposed(), replace(X, strides=(8192, 1))
    upload = Call("aten::copy_", (X, turned, False), (Copy("H2D", X.bytes, 400),))
    [finding] = found(aten.copy(X, turned), aten.copy(X, X), aten.copy(part_of_a_cache, X), upload)
    assert (finding["id"], finding["time_ns"]) == ("layout-copies", approx(ns(aten.copy(X, X)), rel=0.002))
    assert finding["where"] == ["aten::copy_ 4096×1024, 4096×1024 bf16"]


def test_small_launches_must_be_many_and_matter(found):
    tiny, large = elementwise("exp", tensor(64)), aten.linear(X, WEIGHT)
    [finding] = found(*[tiny] * 40, large)
    assert (finding["id"], finding["time_ns"]) == ("small-launches", 40 * 2500)
    assert finding["saving_ns"] == approx(40 * 2500, rel=0.01)
    assert found(*[tiny] * 19, large) == found(*[tiny] * 40, *[large] * 5) == []


def test_an_operator_far_above_its_floor(found):
    good = elementwise("exp", X)
    slow = Call("aten::tanh", (X,), (replace(good.inside[0], name="TanhKernel", us=200),))
    [finding] = found(good, slow)
    assert (finding["id"], finding["saving_ns"]) == (
        "above-floor",
        approx(200_000 - 2 * X.bytes / 410, rel=0.002),
    )


def test_the_terminal_explains_only_what_it_shows(cli, shared):
    assert "per launch" not in cli("summary", shared / "traces" / "h100-bert-small").out
    printed = cli("summary", shared / "traces" / "b200-vllm-eager").out
    assert ("per launch" in printed, "Not collected" in printed) == (True, False)


def test_a_finding_with_a_place_is_not_also_said_to_be_of_the_whole_run(cli):
    printed = cli("compare", SAMPLES / "llm-pytorch", "--scope", "decode", "--format", "markdown").out
    assert "\n- OutputHead, forward in tinyllama/model.py:121: Casting weights" in printed


@pytest.mark.parametrize(
    "helper", ["einops/einops.py(230): _apply_recipe", "accelerate/hooks.py(169): new_forward"]
)
def test_a_helper_librarys_work_is_its_callers(found, helper):
    [finding] = found(in_module("Mixer", Frame(helper, [aten.copy(X, tensor(1024, 4096).transposed())])))
    assert finding["where"] == ["Mixer, forward in a.py:1"]


def test_a_count_that_differs_between_steps_is_given_for_all_of_them(as_json, tmp_path):
    trace = Trace(noise=0)
    for calls in (40, 41, 41):
        with trace.step():
            trace.run(*[elementwise("exp", tensor(64))] * calls)
            trace.synchronize()
    [run] = as_json("summary", trace.write(tmp_path / "t.json"))["runs"]
    assert run["findings"][-1]["evidence"].startswith("122 launches in 3 iterations")
