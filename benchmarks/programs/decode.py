"""A JSON file through msgspec, with nothing checked or computed."""

import gc
import sys
from pathlib import Path

import msgspec

from benchmarks.programs.measure import reported

# The collector would take more time than the decoding.
gc.disable()
with reported():
    document = msgspec.json.decode(Path(sys.argv[1]).read_bytes())
