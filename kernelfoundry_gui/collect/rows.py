"""Whether a pass measured anything. unitrace's exit code does not say.

The patterns mean the same to Python and to awk, so that the script judges a pass as `collect` does.
"""

import re
from itertools import dropwhile
from pathlib import Path

from kernelfoundry_gui.collect.folder import DUMP_FOLDER
from kernelfoundry_gui.model.passes import Pass

DUMP_SUFFIX = ".asm"
# A table's row ends in two numbers, which a header, a name or a launch's id does not.
ROW = r'[0-9], *[0-9][0-9.e+-]*,? *$|"gpu_op"'

_COUNTERS_HEADER = r"GpuTime\[ns\]|\[Events\]"
_TIMES_HEADER = r"Calls, *Time|traceEvents"


def header_pattern(one: Pass) -> str:
    """Return the line that the pass's rows follow. A pass with counters also leaves a table of times."""
    return _COUNTERS_HEADER if one.has_counters else _TIMES_HEADER


def has_rows(one: Pass, folder: Path) -> bool:
    header, row = re.compile(header_pattern(one)), re.compile(ROW)
    for path in filter(Path.is_file, folder.iterdir()):
        with path.open(encoding="utf-8", errors="replace") as lines:
            if any(map(row.search, dropwhile(lambda line: not header.search(line), lines))):
                return True
    return False


def has_dumps(folder: Path) -> bool:
    """Return whether the compiler dumped a kernel. unitrace's own disassembly has the same suffix."""
    return any((folder / DUMP_FOLDER).rglob(f"*{DUMP_SUFFIX}"))
