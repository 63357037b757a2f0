"""Chromium, with an empty cache for every visit."""

import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Error, sync_playwright

from devtools.harness import CHROMIUM_ARGUMENTS, chromium_path

_PATIENCE_SECONDS = 400
_SETTLE_SECONDS = 0.5


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=CHROMIUM_ARGUMENTS)
        yield browser
        browser.close()


@contextmanager
def new_tab(browser):
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(60_000)
        context.add_init_script(path=Path(__file__).with_name("watch.js"))
        tab = context.new_page()
        # The browser's own work on a new tab is no part of any page's time.
        time.sleep(_SETTLE_SECONDS)
        yield tab


def first_chart(tab, url):
    """Seconds from navigation to the first frame with a roofline's marks."""
    start = time.time()
    tab.goto(url, wait_until="commit", timeout=_PATIENCE_SECONDS * 1000)
    origin = tab.evaluate("performance.timeOrigin")
    while True:
        try:
            drawn, latest_origin = tab.evaluate("async () => [await firstChart, performance.timeOrigin]")
            return (latest_origin - origin + drawn) / 1000
        except Error as error:
            # NiceGUI reloads a page that took too long to connect.
            if "navigation" not in error.message or time.time() - start > _PATIENCE_SECONDS:
                raise


def switch(tab, selector):
    """Seconds from a click to the first frame with the new roofline. A reload would fail it."""
    return (
        tab.evaluate("(selector) => timeSwitch(() => document.querySelector(selector).click())", selector)
        / 1000
    )
