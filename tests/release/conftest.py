import pytest

from tests.release.released import RELEASES, Release, ReleasedSite


@pytest.fixture(scope="session", params=RELEASES)
def release(request, tmp_path_factory):
    return Release(request.param, tmp_path_factory.mktemp("release"))


@pytest.fixture
def released_site(release, site, start):
    return ReleasedSite(release, site, start)
