import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from kernelfoundry_gui.analysis.findings import CODE_RULES, RULES, RUN_RULES, diagnose, run_gain
from kernelfoundry_gui.analysis.findings.model import MODEL_RULES
from kernelfoundry_gui.analysis.findings.straggler import straggler
from kernelfoundry_gui.estimate import manual_graph
from kernelfoundry_gui.model.profile import KernelProperties
from tests.analysis.build import FULL_GRID, analysed, launch, loaded, table, timeline

# Good kernels reach 410 of a B580's 456 GB/s.
DRAM_PCT = 100 * 410 / 456
MB = 1e6


def one(device="arc-b580", made=None, ghz=2.85, **loads):
    properties = {"k": KernelProperties(**made)} if made else {}
    return analysed(table(loaded(ghz=ghz, **loads)), device=device, properties=properties)


def moving(read_mb, written_mb, l3_written_mb=None, ns=1_000_000, **more):
    """A kernel that passes its bytes through each cache once. In 1 ms, DRAM's peak is 456 MB."""
    counters = {
        "GPU_MEMORY_BYTE_READ": read_mb * MB,
        "GPU_MEMORY_BYTE_WRITE": written_mb * MB,
        "L3_READ": read_mb * MB / 64,
        "L3_WRITE": (l3_written_mb or written_mb) * MB / 64,
        "LOAD_STORE_CACHE_BYTE_READ": read_mb * MB,
        "SLM_BYTE_READ": 0,
        "SLM_BYTE_WRITE": 0,
    }
    return one(ns=ns, **counters | more)


def sending(bytes_per_slot, read_mb=150, written_mb=55, **more):
    sends = (read_mb + written_mb) * MB / bytes_per_slot
    return moving(read_mb, written_mb, XVE_INST_EXECUTED_SEND_ALL=sends, **more)


def needing(analysis, read_mb, written_mb, flops=1, matrix=False):
    graph = manual_graph(round(flops), "f16", round((read_mb + written_mb) * MB), matrix)
    return analysis, replace(graph, read_bytes=int(read_mb * MB), write_bytes=int(written_mb * MB))


def shaped(simd, groups, size, **loads):
    return one(name=f"k[SIMD{simd} {{{groups}; 1; 1}} {{{size}; 1; 1}}]", **loads)


def clocked(*ghz, alu0=70, dram=1):
    return analysed(table(*(loaded(ns=200_000 / clock, ghz=clock, alu0=alu0, dram=dram) for clock in ghz)))


def spaced(gap_ns, count=6):
    slices = [(FULL_GRID, index * (100_000 + gap_ns), 100_000) for index in range(count)]
    return analysed(table(loaded()), trace=timeline(*slices))


def cached(l3_mb, hits=20, **loads):
    l3 = {"L3_READ": l3_mb * 1e6 / 64, "L3_WRITE": 0}
    return one(**l3, LOAD_STORE_CACHE_HIT=hits, LOAD_STORE_CACHE_ACCESS=100, **loads)


def in_vtune(calls):
    return analysed(table(launch(ns=1e6), mode="vtune", calls=np.array([calls])))


def diagnosed(run):
    analysis, graph = run if isinstance(run, tuple) else (run, None)
    return diagnose(analysis, analysis.main_kernel, analysis.metrics(analysis.main_kernel), graph=graph)


def findings(run):
    return {finding.id: finding for finding in diagnosed(run).findings}


