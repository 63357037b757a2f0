"""Generated programs with a known speed-up, read from files as counters, as a trace and as a timing table."""

import math

import pytest
from pytest import approx

from devtools.samples.kernels import ModelledCopy
from devtools.samples.programs import FORMS, program_pair
from kernelfoundry_gui.workspace.choose import select_runs
from kernelfoundry_gui.workspace.selection import Selection
from kernelfoundry_gui.workspace.workspace import Workspace

SEEDS = range(40)


def compared(custom, reference):
    return select_runs(Workspace([str(custom)], str(reference)), Selection()).pairs[0]


@pytest.fixture(scope="module", params=FORMS)
def form(request):
    return request.param


@pytest.fixture(scope="module")
def cases(form, tmp_path_factory):
    """Return each seed's programs, their files, and the pair that the files give."""
    folder, found = tmp_path_factory.mktemp("programs"), []
    for seed in SEEDS:
        programs = program_pair(seed)
        files = [
            one.write(folder / f"{seed}-{side}", form, 2 * seed + side) for side, one in enumerate(programs)
        ]
        found.append((programs, files, compared(*files)))
    return found


def test_the_programs_have_every_kind_of_untidiness():
    pairs = [program_pair(seed) for seed in SEEDS]
    kinds = {
        "set-up larger than the loop": lambda a, b: (
            sum(x.time_ns for x in b.set_up) > b.step_ns * b.iterations
        ),
        "slow first iteration": lambda a, b: a.first_slowdown > 2,
        "layers within steps": lambda a, b: len(set(b.step)) < len(b.step),
        "one name, several sizes": lambda a, b: len({x.name for x in b.step}) < len(set(b.step)),
        "copies on one side": lambda a, b: a.has_copies != b.has_copies,
        "fusion": lambda a, b: any(x.name == "fused" for x in a.step),
        "unequal iterations": lambda a, b: a.iterations != b.iterations,
    }
    assert [kind for kind, holds in kinds.items() if sum(holds(*pair) for pair in pairs) < 5] == []


def test_loop_and_set_up_add_up_to_the_total(cases, form):
    for seed, (programs, _, pair) in enumerate(cases):
        for side, (program, analysed) in enumerate(zip(programs, pair.sides, strict=True)):
            time = analysed.analysis.time
            # A metric query times no copies.
            launches = [
                one for one in program.launches(2 * seed + side) if one.is_kernel or form != "counters"
            ]
            assert time.ledger.total_ns == approx(sum(one.time_ns for one in launches))
            aside = [x for x in (*program.set_up, *program.ending) if form != "counters" or not is_copy(x)]
            if form != "timing table":
                assert time.setup_ns == approx(sum(part.time_ns for part in aside), rel=0.03), seed
            warm_up_ns = (program.first_slowdown - 1) * program.step_ns
            excess = time.ledger.total_ns - time.setup_ns - time.time_ns * time.iterations.count
            assert -0.03 * time.ledger.total_ns < excess < warm_up_ns + 0.03 * time.ledger.total_ns, seed


def is_copy(part):
    return isinstance(part, ModelledCopy)


def test_swapping_the_sides_gives_the_reciprocal(cases):
    for _, files, pair in cases:
        swapped = compared(*files[::-1])
        assert swapped.speedup * pair.speedup == approx(1)
        assert len(swapped.doubts) == len(pair.doubts)


def test_making_one_kernel_faster_never_lowers_the_speed_up(cases, form, tmp_path):
    for seed, ((custom, _), files, pair) in enumerate(cases):
        kernels = [part for part in custom.step if not is_copy(part)]
        faster = custom.faster(kernels[seed % len(kernels)], (0.3, 0.6, 0.9)[seed % 3])
        assert (
            compared(faster.write(tmp_path / str(seed), form, 2 * seed), files[1]).speedup >= pair.speedup
        ), seed


def test_no_speed_up_points_the_wrong_way_without_a_doubt(cases):
    for seed, ((custom, reference), _, pair) in enumerate(cases):
        true = math.log(reference.step_ns / custom.step_ns)
        assert pair.doubts or true * math.log(pair.speedup) > 0 or abs(true) < 0.02, seed


def test_ordered_forms_come_within_three_percent_and_seldom_doubt_it(cases, form):
    right = doubted = 0
    for seed, ((custom, reference), _, pair) in enumerate(cases):
        if form == "counters" and (custom.has_copies or reference.has_copies):
            assert pair.doubts or "counters do not time" in " ".join(pair.warnings), seed
            continue
        is_right = pair.speedup == approx(reference.step_ns / custom.step_ns, rel=0.03)
        assert is_right or form == "timing table", seed
        right, doubted = right + is_right, doubted + (is_right and bool(pair.doubts))
    assert right >= 15 and doubted <= right / 5


def test_each_kernels_median_stands_for_its_launches(cases, form):
    for (program, _), _, pair in cases if form != "timing table" else ():
        for kernel in pair.custom.analysis.counted:
            steady = kernel.times()[-(program.iterations - 1) * (kernel.calls // program.iterations) :]
            assert kernel.time_ns * len(steady) == approx(steady.sum(), rel=0.05)
