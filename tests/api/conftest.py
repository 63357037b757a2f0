import pytest


@pytest.fixture
def database(modelled_database):
    return modelled_database
