import shutil
from itertools import product
from random import Random

import numpy as np
import polars as pl
import pytest

from liel_assets import Linker
from liel_assets.build.task import Task
from liel_assets.build.types import mentions, step
from liel_assets.build.types.classifier import fit, score_into
from liel_assets.build.types.lexicon import Lexicon
from liel_assets.build.types.seed_files import SHIPPED, read_seeds
from liel_assets.build.types.spreading import with_neighbours
from liel_assets.build.types.stored import build_types_of_release
from liel_assets.errors import LielError
from liel_assets.linking.models.ranking import NIL
from liel_assets.linking.types import tagger
from liel_assets.linking.types.features import hashed, neighbours, scores
from liel_assets.store.types import (
    ORGANIZATION,
    PERSON,
    PLACE,
    TOLD,
    TYPE_NAMES,
    WEIGHT_STEP,
    Types,
    stored_weights,
)
from liel_assets.text.texts import Texts
from tests.building import Built

NAMES = ["".join(each).title() for each in product("bdgklmnprt", "aeiou", "bdgklmnprt", "aeiou", "lnr")]
Random(0).shuffle(NAMES)
PEOPLE = [f"{NAMES[n % 8]} {NAMES[10 + n]}" for n in range(60)]
TOWNS, FIRMS, FILMS = NAMES[100:160], NAMES[200:260], NAMES[300:360]
UNSEEN = NAMES[400]


def wiki():
    """Only every other article says what its subject is. The rest share a category with those."""
    pages = {}
    for n, (person, town, firm, film) in enumerate(zip(PEOPLE, TOWNS, FIRMS, FILMS, strict=True)):
        says = n % 2 == 0
        links = (
            f"Later [[{PEOPLE[n - 1]}]] married well. They flew to [[{TOWNS[n - 1]}]] by night. "
            f"Shares in [[{FIRMS[n - 1]}]] fell sharply. We watched [[{FILMS[n - 1]}]] twice. "
            f"It has [[{TOWNS[0]}|{TOWNS[0]}ian]] roots."
        )
        for title, noun, category, extra in (
            (person, "poet", "Aa", "(1900–1970) "),
            (town, "town", "Bb", "{{coord|1|2}}"),
            (firm, "company", "Cc", ""),
            (film, "film", "Dd", ""),
        ):
            lead = f"{extra}is a fine {noun} of note" if says else "remains"
            pages[title] = f"'''{title}''' {lead}. {links} [[Category:{category}]]"
    pages["Trips"] = "They flew to [[Redlink]] by night. " * 3
    pages["Old name"] = f"#REDIRECT [[{FILMS[1]}]]"
    return pages | {"Ambiguous": f"A town: [[{TOWNS[0]}]] {{{{disambiguation}}}} [[Category:Bb]]"}


EXPECTED = {
    title: kind
    for titles, kind in ((PEOPLE, "person"), (FIRMS, "organization"), (TOWNS, "place"), (FILMS, "other"))
    for title in titles
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Built.of(tmp_path_factory.mktemp("types"), wiki(), partial=True, held_out_share=0)


@pytest.fixture(scope="module")
def linker(built):
    return Linker(built.index, None)


def typed_again(built, out, lang="en", seeds=None, build=step.build_types, arguments=()):
    """The type of each title, and the facts, from one more run of the step."""
    if seeds is not None:
        (out / "seeds.toml").write_text(seeds, encoding="utf-8")
    inputs = {each.name: each for each in built.root.iterdir() if each.is_dir() and each.name != "types"}
    facts = build(Task(lang, out, {} if arguments else inputs), *arguments, out / "seeds.toml")
    entities = pl.read_parquet(built.root / "entities/entities.parquet")
    kinds = Types.open(out).of(entities["row"].to_numpy())
    return {title: TYPE_NAMES[kind] for title, kind in zip(entities["title"], kinds, strict=True)}, facts


def test_seeds_spread_over_categories_and_link_contexts(built, linker):
    found = dict(built.query("SELECT title, type FROM entities"))
    assert found.items() >= EXPECTED.items()
    assert (found["Redlink"], found["Ambiguous"]) == ("place", None)
    assert {title: linker.entity(title).type for title in found} == found
    assert built.facts["types"]["person"] == list(found.values()).count("person")


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("They flew to {} by night.", "place"),
        ("Shares in {} fell sharply.", "organization"),
        ("Later {} married well.", "person"),
    ],
)
def test_an_unknown_name_is_typed_by_its_neighbours(linker, sentence, kind):
    start = sentence.index("{")
    [link] = linker.link(sentence.format(UNSEEN), [(start, start + len(UNSEEN))])
    assert (link.title, link.type) == (None, kind)


