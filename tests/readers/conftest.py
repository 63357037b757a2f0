from tests.readers.support import fixture

__all__ = ["fixture"]
