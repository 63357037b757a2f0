"""A long kernel in the Source tab."""

import time
from functools import partial

from benchmarks.browser import chromium, new_tab
from devtools.harness import CHECKOUT

_COPIES = 910
_LISTING = next((CHECKOUT / "tests" / "fixtures" / "isa" / "gemm_naive").glob("*.asm"))


def _write_unrolled(folder):
    """Write a real listing with its loop's body 910 times over, each copy on lines of its own."""
    text = _LISTING.read_text(encoding="utf-8")
    start, end = text.index("_0_010:\n") + len("_0_010:\n"), text.index("(W&f1.0) jmpi")
    copies = (text[start:end].replace("// Line ", f"// Line {number + 1}0") for number in range(_COPIES))
    # The label states an offset, which no longer holds.
    unrolled = text[:end] + "".join(copies) + text[end:].replace("L816:", "")
    (folder / _LISTING.name).write_text(unrolled, encoding="utf-8")


def lines(bench):
    """A dump of 20,000 instructions on 3,600 lines: its first view, and a click on a line"""
    folder = bench.made("unrolled", _write_unrolled)

    def view(browser):
        with bench.ours(folder) as app, new_tab(browser) as tab:
            began = time.perf_counter()
            tab.goto(app.url)
            line = tab.locator("button.kf-line").nth(20)
            line.wait_for()
            shown = time.perf_counter()
            line.dispatch_event("click")
            tab.locator('.kf-op[aria-current="true"]').first.wait_for()
            return {"first": shown - began, "click": time.perf_counter() - shown}

    with chromium() as browser:
        [figures] = bench.in_turns(ours=partial(view, browser)).values()
    bench.show("the first view", figures["first"], "s", at_most=4)
    bench.show("a line's instructions", figures["click"], "s", at_most=1)
