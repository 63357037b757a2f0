"""Reading a folder's launches, and then dividing them into kernels, a loop and its set-up."""

import sys
import time

from benchmarks.programs.measure import reported
from kernelfoundry_gui.analysis.timing.account import ledger_of
from kernelfoundry_gui.readers.runs.join import join
from kernelfoundry_gui.readers.sources.opening import open_with_paths

began = time.perf_counter()
catalog = open_with_paths([sys.argv[1]])[0].catalog
[run] = catalog.load(catalog.entries()[0].key).runs
reading = time.perf_counter() - began
with reported() as figures:
    figures |= {"reading": reading, "iterations": ledger_of(join(run)).iterations.count}
