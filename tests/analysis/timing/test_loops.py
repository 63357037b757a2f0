"""Which launches are the loop, and how many iterations they make."""

import random
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from kernelfoundry_gui.model.timeline import Track
from tests.analysis.build import analysed, in_order, launch, loaded, table, timeline, timing_table

COPY = "zeCommandListAppendMemoryCopy(M2D)[64]"


def found(analysis):
    return analysis.iterations, analysis.time.iterations.evidence, analysis.time_ns, analysis.time.setup_ns


def ran(text, **times):
    """Return a run of one launch for each letter of `text`. A letter takes 10 ns unless `times` says otherwise."""
    return analysed(in_order(*((COPY if name == "c" else name, times.get(name, 10)) for name in text)))


@pytest.mark.parametrize(
    ("launches", "expected"),
    [
        pytest.param("s" + "ab" * 6, (6, "pattern", 20, 10), id="set-up first"),
        pytest.param("ab" * 6 + "v", (6, "pattern", 20, 10), id="a check at the end"),
        pytest.param(("ab" * 3 + "h") * 5, (5, "pattern", 70, 0), id="layers within steps"),
        pytest.param(("aaac") * 5, (5, "pattern", 40, 0), id="only a copy ends the step"),
        pytest.param("c" * 40 + "a" * 6, (6, "pattern", 10, 400), id="more uploads than launches"),
        pytest.param("ab" * 5 + "c" + "ab" * 5, (10, "pattern", 20, 10), id="a copy after the warm-up"),
        pytest.param("axb" + "ab" * 6, (6, "pattern", 20, 30), id="the first iteration does more"),
        pytest.param("aacaaacacaaaac", (10, "pattern", 13, 10), id="copies at no fixed place"),
        pytest.param("saaa", (3, "pattern", 10, 10), id="few repeats at the end"),
        pytest.param("rrra", (1, None, 40, 0), id="three random inputs and one kernel"),
        pytest.param("a" * 10 + "b" * 10, (1, None, 200, 0), id="two loops"),
        pytest.param("s" * 30 + "ab" * 6, (1, None, 420, 0), id="a second loop after a longer one"),
        pytest.param("abdefg", (1, None, 60, 0), id="nothing repeats"),
    ],
)
def test_patterns(launches, expected):
    assert found(ran(launches)) == expected


def noisy(times, seed=1, deviation=0.01):
    rng = random.Random(seed)
    return analysed(in_order(*(("gemm", time * rng.gauss(1, deviation)) for time in times)))


def test_times_that_alternate_lengthen_the_period_and_split_the_name():
    step = [*[50_000, 50_000, 160_000] * 8, 900_000]
    analysis = noisy([2.5 * time for time in step] + step * 5)
    assert (analysis.iterations, analysis.time_ns) == (6, approx(sum(step), rel=0.01))
    assert [(k.display_name(), k.calls) for k in analysis.kernels] == [
        ("gemm (2 of 3)", 48),
        ("gemm (3 of 3)", 6),
        ("gemm (1 of 3)", 96),
    ]


@pytest.mark.parametrize("seed", range(20))
def test_noise_and_spikes_lengthen_nothing(seed):
    rng = random.Random(seed)
    times = [1000 * (3 if rng.random() < 0.03 else 1) for _ in range(rng.choice([8, 20, 200]))]
    assert noisy(times, seed, 0.04).iterations == len(times)


def test_counters_that_alternate_split_a_name_whose_times_do_not():
    analysis = analysed(table(*[loaded(alu2=80), loaded(dram=80)] * 6))
    assert (analysis.iterations, analysis.time_ns) == (6, 200_000)
    assert sorted(analysis.metrics(kernel).bound for kernel in analysis.kernels) == ["ALU2", "DRAM"]


def test_a_later_group_gives_each_part_its_own_counters():
    basic = table(*[loaded(alu2=80), loaded(dram=80)] * 6)
    rows = [launch(basic.names[0], 100_000, L3_BUSY=busy) for busy in (11, 77)] * 6
    analysis = analysed(basic, table(*rows, group="MemoryProfile"))
    busy = {analysis.metrics(k).bound: analysis.metrics(k).l3_busy.value for k in analysis.kernels}
    assert busy == {"ALU2": 11, "DRAM": 77}


def test_two_sizes_one_after_the_other_are_two_loops():
    analysis = analysed(table(*[loaded(ns=1e5)] * 10, *[loaded(ns=8e5)] * 10))
    assert found(analysis) == (1, None, 9e6, 0)


