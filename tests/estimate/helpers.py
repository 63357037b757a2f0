"""Shared by the estimator's tests."""

from pathlib import Path

from devtools.samples.archives import write_archive
from kernelfoundry_gui.estimate import estimate_graph, read_graph
from kernelfoundry_gui.hardware.devices import builtin_devices
from kernelfoundry_gui.hardware.gpu import Gpu

CASES = Path(__file__).resolve().parents[1] / "fixtures" / "cases"

# An Arc B580 per nanosecond: 160 XVEs at 2.85 GHz, and its memory.
SLOTS = 160 * 2.85
FP32 = SLOTS * 32
XMX_FP16 = SLOTS / 2 * 512
DRAM = 456


def rated(device_id="arc-b580"):
    return Gpu.rated(builtin_devices()[device_id])


def on_b580(graph):
    return estimate_graph(graph, rated(), None)


def read_document(folder, document):
    return read_graph(write_archive(folder / "model.pt2", document))


def read_text(folder, text):
    path = folder / "input"
    path.write_text(text, encoding="utf-8")
    return read_graph(path)


def by_name(estimate):
    return {op.name: op for op in estimate.ops}
