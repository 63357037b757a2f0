"""The few lines with which `collect` ends: the run's time, how it compares, and what limits it."""

from contextlib import suppress
from pathlib import Path

from kernelfoundry_gui.cli import output
from kernelfoundry_gui.cli.opening import opened
from kernelfoundry_gui.cli.terminal import Terminal
from kernelfoundry_gui.support.errors import InputError
from kernelfoundry_gui.support.units import duration
from kernelfoundry_gui.views.doubts import doubts_words
from kernelfoundry_gui.views.operators import needs_roofs
from kernelfoundry_gui.views.speedup import SpeedupView
from kernelfoundry_gui.views.summary import RunView, ask_for_device, pair_warnings, summarise
from kernelfoundry_gui.views.words import time_words
from kernelfoundry_gui.workspace.choose import SelectedRuns, select_runs
from kernelfoundry_gui.workspace.selection import Selection, run_label

_MOST_RUNS = 4


def print_verdict(run: Path, other_side: Path | None, previous: Path | None) -> None:
    """Print the run against the folder's other side or, without one, against the run before it."""
    is_reference = other_side is not None and other_side.name == "custom"
    runs, title = None, ""
    if other := other_side or previous:
        title = "Custom against reference" if other_side else "Against the previous run"
        # A run that has just been collected is worth showing whatever is wrong with another.
        with suppress(InputError):
            runs = _read(other, run) if is_reference else _read(run, other)
    role = "reference" if is_reference and runs else "custom"
    runs = runs or _read(run, None)
    pairs = runs.pairs[:_MOST_RUNS]
    # Each kernel's own warnings would bury the verdict of a whole model.
    output.warn(pair_warnings(pairs, runs.warnings))
    questions = {ask_for_device(s) for pair in pairs for s in pair.sides if needs_roofs(s)}
    output.warn([f"{question} Do that when you open it." for question in sorted(questions)])
    terminal = Terminal()
    for view in (view for view in summarise(pairs).runs if view.side.role == role):
        terminal.line()
        _print_run(terminal, view)
        if view.pair.comparison:
            terminal.line(f"{title}: {SpeedupView(view.pair).sentence}.", "bold")
            for doubt in doubts_words(view.pair.doubts):
                terminal.line(f"Doubt: {doubt}", "yellow")
    if more := len(runs.pairs) - len(pairs):
        terminal.line(f"The window has {more:,} more.")


def _read(source: Path, reference: Path | None) -> SelectedRuns:
    with opened([str(source.absolute())], str(reference.absolute()) if reference else None) as workspace:
        return select_runs(workspace, Selection(), needs_profile=True)


def _print_run(terminal: Terminal, view: RunView) -> None:
    analysis, run = view.side.analysis, view.side.run
    where = ", ".join(filter(None, (analysis.gpu.name, (run.benchmark or run.unit) and run_label(run))))
    time = f"Run time {duration(analysis.time_ns)} {time_words(analysis.time)}"
    time += f" ({where})" if where else ""
    terminal.line(f"{time} [modelled, not measured]" if view.pair.modelled else time, "bold")
    for kernel in (kernel for kernel in view.kernels if kernel.kernel is analysis.main_kernel):
        bound = f" Bound: {kernel.bound}." if kernel.metrics.bound else ""
        terminal.line(f"Largest kernel: {kernel.metrics.name}, with {kernel.share_text} of that.{bound}")
        for warning in kernel.warnings:
            terminal.line(warning, "yellow", indent=2)
        for finding, *_ in kernel.findings[:1]:
            terminal.line(f"{finding.message} {finding.advice}", indent=2)
