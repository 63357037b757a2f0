"""The window shows the real captures' known figures."""

import json

import pytest

from tests.ui.reading import bars, in_diagram, points, roofs


@pytest.fixture(scope="module")
def app(simulate_for_module, shared):
    return simulate_for_module(shared / "captures")


@pytest.fixture
def capture(app):
    def show(name, device=None):
        page = app.open().pick(name)
        assert page.text(".kf-title") == name
        if device:
            assert not page.choose("Device", device).all(".kf-ask")
        return page

    return show


def test_an_ambiguous_device_is_asked_for_and_remembered(capture, config_dir):
    page = capture("pvc-fp16-gemm")
    assert page.texts(".kf-ask button") == ["Max 1550, one tile", "Max 1100"]
    assert page.text(".kf-verdict") == "4.73 ms"
    assert "DRAM" not in roofs(page, "custom-roofline")
    page.click(".kf-ask button", "Max 1550")
    assert roofs(page, "custom-roofline")["DRAM"] == 1638.4
    assert bars(page, "custom-bars")["custom", "ALU2", "XMX FP16"] == pytest.approx(89.25, abs=0.01)
    assert "206.0 GB/s" in page.text(in_diagram("custom", "DRAM.rate"))
    flops = points(page.press("FLOP/s"), "custom-roofline")
    assert flops["XMX", "custom", "DRAM"][1] == pytest.approx(2_048_000_000 * 512 / 4_708_080)

    assert set(json.loads((config_dir / "settings.json").read_text())["devices"].values()) == {"max-1550"}
    assert not capture("pvc-fp16-gemm").all(".kf-ask")


def test_a_throttled_gemm_at_both_clocks_and_against_its_floor(capture):
    page = capture("pvc-bf16-gemm", "Max 1550, one tile")
    assert "904 MHz" in page.text(".kf-key-figures")
    assert bars(page, "custom-bars")["custom", "ALU2", "total"] == pytest.approx(92.03, abs=0.01)
    rated = bars(page.press("Rated"), "custom-bars")["custom", "ALU2", "total"]
    assert rated == pytest.approx(100 * 1_614_807_040 / (448 * 1.6 * 4_331_160))

    page.press("Floor").use_form("bf16", M=2048, N=2048, K=98560)
    needed, executed = page.all("[data-row=matrix] td")[1:3]
    assert needed["title"] == executed["title"] == f"{2 * 2048 * 2048 * 98560:,}"
    # 100 / 92.03 at the measured clock, and 1,600 / 904.3 times that at the rated one.
    assert "1.09× above" in page.text(".kf-headline")
    assert "1.92×" in page.text("[data-row=rated]")
    assert ("Floor", "ideal", "DRAM") in points(page, "ideal-roofline")


def test_an_idle_dram_brings_in_the_cache_that_carries_the_traffic(capture):
    page = capture("b570-fp32-gemm")
    assert page.text(".kf-verdict") == "6.41 ms"
    assert "Integer work fills 75 % of ALU1" in page.text(".kf-why")
    # SEND's slots stand to ALU1's as the dump's payload registers do.
    loads = {"ALU0": 4.55, "ALU1": 75.07, "SEND": 75.07 * 268_697_600 / 1_108_410_368}
    loads["DRAM"] = 100 * (62_976 + 121_344) / 6_409_010 / 380
    assert bars(page, "custom-bars") == pytest.approx(
        {("custom", unit, "total"): load for unit, load in loads.items()}, abs=0.01
    )
    l3_bytes = (63_774_207 + 67_675) * 64
    assert points(page, "custom-roofline")["ALU1", "custom", "L3"][0] == pytest.approx(
        1_108_410_368 / l3_bytes
    )
    page.press("Bytes")
    assert "4.08 GB" in page.text(in_diagram("custom", "L3.read"))


def test_vtune(capture):
    page = capture("b60-vtune", "Arc Pro B60")
    assert page.text(".kf-verdict") == "207 µs"
    assert page.text(".kf-key-figures .kf-bound") == "DRAM bound, 92.9 % of peak"
    assert "423.6 GB/s" in page.text(in_diagram("custom", "DRAM.rate"))
    assert "34.2 %" in page.text(in_diagram("custom", "ALU1"))
    assert "1.7 %" in page.text(in_diagram("custom", "ALU2"))
    page.press("Kernels")
    page.click(".kf-kernel", "k_group")
    assert "never sampled" in page.text(".kf-key-figures")


def test_times_alone_say_how_to_get_counters(capture):
    page = capture("timing-only.txt")
    # Four calls are too few for a loop, so the time is the total.
    assert page.text(".kf-verdict") == "97.6 ms"
    assert "unitrace --metric-query --group ComputeBasic" in page.text(".kf-findings")
