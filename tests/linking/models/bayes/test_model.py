"""Each term against the paper's formula, worked out from the words and links that were written."""

from collections import Counter
from math import log

import numpy as np
import pytest
from scipy.special import softmax

from liel_assets import Linker
from liel_assets.linking.batches.bags import Bags
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.batches.sections import sections_of
from liel_assets.linking.models.bayes import model
from liel_assets.linking.models.bayes.walk import DAMPING, Effort, walk
from liel_assets.store.index import Index
from liel_assets.store.vocabulary import STOP_WORDS_SHARE
from tests.building import Built
from tests.random_wiki import SURNAMES, WORDS, unmarked

NAME, BEFORE, AFTER = SURNAMES[0], WORDS[:40], WORDS[30:40] * 2
TEXT = f"{' '.join(BEFORE)} [{NAME}] {' '.join(AFTER)}"
EXHAUSTIVE = Effort(steps=80, beam=1000, fan_out=1000)


def candidates(wiki, *texts):
    batch = wiki.batch(*texts)
    found = model.candidates(batch)
    return batch, found, [wiki.titles[entity] for entity in found.entity]


def links_of(wiki):
    return [link for _, link in wiki.all_links() if link.target in wiki.titles]


def entity_knowledge(wiki, title):
    links = links_of(wiki)
    return log((sum(link.target == title for link in links) + 1) / (len(links) + len(wiki.titles)))


def link_count(wiki, title, name):
    """The links with this text, and half a link shared among all spellings of it."""
    targets = [link.target for _, link in wiki.all_links() if link.text == name]
    return targets.count(title) * (1 + 0.5 / (len(targets) + 1))


def name_knowledge(wiki, title, theta):
    texts = [link.text for link in links_of(wiki) if link.target == title]
    anywhere = (sum(link.text == NAME for link in links_of(wiki)) + 1) / (len(links_of(wiki)) + 1)
    return log(theta * link_count(wiki, title, NAME) / (len(texts) + 1) + (1 - theta) * anywhere)


def context_knowledge(wiki, title, lambda_):
    context, corpus = wiki.link_context(title), Counter(word for each in wiki.words.values() for word in each)
    content_words = corpus.total() * (1 - STOP_WORDS_SHARE)
    return sum(
        log(lambda_ * context[word] / max(context.total(), 1) + (1 - lambda_) * corpus[word] / content_words)
        for word in BEFORE[-25:] + AFTER[:25]
        if wiki.weight(word)
    )


def power_iteration(wiki, seeds):
    """Personalised PageRank over the whole graph, in which a link leads both ways."""
    edges = np.array(
        [[title in wiki.outlinks(source) for title in wiki.titles] for source in wiki.titles], float
    )
    edges += edges.T
    rank = seeds
    for _ in range(200):
        rank = (1 - DAMPING) * seeds + DAMPING * (rank / edges.sum(axis=1)) @ edges
    return rank


def seeds_of(wiki, *names):
    """Each name's candidates by their links, smoothed, with every name weighing the same."""
    counts = np.array([[link_count(wiki, title, name) for title in wiki.titles] for name in names])
    weights = counts + 0.01 * (counts > 0)
    return (weights / weights.sum(axis=1, keepdims=True)).mean(axis=0)


def test_candidates_are_all_entities_linked_from_the_name(wiki):
    assert set(candidates(wiki, TEXT)[2]) == {link.target for link in links_of(wiki) if link.text == NAME}


def test_entity_knowledge(wiki):
    expected = [entity_knowledge(wiki, title) for title in wiki.titles]
    assert model.entity_knowledge(wiki.index, np.arange(len(wiki.titles))) == pytest.approx(expected)


@pytest.mark.parametrize("theta", [0.9, 0.2])
def test_name_knowledge(wiki, theta):
    _, found, titles = candidates(wiki, TEXT)
    expected = [name_knowledge(wiki, title, theta) for title in titles]
    assert model.name_knowledge(wiki.index, found, theta) == pytest.approx(expected)


@pytest.mark.parametrize("lambda_", [0.9, 0.2])
def test_context_knowledge_up_to_a_constant_of_the_mention(wiki, lambda_):
    batch, found, titles = candidates(wiki, TEXT)
    expected = np.array([context_knowledge(wiki, title, lambda_) for title in titles])
    ours = model.ContextKnowledge(batch, found)(lambda_)
    assert np.ptp(expected) > 0.5
    assert ours - ours[0] == pytest.approx(expected - expected[0], abs=1e-4)


