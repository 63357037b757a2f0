"""The `estimate` command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from kernelfoundry_gui.cli import options, output
from kernelfoundry_gui.cli.opening import opened
from kernelfoundry_gui.cli.terminal import Terminal
from kernelfoundry_gui.estimate import Estimate, Schedule
from kernelfoundry_gui.export.estimate import estimate_json, projection_json
from kernelfoundry_gui.hardware.devices import AnyDevice, Device
from kernelfoundry_gui.model.quantities import unit_name
from kernelfoundry_gui.support.errors import CHECK_FAILED
from kernelfoundry_gui.support.units import DASH, amount, duration, listed, plural, significant, size
from kernelfoundry_gui.views.estimate import estimated, is_trace, projected
from kernelfoundry_gui.views.projection import CAVEAT, ProjectionView
from kernelfoundry_gui.views.words import time_words
from kernelfoundry_gui.workspace.device_choice import load_devices
from kernelfoundry_gui.workspace.selection import Selection

_INPUTS = "StableHLO, a .pt2 archive, TVMScript, or a PyTorch trace with shapes."
_DEVICES = "A device id, or a TOML device file. A trace takes several."
_PATH_SHOWN = 12


def command(
    path: Annotated[Path, typer.Argument(metavar="GRAPH|TRACE", help=_INPUTS)],
    choices: Annotated[list[str] | None, typer.Option("--device", metavar="ID", help=_DEVICES)] = None,
    form: Annotated[Literal["table", "json"], options.FORMAT] = "table",
    strict: Annotated[bool, typer.Option("--strict", help="Fail on a data type that has no roof.")] = False,
    unit: options.UnitOption = None,
    scope: options.Scope = None,
) -> None:
    devices = [device for choice in choices or () if (device := load_devices(choice)[1])]
    selection = Selection(unit=unit, scope=scope)
    if is_trace(path):
        with opened([str(path)]) as workspace:
            view, warnings = projected(workspace, path, devices, selection, strict)
        _print_projection(view, warnings, form)
    else:
        _print_estimate(*estimated(path, devices, selection, strict), next(iter(devices), None), form)


def _print_projection(view: ProjectionView, warnings: list[str], form: str) -> None:
    side = view.side
    document = projection_json(view, warnings)
    output.warn(document["warnings"])
    if form == "json":
        output.write_json(document)
        return
    terminal = Terminal()
    terminal.line(f"{side.label} · recorded on {view.recorded_on} · {time_words(side.analysis.time)}", "bold")
    terminal.line(CAVEAT)
    terminal.line()
    terminal.table(*view.text_table())
    terminal.line()
    for remark in view.remarks:
        terminal.line(remark)


def _print_estimate(
    result: Estimate | Schedule, warnings: list[str], device: AnyDevice | None, form: str
) -> None:
    document = estimate_json(result, warnings)
    output.warn(document["warnings"])
    if form == "json":
        output.write_json(document)
    elif isinstance(result, Schedule):
        _print_schedule(Terminal(), result)
    else:
        _print_graph(Terminal(), result, device)
    if document["problems"]:
        raise typer.Exit(CHECK_FAILED)


def _print_schedule(terminal: Terminal, schedule: Schedule) -> None:
    terminal.line(f"{schedule.source} · TVMScript", "bold")
    for launch in schedule.launches:
        terminal.line(f"{launch.function}, line {launch.line}: {launch}")
    terminal.line()
    for problem in schedule.problems:
        terminal.line(f"{problem.id}: {problem.message}", "red")
    if not schedule.problems:
        terminal.line(f"No problem found. {schedule.caveat}")


def _print_graph(terminal: Terminal, estimate: Estimate, device: AnyDevice | None) -> None:
    where = device.name if device else "no device chosen"
    where += f" at its rated {device.max_ghz:g} GHz" if isinstance(device, Device) else ""
    terminal.line(f"{estimate.graph.source} · {estimate.graph.format} · {where}", "bold")
    if estimate.partial:
        missing = f" Not costed: {', '.join(estimate.not_costed)}." if estimate.not_costed else ""
        terminal.line(f"Part of the graph has no cost, so the figures are lower bounds.{missing}", "yellow")
    terminal.line()
    terminal.table(("Figure", "Value"), _figures(estimate), text_columns=(0, 1))
    for heading, totals in (("Op kind", estimate.by_kind), ("Data type", estimate.by_dtype)):
        terminal.line()
        terminal.table(
            (heading, "Ops", "FLOPs", "Other operations", "Bytes", "Unfused time"),
            [
                (
                    *(total.name, f"{total.count:,}", amount(total.flops), amount(total.other_ops)),
                    *(size(total.bytes), DASH if total.time_ns is None else duration(total.time_ns)),
                )
                for total in totals
            ],
        )


def _figures(estimate: Estimate) -> list[tuple[str, str]]:
    rows = []
    if estimate.floor_ns is not None:
        bound = f", bound by {unit_name(estimate.bound)}" if estimate.bound else ""
        rows.append(("Floor, fully fused", duration(estimate.floor_ns) + bound))
        rows.append(("One kernel per op", duration(estimate.unfused_ns)))
    rows += [
        ("Matrix FLOPs", f"{estimate.matrix_flops:,}"),
        ("Vector FLOPs", f"{estimate.vector_flops:,}"),
        ("Compulsory bytes", f"{estimate.compulsory_bytes:,}"),
        ("Unfused bytes", f"{estimate.unfused_bytes:,}"),
        ("Peak live memory", size(estimate.peak_live_bytes)),
        ("Graph", f"{plural(len(estimate.ops), 'op')}, depth {estimate.depth:,}"),
    ]
    if estimate.parallelism is not None:
        rows.append(("Parallelism", significant(estimate.parallelism)))
    if path := estimate.critical_path:
        names = listed(path, _PATH_SHOWN, between=" → ")
        rows.append(("Critical path", f"{duration(estimate.critical_path_ns)}: {names}"))
    if estimate.energy_joules is not None:
        rows.append(
            ("Energy at the floor", f"roughly {significant(estimate.energy_joules * 1000, 2)} mJ, from TDP")
        )
    return rows
