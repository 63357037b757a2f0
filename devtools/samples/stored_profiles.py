"""Lays out modelled launches as KernelFoundry stores them in a row's profile columns."""

from devtools.samples.chrome_trace import device_events, host_range, timestamp_us
from devtools.samples.metric_text import plain_csv

_RANGE_PREFIX = "ittapi::model run loop::"
_RANGE_MARGIN_NS = 20_000


def stored_profile(gpu, runs):
    """Return `profiler_data` and `profiler_data_detail` for launches listed by metric group, then benchmark.

    Each group is a run of its own, and only the first is traced.
    """
    traced = next(iter(runs.values()))
    events = list(device_events(gpu, _all_launches(traced)))
    segments = {}
    for label, launches in traced.items():
        span = launches[0].start_ns - _RANGE_MARGIN_NS, launches[-1].end_ns + _RANGE_MARGIN_NS
        events.append(host_range(_RANGE_PREFIX + label, *span))
        segments[label] = {
            "time_range": list(map(timestamp_us, span)),
            "trace_event_name": events[-1]["name"],
        }
        for pid, (group, run) in enumerate(runs.items(), 4100):
            segments[label][f"{group}.metrics.{pid}"] = plain_csv(gpu, group, run[label])
    whole = {
        f"{group}.metrics.segmented": plain_csv(gpu, group, _all_launches(run)) for group, run in runs.items()
    }
    return (
        {gpu.arch: {"unitrace": {"segments": segments, **whole}}},
        {gpu.arch: {"unitrace": {"timeline": {"traceEvents": events}}}},
    )


def _all_launches(run):
    return [launch for launches in run.values() for launch in launches]
