"""What Intel's graphics compiler (IGC) dumps: a listing of each kernel, and each program's binary and description."""

from kernelfoundry_gui.readers.formats.file_format import FileFormat
from kernelfoundry_gui.readers.formats.igc import listing, zebin, zeinfo

LISTING = FileFormat("IGC assembly dump", "assembly", listing.begins, describe=listing.describe)
BINARY = FileFormat(LISTING.name, "program", zebin.begins)
DESCRIPTION = FileFormat(LISTING.name, "program", zeinfo.begins)
