"""Whole models whose right answers are known: those of `cases/README.md`, and real traces."""

import pytest
from pytest import approx

from tests.doubts import kinds

PAIRS = {"backlog": ("after", "before"), "overlong": ("after", "before"), "vllm": ("after", "before")}


@pytest.fixture
def sides(shared):
    def arguments(case, *names):
        folder = shared / "cases" / "models" / case
        custom, reference = (
            next(path for path in folder.iterdir() if path.name.split(".")[0] == name)
            for name in names or PAIRS.get(case, ("new", "ref"))
        )
        return "compare", custom, "--reference", reference

    return arguments


@pytest.mark.parametrize(
    ("case", "figures", "doubts"),
    [
        ("backlog", {"speedup": 1.25}, []),
        ("vllm", {"speedup": 1.19, "custom_iterations": 35}, []),
        ("other-batches", {"same_work_speedup": 1, "significant": False}, ["same-work"]),
        ("other-lengths", {"same_work_speedup": 1, "significant": False}, ["same-work"]),
        ("missed-optimizer", {"same_work_speedup": 1, "significant": False}, ["same-work"]),
        ("more-tokens", {"speedup": 0.93, "same_work_speedup": 1.16}, ["more-calls"]),
        ("tuning-in-step-1", {"speedup": 1.16, "custom_iterations": 8}, []),
        ("one-hiccup", {"speedup": 1, "significant": False}, []),
        ("slower-host", {"speedup": 1.16, "elapsed_speedup": 1 / 2.73}, ["elapsed"]),
        ("slower-host-unitrace", {"speedup": 1.16, "elapsed_speedup": 1 / 2.73}, ["elapsed"]),
        ("graph-against-eager", {"speedup": 1 / 1.14, "elapsed_speedup": 2}, ["elapsed"]),
        ("hidden-by-host", {"speedup": 1.16, "elapsed_speedup": 1}, []),
        ("two-queues", {"speedup": 1.12, "elapsed_speedup": 1.374}, []),
        ("overlong", {"speedup": 1.25}, []),
    ],
)
def test_each_reading_and_its_doubt(as_json, sides, case, figures, doubts):
    [found] = as_json(*sides(case))["comparisons"]
    assert {name: found[name] for name in figures} == approx(figures, rel=0.015)
    assert kinds(found["doubts"]) == doubts
    [swapped] = as_json("compare", sides(case)[3], "--reference", sides(case)[1])["comparisons"]
    for name in ("speedup", "elapsed_speedup", "same_work_speedup"):
        assert swapped[name] * found[name] == approx(1)
    assert kinds(swapped["doubts"]) == doubts


@pytest.mark.parametrize(
    ("case", "options", "code"),
    [
        ("one-hiccup", ("--max-slowdown", 5), 0),
        ("hidden-by-host", ("--min-speedup", 1.1, "--max-slowdown", 5, "--strict"), 0),
        ("tuning-in-step-1", ("--min-speedup", 1.1, "--max-slowdown", 5, "--strict"), 0),
        ("slower-host", ("--min-speedup", 1.1), 1),
        ("slower-host", ("--max-slowdown", 5), 1),
        ("slower-host", ("--min-speedup", 1.1, "--strict", "--reading", "gpu"), 0),
        ("slower-host", ("--min-speedup", 1.1, "--reading", "elapsed"), 1),
        (
            "graph-against-eager",
            ("--min-speedup", 1.5, "--max-slowdown", 5, "--strict", "--reading", "elapsed"),
            0,
        ),
        ("slower-host", ("--min-speedup", 1.1, "--totals"), 1),
        ("slower-host", ("--min-speedup", 1.1, "--totals", "--reading", "gpu"), 0),
        ("other-batches", ("--min-speedup", 1.1), 1),
        ("other-batches", ("--min-speedup", 1.1, "--totals"), 1),
        ("other-batches", ("--totals", "--reading", "same-work"), 2),
        ("other-lengths", ("--max-slowdown", 5, "--strict", "--reading", "same-work"), 0),
    ],
)
def test_a_check_passes_only_on_every_reading_in_doubt(cli, sides, case, options, code):
    assert cli(*sides(case), *options).code == code


@pytest.mark.parametrize("name", ["graph-exp", "command-buffer"])
def test_a_check_does_not_pass_on_a_trace_that_lost_work(cli, sides, name):
    assert cli(*sides("lost-graph", name, "eager"), "--min-speedup", 1.1).code == 1


def test_a_loss_in_elapsed_time_stands_in_the_first_line(cli, sides):
    """The traces span 9,265 and 3,399 µs a step, and 2.725 may round either way."""
    first = cli(*sides("slower-host")).out.splitlines()[0]
    assert any(f"but {factor}× slower in elapsed time" in first for factor in (2.72, 2.73))


@pytest.mark.parametrize(
    ("custom", "reference", "is_doubted"),
    [
        ("mi300-bert-small", "mi300-compiled-block", True),
        ("mi300-compiled-block", "h100-qwen", True),
        ("mi300-resnet-stacks", "mi300-qwen", True),
        ("mi300-qwen", "h100-qwen", False),
        ("mi300-bert-small", "h100-bert-small", False),
    ],
)
def test_another_model_as_the_reference_passes_no_check(cli, shared, custom, reference, is_doubted):
    ours, theirs = (shared / "traces" / name / "trace.json.gz" for name in (custom, reference))
    result = cli("compare", ours, "--reference", theirs, "--min-speedup", 0.5, "--format", "json")
    assert (
        ("nothing-shared" in kinds(result.json["comparisons"][0]["doubts"]))
        == is_doubted
        == bool(result.code)
    )


