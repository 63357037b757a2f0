"""A choice lasts as long as what it was made for, and the charts survive being hidden."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from devtools.samples.kineto import Trace, numbered_operator
from kernelfoundry_gui.support.bundled import SAMPLES
from tests.readers.support import write
from tests.ui.reading import pick, press
from tests.ui.settling import covered_controls, differences, seen, settle


def unnamed_gpu(time_ns):
    """Return counters from 160 XVEs, which a B580 and a B60 both have."""
    header = "Kernel,GlobalInstanceId,SubDeviceId,GpuTime[ns],GpuCoreClocks[cycles],"
    header += "XVE_INST_EXECUTED_ALU0_ALL[events],XVE_INST_EXECUTED_ALU0_ALL_UTILIZATION[%],L3_READ[events]\n"
    return header + "".join(f"k,{n},0,{time_ns},{2 * time_ns},{160 * time_ns},50,9\n" for n in range(1, 7))


@pytest.fixture
def folder(tmp_path):
    for name, time_ns in (("new", 50_000), ("old", 100_000)):
        write(tmp_path / "own" / name / "m.csv", unnamed_gpu(time_ns))
    return tmp_path / "own"


@pytest.mark.parametrize("steps", [["softmax #7", "v", "v"], ["softmax #4", "softmax #5", "softmax #4"]])
def test_charts_that_were_hidden_come_back_whole(visit, steps):
    page = settle(visit())
    for step in steps:
        before = page.url
        page.keyboard.press(step) if step == "v" else pick(page, step)
        expect(page).not_to_have_url(before)
        settle(page)
    shown = seen(page)
    assert len(shown["labels"]) > 20
    assert covered_controls(page) == []
    page.reload()
    assert differences(shown, seen(settle(page))) == []


def test_a_swap_shows_and_ends_with_its_kernel(samples):
    page = samples.open("?id=7")
    page.key("s")
    assert "this is reference against softmax #7" in page.text(".kf-swapped")
    assert "was Reference" in page.text(".kf-body")
    assert "slower" in page.text(".kf-verdict")
    page.pick("softmax #4")
    assert "#4" in page.text(".kf-title")
    assert "faster" in page.text(".kf-verdict")
    assert not page.all(".kf-swapped")
    page.go_back()
    page.click("button", "Swap back")
    assert "faster" in page.text(".kf-verdict")


def test_a_picked_gpu_kernel_does_not_change_the_next_profiles_differences(samples):
    page = samples.open("?id=7")
    page.click(".kf-key-figures button", "RowMax")
    assert "RowMax" in page.text(".kf-differences thead")
    page.pick("softmax #4")
    assert "#4" in page.text(".kf-title")
    assert "3 kernels, summed" in page.text(".kf-differences thead")


def test_the_menus_set_a_fused_kernel_beside_one_of_those_it_replaced(samples):
    menus = ("The custom side's kernel", "The reference side's kernel")
    page = samples.open("?id=7").choose(menus[1], "RowMax")
    assert list(map(page.chosen, menus)) == ["no twin", "RowMax"]
    page.choose(menus[0], "Softmax")
    assert list(map(page.chosen, menus)) == ["Softmax", "RowMax"]


def test_a_device_is_undone_by_back_and_can_be_cleared(simulate, folder):
    page = simulate(folder).open()
    for undo in (page.go_back, lambda: page.choose("Device", "Clear this choice")):
        page.choose("Device", "Arc Pro B60")
        assert (page.chosen("Device"), page.all(".kf-ask")) == ("Arc Pro B60", [])
        assert undo().all(".kf-ask")
        assert page.reload().all(".kf-ask")


def test_a_profile_keeps_its_device_as_a_reference_and_when_opened_another_way(simulate, folder):
    page = simulate(folder).open()
    for name, device in (("old", "Arc Pro B60"), ("new", "Arc B580")):
        assert page.pick(name).choose("Device", device).chosen("Device") == device
    assert page.choose("Against", "old").chosen("Reference's device") == "Arc Pro B60"
    assert simulate(folder / "old" / "m.csv").open().chosen("Device") == "Arc Pro B60"


def test_a_reference_that_borrows_the_device_can_be_given_its_own(simulate, folder):
    page = simulate(folder).open()
    page.pick("new")
    page.choose("Device", "Arc B580")
    page.choose("Against", "old")
    page.choose("Reference's device", "Arc Pro B60")
    assert "different GPUs: Arc B580 and Arc Pro B60" in page.text(".kf-top")


def test_without_its_reference_a_kernel_is_shown_alone(simulate, folder):
    page = simulate(SAMPLES / "gemm", folder / "new", folder / "old").open().pick("new")
    assert page.click('[aria-label="Use old as the reference"]').text(".kf-verdict") == "2.00× faster"
    shutil.rmtree(folder / "old")
    assert page.notice_changes().text(".kf-verdict") == "50.0 µs"
    assert "this kernel is shown alone" in page.text(".kf-top")
    assert page.pick("gemm #8").text(".kf-verdict") == "199 µs"
    assert "faster" in page.choose("Against", "its own reference").text(".kf-verdict")


def test_closing_the_reference_in_the_dialog_leaves_the_kernel_alone(page, serve, folder):
    page.goto(serve(folder / "new", folder / "old").url)
    settle(page).get_by_label("Use old as the reference").click()
    expect(page.locator(".kf-verdict")).to_have_text("2.00× faster")
    page.keyboard.press("o")
    page.get_by_label(f"Close {folder / 'old'}").click()
    page.get_by_label("Close the dialog").click()
    expect(page.locator(".kf-verdict")).to_have_text("50.0 µs")
    expect(page.locator(".kf-top")).to_contain_text("this kernel is shown alone")


def test_a_search_in_a_table_is_in_the_url_but_is_no_step_back(visit):
    page = settle(visit("id=7"))
    press(page, "Counters")
    page.get_by_label("Search counters").fill("ALU0")
    expect(page).to_have_url(re.compile("search=ALU0"))
    page.reload()
    expect(page.get_by_label("Search counters")).to_have_value("ALU0")
    settle(page).go_back()
    expect(page.locator(".kf-tab-overview")).to_be_visible()


def name_gpu(folder, name):
    write(folder / "worker_info.json", json.dumps({"gpu_name": f"Intel(R) Arc(TM) {name} Graphics"}))


def test_a_device_chosen_over_the_detected_one_lasts_until_another_is_detected(simulate, folder):
    name_gpu(folder / "new", "B580")
    page = simulate(folder).open().pick("new").choose("Device", "Arc Pro B60")
    assert page.pick("old").pick("new").chosen("Device") == "Arc Pro B60"
    assert page.pick("old").choose("Against", "new").chosen("Reference's device") == "Arc Pro B60"
    assert simulate(folder).open().pick("new").chosen("Device") == "Arc Pro B60"
    name_gpu(folder / "new", "Pro B65")
    assert simulate(folder).open().pick("new").chosen("Device") == "Arc Pro B65"


def test_a_device_chosen_over_the_option_lasts_too(simulate, folder):
    page = simulate(folder, "--device", "arc-b580").open().pick("new").choose("Device", "Arc Pro B60")
    assert page.pick("old").chosen("Device") == "Arc B580"
    assert page.pick("new").chosen("Device") == "Arc Pro B60"


@pytest.mark.parametrize(
    ("reference", "words"), [("previous", "no previous run"), ("abc:never", "one that is not available")]
)
def test_against_calls_nothing_gone_that_never_was(samples, reference, words):
    assert samples.open(f"?id=7&reference={reference}").chosen("Against") == words


def test_a_floor_is_for_the_scope_under_which_it_was_entered(simulate, tmp_path):
    trace = Trace()
    for number, scope in enumerate(("prefill", "decode")):
        with trace.range(scope):
            trace.run(numbered_operator(number))
    page = simulate(trace.write(tmp_path / "two.json")).open("?tab=ideal&scope=decode")
    assert page.use_form("bf16", M=64, N=128, K=256).all(".kf-floor")
    for scope in ("prefill", "whole run"):
        assert not page.choose("Scope", scope).all(".kf-floor")
    assert page.choose("Scope", "decode").all(".kf-floor")


def test_a_graph_beside_a_profile_is_for_a_scope_only_by_its_name(simulate, tmp_path):
    model = shutil.copytree(SAMPLES / "llm-pytorch", tmp_path / "model")
    shutil.copy(next(SAMPLES.rglob("small.pt2")), model / "decode.pt2")
    page = simulate(model).open("?tab=ideal")
    assert page.choose("Scope", "decode").all(".kf-floor")
    assert not page.choose("Scope", "prefill").all(".kf-floor")
    assert not page.choose("Scope", "whole run").all(".kf-floor")
