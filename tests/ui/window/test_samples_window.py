"""The window on the samples: layout, keyboard, themes and the Floor tab."""

import json
import re

import pytest
from playwright.sync_api import expect

from devtools.samples.records import call_ms
from devtools.samples.stories import rmsnorm
from kernelfoundry_gui.support.bundled import SAMPLES
from tests.ui.reading import overlapping_labels, pick, points, press, tab_body, traces
from tests.ui.settling import settle

STORIES = [
    "gemm #8",
    "gemv-q4 #10",
    "layernorm-vtune",
    "llm-pytorch",
    "relu-unitrace",
    "rmsnorm #13",
    "softmax #7",
    "stencil-unitrace",
    "transpose #9",
]
CROWDED = "detail=types&levels=DRAM.L3.L1.SLM"


@pytest.mark.parametrize("query", ["", CROWDED, f"{CROWDED}&rate=ops&overlay=1"])
def test_no_label_overlaps_and_the_sides_line_up_at_1280_px(visit, page, query):
    page.set_viewport_size({"width": 1280, "height": 1400})
    visit(query)
    for story in STORIES:
        pick(page, story)
        expect(page.locator(".kf-title")).to_have_text(re.compile(rf"{story}\s+modelled"))
        for chart in page.locator(".kf-chart:visible").all():
            page.wait_for_function(
                "([c, s]) => c.layout?.meta.caption.match(s)",
                arg=[chart.element_handle(), f"{story}|reference"],
            )
        assert overlapping_labels(page) == [], story
        assert not re.search(r"\b(nan|NaN|None|undefined|inf)\b", page.locator(".kf-window").inner_text())
        assert page.locator(".kf-main").evaluate("main => main.scrollWidth <= main.clientWidth")
        rooflines = page.locator("[data-name$=roofline]:visible, [data-name=operators]:visible").all()
        assert len({chart.bounding_box()["y"] for chart in rooflines}) == 1, story


def test_every_control_has_a_name_and_takes_the_focus(visit):
    page = visit("id=7")
    unusable = """() => [...document.querySelectorAll(".kf :is(button, input, a, [role=combobox])")]
        .filter((control) => control.offsetParent && !control.closest(".modebar"))
        .filter((control) => control.tabIndex < 0 || !(control.ariaLabel || control.textContent.trim()))
        .map((control) => control.outerHTML)"""
    for tab in ("Overview", "Launches", "Counters", "Floor", "Source", "History"):
        press(page, tab)
        expect(page.locator(tab_body(tab))).to_be_visible()
        assert page.evaluate(unusable) == [], tab


def test_the_first_sample_shows_charts_for_both_sides(visit):
    page = visit()
    for side in ("custom", "reference"):
        assert ("ALU0", side, "DRAM") in points(page, f"{side}-roofline")
        assert traces(page, f"{side}-bars")
        expect(page.locator(f".kf-diagram.kf-{side}")).to_contain_text("GB/s")


def test_the_default_configuration_shows_one_sides_charts_and_a_wall_clock_speed_up(samples):
    page = samples.open("?id=13")
    assert re.search("wall.clock", page.text(".kf-headline"), re.I)
    shown = float(page.text(".kf-verdict").removesuffix("× faster"))
    assert shown == pytest.approx(call_ms(rmsnorm.REFERENCE) / call_ms([rmsnorm.FUSED]), rel=0.02)
    intensity, rate = points(page, "custom-roofline")["ALU0", "custom", "DRAM"]
    assert rate / intensity == pytest.approx(0.8 * 456, rel=0.02)
    assert not page.all("[data-name=reference-roofline]")


@pytest.mark.parametrize(("row_id", "failure"), [(6, "wrong values"), (11, "timed out"), (12, "crashed")])
def test_a_failed_attempt_says_how_and_shows_no_speed_up(samples, row_id, failure):
    page = samples.open(f"?id={row_id}")
    for place in (".kf-top", '.kf-item[aria-current="true"]'):
        assert failure in page.text(place)
        assert "×" not in page.text(place)


