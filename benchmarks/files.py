"""Cases without a browser. Every run is a new process, and the files are in the system's cache."""

from functools import partial

from devtools.samples import inputs

_KERNELS, _LAUNCHES = 40, 100_000
# Layout C repeats its header for every launch, and a sampled launch has four rows.
_LAUNCHES_IN_C, _LAUNCHES_SAMPLED = 16_000, 25_000
_TRACE_EVENTS = 1_000_000
_SLOW_RUNS = 3


def huge_input(bench):
    return bench.metrics("huge", 10 * _LAUNCHES)


def _megabytes(folder, pattern="*.csv"):
    return sum(path.stat().st_size for path in folder.glob(pattern)) / 1e6


def _analysed(bench, folder, launches):
    figures = bench.program("analysis", folder)
    if (figures["kernels"], figures["launches"]) != (_KERNELS, launches):
        raise RuntimeError(f"{folder} was misread: {figures}")
    return figures


def large(bench):
    """40 kernels, 100,000 launches x 3 groups: files to analysed kernels"""
    folder = bench.metrics("large", _LAUNCHES)
    ours, peer, arrow = bench.in_turns(
        ours=lambda: _analysed(bench, folder, _LAUNCHES),
        peer=lambda: bench.program("peer_analysis", folder, python=bench.peer_python),
        arrow=lambda: bench.program("arrow", folder),
    ).values()
    if (peer["kernels"], arrow["rows"]) != (_KERNELS, _LAUNCHES * len(inputs.GROUPS)):
        raise RuntimeError(f"{folder} was misread: {peer}, {arrow}")
    bench.show("the files", _megabytes(folder), "MB")
    for name, figures in {"ours": ours, "peer": peer, "pyarrow.csv": arrow}.items():
        bench.show(name, figures["seconds"], "s")
        bench.show(f"{name}, peak memory", figures["peak_mb"], "MB")
    bench.show("faster than the peer", peer["seconds"] / ours["seconds"], "×", at_least=4)
    bench.show("memory over the peer's", ours["peak_mb"] / peer["peak_mb"], "×", at_most=0.5)
    bench.show("time over pyarrow.csv's", ours["seconds"] / arrow["seconds"], "×", at_most=1.5)


def layouts(bench):
    """The same in layout C, and as sampling rows"""
    kinds = {
        "layout B": (bench.metrics("large", _LAUNCHES), _LAUNCHES),
        "layout C": (bench.metrics("layout-c", _LAUNCHES_IN_C, layout="C"), _LAUNCHES_IN_C),
        "sampling": (bench.metrics("sampling", _LAUNCHES_SAMPLED, sampled=True), _LAUNCHES_SAMPLED),
    }
    results = bench.in_turns(**{name: partial(_analysed, bench, *kind) for name, kind in kinds.items()})
    per_byte = {name: results[name]["seconds"] / _megabytes(folder) for name, (folder, _) in kinds.items()}
    for name, (folder, _) in kinds.items():
        bench.show(f"{name}, {_megabytes(folder):.0f} MB", results[name]["seconds"], "s")
    for name in ("layout C", "sampling"):
        bench.show(f"{name} over layout B, per byte", per_byte[name] / per_byte["layout B"], "×", at_most=2)


def huge(bench):
    """Ten times as many launches"""
    folder = huge_input(bench)
    once, tenfold = bench.in_turns(
        min(bench.runs, _SLOW_RUNS),
        once=partial(_analysed, bench, bench.metrics("large", _LAUNCHES), _LAUNCHES),
        tenfold=partial(_analysed, bench, folder, 10 * _LAUNCHES),
    ).values()
    bench.show(f"{_megabytes(folder):,.0f} MB", tenfold["seconds"], "s")
    bench.show("over the time of a tenth", tenfold["seconds"] / once["seconds"], "×", at_most=12)
    bench.show("peak memory", tenfold["peak_mb"], "MB", at_most=1500)


def trace(bench):
    """A trace of 1,000,000 events"""
    folder = bench.made("traced", lambda folder: inputs.write_traced_run(folder, _TRACE_EVENTS))
    size = _megabytes(folder, "program.*.json")
    opened, written = bench.program("analysis", folder), bench.program("trace", folder)
    if written["slices"] != _TRACE_EVENTS:
        raise RuntimeError(f"{folder} was misread: {written}")
    bench.show("the trace file", size, "MB")
    bench.show("files to analysed kernels", opened["seconds"], "s")
    bench.show("events parsed for that", opened["events"], "", at_most=1.1 * _TRACE_EVENTS)
    bench.show("reading it and writing it for Perfetto", written["seconds"], "s")
    bench.show("memory before that", written["before_mb"], "MB")
    bench.show("peak memory", written["peak_mb"], "MB")
