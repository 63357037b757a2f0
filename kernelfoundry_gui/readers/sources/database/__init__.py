"""KernelFoundry's database. Importing this imports SQLAlchemy.
`catalog` lists rows with `listing` or `index` and loads them with `stored`, from `sqlite` or `postgres`."""

from kernelfoundry_gui.readers.sources.database.catalog import DatabaseCatalog

__all__ = ["DatabaseCatalog"]
