"""Cases in a browser."""

import statistics
import time
from functools import partial

from benchmarks.browser import chromium, first_chart, new_tab, switch
from benchmarks.files import huge_input
from benchmarks.programs.measure import peak_mb, resident_mb
from devtools.harness import counting_page_data
from devtools.samples import inputs

_DATABASE_ROWS = 100_000
_SLOW_PEER_RUNS = 1
_SWITCHES, _TABS = 500, 50
# The server keeps a closed tab's state for 30 s, in case it comes back.
_FORGET_SECONDS = 35
_PAUSE_MS = 700
_NEXT_ROW = ".kf-row:has([aria-current=true]) + .kf-row .kf-item"
_OTHER_KERNEL = ".kf-kernel[aria-current=false]:not(.kf-whole)"


def _small(bench):
    return bench.database("small", inputs.small_job)


def _wide(bench):
    return bench.database("wide", lambda: [inputs.wide_record(10, 101)])


def _long(bench):
    return bench.database("long", lambda: inputs.many_rows(_DATABASE_ROWS))


def _visit(browser, server, folder, row=1, weigh=False):
    """The first visit to a new server. Both viewers answer at this path."""
    with new_tab(browser) as tab, server(cwd=folder) as app:
        page_data = counting_page_data(tab)
        path = f"/roofline/{row}" if "kernelfoundry-gui" not in app.stdout else f"/?id={row}"
        figures = {"seconds": first_chart(tab, app.url + path)}
        if weigh:
            tab.wait_for_timeout(2000)
            figures |= {"kb": page_data() / 1e3, "peak_mb": peak_mb(app.process.pid)}
        return figures


def small(bench):
    """A small record: navigation to the first roofline"""
    with chromium() as browser:
        visit = partial(_visit, browser, folder=_small(bench))
        ours, peer = bench.in_turns(ours=lambda: visit(bench.ours), peer=lambda: visit(bench.peer)).values()
    bench.show("ours", ours["seconds"], "s")
    bench.show("peer", peer["seconds"], "s")
    bench.show("faster than the peer", peer["seconds"] / ours["seconds"], "×", at_least=1)


def wide(bench):
    """10 kernels x 101 launches x 3 groups on both sides: the same"""
    with chromium() as browser:
        visit = partial(_visit, browser, folder=_wide(bench), weigh=True)
        [ours] = bench.in_turns(ours=lambda: visit(bench.ours)).values()
        [peer] = bench.in_turns(_SLOW_PEER_RUNS, peer=lambda: visit(bench.peer)).values()
    bench.show("ours", ours["seconds"], "s")
    bench.show("peer", peer["seconds"], "s")
    bench.show("faster than the peer", peer["seconds"] / ours["seconds"], "×", at_least=25)
    bench.show("our page data", ours["kb"], "kB", at_most=500)
    bench.show("the peer's page data", peer["kb"], "kB")
    bench.show("our server's peak memory", ours["peak_mb"], "MB", at_most=350)
    bench.show("the peer's peak memory", peer["peak_mb"], "MB")


def scale(bench):
    """2,000 kernels in a run, and 100,000 rows in a database: the same"""
    one = bench.database("kernels", lambda: [inputs.wide_record(2000, 5, reference_count=3)])
    both = bench.database("kernels-twice", lambda: [inputs.wide_record(2000, 5)])
    visits = {
        "the small record": (_small(bench), 1),
        "2,000 kernels": (one, 1),
        "2,000 kernels on both sides": (both, 1),
        "100,000 rows, the first": (_long(bench), 1),
        "100,000 rows, the last": (_long(bench), _DATABASE_ROWS),
    }
    with chromium() as browser:
        results = bench.in_turns(
            **{name: partial(_visit, browser, bench.ours, *at) for name, at in visits.items()}
        )
    base = results.pop("the small record")["seconds"]
    bench.show("the small record", base, "s")
    for name, figures in results.items():
        bench.show(name, figures["seconds"], "s")
        bench.show(f"{name}, over the small record", figures["seconds"] / base, "×", at_most=1.5)


def switching(bench):
    """Switching: a click to the new roofline"""

    def median_switch(tab, selector, opener=None):
        times = []
        for _ in range(3):
            if opener:
                tab.locator(opener).click()
            tab.wait_for_timeout(_PAUSE_MS)
            times.append(switch(tab, selector))
        return statistics.median(times)

    def session(browser):
        with new_tab(browser) as tab, bench.ours(cwd=_small(bench)) as app:
            figures = {"first": first_chart(tab, app.url + "/?id=1")}
            figures["another attempt"] = median_switch(tab, _NEXT_ROW)
            figures["another benchmark"] = median_switch(
                tab, ".q-menu .q-item[aria-selected=false]", ".kf-select:visible:has-text('Benchmark')"
            )
        with bench.ours(cwd=_wide(bench)) as app, new_tab(browser) as tab:
            first_chart(tab, app.url + "/?id=1")
            figures["another kernel of ten"] = median_switch(tab, _OTHER_KERNEL)
        return figures

    with chromium() as browser:
        [figures] = bench.in_turns(min(bench.runs, 3), ours=lambda: session(browser)).values()
    first = figures.pop("first")
    bench.show("the first chart", first, "s")
    for name, seconds in figures.items():
        bench.show(name, seconds * 1000, "ms")
        bench.show(f"{name}, over the first chart", seconds / first, "×", at_most=0.2)


