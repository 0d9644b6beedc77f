import shutil
from functools import cache

import pytest
from alembic.script import ScriptDirectory
from dagster._core.storage.event_log.sqlite import sqlite_event_log
from sqlalchemy.event import listen

from liel_assets import sample
from liel_assets.config.demo import prepare_demo
from liel_assets.defs import automation
from liel_assets.defs.instance import open_instance
from liel_assets.store.home import Home
from tests.defs.support import build, configure, liel, replace_dump


@pytest.fixture(scope="package", autouse=True)
def own_dagster_home():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("DAGSTER_HOME", raising=False)
        # Else a server would upload what other Dagster projects on this machine have logged.
        patch.setenv("DAGSTER_DISABLE_TELEMETRY", "1")
        patch.setattr(automation, "SETTLING_SECONDS", 0)
        yield


@pytest.fixture(scope="package", autouse=True)
def quick_run_history():
    """Dagster compiles its SQL and syncs the disk for each event, and reads its migrations for each run."""
    engines, create_engine = {}, sqlite_event_log.create_engine

    def kept_engine(address, **options):  # it holds no connection
        if address not in engines:
            engines[address] = create_engine(address, **options)
            listen(engines[address], "connect", lambda opened, _: opened.execute("PRAGMA synchronous = OFF"))
        return engines[address]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite_event_log, "create_engine", kept_engine)
        patch.setattr(ScriptDirectory, "from_config", cache(ScriptDirectory.from_config))
        yield


@pytest.fixture(scope="package")
def demo(made_once):
    """The folder that `liel demo` was run in, and what it printed."""
    return made_once("demo", lambda folder: liel(folder, "demo").stdout)


@pytest.fixture
def home(demo, tmp_path):
    """A home with the three sample languages built."""
    return shutil.copytree(demo[0] / "demo", tmp_path / "home")


@pytest.fixture(scope="package")
def spanish_original(made_once):
    def make(folder):
        shutil.copytree(prepare_demo(Home(folder)).root / "dumps", folder / "home/dumps")
        configure(folder / "home", "es", dump="dumps/es.xml", held_out_share=sample.HELD_OUT_SHARE)
        build(folder / "home", "--kb-only")

    return made_once("spanish", make)[0] / "home"


@pytest.fixture
def spanish(spanish_original, tmp_path):
    """A home with only Spanish, built with --kb-only."""
    return shutil.copytree(spanish_original, tmp_path / "home")


@pytest.fixture
def republished(spanish_original, made_once, tmp_path):
    """The same after a second release, which has the article Nuevo."""

    def make(folder):
        replace_dump(shutil.copytree(spanish_original, folder / "home"), "es", extra="Nuevo")
        build(folder / "home", "--kb-only")

    return shutil.copytree(made_once("republished", make)[0] / "home", tmp_path / "republished")


@pytest.fixture
def instance(spanish):
    with open_instance(Home(spanish)) as instance:
        yield instance
