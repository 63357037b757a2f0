"""The `review` command on searches, in both kinds of database."""

import csv
import io
import json

import pytest
from pytest import approx

from devtools.samples.files import write_json
from devtools.samples.records import Outcome
from devtools.samples.searches import long_search
from tests.doubts import kinds
from tests.review.searches import row, unprofiled


@pytest.fixture
def reviewed(as_json, search):
    def review(*rows):
        [task] = as_json("review", search.add(*rows))["tasks"]
        return task

    return review


def test_a_nights_search(as_json, search, shared):
    tasks = as_json("review", search.copy(shared / "kernelfoundry/search.sqlite3"))["tasks"]
    assert [(task["task"], task["attempts"], task["correct"], task["suspicious"]) for task in tasks] == [
        ("rms_norm", 12, 6, []),
        ("rope", 12, 7, [24]),
        ("topk", 12, 6, []),
    ]
    norm, rope, topk = (task["best"] for task in tasks)
    assert (norm["id"], rope["id"], topk["id"]) == (8, 20, 31)
    # Row 8 has no profile. Its stored times are 235.6 against 407 µs, and 1,835.8 against 3,207 µs.
    assert (norm["basis"], norm["speedup"]) == (
        "wall_clock",
        approx((407 / 235.6 * 3207 / 1835.8) ** 0.5, rel=1e-4),
    )
    assert norm["over_compile"] == approx(0.6949, abs=1e-4)
    assert (topk["basis"], topk["worst_speedup"]) == ("iteration", approx(0.6, rel=0.005))
    assert [[winner["id"] for winner in task["winners"]] for task in tasks] == [[8, 8], [20, 20], [31, 36]]
    assert [tasks[0][key] for key in ("wrong", "crashed", "timed_out", "did_not_build")] == [3, 1, 0, 2]


def test_the_harness_rows(as_json, shared):
    tasks = {
        task["task"]: task for task in as_json("review", shared / "kernelfoundry/harness.sqlite3")["tasks"]
    }
    chain, slower = tasks["10_agent_chain"], tasks["18_ocl_unitrace_large_slower"]["best"]
    assert (chain["attempts"], chain["best"]["id"], chain["best"]["speedup"]) == (
        3,
        12,
        approx(2.87, rel=0.01),
    )
    assert (slower["speedup"], slower["worst_speedup"]) == approx((0.71, 0.25), rel=0.01)
    assert [tasks["8_timed_out"][key] for key in ("best", "correct", "timed_out")] == [None, 0, 1]
    assert kinds(tasks["5_ocl_vtune_two_sizes"]["best"]["doubts"])[0] == "mixed-sizes"


def test_the_best_has_the_lowest_geometric_mean_and_shows_its_worst(reviewed):
    task = reviewed(row(1, 200, 1600), row(2, 25, 6400) | {"improve_over_compile": 1.25}, row(3, 400, 800))
    best = task["best"]
    assert (best["id"], best["label"], best["basis"], best["over_compile"]) == (
        2,
        "scale #2",
        "iteration",
        1.25,
    )
    assert (best["speedup"], best["worst_speedup"]) == approx((8**0.5, 0.5), rel=0.02)
    assert [(one["benchmark"], one["id"], one["time_ns"]) for one in task["winners"]] == [
        ("test.py::bench[small]", 2, approx(25e3, rel=0.02)),
        ("test.py::bench[large]", 3, approx(800e3, rel=0.02)),
    ]
    assert task["remarks"][0].startswith("On “large”, #2 is") and "slower" in task["remarks"][0]


def test_a_faster_attempt_without_a_profile_puts_all_on_the_wall_clock(reviewed):
    best = reviewed(row(1, 200, 1600), unprofiled(row(2, 100, 800)))["best"]
    assert (best["id"], best["basis"], best["bound"]) == (2, "wall_clock", None)
    assert best["speedup"] == approx((416 / 116 * 3216 / 816) ** 0.5, rel=0.02)


def test_an_attempt_that_lacks_a_benchmark_sets_no_record(reviewed):
    task = reviewed(row(1, 200, 1600), row(2, 50), row(3, 160, 1280))
    assert task["best"]["id"] == 3
    assert task["remarks"][-1] == "Not ranked, for lack of a time for “large”: #2."


@pytest.mark.parametrize(
    "setting", [{}, {"profiles_reference": False}, {"profiles_reference": False, "job": None}], ids=str
)
def test_an_attempt_that_does_no_work_is_never_best(as_json, reviewed, search, setting):
    """That holds with KernelFoundry's default of no reference profile, and with a job for each attempt."""

    def made(row_id, *times, **fields):
        own_job = {"job": row_id, "trial": None} if "job" in setting else {}
        return row(row_id, *times, **fields, **setting | own_job)

    task = reviewed(made(1, 400, 3200), made(2, 3, 3, is_idle=True), made(3, 100, 800))
    assert (task["best"]["id"], task["suspicious"], task["correct"]) == (3, [2], 3)
    assert [winner["id"] for winner in task["winners"]] == [3, 3]
    assert "#2 is not ranked. Too good to be true" in task["remarks"][0]
    for row_id, is_doubted in ((2, True), (3, False)):
        comparisons = as_json("compare", search.source, "--id", row_id)["comparisons"]
        assert [
            bool({"little-work", "less-than-stand-in"} & {*kinds(one["doubts"])}) for one in comparisons
        ] == [is_doubted] * 2