# Each finding: a run where it fires, its gain there if it leads, and runs where it must not fire.
CASES = {
    "partial-writes": (
        moving(120, 85, 340),
        2,
        [
            moving(120, 85, 170),
            # An output that stays in L3, a reduction, and zeros that are compressed on the way.
            moving(8, 1, 8, ns=40_000),
            moving(200, 0.1, 100, L3_STALL=50),
            moving(0, 40, 320, COMPRESSOR_INPUT=320 * MB / 256, COMPRESSOR_OUTPUT=40 * MB / 256),
            moving(120, 85, 340, made={"spill_bytes": 2048}),
            moving(120, 85, 340, L3_ATOMIC_ACCESS=255 * MB / 64),
        ],
    ),
    "narrow-access": (
        sending(20, 200, 87),
        410 / 287,
        [
            sending(60),
            sending(20, 300, 95),
            sending(20, 15, 5),
            sending(20, alu0=75),
            # The messages are those of a stencil's hits in L1, or of local memory.
            sending(20, LOAD_STORE_CACHE_BYTE_READ=900 * MB),
            sending(20, SLM_BYTE_READ=700 * MB),
            sending(20, LOAD_STORE_CACHE_BYTE_READ=np.nan),
            # Xe-HPG's registers are half as large.
            sending(30, device="arc-a770"),
        ],
    ),
    "load-unit-held": (
        moving(100, 23, XVE_SHARED_FUNCTION_ACCESS_HOLD=75),
        410 / 123,
        [
            moving(100, 23, XVE_SHARED_FUNCTION_ACCESS_HOLD=35),
            moving(300, 30, XVE_SHARED_FUNCTION_ACCESS_HOLD=65),
        ],
    ),
    "atomics": (
        moving(20, 1, L3_ATOMIC_ACCESS=95_000),
        2,
        [
            moving(20, 1, L3_ATOMIC_ACCESS=20_000),
            # One for each work-group of a large reduction, and a GEMM that splits K.
            moving(250, 1, L3_ATOMIC_ACCESS=95_000),
            moving(20, 1, L3_ATOMIC_ACCESS=1e6, alu2=78),
            moving(20, 1, XVE_ATOMIC_ACCESS_COUNT=95_000, made={"slm_bytes": 512}),
        ],
    ),
    "private-memory": (
        one(made={"private_bytes": 768}),
        4,
        [one(made={"private_bytes": 64}), one(made={"private_bytes": 768}, dram=88), one()],
    ),
    "tiny-groups": (
        shaped(16, 213_750, 16),
        4,
        [shaped(16, 20_000, 16), shaped(32, 213_750, 256), shaped(32, 213_750, 32, dram=88)],
    ),
    "extra-traffic": (
        needing(moving(300, 100), 100, 100),
        456 / 200,
        [
            moving(300, 100),
            needing(moving(300, 100), 280, 100),
            needing(moving(30, 100), 100, 100),
            # A GEMM reads its operands again while XMX sets the pace.
            needing(moving(150, 20, alu2=70), 40, 20),
        ],
    ),
    "above-roof": (one(dram=120), None, [one(alu0=101), one(L3_READ=1e9, L3_WRITE=0)]),
    "too-short": (one(ghz=2, ns=2400), None, [one(ghz=2, ns=2500), in_vtune(10)]),
    "throttled-clock": (
        clocked(2.8, 2.8, 1.9, 1.9, 1.9),
        None,
        [
            clocked(*[0.9] * 5),
            clocked(1, 2.8, 2.8),
            clocked(2.8, 1.9, 1.9, alu0=55),
            clocked(2.8, 1.9, 1.9, dram=90),
        ],
    ),
    "launch-gaps": (spaced(100_000), None, [spaced(10_000), spaced(100_000, count=3)]),
    "dram-saturated": (one(dram=70), DRAM_PCT / 70, [one(dram=59), one(dram=80, device=None)]),
    "l3-saturated": (
        one(L3_STALL=85, dram=25),
        DRAM_PCT / 25,
        [one(L3_BUSY=99, L3_STALL=59), one(L3_STALL=85, dram=70)],
    ),
    "slm-bank-conflicts": (
        one(SLM_BANK_CONFLICT_COUNT=2e6, SLM_ACCESS_COUNT=4e6, dram=20),
        2,
        [
            one(SLM_BANK_CONFLICT_COUNT=9, SLM_ACCESS_COUNT=100),
            one(SLM_BANK_CONFLICT_COUNT=40),
            one(SLM_BANK_CONFLICT_COUNT=0, SLM_ACCESS_COUNT=0),
        ],
    ),
    "poor-cache-reuse": (
        cached(100, alu0=10),
        1 / 0.6,
        # Good hits; one pass over a warm L3; streaming from DRAM; a fill; an L3 that is hardly busy.
        [
            cached(100, hits=90),
            cached(16, dram=0),
            cached(22.8, dram=50),
            cached(0, dram=0, L3_BUSY=50),
            cached(100, L3_BUSY=5),
        ],
    ),
    "integer-heavy": (
        one(alu1=75, alu0=5),
        20,
        [
            one(alu1=39),
            one(alu1=70, alu0=50),
            one(alu1=5, types={"MATH": 70}),
            one(alu1=70, alu2=80),
            one(alu1=45, dram=70),
        ],
    ),
    "fp64-slow": (
        one(alu1=80, types={"FP64": 70}),
        10,
        [one(alu1=80), one(alu1=80, types={"FP64": 5}), one("max-1550", alu0=200, types={"FP64": 200})],
    ),
    "pipe-saturated": (one(alu0=80), 1.25, [one(alu2=59), one(alu1=75)]),
    "nearest-limit": (
        one(dram=45, alu0=30),
        DRAM_PCT / 45,
        [one(dram=20), one(dram=70), one(dram=45, made={"spill_bytes": 2048}), one(dram=45, device=None)],
    ),
    "pipes-share-load": (
        one(alu0=35, alu1=50, XVE_ACTIVE=80),
        2,
        [
            one(alu0=35, alu1=50),
            one(alu0=35, alu1=50, XVE_ACTIVE=59),
            one(alu0=9, alu1=50, XVE_ACTIVE=80),
            one(alu0=35, alu1=60, XVE_ACTIVE=80),
        ],
    ),
    "xmx-unused": (
        one(alu0=70),
        None,
        [one(alu0=70, alu2=5), one(alu0=20, dram=80), one("arc-mtl-165h", alu0=70)],
    ),
    "small-grid": (
        shaped(32, 8, 256, dram=2),
        20,
        [
            shaped(32, 80, 256),
            shaped(32, 8, 256, alu2=70),
            one(name="k"),
            shaped(32, 25, 256, made={"registers": 256}),
        ],
    ),
    "low-occupancy": (
        one(XVE_THREADS_OCCUPANCY_ALL=10, dram=25),
        DRAM_PCT / 25,
        [
            one(XVE_THREADS_OCCUPANCY_ALL=40),
            one(XVE_THREADS_OCCUPANCY_ALL=25, made={"registers": 256}),
            one(XVE_THREADS_OCCUPANCY_ALL=10, alu2=90),
            one(XVE_THREADS_OCCUPANCY_ALL=0),
        ],
    ),
    "partial-simd": (
        shaped(32, 999, 8),
        4,
        [shaped(32, 999, 64), shaped(1, 999, 3), shaped("_ANY", 999, 3), shaped("?", 999, 3)],
    ),
    "register-spills": (one(made={"spill_bytes": 2048}), 2, [one(made={"spill_bytes": 256}), one()]),
    "stalls": (
        one(XVE_STALL=70),
        None,
        [one(XVE_STALL=39), one(XVE_STALL=45, alu2=70), one(XVE_STALL=70, dram=75)],
    ),
}


