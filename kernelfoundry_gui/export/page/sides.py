"""The fragments of one side: its kernels, a kernel's key figures, its findings and its machine."""

from collections.abc import Sequence
from typing import NamedTuple

from markupsafe import Markup

from kernelfoundry_gui.analysis.differences import Difference, differences
from kernelfoundry_gui.analysis.findings import run_gain
from kernelfoundry_gui.analysis.geometry import describe_launch
from kernelfoundry_gui.analysis.measure import Measure
from kernelfoundry_gui.analysis.verdict import BOUND_RULE, describe_bound
from kernelfoundry_gui.export.page.render import render
from kernelfoundry_gui.export.page.shown import WHOLE_RUN_ID, Shown, kernel_id
from kernelfoundry_gui.export.page.timing_words import time_words
from kernelfoundry_gui.figures.roofline.series import type_name
from kernelfoundry_gui.model import units
from kernelfoundry_gui.workspace.selection import Pair, Side

KERNELS_PER_PAGE = 40
_DIFFERENCES_SHOWN = 10


class Fact(NamedTuple):
    name: str
    value: str
    explanation: str = ""


def side_title(side: Side) -> Markup:
    return render("side_title", side=side)


def kernel_list(shown: Shown, search: str = "", page: int = 0, clickable: bool = True) -> Markup:
    analysis, words = shown.side.analysis, search.lower().split()
    aside = (k for k in (*analysis.kernels, *analysis.transfers) if not analysis.time.kernel_ns[k.number])
    kernels = [*analysis.time.counted, *aside]
    kernels = (
        [k for k in kernels if all(word in k.kernel.full_name.lower() for word in words)]
        if words
        else kernels
    )
    start = min(page, max(len(kernels) - 1, 0) // KERNELS_PER_PAGE) * KERNELS_PER_PAGE
    return render(
        "kernels",
        shown=shown,
        analysis=analysis,
        kernels=kernels[start : start + KERNELS_PER_PAGE],
        start=start,
        total=len(kernels),
        page=start // KERNELS_PER_PAGE,
        clickable=clickable,
        whole_run=WHOLE_RUN_ID,
        kernel_id=kernel_id,
        describe_launch=describe_launch,
    )


def key_figures(shown: Shown) -> Markup:
    metrics, kernel = shown.metrics, shown.kernel

    def share(name: str, measure: Measure) -> Fact:
        return Fact(name, units.percent(measure.value), measure.explanation)

    clock = units.megahertz(metrics.clock.value) if metrics.clock.value else units.NOT_COLLECTED
    facts = [
        Fact("GPU time", units.duration(metrics.time_ns), _time_origin(shown)),
        Fact("Clock", clock, metrics.clock.explanation),
        share("Occupancy", metrics.occupancy),
        share("Active", metrics.active),
        share("Stalled", metrics.stalled),
    ]
    if rates := {name: rate for name, rate in metrics.ops_per_ns.items() if rate}:
        name = max(rates, key=lambda data_type: rates[data_type])
        rate = units.amount(rates[name] * 1e9, "op/s" if "INT" in name else "FLOP/s")
        facts.append(Fact(type_name(name), rate, "Slots × operations per slot / time: an upper bound."))
    details = []
    if kernel:
        properties = shown.side.analysis.properties(kernel)
        details = [
            describe_launch(kernel),
            properties.registers and f"{properties.registers} registers",
            properties.slm_bytes and f"{units.size(properties.slm_bytes)} SLM",
            properties.spill_bytes and f"{units.size(properties.spill_bytes)} spilled",
        ]
    return render(
        "key_figures",
        shown=shown,
        facts=facts,
        details=[detail for detail in details if detail],
        bound=describe_bound(metrics, kernel),
        bound_rule=BOUND_RULE,
    )


def _time_origin(shown: Shown) -> str:
    if shown.kernel is None:
        return f"GPU time {time_words(shown.side.analysis.time)}"
    table = shown.kernel.timed_by
    which = "the median" if shown.launch is None else f"number {shown.launch + 1}"
    launches = units.plural(shown.kernel.calls, "launch")
    time = units.exact(round(shown.metrics.time_ns or 0))
    how = "the mean" if shown.kernel.is_averaged else which
    return f"{time} ns: {how} of {launches} in {table.group}" if shown.metrics.time_ns else "No usable time"


def findings(shown: Shown) -> Markup:
    return render("findings", shown=shown, run_gain=run_gain)


def format_difference(difference: Difference, value: float) -> str:
    if difference.kind == "ghz":
        return units.megahertz(value)
    if difference.kind == "slots":
        return units.amount(value)
    if difference.kind == "percent":
        return units.percent(value)
    return units.size(value) if difference.kind == "bytes" else units.bandwidth(value)


def difference_table(shown: Sequence[Shown]) -> Markup:
    found = differences(shown[0].metrics, shown[1].metrics) if len(shown) == 2 else []
    if not found:
        return Markup()
    return render("differences", shown=shown, found=found, most=_DIFFERENCES_SHOWN, format=format_difference)


def _machine(side: Side) -> dict[str, str]:
    gpu, run = side.analysis.gpu, side.run
    origin = "from the counters" if gpu.xves_recovered else "from the device table"
    mode = run.groups[0].mode if run.groups else "times only"
    facts = {
        "Device": gpu.device.name if gpu.device else "unknown",
        "XVEs": f"{gpu.xves}, {origin}" if gpu.xves else "unknown",
        "Identified by": gpu.identified_by,
        "Profiler": run.profiler if mode == "vtune" or not run.profiler else f"{run.profiler}, {mode}",
        "Metric groups": ", ".join(table.group for table in run.groups),
    }
    return {name: value for name, value in facts.items() if value} | dict(run.worker)


def machines(pair: Pair) -> Markup:
    """The sides' devices and worker info, with differences marked."""
    sides = [_machine(side) for side in pair.sides]
    names = dict.fromkeys(name for side in sides for name in side)
    return render("machines", pair=pair, rows={name: [side.get(name) for side in sides] for name in names})
