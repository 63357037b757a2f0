"""unitrace's metric files. The writers yield lines, so a file of any size takes little memory."""

from devtools.samples.columns import SAMPLING_END
from devtools.samples.counters import launch_counters

_COUNTS = ("[cycles]", "[events]", "[bytes]", "[messages]", "[threads]")
_BANNER = ("", "=== Device #0 Metrics ===", "")


def metric_lines(gpu, group, launches, layout="B", sample_ns=None):
    """A metric file in layout `A`, `B` or `C`: a query, or samples of `sample_ns` each."""
    if layout not in ("A", "B", "C") or (layout == "A" and sample_ns):
        raise ValueError(f"unitrace has no {'sampling' if sample_ns else 'query'} layout {layout}")
    labels = gpu.groups[group] + (SAMPLING_END if sample_ns else gpu.query_end)
    comma = ", " if sample_ns or layout == "C" else ","
    header = comma.join(labels)

    yield from ("== Kernel Metrics ==", "", "") if layout == "A" else _BANNER
    if layout == "B":
        yield ("Kernel, GlobalInstanceId, " if sample_ns else "Kernel,GlobalInstanceId,SubDeviceId,") + header
    for launch, rows in _launch_rows(gpu, labels, launches, sample_ns):
        name = launch.step.printed_name
        identity = f'"{name}"{comma}{launch.instance_id}'
        lines = [comma.join(row) for row in rows]
        if layout == "A":
            yield from (f"Kernel,Device,SubDeviceId,{header},", f"{name},0,0,{lines[0]},")
        elif layout == "B":
            yield from (f"{identity}, {line}" if sample_ns else f"{identity},0,{line}" for line in lines)
        else:
            yield from ("Kernel, GlobalInstanceId", identity, header, *lines)
        yield ""


def plain_csv(gpu, group, launches):
    """A query as KernelFoundry stores it: one header, and no banner or blank line."""
    return "".join(f"{line}\n" for line in metric_lines(gpu, group, launches) if line not in _BANNER)


def _launch_rows(gpu, labels, launches, sample_ns):
    names = [label.partition("[")[0] for label in labels]
    zeros = [0.0 if label.endswith(("[%]", "[GBpS]")) else 0 for label in labels]
    for launch in launches:
        if not launch.is_kernel:
            continue
        counters = launch_counters(gpu, launch)
        whole = list(map(counters.get, names, zeros))
        rows = _samples(labels, whole, launch.time_ns, sample_ns) if sample_ns else [whole]
        yield launch, [[f"{v:.6f}" if isinstance(v, float) else str(v) for v in row] for row in rows]


def _samples(labels, whole, time_ns, sample_ns):
    """The launch cut into samples that add up to it exactly."""
    for start in range(0, time_ns, sample_ns):
        end = min(start + sample_ns, time_ns)
        row = []
        for label, value in zip(labels, whole, strict=True):
            if label == "GpuTime[ns]" or (label.endswith(_COUNTS) and label != "XVE_BUSY[events]"):
                value = value * end // time_ns - value * start // time_ns
            elif label == "QueryBeginTime[ns]":
                value += start
            row.append(value)
        yield row
