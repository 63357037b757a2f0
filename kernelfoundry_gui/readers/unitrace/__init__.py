"""The text output of unitrace and oneprof: metric tables, timing tables and kernel properties."""

from kernelfoundry_gui.readers.unitrace.scanner import read, sniff

__all__ = ["read", "sniff"]
