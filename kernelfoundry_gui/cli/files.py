"""The commands that write a file: `trace` and `report`."""

from pathlib import Path

from kernelfoundry_gui.cli import output
from kernelfoundry_gui.cli.choose import Request, choosing
from kernelfoundry_gui.cli.progress import showing_progress
from kernelfoundry_gui.export.summary import distinct_sides, pair_warnings
from kernelfoundry_gui.model.units import plural
from kernelfoundry_gui.workspace.atomic import atomic_write
from kernelfoundry_gui.workspace.selection import Pair, Side, run_label
from kernelfoundry_gui.workspace.workspace import Workspace


def attach_graph(workspace: Workspace, graph: Path | None) -> None:
    if graph:
        workspace.graphs.read(graph)
        workspace.graphs.default = graph


def save_trace(request: Request, path: Path) -> None:
    from kernelfoundry_gui.export.perfetto import TraceSide, write_trace

    with showing_progress(), choosing(request, only_one=True) as chosen:
        sides = [
            TraceSide(_process_name(side, pair), side.run, side.analysis.gpu)
            for side, pair in distinct_sides(chosen.pairs)
        ]
        with atomic_write(path, chosen.inputs) as stream:
            written = write_trace(sides, stream)
    output.warn([*chosen.warnings, *pair_warnings(chosen.pairs), *written.warnings])
    output.write(output.inert(f"Wrote {plural(written.slices, 'slice')} to {path}\n"))


def _process_name(side: Side, pair: Pair) -> str:
    name = side.role.title() + ("" if side.label == side.role else f": {side.label}")
    details = [run_label(side.run)] * (len(pair.runs) > 1)
    details += ["wrong results"] * (side.correct is False) + ["modelled"] * side.item.entry.modelled
    return name + (f" ({', '.join(details)})" if details else "")


def save_report(request: Request, graph: Path | None, path: Path) -> None:
    from kernelfoundry_gui.export.report import write_report
    from kernelfoundry_gui.figures.diagram import Templates

    with showing_progress(), choosing(request, only_one=True) as chosen:
        attach_graph(chosen.workspace, graph)
        with atomic_write(path, [*chosen.inputs, *([graph] if graph else [])]) as stream:
            write_report(chosen.workspace, chosen.selections[0], Templates(None), stream)
    output.warn([*chosen.warnings, *pair_warnings(chosen.pairs)])
    output.write(output.inert(f"Wrote the report to {path}\n"))
