import pytest

from tests.random_wiki import RandomWiki


@pytest.fixture(scope="session")
def wiki(tmp_path_factory):
    # No cap binds at this size, so the index holds every link and word.
    return RandomWiki().build(tmp_path_factory.mktemp("random-wiki"), context_terms=1000)
