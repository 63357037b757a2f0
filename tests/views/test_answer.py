"""The three lines that a page and a terminal lead with."""

import json

import pytest

from kernelfoundry_gui.figures.diagram import Templates
from kernelfoundry_gui.figures.roofline.plot import RooflineOptions
from kernelfoundry_gui.support.bundled import SAMPLES
from kernelfoundry_gui.views.answer import Answer
from kernelfoundry_gui.views.charts import columns
from kernelfoundry_gui.views.kernel import Focus, focused
from kernelfoundry_gui.workspace.selection import Selection
from kernelfoundry_gui.workspace.workspace import Workspace


def answer_of(source, label="", **choices):
    workspace = Workspace([str(source)])
    item = next(item for item in workspace.sources.page(limit=20)[0] if item.entry.label.endswith(label))
    selection = Selection(item.id, **choices)
    pair = workspace.pair(selection)
    return Answer(pair, workspace.pairs(selection), workspace.scope_pairs(selection, pair))


def test_a_scope_that_loses_stands_in_the_first_line_and_is_what_to_look_at():
    whole = answer_of(SAMPLES / "llm-pytorch")
    assert (whole.tone, whole.how_much.endswith("but 1.63× slower in decode")) == ("doubted", True)
    assert "decode" in whole.next_step
    decode = answer_of(SAMPLES / "llm-pytorch", scope="decode")
    assert (decode.losses, decode.tone, "aten::copy_" in decode.why) == ([], "bad", True)


@pytest.mark.parametrize(("over_compile", "tone"), [(0.8, "doubted"), (1.2, "good")])
def test_a_win_that_loses_to_torch_compile_is_not_green(tmp_path, over_compile, tone):
    record = json.loads((SAMPLES / "gemm" / "gemm.json").read_text(encoding="utf-8"))
    (tmp_path / "gemm.json").write_text(json.dumps(record | {"improve_over_compile": over_compile}))
    found = answer_of(tmp_path)
    assert (found.tone, "1.25× slower than torch.compile" in found.how_much) == (tone, tone == "doubted")


def test_a_kernel_that_moves_only_the_needed_bytes_is_not_told_to_move_fewer():
    # Both read and write 2048 x 4096 floats, but the reference moves them 2.5 times.
    source = SAMPLES / "softmax"
    assert answer_of(source, "#4").next_step.startswith("Keep more loads in flight")
    assert answer_of(source, "#4", swapped=True).next_step.startswith("Fuse the kernels")


def test_a_loss_at_the_same_roof_is_not_blamed_on_the_amount_of_work(shared):
    # The same XMX slots fill 80 % of the pipe, and 90 % in the reference.
    database = shared / "kernelfoundry" / "kernels.sqlite3"
    assert answer_of(database, "#5").next_step.startswith("Get as near the roof as the reference")
    assert answer_of(database, "#5", swapped=True).next_step.startswith("Stop, unless less arithmetic")


@pytest.mark.parametrize(
    ("sample", "figure", "step"),
    [
        ("transpose", "88 %", "Pad the local array"),
        ("layernorm-vtune", "9.22 kB", "Keep less alive at once"),
    ],
)
def test_the_next_line_does_not_repeat_the_figure_of_the_why_line(sample, figure, step):
    found = answer_of(SAMPLES / sample)
    assert figure in found.why and figure not in found.next_step and found.next_step.startswith(step)


@pytest.mark.parametrize(
    ("name", "label", "step"),
    [("rmsnorm", "#11", "Check that each loop ends"), ("softmax", "#5", "Fix the compiler's first error")],
)
def test_a_failed_attempt_has_a_next_step(name, label, step):
    assert answer_of(SAMPLES / name, label).next_step.startswith(step)


def test_kernels_that_share_a_floor_have_one_gain():
    # 442 us against the 164 us that the needed 67.1 MB take at 410 GB/s.
    step = answer_of(SAMPLES / "softmax", "#7", swapped=True).next_step
    assert step.startswith(
        "Fuse the kernels: they could be 2.70× faster with only the needed bytes. The 3 kernels"
    )


def test_one_kernel_of_several_is_not_set_against_the_whole_floor():
    pair = answer_of(SAMPLES / "softmax", "#7").pair

    def has_star(view):
        [column] = columns(pair, [view], Templates(), RooflineOptions("ops"), graph=view.side.graph)
        return any(point.role == "ideal" for point in column.plot.points)

    assert has_star(focused(pair.left, Focus())) and has_star(focused(pair.right, Focus("all")))
    assert not has_star(focused(pair.right, Focus()))
