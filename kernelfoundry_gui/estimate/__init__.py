"""How fast a computation could be: graph readers, cost rules and graph metrics."""

from kernelfoundry_gui.estimate.graph import Graph
from kernelfoundry_gui.estimate.result import Estimate, OpCost, Total
from kernelfoundry_gui.estimate.schedule import Geometry, GeometryMatch, Problem, Schedule, compare_geometry

__all__ = [
    "Estimate",
    "Geometry",
    "GeometryMatch",
    "Graph",
    "OpCost",
    "Problem",
    "Schedule",
    "Total",
    "compare_geometry",
]