@pytest.mark.parametrize("finding_id", CASES)
def test_fires(finding_id):
    analysis, gain, _ = CASES[finding_id]
    finding = findings(analysis)[finding_id]
    assert finding.gain == approx(gain)
    assert "Threshold" in finding.evidence and finding.action
    assert bool(finding.gain_reason) or gain is None


@pytest.mark.parametrize("finding_id", CASES)
def test_stays_silent(finding_id):
    assert [index for index, run in enumerate(CASES[finding_id][2]) if finding_id in findings(run)] == []


def test_every_rule_is_tested_and_documented():
    ids = {rule.__name__.replace("_", "-") for rule in RULES}
    manual = (Path(__file__).parents[2] / "docs" / "findings.md").read_text(encoding="utf-8")
    manual = manual.partition("## Rules")[2]
    assert ids == set(CASES)
    ids |= {rule.__name__.replace("_", "-") for rule in (*RUN_RULES, *MODEL_RULES, *CODE_RULES, straggler)}
    assert ids == set(re.findall(r"^\| `([a-z0-9]+(?:-[a-z0-9]+)*)` ", manual, re.M))


def test_without_counters_there_are_no_findings():
    assert findings(analysed(table(launch(FULL_GRID)))) == {}
    assert findings(one(alu0=0, alu1=0, dram=0, XVE_STALL=0, XVE_THREADS_OCCUPANCY_ALL=0)) == {}


