import pytest

from liel_assets.store.index import Index


@pytest.fixture(scope="session")
def english(sample_builds):
    return sample_builds["en"]


@pytest.fixture(scope="session")
def index(english):
    return Index(english.index)