def test_the_keyboard_walks_searches_and_swaps(visit):
    page = settle(visit("id=2"))
    title = page.locator(".kf-title h1")
    page.keyboard.press("j")
    expect(title).to_have_text("softmax #3")
    page.keyboard.press("k")
    expect(title).to_have_text("softmax #2")
    faster = page.locator(".kf-verdict").inner_text()
    page.keyboard.press("s")
    expect(page.locator(".kf-verdict")).to_have_text(faster.replace("faster", "slower"))
    page.keyboard.press("/")
    page.keyboard.type("transpose")
    expect(page.locator(".kf-item")).to_have_count(1)
    page.locator(".kf-item").focus()
    page.keyboard.press("Enter")
    expect(title).to_have_text("transpose #9")
    expect(page.locator(".kf-item")).to_be_focused()
    page.keyboard.press("?")
    expect(page.locator(".kf-keys")).to_contain_text("Swap sides")


def test_the_theme_reaches_the_charts_and_is_remembered(visit, config_dir):
    page = visit()
    expect(page.locator(".kf-hint")).to_contain_text("drop a profile here")
    traces(page, "custom-roofline")
    page.get_by_label("Change the theme").click()
    page.wait_for_function(
        "() => document.querySelector('.js-plotly-plot').layout.font.color === 'rgb(228, 232, 238)'"
    )
    assert json.loads((config_dir / "settings.json").read_text())["theme"] == "dark"
    page.reload()
    expect(page.locator("body")).to_have_class(re.compile("body--dark"))


def test_a_graph_beside_the_profile_gives_the_floor(samples):
    page = samples.open("?id=7&rate=ops")
    # 2048 x 4096 floats, read once and written once, at 456 GB/s.
    compulsory = 2 * 2048 * 4096 * 4
    intensity, rate = points(page, "custom-roofline")["Floor", "ideal", "DRAM"]
    assert rate / intensity == pytest.approx(456)
    page.press("Floor")
    # Beside both sides, the star is still the custom side's.
    assert points(page, "ideal-roofline")["Floor", "ideal", "DRAM"] == pytest.approx((intensity, rate))
    assert page.all("[data-row=bytes] td")[1]["title"] == f"Compulsory: {compulsory:,}"
    assert f"{compulsory / 456e3:.0f} µs" in page.text("[data-row=measured]")
    assert "On the critical path" in [trace.get("name") for trace in traces(page, "graph")]


def test_the_list_follows_a_computation_that_is_attached_and_removed(samples):
    page = samples.open("?id=7&tab=ideal")
    before = page.text(".kf-list")
    page.use_form("bf16", M=4096, N=4096, K=4096).notice_changes()
    assert page.text(".kf-list").count("too good") > before.count("too good")
    page.click('[aria-label="Remove what was attached here"]').notice_changes()
    assert page.text(".kf-list") == before


def test_a_file_chosen_in_the_ideal_tab_is_attached_or_refused(visit, serve, tmp_path):
    serve()
    page = settle(visit("id=9&tab=ideal"))
    (tmp_path / "notes.txt").write_text("no graph")
    page.locator(".kf-tab-ideal input[type=file]").set_input_files(tmp_path / "notes.txt")
    expect(page.locator(".kf-tab-ideal .kf-error")).to_contain_text("notes.txt")
    page.locator(".kf-tab-ideal input[type=file]").set_input_files(SAMPLES / "softmax/large.pt2")
    # Eight times the bytes that this kernel moves.
    expect(page.locator(".kf-floor-gap")).to_contain_text("below the floor")
    expect(page.locator(".kf-tab-ideal .kf-warning")).to_contain_text("warm cache")
    page.get_by_role("button", name="Remove").click()
    expect(page.locator(".kf-floor-gap")).to_have_count(0)


def test_nonsense_in_the_url_falls_back_or_is_explained(samples):
    page = samples.open("?id=7&tab=nope&iterations=-4&custom_launch=999&levels=x&rate=<b>")
    assert "faster" in page.text(".kf-verdict")
    assert "not open" in page.goto("?item=gone:1").text(".kf-error")
    page.pick("gemm #8")
    assert not page.all(".kf-error")
