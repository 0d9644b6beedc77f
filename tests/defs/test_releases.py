"""Checks, rollback, downloads and pruning, through the command line."""

import json
import shutil
from dataclasses import make_dataclass
from types import SimpleNamespace
from unittest.mock import Mock

import duckdb
import pytest

from liel_assets import Linker, sample
from liel_assets.config.reading import Language
from liel_assets.defs import releases
from liel_assets.store.release import current_release
from tests.defs.support import (
    answers,
    build,
    configure,
    export,
    failure_of,
    has_article,
    liel,
    materialise,
    replace_dump,
    tables,
)
from tests.wikimedia_server import WikimediaServer, page_props_sql


@pytest.fixture
def server():
    with WikimediaServer() as server:
        yield server


def status(home):
    return json.loads(liel(home, "status", "--json").stdout)


def test_a_collapse_is_refused_until_it_is_accepted(spanish):
    before = answers(spanish, "es")
    replace_dump(spanish, "es", pages=slice(20))
    assert "--accept-drop" in liel(spanish, "build", "--kb-only", "--force", fails=True).stderr
    assert answers(spanish, "es") == before
    assert "es/publish" in build(spanish, "--kb-only", "--accept-drop")
    assert build(spanish, "--kb-only") == set()


def test_publishing_alone_does_not_get_round_a_check(spanish):
    replace_dump(spanish, "es", pages=slice(20))
    before = answers(spanish, "es")
    assert materialise(spanish, "*es/database", "*es/index", accept_drop=True).success
    assert "accept_drop" in failure_of(materialise(spanish, "es/publish"))
    assert answers(spanish, "es") == before


def test_a_rollback_outlasts_builds_until_the_dump_changes(spanish_original, republished):
    first = answers(spanish_original, "es")
    liel(republished, "rollback", "es")
    assert "stays rolled back" in liel(republished, "build").stderr
    assert answers(republished, "es") == first
    assert status(republished)["es"]["rolled_back"]

    assert build(republished, "--kb-only", "--republish") == {"es/publish"}
    liel(republished, "rollback", "es")
    replace_dump(republished, "es", extra="Otro")
    build(republished, "--kb-only")
    assert has_article(republished, "es", "Otro")


def test_a_new_setting_lifts_a_rollback_only_away_from_its_default(monkeypatch):
    def origin_with(**settings):
        language = SimpleNamespace(**dict(Language()) | vars(releases.Settings(**settings)), own_files={})
        return releases.origin(SimpleNamespace(languages={"es": language}, home=None), "es")

    outputs = Mock(manifest=lambda _: Mock(version="dump", recipe=Mock(settings={})))
    monkeypatch.setattr(releases, "Outputs", lambda home: outputs)
    before = origin_with()
    assert before == "346f9af99115d022"  # as format 1 stored it
    later = make_dataclass("Settings", [("added", int, 3)], bases=(releases.Settings,), frozen=True)
    monkeypatch.setattr(releases, "Settings", later)
    assert origin_with(threads=7) == before != origin_with(added=4)


def test_readers_neither_block_a_rebuild_nor_notice_their_release_pruned(spanish):
    release, text = current_release(spanish, "es"), sample.EXAMPLES["es"][0].text
    linker = Linker.open("es", home=spanish)
    with duckdb.connect(status(spanish)["es"]["database"], read_only=True) as reader:
        before = list(linker.link(text)), reader.table("entities").fetchall()
        for title in ("Nuevo", "Otro"):
            replace_dump(spanish, "es", extra=title)
            build(spanish, "--kb-only")
        assert not release.path.exists()
        assert (list(linker.link(text)), reader.table("entities").fetchall()) == before


def test_spanish_is_downloaded_and_linked_without_english(server, tmp_path):
    home = tmp_path / "home"
    props = page_props_sql([(9000, "wikibase_item", "Q42")])
    server.add_dump("es", "20260101", [export("es", tmp_path, extra="Nuevo")], page_props=props)
    assert server.url in liel(home, "build", "es", "--mirror", server.url).stderr
    assert all("eswiki" in request.path for request in server.requests)
    assert Linker.open("es", home=home).entity("Nuevo").qid == "Q42"
    assert status(home)["es"]["release"].startswith("20260101")
    assert "shipped" in liel(home, "status").stdout

    assert build(home) == set()
    assert server.count("multistream.xml") == 1


def test_a_pinned_release_builds_after_the_server_has_dropped_it(server, tmp_path):
    home = tmp_path / "home"
    for date, title in [("20260101", "Viejo"), ("20260201", "Nuevo")]:
        server.add_dump("es", date, [export("es", tmp_path, extra=title)])
    configure(home, "es", mirror=server.url, date="2026-01-01")
    build(home, "--kb-only")
    server.files.clear()
    build(home, "--kb-only", "--force")
    assert has_article(home, "es", "Viejo")


def test_pruning_spares_the_users_files_and_causes_no_download(server, tmp_path):
    home = tmp_path / "home"
    downloads = home / "downloads/es"
    for month in (1, 2, 3):
        server.add_dump("es", f"20260{month}01", [export("es", tmp_path, extra=f"Mes {month}")])
        build(home, "es", "--kb-only", "--mirror", server.url)
        (downloads / "20260101-dumps/notes.txt").write_text("mine")
    assert [path.name for path in (downloads / "20260101-dumps").iterdir()] == ["notes.txt"]
    assert len(list(downloads.glob("*/*.bz2"))) == len(list(home.glob("kb/es/release-*"))) == 2

    local = tmp_path / "local.xml"
    for title in ("Uno", "Dos"):
        local.write_bytes(export("es", tmp_path, extra=title))
        build(home, "--kb-only", "--dump", f"es={local}")
    build(home, "es", "--kb-only", "--mirror", server.url)
    assert local.exists()
    assert has_article(home, "es", "Mes 3")
    assert server.count("multistream.xml") == 3


def test_a_language_copied_alone_to_another_machine_opens(spanish, tmp_path):
    before = answers(spanish, "es"), tables(spanish, "es")
    other = tmp_path / "other"
    shutil.copytree(spanish / "kb/es", other / "kb/es")
    shutil.rmtree(spanish)
    assert (answers(other, "es"), tables(other, "es")) == before
    assert status(other)["es"]["database"].startswith(str(other))
