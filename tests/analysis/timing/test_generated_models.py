"""Generated models with a host, marked and unmarked, against the generator's own arithmetic."""

from dataclasses import replace

import pytest
from pytest import approx

from devtools.samples.models import FORMS, KINDS, Batch, Model, is_equal_work, model_pair, true_speedups
from kernelfoundry_gui.analysis.compare.comparison import Comparison
from kernelfoundry_gui.workspace.choose import select_runs
from kernelfoundry_gui.workspace.selection import Selection
from kernelfoundry_gui.workspace.workspace import Workspace

# Each kind of pair comes twice, and the forms take turns.
SEEDS = [
    number + len(KINDS) * (number % len(FORMS) + turn) for number in range(len(KINDS)) for turn in (0, 3)
]
US = {"gemm": 200, "attention": 150, "norm": 20, "activation": 40, "fused": 50, "head": 200, "update": 600}
PLAIN = Model((Batch(512, 512),) * 8, 3, US, noise=0.01)
SIZED_FORMS = [form for form in FORMS if form.sizes]


@pytest.fixture
def compared(tmp_path_factory):
    def comparison(form, *models):
        folder = tmp_path_factory.mktemp("models")
        paths = [
            str(model.write(folder / f"{i}.json", form, len(model.batches))) for i, model in enumerate(models)
        ]
        pair = select_runs(Workspace(paths[:1], paths[1]), Selection()).pairs[0]
        return Comparison(*(side.analysis for side in pair.sides))

    return comparison


def doubts(found):
    return [doubt.kind for doubt in found.doubts]


def on(*batches):
    return replace(PLAIN, batches=batches)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_properties_of_a_speed_up(compared, seed):
    _, form, custom, reference = model_pair(seed)
    found, true = compared(form, custom, reference), true_speedups(custom, reference)["gpu"]
    assert found.gpu.factor == approx(true, rel=0.05) or found.doubts or found.gpu.cannot_tell
    for time in found.gpu.sides.values():
        in_loop = time.ledger.times @ time.event_calls if time.steps is None else time.event_ns.sum()
        assert in_loop + time.setup_ns == approx(time.ledger.total_ns)

    swapped = compared(form, reference, custom)
    assert (swapped.gpu.factor * found.gpu.factor, doubts(swapped)) == (approx(1), doubts(found))
    assert compared(form, custom.faster("gemm", 0.7), reference).gpu.factor > found.gpu.factor


@pytest.mark.parametrize("form", SIZED_FORMS, ids=str)
@pytest.mark.parametrize(
    "other",
    [
        on(*[Batch(256, 256)] * 8),
        on(*(Batch(rows, rows) for rows in (128, 512, 256, 128, 192, 512, 384))),
        on(*(Batch(512, 64 * length) for length in range(8, 20))),
        on(*[Batch(512, 512, passes=2, updates=True)] * 6),
    ],
    ids=["another size", "other batches", "other lengths", "more passes"],
)
def test_the_same_code_on_other_batches_is_in_doubt(compared, form, other):
    reference = on(*[Batch(512, 512, updates=other.batches[0].updates)] * 8)
    found = compared(form, other, reference)
    assert found.gpu.factor == approx(reference.gpu_us / other.gpu_us, rel=0.03)
    assert not is_equal_work(other, reference) and {"same-work", "more-calls"} & set(doubts(found))


@pytest.mark.parametrize("form", FORMS, ids=str)
@pytest.mark.parametrize(
    "edited",
    [
        replace(PLAIN.faster("gemm", 0.6), batches=PLAIN.batches * 2),
        replace(PLAIN, is_fused=True, batches=PLAIN.batches[:5]),
        replace(PLAIN.faster("attention", 0.5), tuning_calls=40),
        replace(PLAIN.faster("gemm", 0.6), has_two_queues=True),
    ],
    ids=["twice the steps", "fusion", "tuning", "two queues"],
)
def test_an_edit_that_changes_every_step_alike_raises_no_doubt(compared, form, edited):
    found = compared(form, edited, PLAIN)
    assert (found.gpu.factor, doubts(found)) == (approx(PLAIN.gpu_us / edited.gpu_us, rel=0.02), [])


@pytest.mark.parametrize("form", FORMS, ids=str)
@pytest.mark.parametrize("place", [0, 5])
def test_an_optimizer_in_the_first_or_last_step_is_no_set_up(compared, form, place):
    sides = (on(*(Batch(512, 512, updates=step == at) for step in range(6))) for at in (place, 3))
    found = compared(form, *sides)
    assert (found.gpu.factor, doubts(found)) == (approx(1, rel=0.01), [])


def test_sides_with_no_work_in_common_get_no_figure_for_it(compared):
    class Headless(Model):
        def blocks(self, batch):
            return super().blocks(batch)[:-1]

    found = compared(FORMS[0], *(Headless((Batch(rows, rows),) * 5, 3, US) for rows in (256, 512)))
    assert [(doubt.kind, doubt.other) for doubt in found.doubts] == [("nothing-shared", None)]


def test_without_sizes_the_same_work_is_as_uncertain_as_gpu_time(compared):
    sides = (
        on(*(Batch(rows, rows) for rows in some)) for some in ([128, 1024, 256, 192, 512], [768, 128] * 3)
    )
    assert replace(compared(FORMS[2], *sides), reading="same-work").verdict == "the runs cannot tell"


HOST_BOUND = replace(PLAIN, batches=PLAIN.batches[:5], loading_us=3000, waits_each_step=False)


@pytest.mark.parametrize("form", FORMS[:2], ids=str)
@pytest.mark.parametrize(
    "model",
    [
        replace(HOST_BOUND, warm_up=2),
        replace(HOST_BOUND, tuning_calls=30),
        replace(HOST_BOUND, loading_us=0, has_two_queues=True, warm_up=1.5),
    ],
    ids=["a host that runs ahead of warm-up", "and of tuning", "warm-up on two queues"],
)
def test_elapsed_time_is_that_of_a_run_without_what_is_left_out(compared, form, model):
    assert compared(form, model, PLAIN).gpu.elapsed_ns[0] == approx(1000 * model.elapsed_us, rel=0.03)


@pytest.mark.parametrize("form", SIZED_FORMS, ids=str)
def test_the_same_work_does_not_set_a_cold_batch_against_a_warm_one(compared, form):
    sides = (
        replace(on(*(Batch(rows, rows) for rows in some)), warm_up=1.5)
        for some in ([768, 256, 512, 256, 384], [256, 768, 256, 128, 512, 768])
    )
    assert replace(compared(form, *sides), reading="same-work").speedup.factor == approx(1, rel=0.02)
