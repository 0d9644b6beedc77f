import csv
import shutil
from functools import partial

import pytest
from playwright.sync_api import expect, sync_playwright

from liel_assets import Linker
from liel_assets.catalogue.rules import Correction, save_corrections
from liel_assets.store.publishing import publish
from liel_assets.store.release import current_release
from tests.liel_process import republish, serving
from tests.serve.page.browsing import FLAGS, MARKUP

TABLES = {
    "own.csv": [
        ("id", "name", "aliases", "description", "url"),
        ("005", "Mercury", "", "Savings account with a high interest rate", ""),
        ("006", "Mercury", "", "Sailing boat with a carbon mast", ""),
        ("Detroit", "Quillfeather Press", "", "Its id is an article's title", ""),
        ("=1+1", "Farrow Mills", "", "", ""),
        (MARKUP, MARKUP, "Norvale", MARKUP, "javascript:void 0"),
    ],
    # Each "Big Town" is an entity of one language.
    "first.csv": [("text", "entity"), ("Big Town", "Omaha"), ("the printers", "Detroit"), ("Grant", "")],
    "second.csv": [("text", "entity"), ("Big Town", "Córdoba (Argentina)")],
}
KEPT = [Correction("Gate City", "Omaha"), Correction("Union", "An entity that is gone")]

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def own_server(sample_home, tmp_path_factory):
    """A server with a catalogue, two files of corrections, and more in its English release.

    `restarted(kb, corrections=...)` opens the same with other files.
    """
    folder = tmp_path_factory.mktemp("page")
    for name, rows in TABLES.items():
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    (kept := folder / "kept").mkdir()
    save_corrections(kept, KEPT)
    home, english = folder / "home", current_release(sample_home, "en")
    publish(home, "en", index=english.index, database=english.database, models=english.models, own=[kept])
    republish(home, "es", "first", source=sample_home)
    catalogue, first, second = (folder / name for name in TABLES)
    with serving(home, "--entities", catalogue, "--corrections", first, "--corrections", second) as client:
        client.home, client.catalogue = home, catalogue
        client.restarted = partial(Linker.open, home=home, entities=catalogue)
        yield client


@pytest.fixture(scope="module")  # while Playwright runs, no later test could start an event loop
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def visit(browser, request):
    """Open a server's page in a new tab. It must ask no other host for anything, and raise no error."""
    addresses, requested, errors = [], [], []

    def opened(server):
        addresses.append(server.address)
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.on("request", lambda sent: requested.append(sent.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server.address)
        return page

    with browser.new_context(**getattr(request, "param", {})) as context:
        yield opened
    assert all(url.startswith(tuple(addresses)) for url in requested)
    assert errors == []
