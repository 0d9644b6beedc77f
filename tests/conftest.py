import os
from pathlib import Path

import pytest

from liel_assets import sample
from tests.building import Built


@pytest.fixture(scope="session")
def test_data():
    """Real dumps and benchmarks, which are not part of the project."""
    if "LIEL_TEST_DATA" not in os.environ:
        pytest.skip("LIEL_TEST_DATA is not set")
    return Path(os.environ["LIEL_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def sample_builds(tmp_path_factory):
    """The steps of each sample language."""
    builds = {}
    for lang in sample.LANGUAGES:
        root = tmp_path_factory.mktemp(f"sample-{lang}")
        dump = sample.write_dump(lang, root / "dump.xml")
        builds[lang] = Built(root, lang, dump, held_out_share=sample.HELD_OUT_SHARE)
    return builds


@pytest.fixture(scope="session")
def sample_home(tmp_path_factory, sample_builds):
    """A home with the sample languages published, with the shipped weights. Tests must not change it."""
    home = tmp_path_factory.mktemp("sample-home")
    for built in sample_builds.values():
        built.publish(home)
    return home
