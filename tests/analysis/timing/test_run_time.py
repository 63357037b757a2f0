import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from kernelfoundry_gui.analysis.geometry import describe_launch, work_groups
from kernelfoundry_gui.analysis.quality import kernel_warnings, run_warnings
from kernelfoundry_gui.analysis.timing.together import own_time
from tests.analysis.build import analysed, in_order, launch, loaded, table, timed, timeline, timing_table

COPY = "zeCommandListAppendMemoryCopy(M2D)[64]"


def warnings_of(analysis):
    kernel = analysis.main_kernel
    return " ".join(kernel_warnings(kernel, analysis.metrics(kernel)))


@pytest.mark.parametrize(
    ("times", "median"), [([7], 7), ([30, 10], 30), ([10, 900, 20], 20), ([40, 10, 30, 20], 30)]
)
def test_the_representative_launch_is_the_upper_median(times, median):
    assert analysed(timed(k=times)).kernels[0].time_ns == median


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 50)), min_size=1, max_size=30))
def test_no_launch_is_lost_or_counted_twice_however_kernels_are_split(launches):
    analysis = analysed(in_order(*launches))
    for name in {name for name, _ in launches}:
        parts = [kernel for kernel in analysis.kernels if kernel.kernel.full_name == name]
        times = sorted(time for kernel in parts for time in np.nan_to_num(kernel.times()))
        assert times == sorted(ns for other, ns in launches if other == name)
        assert sorted(kernel.part for kernel in parts) == list(range(1, len(parts) + 1))


def test_shapes_and_simd_widths_stay_apart():
    names = [
        "k[SIMD16 {8; 1; 1} {64; 1; 1}]",
        "k[SIMD32 {8; 1; 1} {64; 1; 1}]",
        "k[SIMD32 {9; 1; 1} {64; 1; 1}]",
    ]
    analysis = analysed(table(*(launch(name, 100 - index) for index, name in enumerate(names))))
    assert [kernel.display_name() for kernel in analysis.kernels] == names


def test_run_time_is_per_iteration_with_copies_and_without_set_up():
    analysis = analysed(
        in_order(("setup", 100), *[("twice", 50), ("once", 30), ("twice", 50), (COPY, 70)] * 10)
    )
    assert [kernel.kernel.full_name for kernel in analysis.kernels] == ["twice", "once", "setup"]
    assert (analysis.iterations, analysis.time_ns, analysis.time.setup_ns) == (10, 2 * 50 + 30 + 70, 100)
    assert [analysis.share(kernel) for kernel in analysis.kernels] == [100 / 200, 30 / 200, None]
    assert [analysis.share(kernel) for kernel in analysis.transfers] == [70 / 200]


def with_count(analysis, count):
    return analysis.with_time(own_time(analysis.time.ledger, count))


def test_chosen_iterations_replace_the_detected_ones():
    analysis = analysed(in_order(*[("setup", 60)] * 3, *[("main", 100)] * 12))
    assert analysis.time_ns == 100
    assert with_count(analysis, 3).time_ns == 4 * 100
    assert with_count(analysis, 1).time_ns == 12 * 100 + 3 * 60
    assert with_count(analysis, 13).time_ns is None
    assert "No kernel has 13 calls" in " ".join(run_warnings(with_count(analysis, 13)))


def test_chosen_iterations_follow_a_kernel_whose_grid_grows():
    steps = [[("gemm", 100), (f"attention[SIMD16 {{{n}}} {{64}}]", 10 * n)] for n in range(1, 7)]
    analysis = analysed(in_order(("setup", 999), *(part for step in steps for part in step)))
    assert (analysis.time.has_loop, analysis.time_ns) == (False, 999 + 600 + 210)
    assert with_count(analysis, 6).time_ns == approx(100 + 210 / 6)


def test_discarded_rows_still_count_as_launches():
    rows = [launch("a", 100)] * 8 + [launch("b", 50)] * 10
    analysis = analysed(table(*rows, discarded={"a": 2}))
    assert (analysis.iterations, analysis.time_ns, analysis.kernels[0].calls) == (10, 150, 8)


def test_a_kernel_whose_rows_were_all_discarded_is_named():
    analysis = analysed(table(launch("a"), discarded={"b": 1}))
    assert run_warnings(analysis) == ["The run time leaves out what has no usable time: b."]


def test_zero_and_missing_times_stay_out_of_the_median():
    analysis = analysed(timed(k=[0, 0, math.nan, 10, 20, 30]))
    assert analysis.time_ns == 20
    assert "3 launches with zero or no GPU time" in warnings_of(analysis)


