"""The commands' options. Each imports its work only when it runs, so that `--help` is quick."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kernelfoundry_gui.cli import options

if TYPE_CHECKING:
    from kernelfoundry_gui.workspace.selection import Selection
    from kernelfoundry_gui.workspace.workspace import Workspace

CHECK_FAILED = 1
_FORMAT = typer.Option("--format")

app = options.new_app()


@contextmanager
def opened(
    sources: list[str],
    reference: str | None = None,
    device: str | None = None,
    reference_id: int | None = None,
    graph: Path | None = None,
) -> Iterator["Workspace"]:
    """Open the sources for one command, with a progress bar for as long as they are read."""
    from kernelfoundry_gui.cli.progress import showing_progress
    from kernelfoundry_gui.workspace.workspace import Workspace

    with showing_progress(), closing(Workspace(sources, reference, device, reference_id, graph)) as workspace:
        yield workspace


def _selection(
    benchmark: str | None,
    arch: str | None,
    unit: str | None,
    scope: str | None,
    iterations: str | None = None,
    totals: bool = False,
) -> "Selection":
    from kernelfoundry_gui.workspace.selection import Selection

    return Selection(benchmark=benchmark, arch=arch, unit=unit, scope=scope, totals=totals).counting(
        iterations
    )


def _positive(value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise typer.BadParameter("it must be a number above 0.")
    return value


def _percentage(value: float | None) -> float | None:
    if value is not None and not 0 <= value < math.inf:
        raise typer.BadParameter("it must be a number from 0 up.")
    return value


@app.command(context_settings={"allow_interspersed_args": False})
def collect(
    context: typer.Context,
    program: Annotated[
        list[str] | None, typer.Argument(metavar="-- PROGRAM [ARGUMENTS]", help="It runs once for each pass.")
    ] = None,
    folder: Annotated[
        Path, typer.Option("--output", "-o", metavar="DIR", help="The folder to add the run to.")
    ] = Path("profile/custom"),
    check: Annotated[bool, typer.Option("--check", help="Only test what collecting needs.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print the passes as a shell script.")] = False,
    unitrace: Annotated[str | None, typer.Option(metavar="PATH", help="unitrace, if not on PATH.")] = None,
    device: Annotated[
        str | None, typer.Option(metavar="N", help="Only this GPU: its number in --check, or a device id.")
    ] = None,
    passes: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="At most N for times and groups. 1 is times only.")
    ] = None,
    groups: Annotated[
        str | None, typer.Option(metavar="A,B", help="These metric groups, in place of the GPU's usual ones.")
    ] = None,
    kernels: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="Counters only for kernels whose names hold one of these."),
    ] = None,
    stalls: Annotated[
        bool, typer.Option("--stalls", help="Add a pass for stalls and compiler dumps.")
    ] = False,
    dumps: Annotated[bool, typer.Option("--dumps", help="Add a pass for compiler dumps alone.")] = False,
    opencl: Annotated[bool, typer.Option("--opencl", help="For an OpenCL program. It samples.")] = False,
    sampling: Annotated[bool, typer.Option("--sampling", help="Sample, where queries fail.")] = False,
) -> None:
    """Profile a program with unitrace, and give the verdict."""
    from kernelfoundry_gui.cli.collect import collect_or_check
    from kernelfoundry_gui.collect.request import CollectRequest

    request = CollectRequest(
        # The parser has seen the arguments with any password hidden, and the program needs them as they were.
        program=context.obj.arguments[-len(program) :] if program else [],
        folder=folder,
        unitrace=unitrace,
        device=device,
        groups=() if groups is None else tuple(dict.fromkeys(group.strip() for group in groups.split(","))),
        most_passes=passes,
        kernels=kernels,
        opencl=opencl,
        sampling=sampling,
        stalls=stalls,
        dumps=dumps,
    )
    if not collect_or_check(request, check, dry_run):
        raise typer.Exit(CHECK_FAILED)


@app.command()
def summary(
    sources: options.SourcesArgument,
    row_id: options.RowId = None,
    device: options.DeviceOption = None,
    form: Annotated[Literal["table", "json", "csv"], _FORMAT] = "table",
    benchmark: options.Benchmark = None,
    arch: options.Arch = None,
    unit: options.UnitOption = None,
    scope: options.Scope = None,
    iterations: options.IterationsOption = None,
    totals: options.Totals = False,
) -> None:
    """Each kernel's time, what bounds it, and what to try."""
    from kernelfoundry_gui.cli.summary import print_summary
    from kernelfoundry_gui.workspace.choose import select_runs

    selection = _selection(benchmark, arch, unit, scope, iterations, totals)
    with opened(sources, device=device) as workspace:
        runs = select_runs(workspace, selection, row_id, needs_profile=True)
    print_summary(runs, form)


