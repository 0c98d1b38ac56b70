import pytest

from tests.release.released import Release, ReleasedSite


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    return Release(tmp_path_factory.mktemp("release"))


@pytest.fixture
def released_site(release, site, start):
    return ReleasedSite(release, site, start)