def _lone(row_id, small, large, **fields):
    return row(row_id, small, large, profiles_reference=False, **fields)


@pytest.mark.parametrize(
    ("rows", "best", "unchecked", "is_doubted"),
    [
        pytest.param([row(1, 400, 3200), unprofiled(row(2, 3, 3))], 1, [2], False, id="among slow ones"),
        pytest.param(
            [row(1, 400, 3200), unprofiled(row(2, 4, 50)), unprofiled(row(3, 4, 51))],
            1,
            [2, 3],
            False,
            id="twins",
        ),
        pytest.param(
            [row(1, 400, 3200), unprofiled(row(2, 40, 400)), unprofiled(row(3, 4, 50))],
            2,
            [3],
            False,
            id="one without counters vouches for none",
        ),
        pytest.param([row(1, 400, 3200), unprofiled(row(2, 400, 50))], 1, [2], False, id="on one benchmark"),
        pytest.param(
            [unprofiled(_lone(n, us, 8 * us)) for n, us in ((1, 400), (2, 3))],
            1,
            [2],
            False,
            id="no profiler",
        ),
        pytest.param([_lone(1, 3, 3, is_idle=True)], None, [1], False, id="alone, a hundredfold"),
        pytest.param(
            [_lone(1, 4, 50, is_idle=True), _lone(2, 4, 45, is_idle=True)], 2, [], True, id="none vouches"
        ),
        pytest.param([_lone(1, 400, 3200), _lone(2, 20, 160)], 2, [], False, id="checked"),
        pytest.param([row(1, 20, 160), unprofiled(row(2, 10, 80))], 2, [], False, id="near a checked one"),
    ],
)
def test_a_far_lead_that_no_counter_confirms_is_not_best(reviewed, rows, best, unchecked, is_doubted):
    task = reviewed(*rows)
    found = task["best"] or {"id": None, "doubts": []}
    assert (found["id"], task["unchecked"], bool(found["doubts"])) == (best, unchecked, is_doubted)
    assert not {winner["id"] for winner in task["winners"]} & set(unchecked)


def test_an_unchecked_hundredfold_speed_up_is_in_doubt_by_itself(as_json, search):
    """With the 16 µs of host work, these are 416 / 19 and 3216 / 19."""
    comparisons = as_json("compare", search.add(_lone(1, 3, 3, is_idle=True)))["comparisons"]
    assert [bool(one["doubts"]) for one in comparisons] == [False, True]


@pytest.mark.parametrize("check", [("--min-speedup", 1.1), ("--max-slowdown", 5)])
@pytest.mark.parametrize(("us", "code"), [(3, 1), (40, 0)])
def test_a_check_fails_an_unchecked_hundredfold_speed_up(cli, search, check, us, code):
    result = cli("compare", search.add(unprofiled(row(1, us, us))), *check)
    assert (result.code, "skipped work" in result.err) == (code, bool(code))


@pytest.mark.parametrize(("factor", "tied_with"), [(1.003, {"scale #1", "scale #2"}), (1.2, {None})])
def test_a_runner_up_within_noise_is_named(reviewed, factor, tied_with):
    task = reviewed(row(1, 200, 1600), row(2, 200 * factor, 1600 * factor))
    assert task["best"]["within_noise_of"] in tied_with


def test_failures_are_counted_and_grouped_by_message(reviewed):
    def failed(row_id, outcome, output=""):
        return row(row_id, outcome=outcome, output=output)

    task = reviewed(
        failed(1, Outcome.WRONG_VALUES, "AssertionError: max abs diff 0.31 over 1e-3"),
        failed(2, Outcome.WRONG_VALUES, "AssertionError: max abs diff 12.5 over 1e-3"),
        failed(3, Outcome.DID_NOT_BUILD, "/tmp/a1/k.cpp:3:9: error: unknown type name 'half8'"),
        failed(4, Outcome.DID_NOT_BUILD, "/tmp/b2/k.cpp:71:2: error: unknown type name 'half8'"),
        failed(5, Outcome.DID_NOT_BUILD, "/tmp/b2/k.cpp:71:2: error: unknown type name 'half4'"),
        failed(6, Outcome.TIMED_OUT),
    )
    assert [task[key] for key in ("best", "correct", "wrong", "did_not_build", "timed_out")] == [
        None,
        0,
        2,
        3,
        1,
    ]
    assert [(one["attempts"], one["message"]) for one in task["failures"][:3]] == [
        (2, "AssertionError: max abs diff … over 1e-3"),
        (2, "error: unknown type name 'half8'"),
        (1, "error: unknown type name 'half4'"),
    ]


