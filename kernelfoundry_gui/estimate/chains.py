"""Dependency chains. Nodes are in program order, so one pass does it."""

from collections.abc import Sequence

from kernelfoundry_gui.estimate.graph import Node


def depth(nodes: Sequence[Node]) -> int:
    """Return the largest number of costed ops on any chain."""
    depths: list[int] = []
    for node in nodes:
        depths.append(max([depths[earlier] for earlier in node.after], default=0) + bool(node.steps))
    return max(depths, default=0)


def critical_path(nodes: Sequence[Node], times: Sequence[float]) -> tuple[list[int], float]:
    """Return the chain of greatest summed time, and that time. Ties go to the earlier op."""
    finish: list[float] = []
    previous: list[int | None] = []
    for node, time in zip(nodes, times, strict=True):
        slowest = max(node.after, key=finish.__getitem__) if node.after else None
        previous.append(slowest)
        finish.append(time + (0 if slowest is None else finish[slowest]))
    path = []
    index = max(range(len(nodes)), key=finish.__getitem__, default=None)
    while index is not None:
        path.append(index)
        index = previous[index]
    return path[::-1], max(finish, default=0.0)
