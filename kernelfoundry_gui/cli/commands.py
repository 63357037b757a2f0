"""The commands' options. Each imports its work only when it runs, so that `--help` is quick."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kernelfoundry_gui.cli import options

CHECK_FAILED = 1

app = options.new_app()


class SummaryFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


class CompareFormat(StrEnum):
    table = "table"
    json = "json"
    markdown = "markdown"


class Format(StrEnum):
    table = "table"
    json = "json"


def _positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("it must be a number above 0.")
    return value


@app.command()
def summary(
    sources: options.Sources,
    row_id: options.RowId = None,
    device: options.Device = None,
    form: Annotated[SummaryFormat, typer.Option("--format")] = SummaryFormat.table,
    benchmark: options.Benchmark = None,
    arch: options.Arch = None,
    unit: options.Unit = None,
    iterations: options.Iterations = None,
    totals: options.Totals = False,
) -> None:
    """Each kernel's time, what bounds it, and what to try."""
    from kernelfoundry_gui.cli.summary import print_summary
    from kernelfoundry_gui.workspace.choose import Request

    print_summary(
        Request(sources, row_id, None, None, device, benchmark, arch, unit, iterations, totals), form
    )


@app.command()
def compare(
    sources: options.Sources,
    row_id: options.RowId = None,
    reference: options.Reference = None,
    reference_id: options.ReferenceId = None,
    device: options.Device = None,
    form: Annotated[CompareFormat, typer.Option("--format")] = CompareFormat.table,
    min_speedup: Annotated[
        float | None,
        typer.Option(metavar="X", callback=_positive, help="Exit 1 below X, or for an incorrect kernel."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 on any doubt, or with no speed-up.")
    ] = False,
    benchmark: options.Benchmark = None,
    arch: options.Arch = None,
    unit: options.Unit = None,
    iterations: options.Iterations = None,
    totals: options.Totals = False,
) -> None:
    """The speed-up over the reference, per benchmark."""
    from kernelfoundry_gui.cli.compare import print_comparison
    from kernelfoundry_gui.workspace.choose import Request

    request = Request(
        sources, row_id, reference, reference_id, device, benchmark, arch, unit, iterations, totals
    )
    if not print_comparison(request, form, min_speedup, strict):
        raise typer.Exit(CHECK_FAILED)


@app.command()
def trace(
    sources: options.Sources,
    output: options.Output,
    row_id: options.RowId = None,
    reference: options.Reference = None,
    reference_id: options.ReferenceId = None,
    device: options.Device = None,
    benchmark: options.Benchmark = None,
    arch: options.Arch = None,
    unit: options.Unit = None,
) -> None:
    """Write a Perfetto trace of both sides."""
    from kernelfoundry_gui.cli.files import save_trace
    from kernelfoundry_gui.workspace.choose import Request

    save_trace(Request(sources, row_id, reference, reference_id, device, benchmark, arch, unit), output)


@app.command()
def report(
    sources: options.Sources,
    output: options.Output,
    row_id: options.RowId = None,
    reference: options.Reference = None,
    reference_id: options.ReferenceId = None,
    device: options.Device = None,
    graph: options.Graph = None,
    benchmark: options.Benchmark = None,
    arch: options.Arch = None,
    unit: options.Unit = None,
    iterations: options.Iterations = None,
    totals: options.Totals = False,
) -> None:
    """Write one HTML file that works offline."""
    from kernelfoundry_gui.cli.files import save_report
    from kernelfoundry_gui.workspace.choose import Request

    request = Request(
        sources, row_id, reference, reference_id, device, benchmark, arch, unit, iterations, totals
    )
    save_report(request, graph, output)


@app.command()
def estimate(
    graph: Annotated[Path, typer.Argument(metavar="GRAPH", help="StableHLO, a .pt2 archive or TVMScript.")],
    device: options.Device = None,
    form: Annotated[Format, typer.Option("--format")] = Format.table,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on a data type that has no roof.")] = False,
) -> None:
    """How fast a graph could run, or a TVM schedule's problems."""
    from kernelfoundry_gui.cli.estimate import print_estimate

    if not print_estimate(graph, device, form, strict):
        raise typer.Exit(CHECK_FAILED)


@app.command()
def devices(
    device: Annotated[
        str | None, typer.Option(metavar="ID", help="Show each roof of this device, or TOML device file.")
    ] = None,
    form: Annotated[Format, typer.Option("--format")] = Format.table,
) -> None:
    """The known GPUs and their roofs."""
    from kernelfoundry_gui.cli.devices import print_devices

    print_devices(device, form)
