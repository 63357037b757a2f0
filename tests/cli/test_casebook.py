"""Public cases in which an engineer found a kernel's cause and fixed it. The profiles are modelled."""

import pytest
from pytest import approx

from kernelfoundry_gui.support.bundled import SAMPLES
from kernelfoundry_gui.support.units import ratio
from kernelfoundry_gui.views.answer import Answer
from kernelfoundry_gui.views.changes import change_rows
from kernelfoundry_gui.views.kernel import KernelView
from kernelfoundry_gui.views.outline import Line
from kernelfoundry_gui.views.page import Page
from kernelfoundry_gui.workspace.selection import NO_REFERENCE, Selection
from kernelfoundry_gui.workspace.workspace import Workspace
from tests.cli.summaries import finding_ids, main_kernel

# Each case: the first finding before the fix, whether that is gone after it, and whether the kernel is then done.
CASES = {
    "scatter-bf16": ("partial-writes", True, None),
    "softmax-128k": ("partial-writes", True, None),
    "batchnorm-gather": ("load-unit-held", True, True),
    "avgpool-divide": ("integer-heavy", False, False),
    "maxpool-scalar": ("narrow-access", True, True),
    "batchnorm-stats": ("small-grid", True, False),
    "moe-empty-groups": ("tiny-groups", True, False),
    "moe-atomics": ("atomics", False, False),
    "add-private": ("private-memory", True, None),
    "mxfp4-spill": ("register-spills", True, False),
    "flex-decode-spill": ("register-spills", False, False),
}


@pytest.mark.parametrize("case", CASES)
def test_the_first_finding_is_the_engineers_cause(shared, as_json, case):
    cause, is_gone, is_done = CASES[case]
    before, after = (
        main_kernel(as_json("summary", shared / "casebook" / case / s)) for s in ("before", "after")
    )
    assert (finding_ids(before)[0], before["done"]) == (cause, False)
    assert (cause not in finding_ids(after)) == is_gone
    assert is_done is None or after["done"] is is_done


def alone(source, device=None):
    workspace = Workspace([str(source)])
    item = workspace.sources.page(limit=20)[0][0]
    return workspace.pair(Selection(item.id, device=device, reference=NO_REFERENCE))


def figures(pair):
    """Return the main kernel's gain by the table, its leading finding, and the Next line."""
    answer, row = Answer(pair), change_rows(pair)[0]
    time_ns = row.time_ns("custom")
    return time_ns / (time_ns - row.winnable_ns), answer.main.findings[0].finding, answer.next_step


def test_the_b570_has_one_figure_to_win_and_its_low_clock(shared):
    in_table, finding, step = figures(alone(shared / "captures/b570-fp32-gemm", "arc-b570"))
    # Without the integer work, ALU0's 4.55 % is the next limit.
    assert in_table == approx(finding.gain) == approx(100 / 4.55, rel=0.04)
    assert f"{ratio(in_table)} faster without the integer work" in step and "at most" not in step
    assert "1,600 of the rated 2,750 MHz" in finding.message


def test_a_floor_gives_the_figure_everywhere():
    in_table, finding, step = figures(alone(SAMPLES / "softmax"))
    assert in_table == approx(finding.gain) and finding.is_ceiling
    assert f"at most {ratio(in_table)} faster at its floor" in step


def test_a_finished_kernel_is_told_to_stop_unless_its_reference_is_faster(shared):
    def step(reference):
        books = shared / "casebook"
        workspace = Workspace([str(books / "maxpool-scalar/after"), str(books / reference)])
        ours, theirs = workspace.sources.page(limit=2)[0]
        return Answer(workspace.pair(Selection(ours.id, reference=theirs.id))).next_step

    assert step("maxpool-scalar/before").startswith("Stop, unless fewer bytes will do")
    assert step("batchnorm-gather/after").startswith("It is at its roof, so do as little work")


def test_a_far_limit_promises_nothing_where_no_finding_explains_the_time(shared):
    pair = alone(shared / "casebook/mxfp4-spill/after")
    answer = Answer(pair)
    assert answer.why.startswith("No unit is saturated") and answer.next_step.startswith("Nothing stands out")
    assert change_rows(pair)[0].winnable_ns is None


def test_a_kernels_launch_shapes_share_one_finding(shared, cli):
    path = shared / "traces/b580-attention/before.json.gz"
    found = [one for one in KernelView(alone(path).left, None).findings if one.finding.id == "small-grid"]
    assert [one.kernel.name for one in found] == ["XeFMHAFwdSplitKVKernel", "ReduceSplitK"]
    assert "{2; 2; 4} {64; 1; 1}]: 16 work-groups with 64 threads" in found[0].finding.evidence
    assert cli("summary", path).out.count("small-grid:") == 1


def test_the_most_to_win_is_not_claimed_beside_a_larger_unknown(shared):
    step = Answer(alone(shared / "traces/mi300-resnet-stacks/trace.json.gz")).next_step
    assert step.startswith("Of what can be judged, the most to win is in aten::")


def test_a_finished_kernel_could_win_nothing(shared):
    pair = alone(shared / "casebook/maxpool-scalar/after")
    page = Page(pair, [pair], {})
    table = page.changes_table([*map(Line.of, page.changes)])
    assert 'title="since it is done">nothing<' in table and "0 ns" not in table
