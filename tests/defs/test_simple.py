"""The README's first real build: the Simple English Wikipedia, which is in English under another name."""

import shutil

import pytest

from liel_assets import Linker
from liel_assets.sample import EXAMPLES
from tests.defs.support import export, liel, tables
from tests.wikimedia_server import WikimediaServer, page_props_sql

TEXT = EXAMPLES["en"][0].text


@pytest.fixture(scope="module")
def simple(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simple")
    dump = export("en", folder).replace(b">enwiki<", b">simplewiki<").replace(b"//en.", b"//simple.")
    with WikimediaServer() as server:
        in_english = page_props_sql([(page, "en", f"Page {page}") for page in range(500)], table="langlinks")
        server.add_dump("simple", "20260101", [dump], langlinks=in_english)
        liel(folder / "home", "build", "simple", "--mirror", server.url)
    return folder / "home"


def test_simple_is_typed_with_the_seeds_of_english(simple, sample_home):
    def types(home, name):
        return {row[1]: row[6] for row in tables(home, name)["entities"]}

    own, english = types(simple, "simple"), types(sample_home, "en")
    for title, kind in [("Abraham Lincoln", "person"), ("Ford Motor Company", "organization")]:
        assert own[title] == english[title] == kind


def test_alone_simple_has_the_english_texts_of_auto(simple):
    auto = Linker.open("auto", simple)
    linked = list(auto.link_many([TEXT, {"text": TEXT, "lang": "en-GB"}, EXAMPLES["zh"][0].text]))
    assert [each.kb for each in linked] == ["simple", "simple", None]
    assert linked[0][0].url.startswith("https://simple.wikipedia.org/wiki/")


def test_beside_en_simple_has_only_the_texts_that_name_it(simple, sample_home, tmp_path):
    home = shutil.copytree(sample_home, tmp_path / "home")
    shutil.copytree(simple / "kb/simple", home / "kb/simple")
    documents = [{"text": TEXT, "lang": lang} for lang in (None, "en", "simple")]
    assert [each.kb for each in Linker.open("auto", home).link_many(documents)] == ["en", "en", "simple"]
