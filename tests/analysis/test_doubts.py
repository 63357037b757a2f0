"""Each doubt where it must be raised, and beside it a pair like it that must raise none."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from kernelfoundry_gui.analysis.compare.comparison import Comparison
from kernelfoundry_gui.analysis.timing.together import own_time, settle_together
from kernelfoundry_gui.views.doubts import doubts_words
from tests.analysis.build import analysed, in_order, launch, loaded, table, timeline, timing_table
from tests.analysis.programs import readings

COPY = "zeCommandListAppendMemoryCopy(M2D)[64]"


def loop(count, *step, set_up=(), **fields):
    return analysed(in_order(*set_up, *step * count), **fields)


def calls(*rows):
    return analysed(timing=timing_table(*rows))


def with_ids(step, count=6):
    return analysed(replace(in_order(*[("k", 50)] * count), instance_id=1 + step * np.arange(count)))


def with_extremes(count, mean, fastest, slowest):
    extremes = {"Min (ns)": np.array([fastest]), "Max (ns)": np.array([slowest])}
    return analysed(timing=replace(timing_table(("k", count, mean)), counters=extremes))


def test_the_users_iterations_settle_what_the_totals_doubt():
    sides = loop(6, K50, set_up=[("pack", 900)]), loop(6, K100)
    assert [one.kind for one in compare(*sides).doubts] == ["totals"]
    assert compare(*sides, counts=(6, 6)).doubts == []


def compare(custom, reference, counts=(None, None), totals=False):
    sides = (custom, reference)
    times = [own_time(side.time.ledger, count, totals) for side, count in zip(sides, counts, strict=True)]
    return Comparison(
        *(s.with_time(t) for s, t in zip(sides, times if totals else settle_together(*times), strict=True))
    )


K50, K100 = ("k", 50), ("k", 100)
DOUBTED = {
    "whole times the iterations": (loop(20, ("f", 60)), loop(10, K100), {"counts": 1 / 1.2}),
    "a loop against none": (loop(8, ("f", 50)), loop(1, ("k", 300)), {"counts": 0.75}),
    "the same launches, checked at other intervals": (
        loop(12, *[K100] * 10, ("check", 100)),
        loop(8, *[K100] * 15, ("check", 100)),
        {"counts": 12_800 / 13_200},
    ),
    "one launch against a loop, both after a set-up": (
        analysed(in_order(("init", 2000), ("persistent", 4000))),
        loop(100, K50, set_up=[("init", 2000)]),
        {"counts": 7 / 6},
    ),
    "the wall clock": (
        loop(6, K50, wall_clock_ns=200),
        loop(6, K100, wall_clock_ns=110),
        {"wall-clock": 0.55},
    ),
    "the totals": (
        loop(6, K50, set_up=[("pack", 900)]),
        loop(6, K100),
        {"totals": 0.5},
    ),
    "totals where the loops agree": (loop(6, K50), loop(6, K50, set_up=[("pack", 300)]), {"totals": 2}),
    "few calls": (calls(("k", 2, 90)), calls(("k", 4, 60)), {"counts": 2 / 3}),
    "ten uploads or ten steps": (
        calls(("k", 100, 50), (COPY, 10, 5000)),
        calls(("k", 100, 100), (COPY, 10, 5000)),
        {"counts": 2},
    ),
    "uneven calls": (calls(("k", 6, 50), (COPY, 8, 500)), calls(("k", 6, 100)), {"table": 600 / 4300}),
    "tables with nothing in common": (
        calls(("f", 10, 90)),
        calls(("k", 47, 60)),
        {"counts": 2820 / 900},
    ),
    "a slow first launch in a mean": (
        with_extremes(6, 150, 100, 400),
        with_extremes(7, 120, 120, 120),
        {"warm-up": 1.2},
    ),
    "a slow first launch that costs a tenth": (
        with_extremes(10, 110, 100, 200),
        with_extremes(20, 200, 200, 200),
        {"warm-up": 2},
    ),
    "commands that counters miss": (with_ids(1), with_ids(2), {"unseen-commands": None}),
    "lost time": (loop(6, K50, gaps=("A row is lost.",)), loop(6, K100), {"lost-time": None}),
    "a kernel with no time": (loop(6, K50, ("j", 0)), loop(6, K100), {"untimed": None}),
    "samples alone": (analysed(in_order(*[K50] * 6, mode="sampling")), loop(6, K100), {"samples": None}),
    "mixed sizes": (loop(6, K50, mixes_sizes=True), loop(6, K100), {"mixed-sizes": None}),
    "counters that slow a kernel": (
        loop(6, K50),
        analysed(in_order(*[K100] * 6), trace=timeline(*(("k", 100 * n, 25) for n in range(6)))),
        {"counters": 0.5},
    ),
    "almost no work": (
        analysed(table(*[loaded(ns=500)] * 6)),
        analysed(table(*[loaded(ns=1e5)] * 6)),
        {"little-work": None},
    ),
}
TRUSTED = {
    "unequal iterations": (loop(19, K50), loop(20, K100), 2),
    "totals that only the counts explain": (loop(17, K50), loop(5, K100), 2),
    "a large set-up on both sides": (
        loop(6, K50, set_up=[("s", 9e6)]),
        loop(7, K100, set_up=[("s", 9.1e6)]),
        2,
    ),
    "layers against steps": (loop(18, K50), loop(6, K50, K50, K50, ("head", 150)), 2),
    "layers against steps in tables": (calls(("k", 18, 50)), calls(("k", 18, 50), ("head", 6, 150)), 2),
    "a few repeats that the other side confirms": (
        analysed(in_order(*[K50] * 3, ("v", 5))),
        loop(7, K100),
        2,
    ),
    "counts that the wall clock gives": (
        loop(20, ("k", 5e4), wall_clock_ns=57e3),
        loop(10, ("k", 1e5), wall_clock_ns=107e3),
        2,
    ),
    "a damaged row of a kernel that has others": (
        analysed(table(*[launch(*K50)] * 5, discarded={"k": 1})),
        loop(6, K100),
        2,
    ),
    "fewer bytes for the same slots": (
        analysed(table(*[loaded(ns=1e5, alu0=50, dram=0.1)] * 6)),
        analysed(table(*[loaded(ns=2e5, alu0=25, dram=90)] * 6)),
        2,
    ),
}


@pytest.mark.parametrize(("custom", "reference", "expected"), DOUBTED.values(), ids=DOUBTED)
def test_a_doubt_gives_the_other_reading(custom, reference, expected):
    comparison = compare(custom, reference)
    assert {kind: readings(comparison)[kind] for kind in expected} == approx(expected)
    assert all(text.endswith(".") for text in doubts_words(comparison.doubts))
    assert compare(reference, custom).doubts


@pytest.mark.parametrize(("custom", "reference", "factor"), TRUSTED.values(), ids=TRUSTED)
def test_no_doubt(custom, reference, factor):
    comparison = compare(custom, reference)
    assert (comparison.speedup.factor, comparison.doubts) == (approx(factor), [])


def test_setting_the_counts_settles_a_doubt_about_them():
    custom, reference, _ = DOUBTED["whole times the iterations"]
    settled = compare(custom, reference, (10, 10))
    assert (settled.speedup.factor, settled.doubts) == (approx(100 / 120), [])


def test_totals_of_unequal_loops_are_doubted():
    comparison = compare(loop(19, K50), loop(5, K100), totals=True)
    assert (comparison.speedup.basis, comparison.speedup.factor) == ("total", approx(500 / 950))
    assert readings(comparison) == {"counts": 2}
    assert compare(loop(5, K50), loop(5, K100), totals=True).doubts == []


def test_a_side_with_only_a_stored_time_puts_both_on_the_wall_clock():
    speedup = compare(loop(6, K50, wall_clock_ns=60), analysed(profiler=None, wall_clock_ns=180)).speedup
    assert (speedup.basis, speedup.times_ns, speedup.interval) == ("wall_clock", (60, 180), None)


def test_totals_that_only_the_counts_reverse_are_a_warning():
    comparison = compare(loop(15, ("k", 80)), loop(10, K100))
    assert comparison.doubts == [] and "compare totals: 1.20× slower" in " ".join(comparison.warnings)


def test_a_whole_run_without_a_loop_is_not_set_against_one_iteration():
    growing = analysed(in_order(*((f"k[SIMD32 {{{n}; 1; 1}} {{64; 1; 1}}]", 100) for n in range(1, 21))))
    comparison = compare(loop(20, K50), growing)
    assert (comparison.speedup.basis, comparison.speedup.factor) == ("total", approx(2))
    assert list(readings(comparison)) == ["counts"]


def tuned(tries):
    steps = [[("flush", 150), (f"mm[SIMD32 {{{n}; 1; 1}} {{64; 1; 1}}]", 300)] * tries for n in range(1, 6)]
    return loop(20, ("mm", 80), set_up=[launch for step in steps for launch in step])


def test_a_set_count_finds_the_loop_after_the_tuning():
    assert compare(loop(20, ("mine", 160)), tuned(25), (20, 20)).speedup.factor == approx(0.5)
    assert readings(compare(loop(20, ("mine", 160)), tuned(20), (20, 20))) == {"several-loops": None}


def test_a_set_count_that_goes_against_the_stored_time_is_in_doubt():
    sides = loop(5, ("k", 4e6), wall_clock_ns=4.01e6), loop(5, ("k", 8e6), wall_clock_ns=8.02e6)
    assert readings(compare(*sides, (5, 3)))["recorded-counts"] == 2
    assert compare(*sides, (5, 5)).doubts == []
