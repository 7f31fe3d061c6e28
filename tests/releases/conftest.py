from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parents[2] / "fixtures" / "releases").iterdir())


@pytest.fixture(scope="session", params=RELEASES, ids=lambda release: release.name)
def release(request):
    """The folder that a release left behind."""
    return request.param
