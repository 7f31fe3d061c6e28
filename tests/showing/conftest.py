import pytest


@pytest.fixture(autouse=True)
def database(db):
    """Everything here uses the database."""