def test_jobs_whose_references_differ_are_ranked_by_speed_up(reviewed):
    """The second job's problem is a tenth of the size, so its shorter time is no better kernel."""

    def timed(row_id, own_ms, reference_ms):
        stats = {"bmg": {"bench": {"mean": own_ms, "ref_speed": reference_ms}}}
        return {
            "id": row_id,
            "task_name": "scale",
            "job_id": row_id,
            "status": "correct",
            "runtime_stats": stats,
        }

    task = reviewed(timed(1, 1.0, 4.0), timed(2, 0.2, 0.4))
    assert (task["best"]["id"], task["best"]["speedup"]) == (1, approx(4))
    assert "references took different times" in task["remarks"][0]


def test_each_architecture_has_its_own_best(as_json, search):
    def timed(row_id, **by_arch):
        stats = {arch: {"bench": {"mean": ms, "ref_speed": 4.0}} for arch, ms in by_arch.items()}
        return {"id": row_id, "task_name": "scale", "status": "correct", "runtime_stats": stats}

    tasks = as_json("review", search.add(timed(1, lnl=1.0, ptl=4.0), timed(2, lnl=2.0, ptl=0.5)))["tasks"]
    assert [(task["arch"], task["best"]["id"], task["best"]["speedup"]) for task in tasks] == [
        ("lnl", 1, approx(4)),
        ("ptl", 2, approx(8)),
    ]


def test_untidy_rows_leave_the_others_ranked(as_json, search):
    plain = {"task_name": "scale", "job_id": 1, "status": "correct"}
    source = search.add(
        row(1, 200, 1600),
        row(2, 100, 800) | {"profiler_data": json.dumps("{cut off"), "profiler_data_detail": None},
        plain | {"id": 3, "runtime": float("nan"), "runtime_stats": "null"},
        plain | {"id": 4, "status": None},
        plain | {"id": 5, "runtime_stats": {"bmg": {"test.py::bench[small]": {"mean": 0}}}},
    )
    document = as_json("review", source)
    [task] = document["tasks"]
    assert (task["attempts"], task["correct"], task["best"]["id"]) == (5, 4, 2)
    assert any("row 2" in warning for warning in document["warnings"])
    assert [remark.rpartition(": ")[2] for remark in task["remarks"]] == ["#3, #5.", "#4."]


def test_rows_with_only_a_stored_speed_up(reviewed):
    rows = (
        {"id": n, "status": "correct", "improve_over_native": value}
        for n, value in ((1, 1.5), (2, 2.5), (3, -1))
    )
    best = reviewed(*rows)["best"]
    assert (best["id"], best["speedup"], best["basis"], best["worst_speedup"]) == (2, 2.5, "wall_clock", None)


def test_a_long_task_is_ranked_by_wall_clock(as_json, database_of):
    rows = list(long_search(360, 360))
    [task] = as_json("review", database_of(rows))["tasks"]
    fastest = max(rows, key=lambda cells: cells["improve_over_native"])
    assert (task["attempts"], task["correct"], task["best"]["basis"]) == (360, 252, "wall_clock")
    assert task["best"]["id"] == fastest["id"]
    assert task["best"]["speedup"] == approx(fastest["improve_over_native"], rel=1e-5)
    assert any("only the leaders' profiles" in remark for remark in task["remarks"])


def test_a_folder_of_records(as_json, tmp_path):
    for cells in (row(1, 200, 1600), row(2, 100, 800), row(3, outcome=Outcome.CRASHED)):
        write_json(tmp_path / f"{cells['id']}.json", cells)
    [task] = as_json("review", tmp_path)["tasks"]
    assert (task["best"]["id"], task["best"]["speedup"], task["crashed"]) == (2, approx(4, rel=0.02), 1)
    assert task["modelled"]


def test_an_empty_database_is_no_result(cli, search):
    result = cli("review", search.source)
    assert result.code == 2 and result.out == ""


def test_a_tasks_name_stays_text(cli, search):
    source = search.add(row(1, 200, 1600, task="=1+1 | <b>\x1b[31m"))
    [cells] = csv.DictReader(io.StringIO(cli("review", source, "--format", "csv").out))
    assert (cells["task"], cells["best_id"]) == ("'=1+1 | <b>\\x1b[31m", "1")
    assert r"| =1+1 \| \<b\>\\x1b\[31m |" in cli("review", source, "--format", "markdown").out
    assert "\x1b" not in cli("review", source).out


@pytest.mark.parametrize("check", [["--min-speedup", 1.1], ["--max-slowdown", 5], ["--strict"]], ids=str)
def test_an_attempt_that_is_too_good_fails_every_check(cli, shared, check):
    source = shared / "kernelfoundry/search.sqlite3"
    result = cli("compare", source, "--id", 24, *check)
    assert result.code == 1 and result.err.count("cannot be believed") == 2
    assert cli("compare", source, "--id", 20, *check).code == 0
