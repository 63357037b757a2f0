"""Chrome traces, as unitrace writes them."""

from kernelfoundry_gui.readers.trace.benchmarks import split_by_benchmark
from kernelfoundry_gui.readers.trace.events import looks_like_trace
from kernelfoundry_gui.readers.trace.handles import DeviceTrace, FileTrace

__all__ = ["DeviceTrace", "FileTrace", "looks_like_trace", "split_by_benchmark"]
