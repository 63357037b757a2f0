"""Turning a side into a Perfetto process, named with its role, run, failure and whether it is modelled."""

from kernelfoundry_gui.export.perfetto.writer import TraceSide
from kernelfoundry_gui.workspace.pair import Pair, Side
from kernelfoundry_gui.workspace.selection import run_label


def trace_side(side: Side, pair: Pair) -> TraceSide:
    name = side.role.title() + ("" if side.title == side.role else f": {side.title}")
    details = [run_label(side.run)] * (len(pair.runs) > 1 or bool(pair.scope))
    details += [*filter(None, [side.failure])] + ["modelled"] * side.item.entry.modelled
    return TraceSide(name + (f" ({', '.join(details)})" if details else ""), side.run, side.analysis.gpu)
