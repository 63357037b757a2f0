"""Editing a kernel and profiling it again, with the window open."""

import shutil

import pytest
from playwright.sync_api import expect

from tests.reprofiling import Profiler
from tests.ui.reading import choose, pick, press


@pytest.fixture
def custom(tmp_path):
    return Profiler(tmp_path / "profile" / "custom").profile(9000)


@pytest.fixture
def window(page, launch, custom):
    app = launch(custom.folder.parent, "--device", "arc-b580")
    page.goto(app.url)
    expect(page.locator(".kf-verdict")).to_have_text("9.00 µs")
    yield page
    assert (page.errors, "Traceback" in app.output) == ([], False)


def test_the_newest_run_is_shown_and_one_click_compares_it_with_the_one_before(window, custom):
    verdict = window.locator(".kf-verdict")
    custom.profile(3000)
    expect(verdict).to_have_text("3.00 µs")
    window.get_by_role("button", name="Compare with the previous run").click()
    expect(verdict).to_have_text("3.00× faster")
    custom.profile(6000)
    expect(verdict).to_have_text("2.00× slower")


def test_an_earlier_run_stays_selectable_and_says_that_it_is_one(window, custom):
    custom.profile(3000)
    window.locator(".kf-select:visible", has_text="newest").click()
    window.get_by_role("option", name="process 5203").click()
    expect(window.locator(".kf-verdict")).to_have_text("9.00 µs")
    custom.profile(2000)
    expect(window.locator(".kf-earlier")).to_contain_text("with 2 newer ones")
    window.get_by_role("button", name="Show the newest").click()
    expect(window.locator(".kf-verdict")).to_have_text("2.00 µs")


def test_a_crash_is_told_above_the_old_figures(window, custom):
    custom.crash()
    banner, verdict = window.locator(".kf-outdated"), window.locator(".kf-verdict")
    expect(banner).to_contain_text("The newest run left no profile")
    expect(verdict).to_have_text("9.00 µs")
    assert banner.bounding_box()["y"] < verdict.bounding_box()["y"]
    custom.profile(3000)
    expect(verdict).to_have_text("3.00 µs")
    expect(banner).to_have_count(0)


def test_processes_that_ran_together_are_units_of_one_run(window, custom):
    custom.profile(3000, 4000, ranked=True)
    expect(window.locator(".kf-verdict")).to_have_text("4.00 µs")
    choose(window, "Process", "rank 0")
    expect(window.locator(".kf-verdict")).to_have_text("3.00 µs")
    custom.profile(1000, 2000, ranked=True)
    expect(window.locator(".kf-verdict")).to_have_text("1.00 µs")


def test_the_selection_survives_a_reference_that_comes_and_goes(window, custom):
    Profiler(custom.folder.parent / "another").profile(500)
    expect(window.locator(".kf-item")).to_have_count(2)
    press(window, "Launches")
    reference = Profiler(custom.folder.with_name("reference")).profile(18_000)
    expect(window.locator(".kf-verdict")).to_have_text("2.00× faster")
    expect(window.locator('.kf-item[aria-current="true"]')).to_contain_text("profile")
    expect(window.locator(".kf-tab-launches")).to_be_visible()
    shutil.rmtree(reference.folder)
    expect(window.locator(".kf-verdict")).to_have_text("9.00 µs")


def test_a_new_run_reaches_the_against_menu(window, custom):
    Profiler(custom.folder.parent / "tiled").profile(4500)
    expect(window.locator(".kf-item")).to_have_count(2)
    choose(window, "Against", "tiled")
    expect(window.locator(".kf-verdict")).to_have_text("2.00× slower")


def test_a_profile_that_is_deleted_leaves_no_figures_behind(window, custom):
    Profiler(custom.folder.parent / "tiled").profile(4500)
    shutil.rmtree(custom.folder)
    expect(window.locator(".kf-error")).to_contain_text("may have been moved or removed")
    expect(window.locator(".kf-verdict")).to_have_count(0)
    pick(window, "tiled")
    expect(window.locator(".kf-verdict")).to_have_text("4.50 µs")


def test_a_tar_that_lands_in_the_folder_is_listed(window, custom, tmp_path):
    Profiler(tmp_path / "remote").profile(700)
    shutil.move(shutil.make_archive(tmp_path / "remote", "gztar", tmp_path, "remote"), custom.folder.parent)
    pick(window, "remote")
    expect(window.locator(".kf-verdict")).to_have_text("700 ns")


def test_a_picked_process_follows_into_the_next_run(window, custom):
    verdict = window.locator(".kf-verdict")
    custom.profile(4000, 3000)
    expect(verdict).to_have_text("4.00 µs")
    choose(window, "Process", "process 5215")
    expect(verdict).to_have_text("3.00 µs")
    custom.profile(5000, 6000).profile(8000, 2000)
    expect(verdict).to_have_text("2.00 µs")
