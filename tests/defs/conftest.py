import shutil

import pytest

from liel_assets import sample
from liel_assets.config.demo import prepare_demo
from liel_assets.store.home import Home
from tests.defs.support import build, configure, liel


@pytest.fixture(scope="package", autouse=True)
def own_dagster_home():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DAGSTER_HOME", raising=False)
        # Else a server would upload what other Dagster projects on this machine have logged.
        patch.setenv("DAGSTER_DISABLE_TELEMETRY", "1")
        yield


@pytest.fixture(scope="package")
def demo(tmp_path_factory, own_dagster_home):
    """The folder that `liel demo` was run in, and what it printed."""
    folder = tmp_path_factory.mktemp("demo")
    return folder, liel(folder, "demo").stdout


@pytest.fixture
def home(demo, tmp_path):
    """A home with the three sample languages built, and no run history."""
    return shutil.copytree(demo[0] / "demo", tmp_path / "home", ignore=shutil.ignore_patterns("dagster"))


@pytest.fixture(scope="package")
def spanish_original(tmp_path_factory, own_dagster_home):
    folder = tmp_path_factory.mktemp("spanish")
    shutil.copytree(prepare_demo(Home(folder)).root / "dumps", folder / "home/dumps")
    configure(folder / "home", "es", dump="dumps/es.xml", held_out_share=sample.HELD_OUT_SHARE)
    build(folder / "home", "--kb-only")
    return folder / "home"


@pytest.fixture
def spanish(spanish_original, tmp_path):
    """A home with only Spanish, built with --kb-only."""
    return shutil.copytree(spanish_original, tmp_path / "home")
