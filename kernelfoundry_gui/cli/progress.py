"""A progress bar on stderr, only on a terminal and only once a load has proved long."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from kernelfoundry_gui.cli.output import inert
from kernelfoundry_gui.model.progress import listening

QUIET_SECONDS = 1.0
_LONGEST_LABEL = 48


@contextmanager
def showing_progress() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("", total=1)
    shown_from = time.monotonic() + QUIET_SECONDS

    def show(label: str, fraction: float) -> None:
        if time.monotonic() >= shown_from:
            bar.update(task, description=inert(" ".join(label.split()))[-_LONGEST_LABEL:], completed=fraction)
            bar.start()

    try:
        with listening(show):
            yield
    finally:
        if bar.live.is_started:
            bar.stop()
