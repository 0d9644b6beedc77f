"""The Dagster UI in a real browser."""

import shutil

import dagster as dg
import pytest

from liel_assets import sample
from liel_assets.store.release import built_languages
from tests.defs.support import LIEL, environment, free_port, is_listening, running, wait_for

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_materialize_all_builds_the_sample_in_an_empty_home(tmp_path):
    home, port = tmp_path / "home", free_port()
    with (
        running([*LIEL, "ui", "--port", port], tmp_path / "ui.log", env=environment(home)),
        playwright.sync_playwright() as browsers,
    ):
        wait_for(lambda: is_listening(port))
        page = browsers.chromium.launch(executable_path=CHROMIUM, args=OFFLINE).new_page()
        page.set_default_timeout(120_000)
        page.goto(f"http://127.0.0.1:{port}/asset-groups")
        page.get_by_role("button", name="Materialize all").click()
        page.get_by_text("Launched run").wait_for()
        page.close()
        with dg.DagsterInstance.from_config(str(home / "demo/dagster")) as instance:
            wait_for(lambda: instance.get_runs()[0].is_finished, seconds=900, pause=1)
            assert instance.get_runs()[0].is_success
    assert built_languages(home / "demo") == sorted(sample.LANGUAGES)
    assert built_languages(home) == []
