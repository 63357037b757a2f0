"""VTune's gpu-hotspots report, and the `counters.json` that KernelFoundry makes of it."""

from kernelfoundry_gui.readers.vtune.report import is_counters_json, read, read_counters, sniff
from kernelfoundry_gui.readers.vtune.tasks import EXPORT_COMMAND

__all__ = ["EXPORT_COMMAND", "is_counters_json", "read", "read_counters", "sniff"]
