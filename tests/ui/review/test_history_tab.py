import pytest
from playwright.sync_api import expect

from devtools.samples.records import Outcome
from tests.review.searches import row, unprofiled
from tests.ui.reading import choose, overlapping_labels, traces
from tests.ui.settling import resize, settle


@pytest.fixture
def history(page, launch, search):
    def show(*rows):
        page.goto(launch(search.add(*rows)).url + "?id=1&tab=history")
        return drawn(settle(page))

    yield show
    assert page.errors == []


def drawn(page, until="true"):
    return {trace["name"]: trace for trace in traces(page, "history", until)}


def test_the_axis_fits_the_valid_attempts_and_each_failure_has_its_own_place(page, history):
    outcomes = (
        Outcome.CRASHED,
        Outcome.CRASHED,
        Outcome.DID_NOT_BUILD,
        Outcome.WRONG_VALUES,
        Outcome.TIMED_OUT,
    )
    failed = [row(n, outcome=outcome, trial=5) for n, outcome in enumerate(outcomes, 5)]
    found = history(
        row(1, 400, 3200), row(2, 3, 3, is_idle=True), row(3, 20), unprofiled(row(4, 192, 1592)), *failed
    )
    assert found["Best so far"]["y"] == pytest.approx([1, 2, 2], rel=0.02)
    assert (found["Too good"]["customdata"], found["Not ranked"]["customdata"]) == (["2"], ["3"])
    assert page.evaluate("document.querySelector('[data-name=history]').layout.yaxis.range[1]") < 2.3
    lanes = [found[name] for name in ("Crashed", "Did not build", "Wrong results", "Timed out")]
    assert len({place for lane in lanes for place in zip(lane["x"], lane["y"], strict=True)}) == 5
    resize(page, 960, 768)
    assert overlapping_labels(settle(page)) == []


def test_it_follows_the_against_choice_or_says_that_it_does_not(page, history, search):
    assert history(row(1, 200, 1600), row(2, 50, 400))["GPU time"]["y"] == pytest.approx([2, 8], rel=0.02)
    choose(page, "Against", "scale #2")
    expect(page.locator("[data-name=history] .ytitle")).to_have_text("Speed-up over #2")
    assert drawn(settle(page))["GPU time"]["y"] == pytest.approx([0.25, 1], rel=0.02)
    search.add(row(3, 25, 200))
    found = drawn(page, "data.find((t) => t.name === 'GPU time').y.length === 3")
    assert found["Best so far"]["y"][-1] == pytest.approx(2, rel=0.02)
    choose(page, "Against", "nothing")
    expect(page.locator(".kf-tab-history")).to_contain_text("does not follow the choice above")
