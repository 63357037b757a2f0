"""Every format that is read. A new one is a module with a `FileFormat`, and a line in `FORMATS`.

`cells` and `chrome_trace` parse what several profilers write. `unsupported` names the files that are not read.
"""

from kernelfoundry_gui.readers.formats import (
    cliloader,
    igc,
    iprof,
    key_averages,
    onetrace,
    pytorch,
    record,
    run_log,
    stall_sampling,
    unitrace,
    vtune,
)
from kernelfoundry_gui.readers.formats.file_format import FileFormat

# The first that recognises a file reads it.
FORMATS: tuple[FileFormat, ...] = (
    run_log.FORMAT,
    unitrace.TABLES,
    pytorch.TRACE,
    unitrace.DEVICE_TIMELINE,
    onetrace.TRACE,
    unitrace.TRACE,
    vtune.REPORT,
    record.FILE,
    record.DATABASE,
    iprof.SUMMARY,
    cliloader.SUMMARY,
    key_averages.TABLE,
    igc.LISTING,
    igc.BINARY,
    igc.DESCRIPTION,
    stall_sampling.TABLE,
)
