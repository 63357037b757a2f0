"""A tab's own content starts near its top."""

import pytest
from playwright.sync_api import expect

from tests.ui.reading import overlapping_labels
from tests.ui.settling import settle


@pytest.mark.parametrize(
    ("query", "content", "most_px"),
    [
        ("id=7&tab=launches", "[data-name=custom-launches]", 120),
        ("id=7&tab=counters", ".kf-counters", 120),
        ("id=7&tab=ideal", ".kf-floor", 100),
        ("id=8&tab=source", ".kf-panes", 220),
    ],
)
def test_little_stands_between_the_tabs_and_the_content(visit, page, query, content, most_px):
    page.set_viewport_size({"width": 1366, "height": 768})
    settle(visit(query))
    top, start = (page.locator(part).first.bounding_box()["y"] for part in (".kf-body", content))
    assert start - top <= most_px
    assert overlapping_labels(page) == []


def test_counters_asks_once_for_a_kernel_of_a_summed_side(samples):
    page = samples.open("?id=7&tab=counters")
    assert page.text(".kf-tab-counters").count("pick one kernel") == 1
    assert page.texts(".kf-counters th") == ["Counter", "Group", "Custom"]


def test_escape_closes_a_menu_and_gives_its_button_the_focus(visit):
    page = settle(visit("id=7"))
    for label, option in (("Chart options", "All pipes"), ("Diagram options", "Bytes")):
        page.get_by_label(label).click()
        page.locator(".kf-menu[open]").get_by_text(option, exact=True).click()
        settle(page).keyboard.press("Escape")
        expect(page.locator(".kf-menu[open]")).to_have_count(0)
        expect(page.get_by_label(label)).to_be_focused()
