"""VTune's gpu-hotspots report, and the `counters.json` that KernelFoundry makes of it.
`report` splits either into rows, `damage` checks their times, and `tasks` turns them into launches."""

from kernelfoundry_gui.readers.formats.file_format import FileFormat, by_blocks
from kernelfoundry_gui.readers.formats.vtune.report import is_counters_json, read, read_counters, sniff
from kernelfoundry_gui.readers.formats.vtune.tasks import EXPORT_COMMAND

__all__ = ["EXPORT_COMMAND", "REPORT", "read", "read_counters", "sniff"]

REPORT = FileFormat("VTune report", "tables", is_counters_json, sniff, by_blocks(read))
