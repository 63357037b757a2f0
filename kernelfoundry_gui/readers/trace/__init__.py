"""Chrome traces, as unitrace writes them."""

from kernelfoundry_gui.readers.trace.benchmarks import split_by_benchmark
from kernelfoundry_gui.readers.trace.events import looks_like_trace
from kernelfoundry_gui.readers.trace.handles import FileTrace

__all__ = ["FileTrace", "looks_like_trace", "split_by_benchmark"]