@app.command()
def compare(
    sources: options.SourcesArgument,
    row_id: options.RowId = None,
    reference: options.Reference = None,
    reference_id: options.ReferenceId = None,
    device: options.DeviceOption = None,
    form: Annotated[Literal["table", "json", "markdown"], _FORMAT] = "table",
    min_speedup: Annotated[
        float | None,
        typer.Option(metavar="X", callback=_positive, help="Exit 1 below X, or for an incorrect kernel."),
    ] = None,
    max_slowdown: Annotated[
        float | None,
        typer.Option(
            metavar="PERCENT",
            callback=_percentage,
            help="Exit 1 if a kernel with 1 % of the run is this much slower.",
        ),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 on any doubt, or with no speed-up.")
    ] = False,
    benchmark: options.Benchmark = None,
    arch: options.Arch = None,
    unit: options.UnitOption = None,
    scope: options.Scope = None,
    iterations: options.IterationsOption = None,
    totals: options.Totals = False,
) -> None:
    """The speed-up over the reference, per benchmark."""
    from kernelfoundry_gui.cli.checks import Checks
    from kernelfoundry_gui.cli.compare import print_comparison
    from kernelfoundry_gui.workspace.choose import select_runs, with_scopes

    selection = _selection(benchmark, arch, unit, scope, iterations, totals)
    with opened(sources, reference, device, reference_id) as workspace:
        runs = with_scopes(workspace, selection, select_runs(workspace, selection, row_id))
    if not print_comparison(runs, form, Checks(min_speedup, max_slowdown, strict)):
        raise typer.Exit(CHECK_FAILED)


@app.command()
def review(
    sources: options.SourcesArgument,
    device: options.DeviceOption = None,
    form: Annotated[Literal["table", "json", "csv", "markdown"], _FORMAT] = "table",
    nesting: Annotated[
        Literal["size/configuration", "configuration/size"],
        typer.Option(help="How a sweep's folders are nested."),
    ] = "size/configuration",
) -> None:
    """Each task's best believable attempt, or a sweep's winners."""
    from kernelfoundry_gui.cli.review import print_review, review_sources

    with opened(sources, device=device) as workspace:
        views, warnings = review_sources(workspace, nesting)
    print_review(views, warnings, form)


@app.command()
def lines(
    sources: options.SourcesArgument,
    kernel: Annotated[str | None, typer.Option(metavar="NAME", help="Only kernels of this name.")] = None,
    dump: Annotated[
        str | None, typer.Option(metavar="FILE", help="The .asm file to use, where a kernel has several.")
    ] = None,
    form: Annotated[Literal["table", "json"], _FORMAT] = "table",
    row_id: options.RowId = None,
    reference: options.Reference = None,
    device: options.DeviceOption = None,
) -> None:
    """Each source line's instructions, slots, spills and stalls."""
    from kernelfoundry_gui.cli.lines import print_lines
    from kernelfoundry_gui.workspace.choose import select_runs
    from kernelfoundry_gui.workspace.selection import Selection

    with opened(sources, reference, device) as workspace:
        runs = select_runs(workspace, Selection(dump=dump, reference_dump=dump), row_id, takes_code=True)
        print_lines(runs, kernel, dump, form)


@app.command()
def trace(
    sources: options.SourcesArgument,
    output: options.Output,
    row_id: options.RowId = None,
    reference: options.Reference = None,
    reference_id: options.ReferenceId = None,
    device: options.DeviceOption = None,
    benchmark: options.Benchmark = None,
    arch: options.Arch = None,
    unit: options.UnitOption = None,
    scope: options.Scope = None,
) -> None:
    """Write a Perfetto trace of both sides."""
    from kernelfoundry_gui.cli.files import save_trace

    save_trace(
        opened(sources, reference, device, reference_id),
        _selection(benchmark, arch, unit, scope),
        row_id,
        output,
    )


@app.command()
def report(
    sources: options.SourcesArgument,
    output: options.Output,
    row_id: options.RowId = None,
    reference: options.Reference = None,
    reference_id: options.ReferenceId = None,
    device: options.DeviceOption = None,
    graph: options.GraphOption = None,
    benchmark: options.Benchmark = None,
    arch: options.Arch = None,
    unit: options.UnitOption = None,
    scope: options.Scope = None,
    iterations: options.IterationsOption = None,
    totals: options.Totals = False,
) -> None:
    """Write one HTML file that works offline."""
    from kernelfoundry_gui.cli.files import save_report

    selection = _selection(benchmark, arch, unit, scope, iterations, totals)
    save_report(opened(sources, reference, device, reference_id, graph), selection, row_id, output)


@app.command()
def estimate(
    graph: Annotated[Path, typer.Argument(metavar="GRAPH", help="StableHLO, a .pt2 archive or TVMScript.")],
    device: options.DeviceOption = None,
    form: Annotated[Literal["table", "json"], _FORMAT] = "table",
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
    form: Annotated[Literal["table", "json"], _FORMAT] = "table",
) -> None:
    """The known GPUs and their roofs."""
    from kernelfoundry_gui.cli.devices import print_devices

    print_devices(device, form)
