"""Time and memory of a process, as Linux reports them."""

import json
import os
import re
import time
from contextlib import contextmanager
from pathlib import Path


def _field(pid, file, name):
    return int(re.search(rf"{name}:\s*(\d+)", Path(f"/proc/{pid}/{file}").read_text(encoding="utf-8"))[1])


def peak_mb(pid="self"):
    return _field(pid, "status", "VmHWM") * 1024 / 1e6


def resident_mb(pid="self"):
    return _field(pid, "status", "VmRSS") * 1024 / 1e6


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text(encoding="utf-8").rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def reported():
    """Prints the figures of the block, with those that it adds to the dictionary."""
    figures, start = {}, time.perf_counter()
    yield figures
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "peak_mb": peak_mb(), **figures}))
