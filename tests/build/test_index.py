"""The same pages give the same knowledge base, however they arrive, and odd wikis give a working one."""

import bz2
import gzip
import json
import shutil

import pytest

from liel_assets import LielError, Linker
from liel_assets.build import dictionary, pages
from liel_assets.linking.linker import MODELS
from liel_assets.store.index import Index
from liel_assets.store.lookup import rows_of_titles
from liel_assets.wiki import export
from tests.building import Built, export_xml
from tests.random_wiki import RandomWiki

XML = export_xml(RandomWiki().pages)
TABLES = ("entities", "redirects", "anchors", "links", "categories", "priors", "category_pmi")


def build(root, files, **settings):
    (root / "dump").mkdir(parents=True)
    for name, content in files.items():
        (root / "dump" / name).write_bytes(content)
    return Built(root, "en", root / "dump", held_out_share=0.25, **settings)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return build(tmp_path_factory.mktemp("plain"), {"wiki.xml": XML.encode()}, threads=1)


def assert_same(built, other):
    for table in TABLES:
        assert built.query(f"FROM {table} ORDER BY ALL") == other.query(f"FROM {table} ORDER BY ALL"), table
    for folder in ("index", "held_out"):
        ours, theirs = ({f.name: f.read_bytes() for f in (b.root / folder).iterdir()} for b in (built, other))
        assert ours.keys() == theirs.keys()
        assert [name for name in ours if ours[name] != theirs[name]] == []


def test_gzip_on_more_threads_in_a_folder_with_odd_characters(plain, tmp_path):
    root = tmp_path / "it's [a] *=b {c} 家"
    assert_same(build(root, {"wiki.xml.gz": gzip.compress(XML.encode())}, threads=3), plain)


def test_multistream_parts_in_small_chunks_and_shards(plain, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "CHUNK_BYTES", 3000)
    monkeypatch.setattr(pages, "CHUNKS_IN_SHARD", 2)
    header, *body, footer = XML.splitlines(keepends=True)
    parts = {
        f"enwiki-pages-articles{number}.xml.bz2": b"".join(
            bz2.compress(line.encode()) for line in (header, *body[first:stop], footer)
        )
        for number, first, stop in ((1, 0, 20), (2, 20, 50), (10, 50, None))
    }
    assert_same(build(tmp_path, parts, threads=2), plain)


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ({"Mars": "A planet."}, "Mars"),
        ({"Mars": "", "Venus": ""}, "Mars"),
        ({"Mars": "{{Box|[[Venus]]}} [[Mars| ]]", "!!!": "[[!!!]]"}, "Mars"),
        ({"Mars": "* [[Mars (god)]]\n{{disambiguation}}"}, None),
    ],
    ids=["one article", "no text", "no words", "only a disambiguation page"],
)
def test_a_degenerate_wiki_builds_and_links(tmp_path, written, answer):
    built = Built.of(tmp_path, written)
    built.publish(tmp_path / "home")
    assert "too small" in built.facts["held_out"]["note"]
    for model in MODELS:
        linker = Linker.open("en", tmp_path / "home", model)
        mars, _ = linker.link("Mars and Jupiter", [(0, 4), (9, 16)], top=1, explain=True)
        assert [each.title for each in mars.candidates] == ([answer] if answer else [])
        assert all(0 <= link.score <= 1 for link in linker.link("we saw mars and jupiter", threshold=0))


def test_a_newer_index_is_refused(plain, tmp_path):
    index = shutil.copytree(plain.index, tmp_path / "index")
    about = json.loads((index / "index.json").read_text())
    (index / "index.json").write_text(json.dumps(about | {"format": about["format"] + 1}))
    with pytest.raises(LielError, match="Upgrade liel"):
        Linker(index, None)


@pytest.mark.parametrize("keep", [0, 0.5])
@pytest.mark.parametrize("name", ["index.json", "names.keys.rests.npy"])
def test_a_cut_off_index_file_is_refused(plain, tmp_path, name, keep):
    index = shutil.copytree(plain.index, tmp_path / "index")
    content = (index / name).read_bytes()
    (index / name).write_bytes(content[: int(len(content) * keep)])
    with pytest.raises(LielError, match=r"damaged.*liel build"):
        Linker(index, None)


def test_every_title_leads_to_its_entity_though_few_are_listed(tmp_path, monkeypatch):
    monkeypatch.setattr(dictionary, "ENTRIES_OF_A_NAME", 3)
    articles = [
        "Red meat",
        "Red Meat",
        "RED MEAT",
        "Red-meat",
        "Redmeat",
        "!!!",
        "后",
        "後",
        "台灣",
        "Mercury",
    ]
    redirects = {"Beef": "Red meat", "Song": "!!!#Songs", "Hg": "Mercury", "臺北": "台灣"}
    texts = dict.fromkeys(articles, "Text.") | {"Mercury": "{{disambiguation}}"}
    texts |= {title: f"#REDIRECT [[{target}]]" for title, target in redirects.items()}
    index = Index(Built.of(tmp_path, texts, "zh").index)
    expected = {title: title for title in articles} | redirects | {"Song": "!!!", "台湾": "台灣"}
    expected |= {"red_Meat": "Red Meat", "Red MEAT": None, "Pork": None}
    rows = rows_of_titles(index, list(expected))
    assert [row if row is None else index.titles.string(row) for row in rows] == list(expected.values())
    assert len(index.by_title.keys) < len(texts) / 2
