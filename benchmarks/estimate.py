"""Times reading a 35,000-op StableHLO module against jaxlib's own parse and walk of it.

Run `python benchmarks/estimate.py`. It needs the `stablehlo` extra, and exits 1 over the target.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from jaxlib.mlir import ir
from jaxlib.mlir._mlir_libs import _jax_mlir_ext, _stablehlo

from kernelfoundry_gui.estimate import Graph, estimate_graph, read_graph
from kernelfoundry_gui.figures.graph import graph_figure
from kernelfoundry_gui.hardware.devices import builtin_devices
from kernelfoundry_gui.hardware.gpu import Gpu

LAYERS = 5000
OPS_PER_LAYER = 7
TARGET = 5
REPEATS = 5


def module_text(layers: int) -> str:
    """Residual layers: a product, a bias, a gate and a sum."""
    x, w, b = "tensor<64x512xf16>", "tensor<512x512xf16>", "tensor<512xf16>"
    lines = [f"func.func @main(%out0: {x}, %w: {w}, %b: {b}) -> {x} {{"]
    for n in range(1, layers + 1):
        lines += [
            f"%dot{n} = stablehlo.dot_general %out{n - 1}, %w, contracting_dims = [1] x [0] : ({x}, {w}) -> {x}",
            f"%bias{n} = stablehlo.broadcast_in_dim %b, dims = [1] : ({b}) -> {x}",
            f"%sum{n} = stablehlo.add %dot{n}, %bias{n} : {x}",
            f"%tanh{n} = stablehlo.tanh %sum{n} : {x}",
            f"%gate{n} = stablehlo.logistic %out{n - 1} : {x}",
            f"%gated{n} = stablehlo.multiply %tanh{n}, %gate{n} : {x}",
            f"%out{n} = stablehlo.add %gated{n}, %out{n - 1} : {x}",
        ]
    return "\n".join([*lines, f"return %out{layers} : {x}", "}"])


def parse_and_walk(text: str) -> None:
    """The least that any reader does: each op's name, and the shapes of its operands and results."""
    registry = ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(registry)
    with ir.Context() as context:
        context.append_dialect_registry(registry)
        _stablehlo.register_dialect(context)
        module = ir.Module.parse(text)
        seen = [
            (op.name, [value.type.shape for value in op.operands], [value.type.shape for value in op.results])
            for op in module.body.operations[0].regions[0].blocks[0].operations
        ]
    assert len(seen) == LAYERS * OPS_PER_LAYER + 1


def best_seconds(*jobs: Callable[[], object]) -> list[float]:
    """In turns, so that other load on the machine falls on all jobs alike."""
    best = [float("inf")] * len(jobs)
    for _ in range(REPEATS):
        for index, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[index] = min(best[index], time.perf_counter() - start)
    return best


def main() -> int:
    text, gpu = module_text(LAYERS), Gpu.rated(builtin_devices()["arc-b580"])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.mlir"
        path.write_text(text, encoding="utf-8")
        graph = read_graph(path)
        assert isinstance(graph, Graph)
        estimate = estimate_graph(graph, gpu, None)
        assert estimate.matrix_flops == LAYERS * 2 * 64 * 512 * 512
        theirs, reading, timing, drawing = best_seconds(
            lambda: parse_and_walk(text),
            lambda: read_graph(path),
            lambda: estimate_graph(graph, gpu, 2.0),
            lambda: graph_figure(estimate, dark=False),
        )
    ratio = (reading + timing) / theirs
    print(f"{sum(graph.op_counts.values()):,} ops, {len(text) / 1e6:.1f} MB; best of {REPEATS}")
    print(f"jaxlib's parse and walk, already imported  {theirs:6.2f} s")
    print(f"read_graph, with the child's start         {reading:6.2f} s")
    print(f"estimate_graph                             {timing:6.2f} s")
    print(f"graph_figure                               {drawing:6.2f} s", end="")
    print(f"  ({len(json.dumps(graph_figure(estimate, dark=False))) / 1e3:.0f} kB)")
    print(f"read and estimate over jaxlib              {ratio:6.2f}×  (target: under {TARGET}×)")
    return int(ratio >= TARGET)


if __name__ == "__main__":
    sys.exit(main())
