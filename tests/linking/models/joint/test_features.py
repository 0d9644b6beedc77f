"""The kernels' features against the same worked out naively, in a wiki whose every link and word is known."""

from collections import Counter
from math import log, sqrt

import numpy as np
import pytest

from liel_assets.linking.models.joint import model, name_features
from liel_assets.linking.models.joint.coherence import MIN_VOTE
from liel_assets.linking.models.joint.context_features import with_context
from liel_assets.linking.models.joint.name_features import all_options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.loading import load_model
from liel_assets.linking.models.network import record_of
from tests.random_wiki import FORENAMES, SURNAMES, WORDS


def approx(value):
    return pytest.approx(value, abs=1e-4)


@pytest.fixture(scope="module")
def scene(wiki):
    """Two texts, their options with every feature, and the votes that were given."""
    prose = " ".join(WORDS[30:70])
    texts = [
        f"[{SURNAMES[0]}] {FORENAMES[2]} {prose} [{wiki.titles[9]}] and [{SURNAMES[1]}] {WORDS[40]} [{SURNAMES[5]}]",
        f"[{SURNAMES[2]}] met [{SURNAMES[3]}] {FORENAMES[4]}",
    ]
    queries = Queries(wiki.batch(*texts))
    options = all_options(queries)
    votes = np.random.default_rng(0).random(len(options.owner)) ** 3
    options = with_context(queries, options, votes)
    titles = [wiki.index.titles.string(entity) for entity in options.entity]
    return texts, queries, options, titles, votes


def test_priors_are_shares_of_the_names_links(wiki, scene):
    _, _, options, titles, _ = scene
    links = Counter(link.target for _, link in wiki.all_links() if link.text == SURNAMES[0])
    found = {titles[at]: options.table["name: prior"][at] for at in np.flatnonzero(options.owner == 0)}
    assert set(found) == {title for title in wiki.titles if title.endswith(SURNAMES[0])}
    assert found == approx({title: links[title] / (links.total() + 1) for title in found})


def test_a_surname_inherits_the_entity_of_the_name_before_it(wiki, scene):
    _, _, options, titles, _ = scene
    inherited = options.table["coreference: antecedent's prior"]
    assert [(options.owner[at], titles[at]) for at in inherited.nonzero()[0]] == [(2, wiki.titles[9])]
    assert (options.table["coreference: antecedent is known"] == inherited.max() * (options.owner == 2)).all()


def test_the_rest_of_a_title_is_looked_for_in_the_text_and_beside_the_mention(wiki, scene):
    texts, queries, options, titles, _ = scene
    beside = {0: FORENAMES[2], 2: FORENAMES[1], 5: FORENAMES[4]}
    for row, query, title in zip(options.table, options.owner, titles, strict=True):
        forename, text = title.split()[0], texts[queries.section[query]]
        if query != 1:
            share = wiki.weight(forename) / (wiki.weight(forename) + 1)
            assert row["words: rest of title in document"] == approx(share * (forename in text))
            assert row["words: rest of title adjacent"] == approx(
                share * (beside.get(query) == forename) * (query != 2)
            )
            assert (
                row["name: share of title in name"],
                row["name: starts title"],
                row["name: ends title"],
            ) == (0.5, 0, 1)


def test_words_are_compared_by_their_tf_idf_cosine(wiki, scene):
    texts, queries, options, titles, _ = scene

    def unit(words):
        values = {word: (1 + log(count)) * wiki.weight(word) for word, count in Counter(words).items()}
        length = sqrt(sum(value**2 for value in values.values()))
        return Counter({word: value / length for word, value in values.items() if value})

    for row, query, title in zip(options.table, options.owner, titles, strict=True):
        text = unit(texts[queries.section[query]].lower().replace("[", "").replace("]", "").split())
        bags = unit(wiki.link_context(title)), unit(wiki.words[title])
        cosine = max(sum(value * text[word] for word, value in bag.items()) for bag in bags)
        assert row["words: document"] == approx(sqrt(cosine))


def test_coherence_counts_the_votes_of_the_texts_other_names(wiki, scene):
    _, queries, options, titles, votes = scene
    inlinks, section = [wiki.inlinks(title) for title in titles], queries.section[options.owner]
    shared = []
    for at, row in enumerate(options.table):
        voters = np.flatnonzero(
            (section == section[at]) & (options.owner != options.owner[at]) & (votes > MIN_VOTE)
        )
        others = votes[voters].sum()
        direct = sum(votes[v] * ((titles[v] in inlinks[at]) + (titles[at] in inlinks[v])) for v in voters)
        assert row["coherence: other mentions"] == approx(others / (others + 4))
        assert row["coherence: linked with another"] == approx(direct / (direct + 0.5))
        named = sum(votes[v] for v in voters if titles[v] == titles[at])
        assert row["coreference: named by another mention"] == approx(min(named, 1))
        common = sum(votes[v] * len(inlinks[v] & inlinks[at]) / sqrt(len(inlinks[v]) + 1) for v in voters)
        shared.append(log(common / sqrt(len(inlinks[at]) + 1) / (others + 1) + 0.002))
    best = [max(np.compress(options.owner == query, shared)) for query in options.owner]
    assert options.table["coherence: shared inlinks, against the best"] == approx(np.subtract(shared, best))


def test_the_shortlist_has_the_best_few_that_are_close_to_the_best(scene, monkeypatch):
    monkeypatch.setattr(model, "SHORTLIST", 3)
    monkeypatch.setattr(model, "SHORTLIST_MARGIN", 2.0)
    queries, network = scene[1], load_model("joint", None).first
    options, expected = all_options(queries), []
    scores = network(options.features)
    for query in range(len(queries)):
        places = sorted(np.flatnonzero(options.owner == query), key=lambda at: -scores[at])
        expected += [(query, options.entity[at]) for at in places[:3] if scores[places[0]] - scores[at] < 2]
    listed = model.shortlist(queries, options, network)
    assert list(zip(listed.owner, listed.entity, strict=True)) == expected
    assert len(queries) < len(expected) < 3 * len(queries)


def test_features_that_nothing_fills_in_or_weighs_are_zero_and_change_no_score(scene, monkeypatch):
    queries, joint = scene[1], load_model("joint", None)
    expected = joint.rank(queries.batch)
    record = record_of("name: new first", *name_features.NAME_FEATURES, "name: new last")
    monkeypatch.setattr(name_features, "_RECORD", record)
    listed = model.shortlist(queries, all_options(queries), joint.first)
    assert not listed.table["name: new first"].any() and not listed.table["name: new last"].any()
    ranking = joint.rank(queries.batch)
    assert ranking.entity.tolist() == expected.entity.tolist()
    assert ranking.preference == pytest.approx(expected.preference, abs=1e-9)
