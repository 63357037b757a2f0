"""KernelFoundry's records. The database reader is a module apart, since SQLAlchemy is slow to import."""

from kernelfoundry_gui.readers.kernelfoundry.address import is_database_url, safe_label
from kernelfoundry_gui.readers.kernelfoundry.file import RecordFile, looks_like_record

__all__ = ["RecordFile", "is_database_url", "looks_like_record", "safe_label"]