def test_too_short_in_vtune_goes_by_the_time_that_was_sampled():
    assert "too-short" in findings(in_vtune(9))


def test_a_cause_leads_the_bound_where_it_can_explain_half_of_what_is_left():
    assert list(findings(one(dram=61, made={"spill_bytes": 1024}))) == ["register-spills", "dram-saturated"]
    assert list(findings(one(dram=61, made={"spill_bytes": 512}))) == ["dram-saturated", "register-spills"]


def test_the_nearest_limit_leads_below_the_threshold_of_saturation():
    assert list(findings(one(alu1=52, made={"spill_bytes": 8192}))) == ["integer-heavy", "register-spills"]


@pytest.mark.parametrize(
    ("loads", "first", "action"),
    [
        ({"dram": 45}, "nearest-limit", "Use wider accesses, and more at once"),
        ({"alu2": 45}, "nearest-limit", "Keep XMX fed"),
        ({"alu0": 30}, "stalls", "Find what the threads wait for"),
        (
            {"dram": 45, "XVE_STALL_BARRIER": 50},
            "stalls",
            "Use sub-group operations, double buffering or smaller groups",
        ),
    ],
)
def test_stalls_lead_the_nearest_limit_only_where_its_advice_would_not_cure_them(loads, first, action):
    lead = diagnosed(one(XVE_STALL=60, **loads)).findings[0]
    assert (lead.id, lead.action) == (first, action)


def test_an_output_that_is_read_back_shows_partial_writes_and_counts_towards_the_gain():
    (found,) = findings(moving(200, 100, 200, L3_READ=100 * MB / 64)).values()
    assert (found.id, found.gain) == ("partial-writes", approx(410 / 200))
    # The counters of a large input differ by as much as a small output.
    assert "partial-writes" not in findings(moving(300, 10, 20, L3_READ=292 * MB / 64))


@pytest.mark.parametrize(("loaded_mb", "gain"), [(150, 410 / 250), (280, None), (900, None), (3, None)])
def test_dram_reads_that_nothing_loads_are_an_excess_without_a_floor(loaded_mb, gain):
    found = diagnosed(moving(300, 100, LOAD_STORE_CACHE_BYTE_READ=loaded_mb * MB))
    assert (found.findings[0].id == "extra-traffic", found.is_done) == (bool(gain), not gain)
    assert found.gain == approx(gain)


def test_conflicts_are_weighed_by_their_count_where_accesses_were_not_counted():
    # In 0.1 ms, 20 Xe-cores have 5.7 million clocks.
    assert findings(one(SLM_BANK_CONFLICT_COUNT=2.85e6))["slm-bank-conflicts"].gain == approx(2)
    assert "slm-bank-conflicts" not in findings(one(SLM_BANK_CONFLICT_COUNT=1e6))


@pytest.mark.parametrize(("count", "action"), [(512_000, "Combine in local"), (64_000, "Add once per group")])
def test_atomics_that_look_combined_are_not_only_told_to_combine(count, action):
    assert findings(shaped(32, 1000, 512, L3_ATOMIC_ACCESS=count))["atomics"].action.startswith(action)


def test_a_tiled_kernel_that_may_read_its_inputs_again_is_not_told_to_stop():
    def tiled(read_mb=320, hits=30, slm_mb=100):
        rate = {"LOAD_STORE_CACHE_HIT": hits, "LOAD_STORE_CACHE_ACCESS": 100}
        return moving(read_mb, 400 - read_mb, SLM_BYTE_READ=slm_mb * MB, **rate)

    found = diagnosed(tiled())
    assert (found.is_done, found.gain) == (False, None)
    assert found.findings[0].action == "Check whether larger tiles read less"
    finished = [
        tiled(200),
        tiled(399),
        tiled(hits=0),
        tiled(hits=80),
        tiled(slm_mb=0),
        needing(tiled(), 320, 80),
    ]
    assert [diagnosed(run).is_done for run in finished] == [True] * 6


