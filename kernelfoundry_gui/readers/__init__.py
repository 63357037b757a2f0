"""Reads profiles. `sources` finds the files, `formats` parses them and `runs` joins them into runs."""

from kernelfoundry_gui.readers.sources.opening import open_sources

__all__ = ["open_sources"]
