"""Held-out pages as gold documents, and that they never vouch for themselves."""

import pytest

from liel_assets import Document, Linker
from liel_assets.linking.linker import MODELS
from liel_assets.store.index import Index
from liel_assets.training.held_out import SPLITS, read_held_out
from tests.building import Built
from tests.random_wiki import WORDS, RandomWiki

WIKI = RandomWiki()
# Each page has a name for the first article, a bold name, and a link to a missing page, that no other page has.
PAGES = {
    title: f"'''{word}ite''' 😀 [[{WIKI.titles[0]}|{word}ling]] and [[{word}burg]]. {WIKI.pages[title]}"
    for title, word in zip(WIKI.titles, map(str.title, WORDS), strict=False)
}


def build(root, pages):
    return Built.of(root, pages, partial=True, held_out_share=0.3)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("held-out"), PAGES)


@pytest.fixture(scope="module")
def documents(built):
    return [document for split in SPLITS for document in read_held_out(built.held_out, split)]


def scored(linker, document, **options):
    spans = tuple((each["start"], each["end"]) for each in document["mentions"])
    return next(linker.link_many([Document(document["text"], spans, None, document["page"])], **options))


def test_each_held_out_page_is_in_one_split_with_its_links(built, documents):
    held_out = built.query("SELECT title, id FROM entities WHERE held_out IS NOT NULL")
    assert sorted((each["id"], each["page"]) for each in documents) == sorted(held_out)
    assert len(held_out) > 5
    for document in documents:
        found = [
            (document["text"][each["start"] : each["end"]], each["title"]) for each in document["mentions"]
        ]
        assert [title for _, title in found[:2]] == [WIKI.titles[0], None]
        assert found[2:] == [(link.text, link.target) for link in WIKI.links[document["id"]]]


@pytest.mark.parametrize("model", MODELS)
def test_names_linked_only_from_a_held_out_page_are_unknown_when_it_is_scored(built, documents, model):
    linker = Linker(built.index, None, model)
    for document in documents:
        nickname, place = scored(linker, document, top=99)[:2]
        assert WIKI.titles[0] not in [each.title for each in nickname.candidates]
        assert place.text not in [each.title for each in place.candidates]


def test_other_pages_do_teach_their_names_and_users_see_every_entity(built, documents):
    linker, held_out = Linker(built.index, None, "prior"), {each["id"] for each in documents}
    for title, word in zip(WIKI.titles, map(str.title, WORDS), strict=False):
        known = [bool(linker.candidates(word + ending)) for ending in ("ling", "ite", "burg")]
        assert known == [title not in held_out, title not in held_out, True]


def test_rewriting_a_held_out_page_changes_none_of_its_scores(built, documents, tmp_path):
    document = documents[0]
    title, text = document["id"], f"{document['id']} and {document['id'].split()[1]} {document['text']}"
    mentions = [{"start": 0, "end": len(title)}, {"start": len(title) + 5, "end": len(title) + 10}]
    categories = "".join(f"[[Category:{name}]]" for name in WIKI.categories[title])
    links = PAGES[title].partition(". ")[0] + f" [[{WIKI.titles[3]}|{title}]]" * 9
    rewritten = build(tmp_path, PAGES | {title: f"{links} {' '.join(WORDS[50:])} {categories}"})
    assert len(Index(rewritten.index)) == len(Index(built.index))
    for model in MODELS:
        before, after = (
            scored(Linker(each.index, None, model), document | {"text": text, "mentions": mentions}, top=99)
            for each in (built, rewritten)
        )
        assert title in [each.title for each in before[0].candidates]
        assert before == after, model
