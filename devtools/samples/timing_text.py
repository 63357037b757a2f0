"""unitrace's log: the timing table and the kernel properties."""

from collections import defaultdict

from devtools.samples.kernels import ModelledKernel

_HOST_START_UP_NS = 180_000_000
_TIMING_HEADER = ("Kernel", "Calls", "Time (ns)", "Time (%)", "Average (ns)", "Min (ns)", "Max (ns)")
_PROPERTIES_HEADER = (
    *("Kernel", "Compiled", "SIMD", "Number of Arguments", "SLM Per Work Group"),
    *("Private Memory Per Thread", "Spill Memory Per Thread", "Register File Size Per Thread"),
)


def timing_lines(launches):
    times = defaultdict(list)
    end_ns, by_name = 0, {}
    for launch in launches:
        # unitrace knows only names, so kernels that share one share a row.
        times[by_name.setdefault(launch.step.printed_name, launch.step)].append(launch.time_ns)
        end_ns = launch.end_ns
    steps = sorted(times, key=lambda step: -sum(times[step]))
    device_ns = sum(map(sum, times.values()))

    yield from ("", "=== Device Timing Summary ===", "")
    yield f"{'Total Execution Time (ns):':>42} {end_ns + _HOST_START_UP_NS:>20}"
    yield f"{'Total Device Time for L0 backend (ns):':>42} {device_ns:>20}"
    yield from ("", "== L0 Backend ==", "")
    yield from _padded([_TIMING_HEADER, *(_timing_row(step, times[step], device_ns) for step in steps)], 12)
    yield from ("", "", "=== Kernel Properties ===", "")
    kernels = [step for step in steps if isinstance(step, ModelledKernel)]
    yield from _padded([_PROPERTIES_HEADER, *map(_properties_row, kernels)], 4)


def _timing_row(step, times, device_ns):
    total = sum(times)
    share = f"{100 * total / device_ns:.6f}"
    return f'"{step.printed_name}"', len(times), total, share, total // len(times), min(times), max(times)


def _properties_row(kernel):
    memory = kernel.slm_per_group, 0, kernel.spill_per_thread
    return f'"{kernel.printed_name}"', "AOT", kernel.simd, kernel.arguments, *memory, kernel.registers


def _padded(rows, least_width):
    widths = [max(least_width, *(len(str(cell)) for cell in column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield ", ".join(str(cell).rjust(width) for cell, width in zip(row, widths, strict=True))
