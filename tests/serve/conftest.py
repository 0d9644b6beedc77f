import pytest

from liel_assets import Linker
from tests.liel_process import serving


@pytest.fixture(scope="session")
def server(sample_home):
    with serving(sample_home) as client:
        yield client


@pytest.fixture(scope="session")
def english(sample_home):
    return Linker.open("en", home=sample_home)