def test_a_lost_rank_passes_no_check_on_the_job(cli, shared, tmp_path):
    folder = shared / "cases/models/straggler/ref"
    for path in sorted(folder.iterdir())[:-1]:
        (tmp_path / path.name).write_bytes(path.read_bytes())
    arguments = "compare", tmp_path, "--reference", folder, "--max-slowdown", 5
    assert cli(*arguments).code == 1
    assert cli(*arguments, "--unit", "rank 0").code == 0


def test_a_reading_that_has_no_figure_is_no_success(cli, shared):
    tables = shared / "cases/tables/top-rows"
    result = cli(
        "compare", tables / "before.txt", "--reference", tables / "after.txt", "--reading", "elapsed"
    )
    assert result.code == 2 and "There is no elapsed time" in result.err


def test_every_format_says_first_which_check_failed(cli, sides):
    arguments = *sides("slower-host"), "--max-slowdown", 500, "--min-speedup", 1.1
    assert cli(*arguments).err.splitlines()[0].endswith("(--min-speedup)")
    assert cli(*arguments, "--format", "markdown").out.startswith("**Failed**")
    checks = cli(*arguments, "--format", "json").json["checks"]
    assert [(one["name"], one["passed"]) for one in checks] == [
        ("min-speedup", False),
        ("max-slowdown", True),
    ]


def test_elapsed_time_that_merely_differs_stands_beside_the_verdict(cli, sides):
    assert "Elapsed time is unchanged: the host sets the pace." in cli(*sides("hidden-by-host")).out
    assert "In elapsed time it is 1.37× faster" in cli(*sides("two-queues")).out


def test_a_reading_that_the_profiles_lack_is_no_speed_up(cli, shared):
    tables = shared / "cases"
    arguments = (
        "compare",
        tables / "iterations-custom.txt",
        "--reference",
        tables / "iterations-reference.txt",
    )
    result = cli(*arguments, "--reading", "elapsed", "--min-speedup", 1)
    assert result.code == 1 and "There is no elapsed time" in result.err


@pytest.mark.parametrize(
    ("name", "scope", "factor", "count"),
    [("after", "decode", 1.25, 34), ("after", "prefill", 1, 1), ("after-slow-prefill", None, 1 / 1.12, 35)],
)
def test_a_servers_phases_are_scopes(as_json, sides, name, scope, factor, count):
    [found] = as_json(*sides("vllm", name, "before"), *(["--scope", scope] if scope else []))["comparisons"]
    assert (found["speedup"], found["custom_iterations"], found["doubts"]) == (
        approx(factor, rel=0.01),
        count,
        [],
    )


@pytest.mark.parametrize(
    ("trace", "step_us", "set_up_us", "is_replayed"),
    [
        ("h100-qwen", 31_905.5, 13_742, False),
        ("mi300-qwen", 29_743.9, 13_319, False),
        ("mi300-vllm-replay", 10_717.7, 0, True),
        ("b200-vllm-eager", 11_665.8, 0, False),
    ],
)
def test_real_steps_hold_only_their_own_work(as_json, shared, trace, step_us, set_up_us, is_replayed):
    summary = as_json("summary", shared / "traces" / trace)
    [run] = summary["runs"]
    assert (run["time_ns"] / 1000, run["setup_ns"] / 1000) == approx((step_us, set_up_us), abs=0.5)
    assert (run["iterations_from"], "graph" in " ".join(summary["warnings"])) == ("steps", is_replayed)


def test_an_impossible_duration_is_reported(as_json, sides):
    assert "900 ms runs over 26 later kernels" in " ".join(as_json(*sides("overlong"))["warnings"])


def test_time_inside_a_launch_call_is_the_hosts(as_json, shared):
    [run] = as_json("summary", shared / "cases/models/slow-launch-call.json")["runs"]
    [finding] = run["findings"]
    assert finding["id"] == "host-bound" and "idles 80 %" in finding["message"]
    assert run["elapsed_ns"] == approx(5 * run["time_ns"], rel=0.03)


def test_a_replay_belongs_to_no_region_around_it(as_json, shared):
    [run] = as_json("summary", shared / "cases/models/replay-in-region.json")["runs"]
    assert next(one["calls"] for one in run["operators"] if one["name"] == "(no operator)") == 12


def test_a_run_that_replays_a_graph_is_not_advised_one(as_json, shared):
    [run] = as_json("summary", shared / "traces/b70-graph-replay")["runs"]
    findings = [*run["findings"], *(one for kernel in run["kernels"] for one in kernel["findings"])]
    assert [one["id"] for one in findings if "graph" in one["advice"]] == []


def test_a_sliver_of_common_work_is_not_offered_as_the_result(as_json, shared):
    traces = shared / "traces"
    arguments = traces / "mi300-vllm-replay", "--reference", traces / "mi300-vllm-piecewise"
    assert kinds(as_json("compare", *arguments)["comparisons"][0]["doubts"]) == ["nothing-shared"]