def test_a_run_without_any_time_has_no_run_time():
    assert analysed(timed(k=[0, 0])).time_ns is None
    copies = analysed(timed(**{COPY: [5]}))
    assert (copies.time_ns, run_warnings(copies)) == (5, ["Only copies and fills ran."])


@pytest.mark.parametrize(("table_ns", "warns"), [(1000, False), (834, False), (833, True), (1251, True)])
def test_a_timing_table_over_20_percent_away_is_shown_but_not_used(table_ns, warns):
    analysis = analysed(timed(k=[1000] * 3), timing=timing_table(("k", 3, table_ns)))
    assert analysis.time_ns == 1000
    assert ("in the timing table" in warnings_of(analysis)) == warns


def test_a_slow_first_launch_in_the_tables_mean_is_no_disagreement():
    analysis = analysed(timed(k=[4000, 1000, 1000]), timing=timing_table(("k", 3, 2000)))
    assert analysis.kernels[0].other_time is None


@pytest.mark.parametrize(("counted", "in_table"), [("k[SIMD16 {1} {1}]", "k"), ("k", "k[SIMD16 {1} {1}]")])
def test_the_cross_check_works_where_either_side_lacks_the_shape(counted, in_table):
    analysis = analysed(table(launch(counted, 1000)), timing=timing_table((in_table, 1, 100)))
    assert [kernel.other_time.time_ns for kernel in analysis.kernels] == [100]


def test_a_shapeless_timing_row_is_not_held_against_one_of_several_shapes():
    rows = launch("k[SIMD16 {1} {1}]", 1000), launch("k[SIMD16 {2} {1}]", 3000)
    analysis = analysed(table(*rows), timing=timing_table(("k", 2, 2000)))
    assert [kernel.other_time for kernel in analysis.kernels] == [None, None]
    assert analysis.time_ns == 4000


def test_a_timeline_checks_the_counters_too():
    assert "400 ns in the timeline" in warnings_of(analysed(timed(k=[1000]), trace=timeline(("k", 0, 400))))


def test_a_kernel_that_the_counters_missed_is_timed_from_the_table():
    analysis = analysed(timed(a=[100] * 2), timing=timing_table(("a", 2, 100), ("b", 2, 40)))
    assert analysis.time_ns == 140
    assert "Missing from ComputeBasic" in run_warnings(analysis)[0]


def test_a_name_spelled_differently_in_the_table_is_not_counted_twice():
    assert analysed(timed(a=[100]), timing=timing_table(("ns::a", 1, 100))).time_ns == 100


def test_without_counters_a_whole_trace_is_preferred_to_the_tables_means():
    trace = timeline(("k", 0, 400), ("k", 500, 100), ("k", 700, 100))
    assert analysed(timing=timing_table(("k", 3, 200)), trace=trace).time_ns == 100
    assert analysed(timing=timing_table(("k", 3, 200))).kernels[0].time_ns == 200


@pytest.mark.parametrize(
    ("shape", "unit", "groups"),
    [
        ("{64; 4; 1} {16; 2; 1}", "groups", 256),
        ("{64; 4; 1} {16; 2; 1}", "items", 8),
        ("{64; 4; 1} {16; 2; 1}", "unknown", None),
        ("{7; 1; 1} {16; 1; 1}", "unknown", 7),
        ("{17; 3; 1} {16; 2; 1}", "items", 4),
        ("{17; 3; 1} {0; 0; 0}", "items", None),
    ],
)
def test_work_groups(shape, unit, groups):
    assert work_groups(analysed(table(launch(f"k[SIMD16 {shape}]"), grid_unit=unit)).kernels[0]) == groups


def test_simd_any_is_described_as_explicit_simd():
    kernel = analysed(table(launch("k[SIMD_ANY {256; 1; 1} {16; 16; 1}]"))).kernels[0]
    assert describe_launch(kernel) == "256 groups of 16×16, explicit SIMD"


@pytest.mark.parametrize(
    "times",
    [(3, 10, 150, 4400, 100, 15, 3, 3, 3, 3, 3), (1200, 100, 20, 5, 5, 5, 20, 100, 1200)],
    ids=["a search's frontier", "a multigrid cycle"],
)
def test_launches_whose_work_varies_keep_their_time(times):
    time = analysed(in_order(*(("k", 1000 * us) for us in times))).time
    assert time.time_ns * time.iterations.count == approx(1000 * sum(times), rel=0.05)


def test_work_that_grows_with_each_step_is_all_loop():
    steps = [(loaded("gemv", ns=50e3), loaded("attention", ns=20e3 + 4e3 * step)) for step in range(20)]
    time = analysed(table(*(launch for step in steps for launch in step))).time
    assert (time.iterations.count, time.setup_ns) == (20, 0)
