"""Sources to catalogs, and files to runs. One module per format; detection is by content."""

from kernelfoundry_gui.readers.sources.opening import open_sources

__all__ = ["open_sources"]
