"""Dumps that build without an error, and must not be published. Also the contact that downloads name."""

import os
import random
import re
import shutil
import subprocess
import tarfile
from collections import Counter
from pathlib import Path

import duckdb
import pytest

from liel_assets import sample
from liel_assets.build.outputs import Outputs
from liel_assets.config.reading import load_config
from liel_assets.store.home import Home
from liel_assets.store.release import current_release
from tests.defs.support import LIEL, build, export, liel
from tests.wikimedia_server import WikimediaServer, page_props_sql

LINK = re.compile(r"\[\[([^\]|:]+)(?:\|([^\]]+))?\]\]")


def refusal(home, *options):
    before = current_release(home, "es")
    said = liel(home, "build", "es", "--kb-only", *options, fails=True).stderr
    assert current_release(home, "es") == before
    return said


def shuffle_targets(dump):
    text = dump.read_text(encoding="utf-8")
    targets = [link[1] for link in LINK.finditer(text)]
    random.Random(0).shuffle(targets)
    dump.write_text(
        LINK.sub(lambda link: f"[[{targets.pop()}|{link[2] or link[1]}]]", text), encoding="utf-8"
    )


def test_the_probe_is_the_accuracy_of_a_majority_vote_without_each_link(spanish):
    outputs = Outputs(Home(spanish))
    rows = duckdb.read_parquet(str(outputs.folder("es/priors") / "priors.parquet")).select(
        "surface, entity, count"
    )
    links = [(text, entity) for text, entity, count in rows.fetchall() for _ in range(count)]
    votes = [
        (Counter(e for t, e in links[:at] + links[at + 1 :] if t == text), entity)
        for at, (text, entity) in enumerate(links)
    ]
    right = [2 * others[entity] > others.total() for others, entity in votes if others]
    assert outputs.facts("es/priors")["probe_accuracy"] == pytest.approx(sum(right) / len(right))


def test_shuffled_link_targets_are_refused(spanish):
    shuffle_targets(spanish / "dumps/es.xml")
    assert "accuracy of priors" in refusal(spanish)


def test_a_release_of_format_1_guards_against_them_too(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "migration/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    shuffle_targets(sample.write_dump("es", tmp_path / "dumps/es.xml"))
    assert "accuracy of priors" in refusal(tmp_path)


def test_small_losses_cannot_add_up(spanish):
    def shrink(share):
        padding = " palabra" * int(100_000 * share)
        padded = export("es", spanish.parent).replace(b"</text>", f"{padding}</text>".encode(), 1)
        (spanish / "dumps/es.xml").write_bytes(padded)

    for share in (1, 0.8):
        shrink(share)
        assert "es/publish" in build(spanish, "--kb-only")
    shrink(0.64)
    assert "The number of words" in refusal(spanish)
    assert "es/publish" in build(spanish, "--kb-only", "--accept-drop")
    assert current_release(spanish, "es").details()["earlier_figures"] == []


def test_a_gap_a_lost_part_and_lost_wikidata_ids_are_refused(spanish, tmp_path):
    (folder := tmp_path / "parts").mkdir()
    parts = [folder / f"eswiki-20260101-pages-articles{number}.xml" for number in (1, 2, 3)]
    for part, pages in zip(parts, (slice(2, None), slice(1), slice(1, 2)), strict=True):
        part.write_bytes(export("es", tmp_path, pages=pages))
    props = folder / "eswiki-20260101-page_props.sql"
    props.write_bytes(page_props_sql([(id, "wikibase_item", f"Q{id}") for id in range(1, 999)]))
    build(spanish, "--kb-only", "--dump", f"es={folder}")
    shutil.move(parts[1], tmp_path)
    assert "missing part 2" in refusal(spanish)
    assert parts[1].name in refusal(spanish, "--partial")
    shutil.move(tmp_path / parts[1].name, folder)
    props.unlink()
    assert "Wikidata ids" in refusal(spanish)


def test_ctrl_c_in_a_query_ends_the_whole_run(spanish, monkeypatch):
    def interrupted(task):
        raise RuntimeError("Query interrupted")  # as DuckDB reports it

    monkeypatch.setattr("liel_assets.build.prose_links.build_occurrences", interrupted)
    monkeypatch.setattr("liel_assets.build.tables.build_redirects", interrupted)
    said = refusal(spanish, "--force")
    assert said.count("failed") == said.count("it was interrupted") == 1


def test_a_terminal_is_asked_for_a_contact_before_the_first_request(tmp_path, monkeypatch):
    monkeypatch.delenv("LIEL_CONTACT", raising=False)
    screen, terminal = pytest.importorskip("pty").openpty()
    home = tmp_path / "home"
    with WikimediaServer() as server, os.fdopen(screen, "wb", 0) as keys, os.fdopen(terminal, "wb", 0):
        server.add_dump("es", "20260101", [export("es", tmp_path)])
        keys.write(b"ops@example.org\n")
        command = [*LIEL, "build", "es", "--kb-only", "--mirror", server.url, "--home", home]
        subprocess.run(command, stdin=terminal, stderr=terminal, check=True, timeout=600)
    assert all("(ops@example.org;" in request.headers["User-Agent"] for request in server.requests)
    assert load_config(Home(home)).contact == "ops@example.org"
