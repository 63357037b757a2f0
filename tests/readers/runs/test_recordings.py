"""A folder that was profiled into again: which files are one go of profiling, and which go is the newest."""

import shutil
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.readers.support import runs_of
from tests.reprofiling import GROUPS, Profiler, metric_text, trace_text

LAYOUTS = ("by group", "flat", "result-dir")


def recorded(folder):
    """Return, from the newest recording on, each run's time in each of its groups."""
    return [
        [[int(table.time_ns[0]) for table in run.groups] for run in runs]
        for _, runs in groupby(runs_of(folder), lambda run: run.recording)
    ]


@given(
    layout=st.sampled_from(LAYOUTS),
    traced=st.booleans(),
    seconds=st.sampled_from([0.4, 8, 600]),
    goes=st.lists(
        st.tuples(st.integers(1, 3), st.integers(1, 3), st.sampled_from([6, 90, 90_000]), st.booleans()),
        min_size=1,
        max_size=4,
    ),
    times=st.permutations([1000, 2000, 4000, 8000]),
)
def test_no_run_has_a_group_of_another_and_the_newest_is_first(
    tmp_path_factory, layout, traced, seconds, goes, times
):
    profiler, expected = Profiler(tmp_path_factory.mktemp("p"), layout, traced, seconds), []
    for (groups, processes, pause, ranked), time in zip(goes, times, strict=False):
        own = [time + 10 * process for process in range(processes)]
        profiler.profile(*own, groups=GROUPS[:groups], ranked=ranked, pause=pause)
        expected.insert(0, [[one] * groups for one in reversed(own)])
    assert recorded(profiler.folder) == expected


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("seconds_per_file", [0.01, 1.5, 8])
def test_a_copy_that_lost_the_files_times_is_ordered_by_process(
    tmp_path, layout, backwards, seconds_per_file
):
    if (layout, backwards, seconds_per_file) in [(name, True, 8) for name in ("flat", "result-dir")]:
        # Times that far apart, and in step with the passes, cannot be told from real ones without a trace.
        profiler = Profiler(tmp_path, layout, traced=True)
    else:
        profiler = Profiler(tmp_path, layout)
    profiler.profile(9000).profile(3000).copy(seconds_per_file, backwards)
    assert recorded(tmp_path) == [[[3000] * 3], [[9000] * 3]]


def test_a_copy_of_one_group_is_ordered_by_its_traces_though_the_ids_wrapped(tmp_path):
    profiler = Profiler(tmp_path, traced=True).profile(9000, groups=GROUPS[:1])
    profiler.pid = 300
    profiler.profile(3000, groups=GROUPS[:1]).copy()
    assert recorded(tmp_path) == [[[3000]], [[9000]]]


def test_after_a_reboot_the_times_decide(tmp_path):
    profiler = Profiler(tmp_path).profile(3000)
    profiler.pid = 300
    profiler.profile(9000)
    assert recorded(tmp_path) == [[[9000] * 3], [[3000] * 3]]


def test_a_run_that_starts_with_a_new_group_keeps_it(tmp_path):
    Profiler(tmp_path).profile(9000, groups=GROUPS[:1]).profile(3000, groups=GROUPS[1::-1], pause=400)
    assert recorded(tmp_path) == [[[3000] * 2], [[9000]]]


def test_a_group_that_is_added_later_joins_its_run(tmp_path):
    Profiler(tmp_path).profile(9000, groups=GROUPS[:1]).profile(9000, groups=GROUPS[1:], pause=9000)
    assert recorded(tmp_path) == [[[9000] * 3]]


def test_processes_whose_traces_overlap_ran_together_though_one_ended_later(tmp_path):
    profiler = Profiler(tmp_path, traced=True)
    started = profiler.now
    for time in (3000, 9000):
        profiler.now, profiler.pid = profiler.now + 30, profiler.pid + 1
        metrics, trace = profiler.paths(GROUPS[0])
        profiler.put(metrics, metric_text(GROUPS[0], time))
        profiler.put(trace, trace_text(time, started + time / 1e4))
    assert recorded(tmp_path) == [[[9000], [3000]]]


def test_containers_that_use_one_id_for_every_pass_are_one_run(tmp_path):
    profiler = Profiler(tmp_path, traced=True)
    for group in GROUPS:
        profiler.pid = 4
        profiler.profile(1000, 1010, 1020, groups=[group], pause=0)
    assert recorded(tmp_path) == [[[1020] * 3, [1010] * 3, [1000] * 3]]


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_keeps_the_order_of_its_members(tmp_path, kind):
    profiler = Profiler(tmp_path / "p").profile(9000, groups=GROUPS[:1])
    profiler.pid = 300
    profiler.profile(3000, groups=GROUPS[:1])
    assert recorded(shutil.make_archive(tmp_path / "packed", kind, tmp_path, "p")) == [[[3000]], [[9000]]]


CRASHES = {
    "an empty file": {},
    "a header": {"metrics": metric_text(GROUPS[0], 1).partition('"')[0]},
    "no launch": {"metrics": None, "trace": trace_text(0, 0)},
    "a trace that just began": {"metrics": None, "trace": '{"traceEvents": [\n'},
    "launches but no counters": {"trace": trace_text(700, 1)[:-2]},
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("left", CRASHES)
def test_a_crash_is_told_until_a_later_run_works(tmp_path, layout, left):
    profiler = Profiler(tmp_path, layout, traced=True).profile(9000).crash(**CRASHES[left])
    (run,) = runs_of(tmp_path)
    assert str(profiler.pid) in run.recording.later_failure
    assert run.trace.read().duration_ns[0] == 9000

    profiler.profile(3000)
    newest, _ = runs_of(tmp_path)
    assert (newest.recording.later_failure, newest.warnings, newest.gaps) == (None, (), ())
    assert newest.trace.read().duration_ns[0] == 3000


def test_a_pass_that_crashed_is_not_made_up_from_the_run_before(tmp_path):
    Profiler(tmp_path).profile(9000).crash(GROUPS[:1]).profile(3000, groups=GROUPS[1:], pause=0)
    assert recorded(tmp_path) == [[[3000] * 2], [[9000] * 3]]
    assert "ComputeBasic/run.metrics.5212.csv: is empty" in runs_of(tmp_path)[0].warnings[0]


def test_neither_an_idle_child_nor_a_launcher_that_ends_last_is_a_crash(tmp_path):
    profiler = Profiler(tmp_path, traced=True).profile(9000).crash(GROUPS[-1:], pause=0)
    profiler.pid = 5100
    profiler.crash(GROUPS[-1:], trace=trace_text(0, 0), pause=40)
    (run,) = runs_of(tmp_path)
    assert (run.recording, run.warnings) == (None, ())
