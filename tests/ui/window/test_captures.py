"""The window shows the real captures' known figures."""

import json

import pytest
from playwright.sync_api import expect

from tests.ui.reading import bars, choose, diagram_text, pick, points, press, roofs


@pytest.fixture(scope="module")
def app(launch_for_module, shared):
    return launch_for_module(shared / "captures")


@pytest.fixture
def capture(visit):
    def show(name, device=None):
        page = visit()
        pick(page, name)
        expect(page.locator(".kf-title")).to_have_text(name)
        if device:
            choose(page, "Device", device)
            expect(page.locator(".kf-ask")).to_have_count(0)
        return page

    return show


def test_an_ambiguous_device_is_asked_for_and_remembered(capture, app, shared):
    page = capture("pvc-fp16-gemm")
    expect(page.locator(".kf-ask button")).to_have_text(["Max 1550, one tile", "Max 1100"])
    expect(page.locator(".kf-verdict")).to_have_text("4.73 ms")
    assert "DRAM" not in roofs(page, "custom-roofline", "data.some((t) => t.name.includes('XMX'))")
    page.locator(".kf-ask button").first.click()
    assert roofs(page, "custom-roofline", "data.some((t) => t.name.includes('DRAM'))")["DRAM"] == 1638.4
    assert bars(page, "custom-bars", "data.some((t) => t.name === 'XMX FP16')")[
        "custom", "ALU2", "XMX FP16"
    ] == pytest.approx(89.25, abs=0.01)
    expect(diagram_text(page, "custom", "DRAM.rate")).to_contain_text("206.0 GB/s")
    press(page, "FLOP/s")
    flops = points(page, "custom-roofline", "data.some((t) => t.name.includes('TFLOP'))")
    assert flops["ALU2 (XMX)", "custom", "DRAM"][1] == pytest.approx(2_048_000_000 * 512 / 4_708_080)

    settings = json.loads((app.config / "settings.json").read_text())
    assert (set(settings["devices"].values()), settings["recent"]) == (
        {"max-1550"},
        [str(shared / "captures")],
    )
    expect(capture("pvc-fp16-gemm").locator(".kf-ask")).to_have_count(0)


def test_a_throttled_gemm_at_both_clocks_and_against_its_floor(capture):
    page = capture("pvc-bf16-gemm", "Max 1550, one tile")
    expect(page.locator(".kf-key-figures")).to_contain_text("904 MHz")
    assert bars(page, "custom-bars", "data.at(-1).x[0] > 90")["custom", "ALU2", "total"] == pytest.approx(
        92.03, abs=0.01
    )
    press(page, "Rated")
    rated = bars(page, "custom-bars", "data.at(-1).x[0] < 90")["custom", "ALU2", "total"]
    assert rated == pytest.approx(100 * 1_614_807_040 / (448 * 1.6 * 4_331_160))

    press(page, "Ideal")
    for name, size in {"M": "2048", "N": "2048", "K": "98560"}.items():
        page.get_by_label(name, exact=True).fill(size)
    choose(page, "Type", "bf16")
    page.get_by_role("button", name="Use", exact=True).click()
    needed, executed = (page.locator("[data-row=matrix] td").nth(column) for column in (1, 2))
    expect(needed).to_have_attribute("title", f"{2 * 2048 * 2048 * 98560:,}")
    expect(executed).to_have_attribute("title", f"{2 * 2048 * 2048 * 98560:,}")
    # 100 / 92.03 at the measured clock, and 1,600 / 904.3 times that at the rated one.
    expect(page.locator(".kf-floor-gap")).to_have_text("1.09× above the floor")
    expect(page.locator("[data-row=rated]")).to_contain_text("1.92×")
    assert ("Ideal", "ideal", "DRAM") in points(page, "ideal-roofline")


def test_an_idle_dram_brings_in_the_cache_that_carries_the_traffic(capture):
    page = capture("b570-fp32-gemm")
    expect(page.locator(".kf-verdict")).to_have_text("6.41 ms")
    expect(page.locator(".kf-next")).to_contain_text("Integer work fills 75 % of ALU1")
    assert bars(page, "custom-bars") == pytest.approx(
        {("custom", "ALU0", "total"): 4.55, ("custom", "ALU1", "total"): 75.07}, abs=0.01
    )
    l3_bytes = (63_774_207 + 67_675) * 64
    assert points(page, "custom-roofline")["ALU1", "custom", "L3"][0] == pytest.approx(
        1_108_410_368 / l3_bytes
    )
    press(page, "Bytes")
    expect(diagram_text(page, "custom", "L3.read")).to_contain_text("4.08 GB")


def test_vtune(capture):
    page = capture("b60-vtune", "Arc Pro B60")
    expect(page.locator(".kf-verdict")).to_have_text("207 µs")
    expect(page.locator(".kf-headline .kf-bound")).to_have_text("DRAM bound, 92.9 % of peak")
    expect(diagram_text(page, "custom", "DRAM.rate")).to_contain_text("423.6 GB/s")
    expect(diagram_text(page, "custom", "ALU1")).to_contain_text("34.2 %")
    expect(diagram_text(page, "custom", "ALU2")).to_contain_text("1.7 %")
    press(page, "Changes")
    page.locator(".kf-kernel:visible", has_text="k_group").click()
    expect(page.locator(".kf-key-figures")).to_contain_text("never sampled")


def test_times_alone_say_how_to_get_counters(capture):
    page = capture("timing-only.txt")
    # Four calls are too few for a loop, so the time is the total.
    expect(page.locator(".kf-verdict")).to_have_text("97.6 ms")
    expect(page.locator(".kf-findings")).to_contain_text("unitrace --metric-query --group ComputeBasic")
