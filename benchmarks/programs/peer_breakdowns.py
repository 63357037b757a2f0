"""From a folder with one trace to HolisticTraceAnalysis's temporal and kernel breakdowns."""

import sys

from hta.trace_analysis import TraceAnalysis

from benchmarks.programs.measure import reported

with reported() as figures:
    analysis = TraceAnalysis(trace_dir=sys.argv[1])
    analysis.get_temporal_breakdown(visualize=False)
    figures["kernels"] = len(analysis.get_gpu_kernel_breakdown(visualize=False)[1])
