"""The `lines` command."""

from typing import Annotated, Literal

import typer

from kernelfoundry_gui.analysis.lines.kernel_code import CodeStep, Tally
from kernelfoundry_gui.cli import options, output
from kernelfoundry_gui.cli.opening import opened
from kernelfoundry_gui.cli.terminal import Terminal
from kernelfoundry_gui.export.lines import lines_json
from kernelfoundry_gui.model.quantities import PIPES, unit_name
from kernelfoundry_gui.model.stall_samples import TOKEN_WAIT
from kernelfoundry_gui.support.units import DASH, percent, plural
from kernelfoundry_gui.views.lines.changes import BuildChange
from kernelfoundry_gui.views.lines.code_view import PER_PASS, CodeView, memory_words, step_noun
from kernelfoundry_gui.views.lines.listing import CodeListing
from kernelfoundry_gui.views.lines.selected import code_of_sources
from kernelfoundry_gui.views.lines.spot import Spot

_MOST_LOOPS = 8
_MOST_WAITS = 8
_LONGEST_SOURCE = 70


def command(
    sources: options.SourcesArgument,
    kernel: Annotated[str | None, typer.Option(metavar="NAME", help="Only kernels of this name.")] = None,
    dump: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="The .asm file to use, where names do not settle it."),
    ] = None,
    form: Annotated[Literal["table", "json"], options.FORMAT] = "table",
    row_id: options.RowId = None,
    reference: options.Reference = None,
    device: options.DeviceOption = None,
) -> None:
    with opened(sources, reference, device) as workspace:
        views, changes, warnings = code_of_sources(workspace, row_id, kernel, dump)
        output.warn(warnings)
        if form == "json":
            output.write_json(lines_json(views, changes, warnings))
            return
        terminal = Terminal()
        for change in changes:
            _print_change(terminal, change)
        for view in views:
            _print_kernel(terminal, view)
        terminal.line(PER_PASS, "dim")


def _print_change(terminal: Terminal, change: BuildChange) -> None:
    terminal.line(change.sentence(), "bold" if change.status != "same" else "dim")
    if lines := change.largest_lines:
        rows = [
            [one.label, *(cell or DASH for cell in one.counts), one.text[:_LONGEST_SOURCE]] for one in lines
        ]
        terminal.table(["Line", "Custom", "Reference", "Source"], rows, range(4))
    if more := len(change.lines) - len(lines):
        terminal.line(f"{plural(more, 'more line')}, which --format json lists.", "dim")
    terminal.line()


def _print_kernel(terminal: Terminal, view: CodeView) -> None:
    side, code, found = view.side, view.code, view.found
    owner = side.label if side.role == "custom" else f"reference of {side.item.entry.label}"
    # Several files that were given together bear the name of one, which need not be this kernel's.
    is_a_file = owner.endswith(".asm") and side.role == "custom"
    terminal.line(view.title if is_a_file else f"{view.title} · {owner}", "bold")
    terminal.line(" · ".join(view.facts))
    terminal.line("From " + ", ".join([*([found.dump.name] if found.dump else []), *found.sampled_in]), "dim")
    for finding in view.findings:
        terminal.finding(finding)
    terminal.line()
    whole = CodeListing(view)
    for loop in (*code.loops[:_MOST_LOOPS], None):
        if loop is None and (more := len(code.loops[_MOST_LOOPS:])):
            terminal.line(f"{plural(more, 'more loop')}, which --format json lists.\n", "dim")
        _print_listing(terminal, CodeListing(view, Spot(loop=whole.loop_id(loop))))
    for step in code.waits[:_MOST_WAITS]:
        causes = " or ".join(_where(view, code.steps[index]) for index in step.causes) or "an unknown cause"
        terminal.line(f"{view.share(step.samples[TOKEN_WAIT])}: {_where(view, step)} waits for {causes}")
    if code.waits:
        terminal.line()


def _where(view: CodeView, step: CodeStep) -> str:
    place = f" ({view.place_label(step.place)})" if step.place.file else ""
    return f"the {step_noun(step)} at {step.offset:#x}{place}"


def _print_listing(terminal: Terminal, listing: CodeListing) -> None:
    view, loop = listing.view, listing.loop
    title = ["Whole kernel"]
    if loop:
        label, offsets = view.loop_label(loop), "{:#x} to {:#x}".format(*view.offsets(loop))
        title = [label, "" if offsets in label else offsets, view.loop_nesting(loop)]
    terminal.line(", ".join(filter(None, title)), "bold")
    header = ["Line", *_cells(view, listing.tally), "Source"]
    rows = [
        [
            view.place_label(place),
            *_cells(view, tally).values(),
            listing.text(place).strip()[:_LONGEST_SOURCE],
        ]
        for place, tally in listing.lines.items()
    ]
    rows.append(["all", *_cells(view, listing.tally).values(), ""])
    texts = [at for at, name in enumerate(header) if name in ("Line", "Memory", "Reasons", "Source")]
    terminal.table(header, rows, texts)
    if view.code.assembly and listing.tally.slots and loop == next(iter(view.code.loops), None):
        shares = [
            f"{pipe.name} {percent(pipe.share_pct)}"
            + (f" (measured {percent(pipe.measured_pct)})" if pipe.measured_pct is not None else "")
            for pipe in view.mix(listing.tally)
        ]
        terminal.line(f"Pipe mix: {', '.join(shares)}. {view.mix_caveat}".strip())
    terminal.line()


def _cells(view: CodeView, tally: Tally) -> dict[str, str]:
    cells = {}
    if view.code.assembly:
        cells["Instructions"] = f"{tally.instructions:,}"
        cells |= {unit_name(pipe): f"{tally.slots[pipe]:,}" for pipe in PIPES}
        cells["Memory"] = memory_words(tally)
    if view.code.has_samples:
        cells["Samples"] = view.share(tally.samples.total())
        cells["Caused"] = view.share(tally.caused)
        cells["Reasons"] = view.reasons(tally.samples)
    return cells