def test_an_exhaustive_walk_is_power_iteration(wiki):
    seeds = np.array([seeds_of(wiki, SURNAMES[1]), seeds_of(wiki, *SURNAMES[2:4])])
    visits = walk(wiki.index, Bags(2, *seeds.nonzero(), seeds[seeds > 0]), EXHAUSTIVE)
    for bag, each in enumerate(seeds):
        ours = np.bincount(visits.items, visits.weights * (visits.bag == bag), len(wiki.titles))
        assert ours == pytest.approx(power_iteration(wiki, each), abs=1e-6)


def graph_terms(wiki, **options):
    """Ours and the paper's, for every mention of a text that repeats a name and follows another text."""
    names = [*SURNAMES[:3], SURNAMES[0]]
    batch, found, titles = candidates(wiki, f"[{SURNAMES[5]}]", " ".join(f"[{name}]" for name in names))
    ranks = [power_iteration(wiki, seeds_of(wiki, *set(names) - {name})) for name in names]
    expected = [
        log(ranks[mention - 1][entity]) - entity_knowledge(wiki, title) if mention else 0
        for mention, entity, title in zip(found.owner, found.entity, titles, strict=True)
    ]
    return model.graph_knowledge(batch, found, **options)[found.owner > 0], np.array(expected)[
        found.owner > 0
    ]


def test_graph_knowledge_starts_from_the_other_names_of_the_text(wiki):
    ours, expected = graph_terms(wiki, effort=EXHAUSTIVE)
    assert ours == pytest.approx(expected, abs=1e-3)


def test_the_bounded_walk_stays_close_to_power_iteration(wiki):
    ours, expected = graph_terms(wiki)
    assert np.corrcoef(ours, expected)[0, 1] > 0.95
    assert np.ptp(ours - expected) < 0.5 * np.ptp(expected)


def test_a_hub_is_not_underrated_when_its_links_are_sampled(tmp_path, monkeypatch):
    monkeypatch.setattr("liel_assets.build.graph.MAX_NEIGHBOURS", 40)
    pages = {f"Town {number}": "In [[Hubland]] on the [[Longriver]]." for number in range(400)}
    built = Built.of(tmp_path, pages | {"Hubland": "A land.", "Longriver": "A river."}, held_out_share=0)
    index, text = Index(built.index), "Hubland and Longriver"
    batch = Batch(index, list(sections_of(text, [(0, 7), (12, 21)])))
    found = model.candidates(batch)
    ours = model.graph_knowledge(batch, found, Effort(fan_out=10)) + model.entity_knowledge(
        index, found.entity
    )
    # After each even number of steps, the walk is at either hub as often.
    exact = (1 - DAMPING) * sum(DAMPING**steps / 2 for steps in range(2, 200, 2))
    assert index.inlinks.lengths(found.entity).tolist() == [40, 40]
    assert np.exp(ours) == pytest.approx([exact, exact], rel=0.25)


def test_an_entity_without_contexts_pays_for_unseen_words_like_its_rivals(tmp_path):
    pages = {
        f"Note {number}": f"Word{number} near [[Mercury (planet)|Mercury]] orbit{number}."
        for number in range(9)
    }
    built = Built.of(
        tmp_path, pages | {"Mercury (planet)": "Hot.", "Mercury (band)": "Loud."}, held_out_share=0
    )
    text = "Mercury rose brightly above distant snowy mountains yesterday evening"
    [link] = Linker(built.index, None, "bayes").link(text, [(0, 7)], top=5)
    assert [each.title for each in link.candidates] == ["Mercury (planet)", "Mercury (band)"]


@pytest.mark.parametrize(
    ("name", "words"),
    [("bayes-names", False), ("bayes-graph", False), ("bayes-words", True), ("bayes", True)],
)
def test_a_lone_mention_is_scored_by_the_product_of_its_rows_terms(wiki, name, words):
    [link] = Linker(wiki.built.index, None, name).link(*unmarked(TEXT), top=99)
    scores = [
        entity_knowledge(wiki, title)
        + name_knowledge(wiki, title, 0.9)
        + words * context_knowledge(wiki, title, 0.9)
        for title in (each.title for each in link.candidates)
    ]
    assert [each.score for each in link.candidates] == pytest.approx(softmax(scores), abs=2e-4)
    assert link.title == link.candidates[0].title