def start(bench):
    """Command to first chart, on the samples"""

    def timed(browser, server):
        with new_tab(browser) as tab:
            began = time.perf_counter()
            with server() as app:
                listening = time.perf_counter() - began
                return {"seconds": listening + first_chart(tab, app.url), "listening": listening}

    bare_page = partial(bench.server, "benchmarks.programs.bare_page")
    with chromium() as browser:
        results = bench.in_turns(
            ours=lambda: timed(browser, bench.ours), bare=lambda: timed(browser, bare_page)
        )
    for name, figures in zip(("ours", "a bare page with one Plotly chart"), results.values(), strict=True):
        bench.show(name, figures["seconds"], "s")
        bench.show("  of which until the server listens", figures["listening"], "s")
    bench.show(
        "over the bare page", results["ours"]["seconds"] / results["bare"]["seconds"], "×", at_most=1.5
    )


def loading(bench):
    """Loading 1.4 GB in one tab, with a small record in another"""
    sources = _small(bench) / "runs" / "kernels.sqlite3", huge_input(bench)
    with (
        chromium() as browser,
        bench.ours(*sources) as app,
        new_tab(browser) as tab,
        new_tab(browser) as other,
    ):
        for each in (tab, other):
            first_chart(each, app.url + "/?id=1")
        tab.wait_for_timeout(2000)
        pick_huge = tab.locator(".kf-item").last.click
        began = time.perf_counter()
        pick_huge()
        tab.locator(".kf-progress:has-text('metrics')").wait_for()
        bench.show("click to progress in the window", time.perf_counter() - began, "s")
        switches = [switch(other, _NEXT_ROW) for _ in range(3)]
        bench.show("the other tab's slowest switch meanwhile", max(switches), "s", at_most=1)
        tab.wait_for_timeout(max(0, 2500 - 1000 * (time.perf_counter() - began)))
        began = time.perf_counter()
        tab.get_by_label("Cancel loading").click(timeout=1000)
        tab.get_by_text("Loading was cancelled.").wait_for()
        bench.show("click on Cancel to stopped", time.perf_counter() - began, "s", at_most=1)
        bench.show("lines of progress in the terminal", app.stderr.count("%\n"), "", at_least=1)
        began = time.perf_counter()
        pick_huge()
        tab.locator(".kf-kernel:has-text('Kernel')").first.wait_for()
        bench.show("click again to its kernels on the page", time.perf_counter() - began, "s")
        bench.show("the server's peak memory", peak_mb(app.process.pid), "MB", at_most=1500)


def memory(bench):
    """Memory over 500 switches, each to a new row, and 50 opened and closed tabs"""
    with chromium() as browser, bench.ours(cwd=_long(bench)) as app, new_tab(browser) as tab:
        first_chart(tab, app.url + "/?id=1")
        devtools = tab.context.new_cdp_session(tab)

        def sizes():
            devtools.send("HeapProfiler.collectGarbage")
            return resident_mb(app.process.pid), devtools.send("Runtime.getHeapUsage")["usedSize"] / 1e6

        def after_switches(count):
            for _ in range(count):
                tab.evaluate("timeSwitch(() => emitEvent('kf_key', 'j'))")
            return sizes()

        def after_tabs(count):
            for _ in range(count):
                with tab.context.new_page() as other:
                    first_chart(other, app.url + "/?id=1")
            tab.wait_for_timeout(_FORGET_SECONDS * 1000)
            return resident_mb(app.process.pid)

        # Until the caches are full, memory is meant to grow.
        warm, end = after_switches(_SWITCHES // 5), after_switches(_SWITCHES)
        for name, before, after in zip(("server", "page's heap"), warm, end, strict=True):
            bench.show(f"the {name} after {_SWITCHES // 5} switches", before, "MB")
            bench.show(f"the {name} after {_SWITCHES} more", after, "MB", at_most=round(before * 1.05 + 2))
        # Closed tabs overlap while they are kept, so only rounds of one size reach the same peak.
        before, after = after_tabs(_TABS), after_tabs(_TABS)
        bench.show(f"the server after {_TABS} tabs", before, "MB")
        bench.show(f"the server after {_TABS} more", after, "MB", at_most=round(before * 1.05 + 2))
