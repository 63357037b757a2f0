"""The commands that write a file: `trace` and `report`."""

from pathlib import Path

from kernelfoundry_gui.cli import output
from kernelfoundry_gui.cli.progress import showing_progress
from kernelfoundry_gui.export.summary import benchmark_sets, distinct_sides, pair_warnings
from kernelfoundry_gui.model.units import plural
from kernelfoundry_gui.workspace.atomic import atomic_write
from kernelfoundry_gui.workspace.choose import Request, choosing
from kernelfoundry_gui.workspace.workspace import Workspace


def attach_graph(workspace: Workspace, graph: Path | None) -> None:
    if graph:
        workspace.graphs.read(graph)
        workspace.graphs.default = graph


def save_trace(request: Request, path: Path) -> None:
    from kernelfoundry_gui.export.perfetto import write_trace
    from kernelfoundry_gui.export.trace_sides import trace_side

    with showing_progress(), choosing(request, only_one=True, needs_profile=True) as chosen:
        sides = [trace_side(side, pair) for side, pair in distinct_sides(chosen.pairs)]
        with atomic_write(path, chosen.inputs) as stream:
            written = write_trace(sides, stream)
        warnings = [*chosen.warnings, *pair_warnings(chosen.pairs), *written.warnings]
    output.warn(warnings)
    output.write(output.inert(f"Wrote {plural(written.slices, 'slice')} to {path}\n"))


def save_report(request: Request, graph: Path | None, path: Path) -> None:
    from kernelfoundry_gui.export.report import write_report
    from kernelfoundry_gui.figures.diagram import Templates

    with showing_progress(), choosing(request, only_one=True) as chosen:
        attach_graph(chosen.workspace, graph)
        with atomic_write(path, [*chosen.inputs, *([graph] if graph else [])]) as stream:
            write_report(chosen.workspace, chosen.selections[0], Templates(None), stream)
        shown, *others = benchmark_sets(chosen.pairs)
        warnings = [*chosen.warnings, *pair_warnings(shown)]
    output.warn(warnings)
    if others and shown[0].custom:
        run = shown[0].custom.run
        where = ", ".join(part for part in (run.arch, run.unit) if part)
        output.tell("warning", f"The report covers {where} only. Choose another with --arch or --unit.")
    output.write(output.inert(f"Wrote the report to {path}\n"))