def test_symptoms_are_evidence_of_a_cause_unless_it_is_too_slight():
    symptoms = {"XVE_THREADS_OCCUPANCY_ALL": 1, "XVE_STALL": 99}
    (cause,) = findings(shaped(32, 2, 256, **symptoms)).values()
    assert (
        cause.id == "small-grid" and "1 % of the thread slots" in cause.evidence and "99 %" in cause.evidence
    )
    slight = one(made={"spill_bytes": 512}, **symptoms)
    assert list(findings(slight)) == ["low-occupancy", "register-spills", "stalls"]


def test_conflicts_in_little_used_local_memory_do_not_lead():
    assert (
        next(iter(findings(sending(20, SLM_BANK_CONFLICT_COUNT=90, SLM_ACCESS_COUNT=100)))) == "narrow-access"
    )


def test_a_small_output_has_partial_writes_only_if_l3_stalls():
    assert list(findings(moving(4, 2, 8, ns=40_000, L3_STALL=45))) == ["partial-writes"]


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        (moving(300, 200, L3_BYTE_WRITE=1600 * MB, device="max-1550", ghz=1.6), "partial-writes"),
        (moving(20, 1, XVE_ATOMIC_ACCESS_COUNT=95_000, device="max-1550", ghz=1.6), "atomics"),
        (sending(12, device="arc-a770", ghz=2.4), "narrow-access"),
    ],
)
def test_other_families_have_the_same_causes(run, cause):
    assert next(iter(findings(run))) == cause


@pytest.mark.parametrize(
    ("run", "is_done"),
    [
        (one(dram=82, XVE_STALL=80, made={"spill_bytes": 1024}), True),
        (one(dram=80), False),
        (one(alu2=75), True),
        (one(alu2=60), False),
        (one(alu1=97), False),
        (needing(moving(300, 100), 290, 100), True),
        (needing(moving(300, 100), 200, 100), False),
        (moving(250, 150, 600), False),
        (moving(200, 200, 800), True),
        (one(dram=82, device=None), None),
        (one(dram=82, ns=1000), None),
    ],
)
def test_a_kernel_is_done_near_the_attainable_rate_without_a_known_excess(run, is_done):
    found = diagnosed(run)
    assert found.is_done is is_done
    assert not is_done or [finding.action[:4] for finding in found.findings] == ["Stop"]


@pytest.mark.parametrize(("needed", "is_padded"), [(1, False), (0.7, True)])
def test_padding_is_named_only_where_the_floor_shows_it(needed, is_padded):
    flops = 0.75 * 160 * 2.85 * 0.5 * 512 * 100_000
    found = diagnosed(needing(one(alu2=75), 0.2, 0.2, needed * flops, matrix=True))
    assert ("overhang" in found.findings[0].advice, found.is_done) == (is_padded, not is_padded)


def test_only_the_leading_finding_has_a_figure_and_only_a_floors_is_a_ceiling():
    run = sending(20, 200, 87)
    assert [one.gain_words for one in diagnosed(run).findings] == [
        "1.43× faster if DRAM ran at its attainable rate",
        "",
    ]
    assert diagnosed(needing(run, 200, 87)).findings[0].gain_words == "at most 1.59× faster at its floor"


@pytest.mark.parametrize(
    ("kernels", "written_mb", "action"),
    [
        (3, 100, "Fuse the kernels"),
        (3, 33, "Read each input once"),
        (20, 100, "Stop, unless fewer bytes will do"),
    ],
)
def test_kernels_that_share_a_floor_are_fused_only_if_they_are_few_and_write_too_much(
    kernels, written_mb, action
):
    flows = {"GPU_MEMORY_BYTE_READ": (400 - written_mb) * MB, "GPU_MEMORY_BYTE_WRITE": written_mb * MB}
    run = analysed(table(*(loaded(f"k{index}", 1_000_000, **flows) for index in range(kernels))))
    assert diagnosed(needing(run, 300, 100)).findings[0].action == action