def test_work_that_depends_on_the_data_still_loops_by_name():
    rng = random.Random(3)
    times = [rng.choice([1e5, 2e5, 4e5]) for _ in range(60)]
    analysis = analysed(table(*(loaded(ns=time) for time in times)))
    assert (analysis.iterations, analysis.time_ns) == (60, approx(np.mean(times)))


def test_a_growing_kernel_is_split_until_its_medians_add_up():
    times = [1000 * 1.08**step for step in range(60)]
    assert noisy(times).time_ns == approx(np.mean(times), rel=0.05)


@pytest.mark.parametrize(
    ("calls", "iterations"),
    [
        pytest.param({"k": 4}, None, id="too few"),
        pytest.param({"k": 1000, "s": 1}, 1000, id="one set-up call"),
        pytest.param({"gemm": 78, "norm": 18, "attention": 18, COPY: 6, "s": 1}, 6, id="layers within steps"),
        pytest.param({"a": 20, "b": 30}, 10, id="no kernel once per iteration"),
        pytest.param({"gemm": 170, "a": 80, "b": 80}, 10, id="a head beside the layers' GEMMs"),
        pytest.param({"gemm": 47, "a": 23, "b": 23, "s": 3}, 23, id="the busiest has a set-up call"),
        pytest.param({"a": 100, "b": 101}, 100, id="one more call in set-up"),
        pytest.param(
            {"k": 9060, "a": 20, "b": 96, "d": 78, "e": 32, "f": 9}, 9060, id="set-up that fits by chance"
        ),
    ],
)
def test_iterations_from_calls(calls, iterations):
    analysis = analysed(timing=timing_table(*((name, count, 10) for name, count in calls.items())))
    assert found(analysis)[:2] == ((iterations, "calls") if iterations else (1, None))


@pytest.mark.parametrize(
    ("launches", "ns", "wall_ns", "iterations"),
    [
        pytest.param(20, 100_000, 107_000, 20, id="one launch each"),
        pytest.param(20, 100_000, 214_000, 10, id="two launches each"),
        pytest.param(160, 10_000, 136_000, 20, id="eight short launches each"),
        pytest.param(120, 50_000, 456_000, 15, id="eight launches each, where six would divide too"),
        pytest.param(20, 4_000, 20_000, 20, id="a tiny kernel behind ordinary host work"),
        pytest.param(20, 20_000, 300_000, 20, id="a slow host"),
    ],
)
def test_the_wall_clock_picks_among_the_counts_that_the_launches_allow(launches, ns, wall_ns, iterations):
    analysis = analysed(in_order(*[("k", ns)] * launches), wall_clock_ns=wall_ns, is_all_loop=True)
    assert found(analysis) == (iterations, "wall_clock", ns * launches / iterations, 0)


def with_ranges(trace, ranges):
    """Return the timeline with host slices added, from (name, start, duration)."""
    whole = timeline(*((trace.names[n], s, d) for n, s, d in slices_of(trace)), *ranges)
    tracks = np.r_[np.zeros(len(trace), np.int64), np.ones(len(ranges), np.int64)]
    return replace(whole, tracks=(*whole.tracks, Track("host", "main", False)), track_index=tracks)


def slices_of(trace):
    return zip(trace.name_index, trace.start_ns, trace.duration_ns, strict=True)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ProfilerStep#{}", (4, "steps")),
        ("ittapi::forward", (4, "steps")),
        ("zeEventHostSynchronize", (12, "pattern")),
    ],
)
def test_steps_and_named_ranges_count_before_the_pattern(name, expected):
    trace = timeline(*(("k", 100 * index, 50) for index in range(12)))
    ranges = [(name.format(step), 300 * step, 290) for step in range(4)]
    assert found(analysed(trace=with_ranges(trace, ranges)))[:2] == expected


def test_a_trace_adds_the_copies_that_counters_do_not_see():
    trace = timeline(*((name, 100 * at, ns) for at, (name, ns) in enumerate([("k", 48), (COPY, 30)] * 5)))
    assert analysed(in_order(*[("k", 50)] * 5), trace=trace).time_ns == 50 + 30


def test_barriers_are_not_device_events():
    analysis = analysed(in_order(*[("k", 50), ("zeCommandListAppendBarrier", 7)] * 5))
    assert (analysis.time_ns, analysis.transfers) == (50, [])
