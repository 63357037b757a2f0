"""Estimates how fast a computation could be.

`reading`, `form` and `operators` build a `Program`, `costing` makes it a `Graph`, and `timing` times that on
a GPU.
"""

from kernelfoundry_gui.estimate.form import FORM_DTYPES, PRESETS, FormValues, Preset, manual_graph
from kernelfoundry_gui.estimate.graph import Graph
from kernelfoundry_gui.estimate.operators import operator_graph
from kernelfoundry_gui.estimate.reading import read_graph
from kernelfoundry_gui.estimate.result import Estimate, OpCost, Total
from kernelfoundry_gui.estimate.schedule import Geometry, GeometryMatch, Problem, Schedule, compare_geometry
from kernelfoundry_gui.estimate.timing import estimate_graph

__all__ = [
    "FORM_DTYPES",
    "PRESETS",
    "Estimate",
    "FormValues",
    "Geometry",
    "GeometryMatch",
    "Graph",
    "OpCost",
    "Preset",
    "Problem",
    "Schedule",
    "Total",
    "compare_geometry",
    "estimate_graph",
    "manual_graph",
    "operator_graph",
    "read_graph",
]