def test_bytes_entered_by_hand_are_not_taken_for_reads():
    run = moving(200, 200), manual_graph(1, "f16", 200 * MB, False)
    assert findings(run)["extra-traffic"].message.endswith("400 MB moved in place of 200 MB.")


@pytest.mark.parametrize(("ghz", "dram", "is_said"), [(1.5, 30, True), (2.6, 30, False), (1.5, 88, False)])
def test_a_clock_far_below_the_rated_one_is_said_where_it_can_matter(ghz, dram, is_said):
    first = diagnosed(one(ghz=ghz, alu1=70, dram=dram)).findings[0]
    assert ("of the rated 2,850 MHz" in first.message) == is_said


def test_scaling_a_problem_changes_no_cause():
    """The output is too large for L3 and the grid fills the GPU at every size, since both are causes of their own."""
    random, seen = np.random.default_rng(5), set()

    def sometimes(low, high):
        return random.uniform(low, high) if random.random() < 0.25 else 0

    for _ in range(60):
        read, written = random.uniform(10, 200), random.uniform(40, 150)
        partial, needed, per_slot = 1 + sometimes(2, 7), 1 - sometimes(0.2, 0.7), random.uniform(10, 90)
        atomics, groups = sometimes(0, 1e6), int(sometimes(1e6, 3e6))
        fixed = {
            "alu1": random.uniform(1, 70),
            "XVE_SHARED_FUNCTION_ACCESS_HOLD": sometimes(40, 90),
            "made": {"spill_bytes": int(sometimes(0, 9000)), "private_bytes": int(sometimes(0, 2000))},
        }
        answers = set()
        for scale in (1, 3, 40):
            shape = (
                f"{{{scale * groups}; 1; 1}} {{32; 1; 1}}"
                if groups
                else f"{{{scale * 999}; 1; 1}} {{256; 1; 1}}"
            )
            run = sending(
                per_slot,
                scale * read,
                scale * written,
                l3_written_mb=scale * written * partial,
                ns=scale * 1_000_000,
                name=f"k[SIMD32 {shape}]",
                L3_ATOMIC_ACCESS=scale * atomics,
                **fixed,
            )
            found = diagnosed(needing(run, scale * read * needed, scale * written))
            answers.add((found.is_done, *(finding.id for finding in found.findings)))
        assert len(answers) == 1
        seen.update(*answers)
    assert set(list(CASES)[:7]) <= seen


def test_too_short_outranks_the_bound_that_it_puts_in_doubt():
    assert list(findings(one(ghz=2, ns=2400, dram=101))) == ["too-short", "dram-saturated"]
    assert list(findings(one(ghz=2, ns=2400, dram=120))) == ["above-roof", "too-short", "dram-saturated"]


@pytest.mark.parametrize(("stalled", "end"), [(5, "filled."), (70, "filled, too few to hide the stalls.")])
def test_low_occupancy_speaks_of_waiting_only_beside_stalls(stalled, end):
    assert findings(one(XVE_THREADS_OCCUPANCY_ALL=10, XVE_STALL=stalled))["low-occupancy"].message.endswith(
        end
    )


def test_stalls_name_their_reasons():
    stalls = findings(one(XVE_STALL=70, XVE_STALL_SBID=20, XVE_STALL_BARRIER=50))["stalls"]
    assert stalls.message == (
        "XVEs are stalled 70 % of the time. Reasons overlap and do not add up: barrier 50 %, memory wait 20 %."
    )
    assert "barriers" in stalls.advice and stalls.action.startswith("Use sub-group")


def streaming(load, read_share, **more):
    """A kernel of 100 us at this percent of the B580's 456 GB/s."""
    moved = 456 * 100_000 * load / 100
    flows = {"GPU_MEMORY_BYTE_READ": moved * read_share, "GPU_MEMORY_BYTE_WRITE": moved * (1 - read_share)}
    return findings(one(**flows, XVE_STALL=57, XVE_STALL_SBID=55, **more))


