import pytest

from tests.api.support import database_copy


@pytest.fixture(scope="session")
def database(shared, tmp_path_factory):
    return database_copy(shared, tmp_path_factory.mktemp("runs"))
