"""What unitrace and oneprof write: metric tables, timing tables, kernel properties and timelines.
`scanner` passes each line, or one of the `stretches` of plain rows, to `rows` or `timing`.
`tables` turns the metric rows into launches."""

from kernelfoundry_gui.readers.formats.file_format import FileFormat, by_blocks
from kernelfoundry_gui.readers.formats.unitrace import device_timeline
from kernelfoundry_gui.readers.formats.unitrace.scanner import read, sniff
from kernelfoundry_gui.readers.formats.unitrace.trace import FORMAT as TRACE

__all__ = ["DEVICE_TIMELINE", "TABLES", "TRACE", "read", "sniff"]

TABLES = FileFormat("unitrace table", "tables", find_table=sniff, read=by_blocks(read))
# The timeline is printed first, so a metric table after it must still give the file its group.
DEVICE_TIMELINE = FileFormat(
    TABLES.name, "tables", find_table=device_timeline.sniff, read=TABLES.read, gives_way=True
)