@pytest.mark.parametrize(
    ("load", "read_share", "action", "fewer"),
    [
        (93, 0.9999, "Stop, unless fewer bytes will do", "must read all"),
        (93, 0, "Stop, unless fewer bytes will do", "must write all"),
        (65, 0.9999, "Use wider accesses, and more at once", "must read all"),
        (93, 0.5, "Stop, unless fewer bytes will do", "narrower types"),
    ],
)
def test_advice_on_dram_follows_the_direction_and_the_load(load, read_share, action, fewer):
    found = streaming(load, read_share)["dram-saturated"]
    assert found.action == action and fewer in found.advice


def test_advice_on_dram_asks_for_neither_width_nor_fewer_bytes_against_the_evidence():
    advice = findings(needing(sending(64, 200, 100), 200, 100))["dram-saturated"].advice
    assert "wider" not in advice and "fewer" not in advice


def test_a_wait_for_memory_on_an_unknown_gpu_asks_for_the_device_before_any_cure():
    assert "Choose the device" in streaming(93, 1, device=None)["stalls"].advice


def test_integer_advice_follows_reuse_and_names_division_unless_math_is_known_to_be_idle():
    assert findings(cached(400, alu1=75))["integer-heavy"].advice.startswith("Compute several outputs")
    streamed = findings(cached(5, alu1=75, dram=10))["integer-heavy"].advice
    assert "neighbouring elements" in streamed and "division" in streamed
    assert "division" not in findings(one(alu1=75, types={"MATH": 0}))["integer-heavy"].advice
    assert "division" in findings(one(alu1=75, types={"MATH": 5}))["integer-heavy"].advice


@pytest.mark.parametrize(
    ("device", "simd", "size", "narrower"),
    [
        ("arc-b580", 32, 8, ["16"]),
        ("arc-b580", 16, 8, []),
        ("arc-a770", 16, 8, ["8"]),
        ("arc-b580", 32, 20, []),
    ],
)
def test_only_a_sub_group_that_exists_and_helps_is_advised(device, simd, size, narrower):
    advice = findings(shaped(simd, 999, size, device=device))["partial-simd"].advice
    assert re.findall(r"sub-groups of (\d+)", advice) == narrower


def test_spill_advice_leaves_out_what_the_kernel_already_does():
    def advice(simd, registers):
        name, made = f"k[SIMD{simd}]", KernelProperties(spill_bytes=2048, registers=registers)
        return findings(analysed(table(loaded(name)), properties={"k": made}))["register-spills"].advice

    assert "SIMD16" in advice(32, 128) and "large register file" in advice(32, 128)
    assert "SIMD" not in advice(16, 256) and "large register file" not in advice(16, 256)


def test_stalls_never_ask_for_the_group_that_is_open():
    assert "collect the VectorEngineStalls group" in findings(one(XVE_STALL=70))["stalls"].advice
    counted = analysed(table(loaded(XVE_STALL=70, XVE_STALL_SBID=0.5), group="VectorEngineStalls"))
    assert "collect" not in findings(counted)["stalls"].advice


def test_gaps_are_blamed_on_counters_only_where_there_are_some():
    slices = [(FULL_GRID, index * 200_000, 100_000) for index in range(6)]
    without = findings(analysed(trace=timeline(*slices)))["launch-gaps"]
    assert "counters" not in without.advice + without.evidence
    assert findings(spaced(100_000))["launch-gaps"].advice.startswith(
        "Confirm it on a trace without counters"
    )


def test_the_gain_for_the_run_follows_amdahls_law():
    finding = findings(shaped(32, 999, 8))["partial-simd"]
    assert run_gain(finding, 0.5) == approx(1.6)
    assert run_gain(finding, None) is None


def test_groups_of_one_item_are_tiny_groups_even_where_dispatch_is_not_all_of_the_time():
    # 855,000 groups in 2,850,000 clocks: dispatch explains 30 %, and the empty lanes more.
    found = diagnosed(shaped(16, 855_000, 1, ns=1_000_000)).findings
    assert found[0].id == "tiny-groups" and "dispatch could take 30 %" in found[0].message
    assert "use 6 % of their SIMD16 lanes" in found[0].evidence
    assert "partial-simd" not in [one.id for one in found]
