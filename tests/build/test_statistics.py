"""Statistics against naive counts over the pages that are not held out."""

from collections import Counter
from copy import copy
from itertools import pairwise, product

import numpy as np
import pytest

from liel_assets.build import terms as bags
from tests.random_wiki import WORDS, RandomWiki


@pytest.fixture(scope="module")
def wiki(tmp_path_factory):
    return RandomWiki().build(tmp_path_factory.mktemp("random"), held_out_share=0.25, context_terms=1000)


@pytest.fixture(scope="module")
def counted(wiki):
    """The wiki as the statistics may see it."""
    held_out = {
        title for (title,) in wiki.built.query("SELECT title FROM entities WHERE held_out IS NOT NULL")
    }
    assert 5 < len(held_out) < 20
    visible = copy(wiki)
    visible.links = {title: [] if title in held_out else links for title, links in wiki.links.items()}
    visible.words = {title: [] if title in held_out else words for title, words in wiki.words.items()}
    return visible


def row_of(table, row, *columns):
    places = table.take(np.array([row]))[1]
    return list(zip(*(table[column][places].tolist() for column in columns), strict=True))


def test_anchors_cover_held_out_pages_too(wiki):
    expected = Counter((link.text, link.target) for _, link in wiki.all_links() if link.target in wiki.titles)
    rows = wiki.built.query("SELECT text, title, count FROM anchors JOIN entities ON entity_id = id")
    assert {(text, title): count for text, title, count in rows} == expected


def test_priors(counted):
    links = [link for _, link in counted.all_links() if link.target in counted.titles]
    totals, counts = Counter(link.text for link in links), Counter((link.text, link.target) for link in links)
    rows = counted.built.query(
        "SELECT surface, title, probability FROM priors JOIN entities ON entity_id = id"
    )
    expected = {(text, title): count / totals[text] for (text, title), count in counts.items()}
    assert {(text, title): probability for text, title, probability in rows} == pytest.approx(expected)


def test_category_pmi(counted):
    pairs = [
        sides
        for links in counted.links.values()
        for pair in pairwise(links)
        if all(sides := [counted.categories.get(link.target) for link in pair])
    ]
    together = Counter(each for left, right in pairs for each in product(left, right))
    lefts, rights = (Counter(category for pair in pairs for category in pair[side]) for side in (0, 1))
    expected = {(a, b): n * len(pairs) / (lefts[a] * rights[b]) for (a, b), n in together.items() if n >= 3}
    assert 0 < len(expected) < len(together)
    assert {(a, b): pmi for a, b, pmi in counted.built.query("FROM category_pmi")} == pytest.approx(expected)


def test_word_frequencies_and_stop_words(counted):
    counts = Counter(word for words in counted.words.values() for word in words)
    vocabulary = counted.index.vocabulary
    assert vocabulary.total == counts.total()
    assert vocabulary.frequencies(np.array([counted.word_id[w] for w in counts])).tolist() == [
        *counts.values()
    ]
    assert counted.weight(WORDS[0]) == 0 < counted.weight(WORDS[-1])
    assert min(n for w, n in counts.items() if not counted.weight(w)) > max(
        n for w, n in counts.items() if counted.weight(w)
    )


def test_every_page_keeps_its_terms_and_its_opening(wiki):
    for row, title in enumerate(wiki.titles):
        words = wiki.words[title]
        terms = Counter(wiki.word_id[word] for word in words if wiki.weight(word))
        assert dict(row_of(wiki.index.page_terms, row, "word", "count")) == terms
        assert row_of(wiki.index.openings, row, "word") == [(wiki.word_id[word],) for word in words]


def test_link_contexts(counted):
    for row, title in enumerate(counted.titles):
        expected = {counted.word_id[word]: count for word, count in counted.link_context(title).items()}
        assert dict(row_of(counted.index.link_contexts, row, "word", "count")) == expected


def test_graph_and_popularity(counted):
    index, titles = counted.index, counted.titles
    for row, title in enumerate(titles):
        outlinks = {titles[target]: count for target, count in row_of(index.outlinks, row, "entity", "count")}
        assert outlinks == counted.outlinks(title)
        assert {titles[source] for (source,) in row_of(index.inlinks, row, "entity")} == counted.inlinks(
            title
        )
        assert index.link_counts[row] == sum(link.target == title for _, link in counted.all_links())


def test_pruned_contexts_keep_at_most_the_terms_asked_for(tmp_path):
    wiki = RandomWiki().build(tmp_path, context_terms=5)
    for row, title in enumerate(wiki.titles):
        whole = {wiki.word_id[word]: count for word, count in wiki.link_context(title).items()}
        kept = dict(row_of(wiki.index.link_contexts, row, "word", "count"))
        assert len(kept) == min(len(whole), 5)
        assert kept.items() <= whole.items()


def test_in_a_large_wiki_few_links_keep_few_words_which_stand_for_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(bags, "LINKS_TO_FILL_A_BAG", 10)
    small = RandomWiki().build(tmp_path / "small", context_terms=20).index
    monkeypatch.setattr(bags, "FEW_LINKS", 0)
    wiki = RandomWiki().build(tmp_path / "large", context_terms=20)
    large, shortened = wiki.index, 0
    for row, title in enumerate(wiki.titles):
        whole, kept = (dict(row_of(each.link_contexts, row, "word", "count")) for each in (small, large))
        links = sum(link.target == title for _, link in wiki.all_links())
        assert kept.items() <= whole.items()
        assert len(kept) <= 2 * links
        read, share = large.context_totals[row]
        assert share == small.context_totals[row][1]
        assert read * share == pytest.approx(sum(kept.values()), rel=1e-5)
        shortened += 0 < len(kept) < len(whole)
    assert shortened
