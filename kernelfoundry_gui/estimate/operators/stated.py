"""Generated kernels, whose cost only their compiler knows: their arguments may be read only in part."""

from dataclasses import replace

from kernelfoundry_gui.estimate.form import manual_graph
from kernelfoundry_gui.estimate.graph import Graph
from kernelfoundry_gui.estimate.operators.recorded import FORMAT
from kernelfoundry_gui.estimate.program import LARGEST_COUNT
from kernelfoundry_gui.model.operators import Operator

_FASTEST_FIRST = ("i8", "bf16", "f16", "f32", "f64")


def stated_graph(operator: Operator) -> Graph | None:
    """Return the graph of the stated totals. Inductor states FLOPs only for matrix work."""
    flops, moved = _count(operator.stated_flops), _count(operator.stated_bytes)
    if not flops and not moved:
        return None
    return replace(manual_graph(flops, _fastest(operator), moved, True), source=operator.name, format=FORMAT)


def _count(stated: float | None) -> int:
    return round(stated) if stated is not None and 0 < stated <= LARGEST_COUNT else 0


def _fastest(operator: Operator) -> str:
    """Return the fastest type among the arguments, since any of them may be the one that is multiplied."""
    dtypes = {one.dtype for one in operator.arguments or () if one.dtype and one.dims}
    if any(dtype.startswith(("f8", "u8")) for dtype in dtypes):
        return _FASTEST_FIRST[0]
    return next((dtype for dtype in _FASTEST_FIRST if dtype in dtypes), _FASTEST_FIRST[0])
