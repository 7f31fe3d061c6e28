import pytest

from tests.model_judges.standin import KEY, StandIn


@pytest.fixture
def server(monkeypatch):
    """A stand-in that the site knows as the endpoint "local", and that takes one call at a time."""
    with StandIn() as standin:
        for name, value in {"URL": standin.url, "KEY": KEY, "CONCURRENCY": "1"}.items():
            monkeypatch.setenv(f"REGEN_ENDPOINT_LOCAL_{name}", value)
        yield standin
        standin.shutdown()