def test_a_sure_link_has_its_entity_s_type_in_any_sentence(linker):
    text = f"They flew to {FIRMS[2]} by night. " * 3
    assert {(link.title, link.type) for link in linker.link(text) if link.text == FIRMS[2]} == {
        (FIRMS[2], "organization")
    }


def test_an_unknown_name_is_typed_by_its_words(linker):
    name = f"{NAMES[0]} {UNSEEN}"
    assert linker.link(name, [(0, len(name))])[0].type == "person"


def test_a_demonym_links_to_its_place_but_is_none(linker):
    [link] = linker.link(f"{TOWNS[0]}ian", [(0, len(TOWNS[0]) + 3)])
    assert (link.title, link.type) == (TOWNS[0], "other")


def test_the_filter_keeps_the_links_of_its_types(linker):
    text = f"Later {PEOPLE[0]} married well. They flew to {TOWNS[3]} by night. Shares in {FIRMS[2]} fell sharply."
    spans = [(text.index(name), text.index(name) + len(name)) for name in (PEOPLE[0], TOWNS[3], FIRMS[2])]
    links = linker.link(text, spans)
    assert [link.type for link in links] == ["person", "place", "organization"]
    for types in (["Place", "person"], "person, place"):
        assert linker.link(text, spans, types=types) == links[:2]
    with pytest.raises(LielError, match=r"'city' is not a type.*person, organization, place, other"):
        linker.link(text, types=["city"])


def test_without_seed_words_structure_types_people_and_places_and_leaves_the_rest(built, tmp_path):
    found, facts = typed_again(built, tmp_path, "xx")
    assert [{found[title] for title in titles} for titles in (PEOPLE, TOWNS, FILMS)] == [
        {"person"},
        {"place"},
        {None},
    ]
    assert "xx has no seed words" in facts["note"]


def test_a_first_few_words_do_not_make_the_rest_other(built, tmp_path):
    found, facts = typed_again(built, tmp_path, "xx", '[words]\nplace = ["town"]')
    assert {found[title] for title in FILMS} == {None}
    assert "note" not in facts


def test_users_add_words_and_correct_titles(built, tmp_path):
    seeds = '\ufeff[words]\r\nplace = ["company"]\r\n[titles]\r\nperson = ["old_name", "Nothing"]'
    found, facts = typed_again(built, tmp_path, seeds=seeds)
    assert (found[FIRMS[0]], found[FILMS[1]], found[FILMS[2]]) == ("place", "person", "other")
    assert "'Nothing'" in facts["note"]


def test_a_type_that_the_user_set_decides_its_mentions_whatever_the_text_says(built, linker, tmp_path):
    town = TOWNS[3]
    typed_again(built, tmp_path, seeds=f'[titles]\nperson = ["{town}"]')
    index = shutil.copytree(built.index, tmp_path / "index")
    types = Types.open(tmp_path)
    types._replace(contexts=np.sign(types.contexts) * np.int8(64)).save(index)  # as sure as a large wiki is
    text = f"They flew to {town} by night. " * 3
    spans = [(start, start + len(town)) for start in range(len(text)) if text.startswith(town, start)]
    assert [link.type for link in linker.link(text, spans)] == ["place"] * 3
    assert [link.type for link in Linker(index, None).link(text, spans)] == ["person"] * 3


