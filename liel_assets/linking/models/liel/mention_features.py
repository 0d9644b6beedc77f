"""LIEL's features of a mention and an entity (section 2.4.1).

Text(m) is the mention's document and Context(m) the 100 words around it. W(e) is the entity's page.
"""

import numpy as np

from liel_assets.compute.arrays import Floats, Ints, maxima, owners, pack, ranges, run_starts
from liel_assets.linking.batches.bags import Bags
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.batches.word_bags import WordBags
from liel_assets.linking.candidates.merging import Candidates
from liel_assets.linking.candidates.routes import Route
from liel_assets.linking.models.prior import link_counts
from liel_assets.linking.models.similarity import cosines
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.store.rows import Rows

CONTEXT_WORDS = 50  # on each side
LINKS_NAMED = 32  # how many of an entity's inlinks and outlinks lend their names
NAME_WORDS = 100
_MENTION_WORDS_MATCHED = 6

Features = dict[str, Floats]
Sides = dict[str, tuple[WordBags, Ints]]


def mention_features(batch: Batch, found: Candidates) -> Features:
    """The features that are summed over a component, for candidates owned by mentions."""
    section = batch.section[found.owner]
    sides = {
        "Text(m)": (batch.section_bags, section),
        "Context(m)": (batch.window_bags(CONTEXT_WORDS), found.owner),
    }
    pages = batch.own_page_masked(found.entity, section)
    return (
        text_similarities(batch, found.owner, pages, sides)
        | link_property_frequencies(batch.index, found.entity, sides)
        | {"exact match": exact_match(found), "link prior": link_prior(found)}
    )


def text_similarities(batch: Batch, mentions: Ints, pages: Ints, sides: Sides) -> Features:
    """The six cosines."""
    index = batch.index
    tables = {
        "Text(W(e))": (index.page_terms, pages),
        "Context(W(e))": page_contexts(batch, mentions, pages),
        "Top(W(e))": (index.top_terms, pages),
    }
    return {
        f"cosine({page_side}, {side})": values
        for page_side, (table, rows) in tables.items()
        for side, values in zip(sides, cosines(index, table, rows, *sides.values()), strict=True)
    }


def page_contexts(batch: Batch, mentions: Ints, pages: Ints) -> tuple[Rows, Ints]:
    """Context(W(e)): the words around the mention's first occurrence in the opening of each page."""
    openings = batch.index.openings
    _, sample, rows = np.unique(pack(batch.name[mentions], pages), return_index=True, return_inverse=True)
    # The name is cut into words on its own: in Chinese, each of its mentions may be cut another way.
    pages, name, limits = pages[sample], batch.name[mentions[sample]], batch.names.words.offsets
    name_words, first = batch.index.vocabulary.ids(batch.names.tokens), limits[name]
    name_words = name_words.astype(openings["word"].dtype)  # which holds only the low bits of a rare word
    size = np.minimum(limits[name + 1] - first, _MENTION_WORDS_MATCHED)
    starts = openings.offsets.take(pages, mode="clip")
    ends = starts + openings.lengths(pages)

    pair, places = openings.take(pages, np.maximum(ends - starts - size + 1, 0) * (size > 0))
    for word in range(int(size.max(initial=0))):
        wanted = name_words.take(first + word, mode="clip").take(pair)
        matches = (openings["word"].take(places + word, mode="clip") == wanted) | (size <= word).take(pair)
        pair, places = pair[matches], places[matches]
    earliest = run_starts(pair)
    pair, places = pair[earliest], places[earliest]

    left = np.maximum(places - CONTEXT_WORDS, starts[pair])
    lengths = np.minimum(places + size[pair] + CONTEXT_WORDS, ends[pair]) - left
    words = openings["word"].take(ranges(left, lengths))
    content = batch.index.vocabulary.weights.take(words) > 0
    bags = Bags(len(pages), pair[owners(lengths)][content], words[content])
    norms = bags.norms(batch.index.vocabulary.tf_idf(bags.items, bags.weights))
    return Rows(bags.as_rows().offsets, word=bags.items, count=bags.weights, norms=norms), rows


def link_property_frequencies(index: Index, entities: Ints, sides: Sides) -> Features:
    """|I(l, e) ∩ M|: how many words of the names of an entity's categories, links and redirects the text has."""
    distinct, rows = np.unique(entities, return_inverse=True)
    itself = (np.arange(len(distinct)), distinct)
    relations = {
        "category": (index.category_words, *itself),
        "inlink": (index.title_words, *_neighbours(index.inlinks, distinct)),
        "outlink": (index.title_words, *_neighbours(index.outlinks, distinct)),
        "redirect": (index.redirect_words, *itself),
    }
    features = {}
    for relation, (table, entity, named) in relations.items():
        name, places = table.take(named, NAME_WORDS)
        words = Bags(len(distinct), entity[name], index.vocabulary.ids(table["token"].take(places))).as_rows()
        for side, (bags, bag) in sides.items():
            shared = bags.overlap(bag, words, "item", rows)
            features[f"{relation} frequency in {side}"] = np.log1p(
                np.bincount(shared.row, minlength=len(rows))
            )
    return features


def exact_match(found: Candidates) -> Floats:
    """The mention is a redirect to the entity, or its title."""
    return (found.source & (marks.REDIRECT | marks.TITLE) != 0).astype(np.float64)


def link_prior(found: Candidates) -> Floats:
    """P(e|m), smoothed so that a title or another spelling counts for part of a link."""
    return link_counts(found) / (found.exact_total + 1)


def is_unknown(found: Candidates, mentions: int) -> Floats:
    """The dictionary lacks the mention's text, so that its candidates only share words with it."""
    return 1.0 - maxima(found.owner, found.by(Route.DICTIONARY), mentions)


def boolean_features(found: Candidates) -> Ints:
    """MATCH ALL in bit 0 and MATCH ACRONYM in bit 1. These are AND-ed over a component."""
    return ((found.exact_source & marks.TITLE != 0) & (found.exactness == 1)) + 2 * found.by(Route.INITIALS)


def _neighbours(links: Rows, entities: Ints) -> tuple[Ints, Ints]:
    entity, places = links.take(entities, LINKS_NAMED)
    return entity, links["entity"].take(places)
