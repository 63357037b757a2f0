"""Writes what unitrace leaves in a folder when a program is profiled into it again and again."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from tests.readers.support import GROUP_COLUMNS, write

GROUPS = tuple(GROUP_COLUMNS)
START = 1_760_000_000


def metric_text(group, time_ns):
    header = f"Kernel,GlobalInstanceId,SubDeviceId,GpuTime[ns],{GROUP_COLUMNS[group]},ReportId"
    rows = "".join(f'"scale",{launch},0,{time_ns},64,1\n' for launch in range(1, 7))
    return f"=== Device #0 Metrics ===\n\n{header}\n{rows}\n"


def trace_text(time_ns, start_s):
    event = {"ph": "X", "pid": 1, "tid": 1, "name": "scale", "cat": "gpu_op", "dur": time_ns / 1000}
    events = [event | {"ts": start_s * 10**6 + n * 1000, "args": {"id": str(n)}} for n in range(1, 7)]
    return json.dumps({"traceEvents": events if time_ns else []})


@dataclass
class Profiler:
    """Each pass takes `seconds`, and the clock and the process ids move on as on a real machine."""

    folder: Path
    layout: str = "by group"
    traced: bool = False
    seconds: float = 20
    now: float = START
    pid: int = 5200

    def put(self, path, text):
        os.utime(write(path, text), (self.now, self.now))

    def paths(self, group, rank=None):
        process = f"{self.pid}" + ("" if rank is None else f".{rank}")
        if self.layout == "result-dir":
            home = self.folder / f"app.{process}"
            return home / "metrics" / "metrics_0.csv", home / "chrome_trace.json"
        home = self.folder / group if self.layout == "by group" else self.folder
        return home / f"run.metrics.{process}.csv", home / f"app.{process}.json"

    def profile(self, *times_ns, groups=GROUPS, ranked=False, pause=90):
        """Profile a program with a process for each of the times."""
        self.now += pause
        for group in groups:
            started, self.now = self.now, self.now + self.seconds
            for rank, time_ns in enumerate(times_ns):
                self.pid += 3
                metrics, trace = self.paths(group, rank if ranked else None)
                self.put(metrics, metric_text(group, time_ns))
                if self.traced:
                    self.put(trace, trace_text(time_ns, started + rank / 100))
        return self

    def crash(self, groups=GROUPS, metrics="", trace=None, pause=90):
        self.now += pause
        for group in groups:
            self.now, self.pid = self.now + 1, self.pid + 3
            for path, text in zip(self.paths(group), (metrics, trace), strict=True):
                if text is not None:
                    self.put(path, text)
        return self

    def copy(self, seconds_per_file=0.01, backwards=False):
        """Give the files the times that `scp -r` would."""
        files = sorted((path for path in self.folder.rglob("*") if path.is_file()), reverse=backwards)
        for index, path in enumerate(files):
            os.utime(path, (self.now + 86400 + index * seconds_per_file,) * 2)
        return self
