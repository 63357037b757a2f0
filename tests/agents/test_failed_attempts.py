import json

import pytest

from devtools.harness import CHECKOUT

GOOD = json.loads((CHECKOUT / "sample_profiles/softmax/attempt-7.json").read_text(encoding="utf-8"))
UNRUN = {"profiler_data": None, "runtime_stats": None, "runtime": -1.0}
MISMATCH = ["AssertionError: Tensor-likes are not close!", "Mismatched elements: 12 / 4096"]


def saved(agent, name, **columns):
    folder = agent.inside / f"failed-{name}"
    folder.mkdir()
    (folder / "row.json").write_text(json.dumps(GOOD | columns), encoding="utf-8")
    return folder.name


@pytest.mark.parametrize("tool", ["summary", "compare", "lines"])
@pytest.mark.parametrize(
    ("row", "cause", "remedy", "line"),
    [
        (5, "This kernel did not build.", "compiler's first error", "undeclared identifier 'padded'"),
        (6, "This kernel gives wrong values.", "indexing", "Mismatched elements: 8388608"),
    ],
)
def test_a_failed_attempt_has_its_cause_log_and_remedy_apart(agent, tool, row, cause, remedy, line):
    error = agent.call(tool, source="softmax", id=row)["error"]
    assert error["cause"] == cause
    assert remedy in error["remedy"]
    assert line in "\n".join(error["log"])


def test_a_long_log_is_cut_to_the_lines_around_the_crash(agent):
    crash = "Fatal Python error: Segmentation fault"
    log = [*(f"before {n}" for n in range(500)), crash, *(f"after {n}" for n in range(500))]
    source = saved(agent, "crash", status="compiled", score=2, eval_log="\n".join(log), **UNRUN)
    error = agent.call("summary", source=source)["error"]
    assert error["cause"] == "This kernel crashed."
    assert error["log"] == log[498:508]
    assert "index" in error["remedy"]


def test_a_missing_log_is_said_to_be_missing(agent):
    source = saved(agent, "mute", status="error", score=0, eval_log=None, **UNRUN)
    error = agent.call("summary", source=source)["error"]
    assert "no log was stored" in error["cause"]
    assert (error["log"], bool(error["remedy"])) == ([], True)


def test_a_wrong_attempt_with_a_profile_is_told_to_be_right_first(agent):
    source = saved(agent, "wrong", status="compiled", score=4, eval_log="\n".join(MISMATCH))
    answer = agent.call("summary", source=source)
    assert [*answer][:4] == ["verdict", "why", "advice", "log"]
    assert answer["advice"].startswith("Make it correct")
    assert answer["log"] == MISMATCH
    assert "findings" not in answer


def test_an_unprofiled_attempt_is_sent_to_compare_only_if_it_was_timed(agent):
    timed, bare = saved(agent, "timed", profiler_data=None), saved(agent, "bare", **UNRUN)
    assert "compare" in agent.call("summary", source=timed)["error"]["remedy"]
    assert "by wall clock" in agent.call("compare", source=timed)["verdict"]
    remedy = agent.call("summary", source=bare)["error"]["remedy"]
    assert "collect" in remedy and "compare" not in remedy
