"""Each of the paper's features against a naive computation from the words and links that were written."""

from collections import Counter
from math import log, log1p, sqrt

import pytest

from liel_assets.build.terms import TOP_TERMS
from liel_assets.linking.models.liel.model import describe
from liel_assets.linking.models.ranking import NIL
from tests.linking.models.liel.chains import pair_rows
from tests.random_wiki import FORENAMES, GROUPS, SURNAMES, WORDS

BEFORE, AFTER = WORDS[20:90] + GROUPS[:2], WORDS[60:140] + FORENAMES[:2] + GROUPS[2:4]
NAMES = [SURNAMES[0], SURNAMES[1], f"{FORENAMES[0]} {SURNAMES[2]}"]
TEXT = " ".join([*BEFORE, *(f"[{name}]" for name in NAMES), *AFTER])


@pytest.fixture(scope="module")
def described(wiki):
    # Another text comes first, so that a feature which strays into it is caught.
    return describe(wiki.batch(f"{' '.join(WORDS)} [{SURNAMES[0]}]", TEXT))


def options(wiki, described):
    """(mention of TEXT, title, features by name) for each candidate."""
    chains, entities, names = described
    return [
        (mention - 1, wiki.titles[entity], dict(zip(names, values, strict=False)))
        for mention, entity, values in zip(chains.mention, entities, chains.features, strict=True)
        if mention and entity != NIL
    ]


def pairs(wiki, described, feature):
    chains, entities, names = described
    column = chains.pair_features[:, names.index(feature) - len(names)]
    found = {
        (entities[left], entities[right]): column[row] for (left, right), row in pair_rows(chains).items()
    }
    assert not any(value for pair, value in found.items() if NIL in pair)
    assert any(found.values())
    return {(wiki.titles[a], wiki.titles[b]): value for (a, b), value in found.items() if NIL not in (a, b)}


def words_of(names):
    return " ".join(names).lower().split()


def mention_side(side, mention):
    before, after = words_of(BEFORE + NAMES[:mention]), words_of(NAMES[mention + 1 :] + AFTER)
    return before[-50:] + after[:50] if side == "Context(m)" else words_of(BEFORE + NAMES + AFTER)


def page_side(wiki, side, title, mention):
    words, name = wiki.words[title], words_of([NAMES[mention]])
    if side == "Text(W(e))":
        return words
    if side == "Top(W(e))":
        counts = Counter(word for word in words if wiki.weight(word))
        top = dict(counts.most_common(TOP_TERMS))
        return [word for word in words if word in top]
    first = next((at for at in range(len(words)) if words[at : at + len(name)] == name), None)
    return [] if first is None else words[max(first - 50, 0) : first + len(name) + 50]


def cosine(wiki, *bags):
    a, b = ({word: (1 + log(n)) * wiki.weight(word) for word, n in Counter(bag).items()} for bag in bags)
    norms = sqrt(sum(x * x for x in a.values()) * sum(x * x for x in b.values()))
    return sum(a[word] * b[word] for word in a.keys() & b.keys()) / norms if norms else 0


@pytest.mark.parametrize("side", ["Text(m)", "Context(m)"])
@pytest.mark.parametrize("page", ["Text(W(e))", "Context(W(e))", "Top(W(e))"])
def test_cosines(wiki, described, page, side):
    found = options(wiki, described)
    expected = [cosine(wiki, page_side(wiki, page, title, m), mention_side(side, m)) for m, title, _ in found]
    assert any(expected)
    assert [values[f"cosine({page}, {side})"] for *_, values in found] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("side", ["Text(m)", "Context(m)"])
@pytest.mark.parametrize("relation", ["category", "inlink", "outlink", "redirect"])
def test_link_property_frequencies(wiki, described, relation, side):
    names_of = {
        "category": wiki.categories.get,
        "inlink": wiki.inlinks,
        "outlink": wiki.outlinks,
        "redirect": lambda title: [name for name, target in wiki.redirects.items() if target == title],
    }[relation]
    found = options(wiki, described)
    shared = [set(words_of(names_of(title))) & set(mention_side(side, m)) for m, title, _ in found]
    expected = [log1p(sum(wiki.weight(word) > 0 for word in words)) for words in shared]
    assert any(expected)
    assert [values[f"{relation} frequency in {side}"] for *_, values in found] == pytest.approx(expected)


def test_link_prior_and_exact_match(wiki, described):
    for mention, title, values in options(wiki, described):
        targets = [link.target for _, link in wiki.all_links() if link.text == NAMES[mention]]
        # Smoothing adds less than one link to the entity's count, and one to the total.
        assert targets.count(title) <= values["link prior"] * (len(targets) + 1) < targets.count(title) + 1
        assert values["exact match"] == (title == NAMES[mention])


def test_nil_has_one_feature_and_is_an_option_of_every_mention(described):
    chains, entities, names = described
    assert chains.mention[entities == NIL].tolist() == [0, 1, 2, 3]
    assert (chains.features[entities == NIL].sum(axis=1) == 1).all()
    assert (chains.features[:, names.index("NIL frequency")] == (entities == NIL)).all()


def test_a_redirect_is_an_exact_match_but_only_a_title_matches_all(wiki):
    redirect, title = next(iter(wiki.redirects.items()))
    chains, entities, names = describe(wiki.batch(f"[{redirect}] [{title}] [{title.upper()}]"))
    chosen = entities == wiki.titles.index(title)
    assert chains.features[chosen, names.index("exact match")].tolist() == [1, 1, 1]
    assert (chains.booleans[chosen] & 1).tolist() == [0, 1, 0]


@pytest.mark.parametrize("relation", ["inlink", "outlink"])
def test_link_overlap(wiki, described, relation):
    for pair, value in pairs(wiki, described, f"{relation} overlap").items():
        a, b = (set(getattr(wiki, f"{relation}s")(title)) for title in pair)
        assert value == pytest.approx(len(a & b) / len(a | b))


def test_title_co_occurrence(wiki, described):
    for (a, b), value in pairs(wiki, described, "title co-occurrence frequency").items():
        assert value == pytest.approx(log1p(wiki.outlinks(a)[b] + wiki.outlinks(b)[a]))


def test_category_pmi(wiki, described):
    pmi = {(left, right): value for left, right, value in wiki.built.query("FROM category_pmi")}
    for (a, b), value in pairs(wiki, described, "entity category PMI").items():
        total = sum(pmi.get((left, right), 0) for left in wiki.categories[a] for right in wiki.categories[b])
        assert value == pytest.approx(log1p(total))


def test_categorical_relation(wiki, described):
    def named(title, other):
        stems = [word[:4] for word in words_of([title]) if wiki.weight(word)]
        return sum(stems.count(word[:4]) for word in words_of(wiki.categories[other])) / len(stems)

    for (a, b), value in pairs(wiki, described, "categorical relation frequency").items():
        assert value == pytest.approx(log1p(named(a, b) + named(b, a)))
