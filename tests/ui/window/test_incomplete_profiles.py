"""The window on profiles that lack a device or counters, or that ran below the rated clock."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from pytest import approx

from devtools.samples.files import write_lines
from devtools.samples.gpus import B580
from devtools.samples.launches import Launch
from devtools.samples.metric_text import metric_lines
from tests.cli.profiles import kernel, write_timing, write_unnamed_max, write_unsampled
from tests.ui.reading import bars, choose, pick, points, press, roofs


@pytest.fixture(scope="module")
def app(launch_for_module, tmp_path_factory):
    folder = tmp_path_factory.mktemp("profiles")
    write_unnamed_max(folder / "unnamed/p.csv")
    write_timing(folder / "timed/log.txt")
    write_unsampled(folder / "vtune/report.tsv")
    launches = [Launch(kernel(), index + 1, index * 10**7, 100_000) for index in range(5)]
    write_lines(folder / "throttled/p.csv", metric_lines(replace(B580, mhz=1425), "ComputeBasic", launches))
    (folder / "throttled/worker_info.json").write_text(json.dumps({"gpu_name": B580.name}))
    return launch_for_module(folder)


@pytest.fixture
def profile(visit):
    def show(name):
        page = visit()
        pick(page, name)
        expect(page.locator(".kf-title")).to_contain_text(name)
        return page

    return show


def test_an_ambiguous_device_is_asked_for_and_remembered(profile, app):
    page = profile("unnamed")
    expect(page.locator(".kf-ask button")).to_have_text(["Max 1550, one tile", "Max 1100"])
    expect(page.locator(".kf-verdict")).to_have_text("100 µs")
    assert "DRAM" not in roofs(page, "custom-roofline")
    page.locator(".kf-ask button").first.click()
    assert (
        roofs(page, "custom-roofline", "data.some((t) => t.meta.names?.includes('DRAM'))")["DRAM"] == 1638.4
    )
    assert set(json.loads((app.config / "settings.json").read_text())["devices"].values()) == {"max-1550"}
    expect(profile("unnamed").locator(".kf-ask")).to_have_count(0)


def test_a_load_at_half_the_rated_clock_halves_against_the_rated_roofs(profile):
    page = profile("throttled")
    expect(page.locator(".kf-key-figures")).to_contain_text("1,425 MHz")
    measured = bars(page, "custom-bars")["custom", "ALU0", "total"]
    press(page, "Rated")
    rated = bars(page, "custom-bars", f"data.find((t) => t.meta.pipe === 'ALU0').x[0] < {0.9 * measured}")
    assert rated["custom", "ALU0", "total"] == approx(measured / 2)


def test_a_matmul_typed_into_the_ideal_tab_gives_a_floor(profile):
    page = profile("throttled")
    press(page, "Ideal")
    for name, size in {"M": "64", "N": "128", "K": "256"}.items():
        page.get_by_label(name, exact=True).fill(size)
    choose(page, "Type", "bf16")
    page.get_by_role("button", name="Use", exact=True).click()
    expect(page.locator("[data-row=matrix] td").nth(1)).to_have_attribute("title", f"{2 * 64 * 128 * 256:,}")
    expect(page.locator(".kf-floor-gap")).to_contain_text("above the floor")
    assert ("Ideal", "ideal", "DRAM") in points(page, "ideal-roofline")


def test_a_kernel_that_vtune_never_sampled_says_so(profile):
    page = profile("vtune")
    page.locator(".kf-kernel", has_text="brief").click()
    expect(page.locator(".kf-key-figures")).to_contain_text("never sampled")


def test_times_alone_say_how_to_get_counters(profile):
    page = profile("timed")
    expect(page.locator(".kf-verdict")).to_have_text("400 µs")
    expect(page.locator(".kf-findings")).to_contain_text("unitrace --metric-query --group ComputeBasic")
