"""KernelFoundry's database, in SQLite or PostgreSQL. Importing this imports SQLAlchemy."""

from kernelfoundry_gui.readers.sources.database.catalog import DatabaseCatalog

__all__ = ["DatabaseCatalog"]