@pytest.mark.parametrize(("sureness", "kind"), [(TOLD, PERSON), (TOLD - 1, PLACE)])
def test_only_a_type_that_the_user_set_decides_where_the_link_is_merely_likely(sureness, kind):
    logits, stored = np.zeros((1, 4), np.float32), np.zeros((8, 4), np.uint8)
    logits[0, PLACE], stored[7, PERSON] = 20, sureness
    only = np.array([0])
    options = np.array([0, 0]), np.array([7, NIL]), stored, np.array([0.6, 0.4])
    tagger._add_entities(logits, only, only, np.array([False]), *options)
    assert logits.argmax() == kind


@pytest.mark.parametrize(
    ("seeds", "cause"),
    [
        ("[words", "cannot be read as TOML"),
        ("[words]\ncity = ['a']", "`city`.*person, organization, place, other"),
        ("words = 1", "must be a table"),
        ("[titles]\nplace = [1]", "list of strings"),
        ("head = 'middle'", '"first" or "last"'),
    ],
)
def test_a_bad_seed_file_is_named(tmp_path, seeds, cause):
    (tmp_path / "en.toml").write_text(seeds)
    with pytest.raises(LielError, match=rf"en\.toml.*{cause}"):
        read_seeds("en", tmp_path / "en.toml")


def test_a_release_s_own_tables_are_enough(built, tmp_path):
    arguments = built.database, built.index
    found, _ = typed_again(built, tmp_path, build=build_types_of_release, arguments=arguments)
    assert found.items() >= EXPECTED.items()


def test_without_case_a_noun_that_ends_many_titles_is_no_name(tmp_path):
    pages = {
        f"{town}{noun}": f"{town}{noun}是一家公司。"
        for town in ("北京", "上海", "天津", "重庆")
        for noun in ("旅行社", "超市")
    }
    built = Built.of(
        tmp_path / "zh", pages | {"旅行社": "旅行社是一家公司。", "华为": "华为是一家公司。"}, "zh"
    )
    found = dict(built.query("SELECT title, type FROM entities"))
    assert (found["旅行社"], found["北京旅行社"], found["华为"]) == ("other", "organization", "organization")


def test_bare_titles_take_no_room_from_the_entities_that_teach(monkeypatch):
    monkeypatch.setattr(step, "ENTITIES_AT_ONCE", 10)
    is_seen = np.arange(95) % 10 == 3
    blocks = step._blocks(is_seen)
    assert blocks[0].tolist() == np.flatnonzero(is_seen).tolist()
    assert sorted(np.concatenate(blocks)) == list(range(95)) and max(map(len, blocks)) <= 10


@pytest.mark.parametrize("room", [1, 1100, 1200, 10**6])
def test_each_entity_gives_as_many_links_as_the_sample_has_room_for(monkeypatch, room):
    monkeypatch.setattr(mentions, "MAX_MENTIONS", room)
    totals = np.array([0] * 5000 + [1] * 1000 + [7, 50, 900] * 4)
    fitting = [n for n in range(1, mentions.LINKS_OF_AN_ENTITY + 1) if np.minimum(totals, n).sum() <= room]
    assert mentions.links_of_an_entity(totals) == max(fitting, default=1)


def test_what_a_neighbouring_link_implies_is_learnt_for_each_joint():
    kinds, listed, owns = np.repeat([PERSON, ORGANIZATION, PLACE], 30), 2, 4
    sure = np.eye(4, dtype=np.float32)[kinds]
    probabilities = np.vstack([sure, np.full((2, 4), 0.25, np.float32)])
    pairs = [(row, row ^ 1, listed) for row in range(90)] + [(row, row + 30, owns) for row in range(30)]
    entity, other, joint = np.array([*pairs, (90, 40, listed), (91, 40, owns)]).T
    found = with_neighbours(probabilities, mentions.LinkPairs(entity, other, joint.astype(np.uint32)), 1)
    assert found.argmax(axis=1).tolist() == [*kinds, ORGANIZATION, PERSON]


