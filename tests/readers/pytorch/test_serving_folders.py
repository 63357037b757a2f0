"""The folders that vLLM and SGLang write."""

import os

import pytest

from kernelfoundry_gui.support.errors import InputError
from tests.readers.pytorch.test_runs import busy_us, handled
from tests.readers.pytorch.traces import event, kernel, relu, saved
from tests.readers.support import only_run, open_sources, runs_of

CAPTURE = [event("user_annotation", "capture_8_FULL", 0, 50), *relu(99)]


def found(folder):
    return sorted(
        (run.recording.age if run.recording else 0, run.benchmark or "", run.rank, busy_us(run))
        for run in runs_of(folder)
    )


@pytest.mark.parametrize(
    "workers",
    [
        ("dp0_pp0_tp0_dcp0_ep0_rank0", "dp0_pp0_tp1_dcp0_ep1_rank1"),
        ("dp0_pp0_tp0_dcp0_ep0_rank0", "dp1_pp0_tp0_dcp0_ep0_rank0"),
        ("a81f3-rank-0", "a81f3-rank-1"),
        ("rank0", "rank1"),
    ],
)
def test_vllms_names_give_the_ranks_of_each_recording(tmp_path, workers):
    for rank, second, dur in [(0, 0, 40), (1, 30, 30), (1, 100, 20), (0, 130, 10)]:
        handled(tmp_path, workers[rank], second, relu(dur))
    assert found(tmp_path) == [(0, "", 0, 10), (0, "", 1, 20), (1, "", 0, 40), (1, "", 1, 30)]


def test_replicas_that_each_state_rank_0_are_one_recording(tmp_path):
    for replica in range(2):
        handled(
            tmp_path, f"dp{replica}_pp0_tp0_rank0", replica, relu(10 + replica), distributedInfo={"rank": 0}
        )
    assert found(tmp_path) == [(0, "", 0, 10), (0, "", 1, 11)]


def test_a_server_started_again_with_more_ranks_lends_none_to_the_earlier_run(tmp_path):
    for rank, second, dur in [(0, 0, 40), (1, 600, 20), (0, 601, 10)]:
        handled(tmp_path, f"rank{rank}", second, [kernel("a", 1 + second * 10**6, dur)])
    assert found(tmp_path) == [(0, "", 0, 10), (0, "", 1, 20), (1, "", 0, 40)]


@pytest.mark.parametrize(
    "places", [("TP-0", "TP-1"), ("TP-0-PP-0", "TP-0-PP-1"), ("TP-0-DP-0-EP-0", "TP-1-DP-1-EP-1")]
)
@pytest.mark.parametrize("ids", [("1790000000.25", "1790000001.5"), ("tp2_before", "tp2_after")])
def test_sglangs_stages_are_the_benchmarks_of_each_rank(tmp_path, places, ids):
    expected = []
    for turn, name in enumerate(ids):
        for rank, place in enumerate(places):
            for stage, phase, dur in (("EXTEND", "prefill", 50), ("DECODE", "decode", 10)):
                path = tmp_path / f"{name}-{place}-{stage}.trace.json"
                saved(path, relu(dur + rank + 2 * turn))
                os.utime(path, (1000 + turn, 1000 + turn))
                expected.append((1 - turn, phase, rank, dur + rank + 2 * turn))
    assert found(tmp_path) == sorted(expected)
    assert {(run.unit, run.warnings) for run in runs_of(tmp_path)} == {("rank 0", ()), ("rank 1", ())}


def test_sglangs_merged_trace_is_not_one_more_rank(tmp_path):
    for name in ("7-TP-0", "7-TP-1", "merged-7"):
        saved(tmp_path / f"{name}.trace.json", relu(10))
    assert found(tmp_path) == [(0, "", 0, 10), (0, "", 1, 10)]


def test_a_stage_without_work_is_named_beside_the_other(tmp_path):
    saved(tmp_path / "7-TP-0-EXTEND.trace.json", relu()[:1])
    saved(tmp_path / "7-TP-0-DECODE.trace.json", relu())
    assert "EXTEND.trace.json: is a PyTorch trace with no GPU work" in only_run(tmp_path).warnings[0]


BYPRODUCTS = [
    ("host_5.async_llm.1790000900000000000.pt.trace.json", relu()[:1], "front end"),
    ("capture_traces/any.json", relu(99), "graph's capture"),
    ("graph_capture_rank_0.1790000900000000000.pt.trace.json", relu(99), "graph's capture"),
    ("graphs/bs_8_rank0.json", CAPTURE, "graph's capture"),
    ("renamed.json", CAPTURE, "graph's capture"),
]


@pytest.mark.parametrize(("name", "events", "what"), BYPRODUCTS)
def test_a_byproduct_is_passed_over_beside_a_run_and_named_alone(tmp_path, name, events, what):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    saved(tmp_path / name, events)
    for source in (tmp_path, tmp_path / name):
        with pytest.raises(InputError, match=what):
            runs_of(source)
    handled(tmp_path, "rank0", 0, relu(10))
    (catalog,) = open_sources([str(tmp_path)])
    run = only_run(tmp_path)
    assert (catalog.count(), catalog.warnings()) == (1, ())
    assert (busy_us(run), run.unit, run.recording, run.warnings, run.gaps) == (10, None, None, (), ())


@pytest.mark.parametrize("name", ["bs_8_rank0.json", "graph_capture_on.json"])
def test_a_run_that_is_only_named_like_a_capture_opens(tmp_path, name):
    assert busy_us(only_run(saved(tmp_path / name, relu(10)))) == 10


def test_a_run_that_captures_and_then_serves_opens(tmp_path):
    step = event("user_annotation", "step[DECODE bs=1]", 0, 50)
    assert busy_us(only_run(saved(tmp_path / "t.json", [step, *CAPTURE]))) == 99
