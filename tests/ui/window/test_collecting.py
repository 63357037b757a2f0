"""Collecting into a folder that the window has open."""

import sys

import pytest
from playwright.sync_api import expect

from kernelfoundry_gui.cli import main
from tests.collect.bench import GpuMachine
from tests.waiting import in_background

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="collect runs on Linux only")


def test_an_open_window_follows_a_second_run(page, launch, tmp_path, tmp_path_factory, monkeypatch):
    machine, gate = GpuMachine(tmp_path_factory.mktemp("bin"), monkeypatch), tmp_path / "gate"

    def collect(ns, **plan):
        folder = str(tmp_path / "profile" / "custom")
        return main(["collect", "-o", folder, "--passes", "2", *machine.program([["gemm", ns]], **plan)])

    assert collect(900_000) == 0
    app = launch(tmp_path / "profile")
    page.goto(app.url)
    verdict, bound, outdated = (
        page.locator(f".kf-headline .kf-{name}") for name in ("verdict", "bound", "outdated")
    )
    expect(verdict).to_have_text("900 µs")

    second = in_background(lambda: collect(300_000, during={"ComputeBasic": {"wait_for": str(gate)}}))
    try:
        # Its times come first, and it does not borrow the earlier run's counters meanwhile.
        expect(verdict).to_have_text("300 µs")
        expect(bound).to_have_text("no counters")
    finally:
        gate.touch()
    assert second.result(120) == 0
    expect(bound).to_contain_text("DRAM")
    expect(outdated).to_have_count(0)
    page.get_by_role("button", name="Compare with the previous run").click()
    expect(verdict).to_have_text("3.00× faster")

    assert collect(100_000, crash=True) == 1
    expect(outdated).to_contain_text("has no finished pass")
    assert (page.errors, "Traceback" in app.output) == ([], False)