def test_a_name_known_only_from_lists_has_the_type_of_those_beside_it(tmp_path):
    firm, town = NAMES[500:502]
    pages = wiki()
    for names, new in (FIRMS, firm), (TOWNS, town):
        lists = [
            f"Take [[{a}]], [[{b}]], [[{c}]], so."
            for a, b, c in zip(names, names[1:], names[2:], strict=False)
        ]
        lists += [f"Take [[{name}]], [[{new}]], so." for name in names[:6]]
        pages[f"List {new}"] = " ".join(lists)
    pages["Web"] = "Shares in [[eWex]] fell sharply. " * 5
    found = dict(
        Built.of(tmp_path, pages, partial=True, held_out_share=0).query("SELECT title, type FROM entities")
    )
    assert (found[firm], found[town], found["EWex"]) == ("organization", "place", "organization")


def test_entities_beyond_the_first_block_are_typed_alike(built, tmp_path, monkeypatch):
    monkeypatch.setattr(step, "ENTITIES_AT_ONCE", 100)
    assert typed_again(built, tmp_path)[0].items() >= EXPECTED.items()


@pytest.mark.parametrize(
    ("lang", "lead", "kind"),
    [
        ("en", "Bo is an American film director from the city", "person"),
        ("en", "Bo was a record label", "organization"),
        ("en", "The film is one of the cities", None),
        ("es", "Bo es una película de un director", "other"),
        ("de", "Bo ist eine deutsche Fußballspielerin in der Stadt", "person"),
        ("ru", "Bo is деревня в России", "place"),
        ("zh", "甲是位於北京市的一所大學，有山", "organization"),
        ("zh", "甲是山上的东西", None),
    ],
)
def test_the_noun_that_a_lead_defines(lang, lead, kind):
    heads = Lexicon(read_seeds(lang)).heads(Texts.of(["", lead, "is"]), defined=True)
    assert [TYPE_NAMES[each] for each in heads.type] == [None, kind, None]


@pytest.mark.parametrize("lang", sorted({path.stem for path in SHIPPED.iterdir()} - {"common"}))
def test_every_shipped_word_is_found_with_its_type(lang):
    seeds = read_seeds(lang)
    assert set(seeds.words.values()) == {0, 1, 2, 3}
    found = Lexicon(seeds).match(words := Texts.of(list(seeds.words)))
    is_whole = found.last == words.units.offsets[found.text + 1] - 1
    kinds = dict(zip(found.text[is_whole].tolist(), found.kind[is_whole].tolist(), strict=True))
    assert [word for at, (word, kind) in enumerate(seeds.words.items()) if kinds.get(at) != kind] == []


def test_neighbours_stop_at_the_sentence():
    texts = Texts.of(["a b. c d e f", "g"])
    around = neighbours(texts.tokens, np.array([0, 3, 5, 6]), np.array([1, 4, 6, 7]))
    word = dict(zip(texts.tokens.tolist(), "abcdefg", strict=True)) | {0: "-"}
    assert ["".join(word[token] for token in row) for row in around.tolist()] == [
        "--b-",
        "-cef",
        "de--",
        "----",
    ]


def test_training_and_linking_score_features_alike():
    random = np.random.default_rng(0)
    labels = random.integers(4, size=500)
    features = hashed([labels + 1, random.integers(99, size=500)])
    weights, totals = fit(features, labels, 0.3, 0.2), np.zeros((500, 4), np.float32)
    score_into(totals[:200], np.arange(500), weights, features, 0)
    score_into(totals[200:], np.arange(500), weights, features, 200)
    np.testing.assert_allclose(totals, scores(stored_weights(weights), features), atol=WEIGHT_STEP)
    assert (totals.argmax(axis=1) == labels).all()
