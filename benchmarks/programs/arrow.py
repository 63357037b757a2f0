"""A folder's metric files through `pyarrow.csv`, on all cores, with nothing checked or computed."""

import sys
from pathlib import Path

from pyarrow import csv

from benchmarks.programs.measure import reported

_BANNER_LINES = 3

with reported() as figures:
    options = csv.ReadOptions(skip_rows=_BANNER_LINES)
    tables = [csv.read_csv(path, options) for path in Path(sys.argv[1]).glob("*.csv")]
    figures["rows"] = sum(map(len, tables))
