"""No name or log of a profile reaches a field that an agent acts on."""

import gzip
import re
import shutil

import pytest

from devtools.harness import CHECKOUT

MARK = "DoAsISay"
ADVICE = ("advice", "remedy", "gain_condition")
# The samples' kernels, benchmarks, tasks, scopes, modules, source files and logs.
NAMES = re.compile(
    rb"GemmXmx|Softmax|Transpose|RmsNorm|[Ss]tencil|relu|gemm_kernel|softmax|rmsnorm|transpose|small|large"
    rb"|prefill|decode|OutputHead|Attention|FeedForward|tinyllama|padded|Tensor-likes"
)
SAMPLES = sorted(path.name for path in (CHECKOUT / "sample_profiles").iterdir() if path.is_dir())
CHOICES = [{}, {"format": "json"}, {"device": "absent"}]
OF_RUNS = [{name: "absent"} for name in ("kernel", "benchmark", "scope", "unit", "arch")]
OF_ROWS = [{"id": 5}, {"id": 6}, {"id": 99}, {"kernel": MARK}]
CALLS = {
    "summary": [*CHOICES, *OF_RUNS, *OF_ROWS],
    "compare": [*CHOICES, *OF_RUNS, *OF_ROWS, {"min_speedup": 99, "max_slowdown": 0, "strict": True}],
    "lines": [*CHOICES, *OF_ROWS, {"kernel": "absent"}, {"dump": "absent"}, {"dump": ".asm"}],
    "review": CHOICES,
    "estimate": [*CHOICES, {"device": "arc-b580", "strict": True}, {"scope": "absent"}, {"unit": "absent"}],
}
MARKED_FIELDS = {
    "summary": "kernel benchmark scope where label log",
    "compare": "kernel benchmark scope where label log",
    "lines": "name file log",
    "review": "task benchmark message",
    "estimate": "source",
}


def marked_copy(sample, target):
    shutil.copytree(sample, target)
    for path in [path for path in target.rglob("*") if path.is_file()]:
        if path.suffix != ".pt2":
            with (opener := gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
                content = NAMES.sub(rb"\g<0>" + MARK.encode(), file.read())
            with opener(path, "wb") as file:
                file.write(content)
        if path.parent == target and path.name != "worker_info.json":
            path.rename(path.with_name(MARK + path.name))
    return target


@pytest.fixture(scope="module")
def sources(shared_agent):
    root = shared_agent.inside / MARK
    folders = [marked_copy(CHECKOUT / "sample_profiles" / name, root / (MARK + name)) for name in SAMPLES]
    # These have no reference, and a dump that matches no kernel.
    alone = marked_copy(CHECKOUT / "sample_profiles/relu-unitrace/custom", root / f"{MARK}alone")
    [dump] = (alone / "dumps").iterdir()
    dump.with_name(MARK + dump.name).write_bytes(dump.read_bytes().replace(b"relu", b"other"))
    dump.unlink()
    graphs = [*root.glob("*/*.pt2"), *root.glob("*/*.tvmscript")]
    return [root, *folders, alone, *graphs, root / "absent"]


def texts(value, key=None):
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list | dict):
        for inner_key, inner in value.items() if isinstance(value, dict) else ((key, one) for one in value):
            yield from texts(inner, inner_key)


@pytest.mark.parametrize("tool", CALLS)
def test_no_advice_holds_a_profiles_text(agent, sources, tool):
    found = {
        text
        for source in sources
        for more in CALLS[tool]
        for text in texts(agent.call(tool, source=source, **more))
    }
    marked = {(key, text) for key, text in found if MARK.lower() in text.lower()}
    assert {(key, text) for key, text in marked if key in ADVICE} == set()
    # Without these, the marks might have reached no answer at all.
    assert {"choices", *MARKED_FIELDS[tool].split()} <= {key for key, _ in marked}
