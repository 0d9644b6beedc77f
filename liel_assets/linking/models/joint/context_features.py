"""The costlier evidence, computed only for each query's shortlist: words, topics and the other mentions.

An entity's own page only ever adds to the evidence of its links, so having a page is no feature by itself.
"""

from typing import NamedTuple

import numpy as np

from liel_assets.arrays import Floats, Ints, maxima, sums
from liel_assets.linking.bags import Bags
from liel_assets.linking.models.joint.name_features import Options
from liel_assets.linking.models.joint.queries import Queries, normalised, topic_cosines, weighted_sums
from liel_assets.linking.models.network import Features, saturated
from liel_assets.linking.models.similarity import cosines

MIN_VOTE = 0.08  # a candidate this likely after the first pass speaks for its mention
INLINKS_COMPARED = 150

_ALSO_RELATIVE = ("words: document", "words: nearby")
# The level of these shifts with the size of the wiki, so only the gap to the best candidate is used.
_ONLY_RELATIVE = ("topic: document", "topic: nearby", "coherence: topic", "coherence: shared inlinks")


def context_features(queries: Queries, options: Options, first_pass: Floats) -> Features:
    """All the features of the second pass. `first_pass` is each option's probability by the first network."""
    features = options.features | _words(queries, options) | _title_words(queries, options)
    features |= _coherence(queries, options, first_pass)
    features["topic: nearby"] = topic_cosines(
        queries.index, options.entity, options.owner, queries.nearby_topics
    )
    for name in (*_ALSO_RELATIVE, *_ONLY_RELATIVE):
        values = (features[name] if name in _ALSO_RELATIVE else features.pop(name)).astype(np.float64)
        best = maxima(options.owner, values, len(queries), -np.inf)
        features[f"{name}, against the best"] = values - best[options.owner]
    return features


def _words(queries: Queries, options: Options) -> Features:
    index, batch, section = queries.index, queries.batch, queries.section[options.owner]
    sides = (batch.section_bags, section), (queries.nearby, options.owner)
    around_links = cosines(index, index.link_contexts, options.entity, *sides)
    on_page = cosines(index, index.page_terms, batch.own_page_masked(options.entity, section), *sides)
    document, nearby = np.sqrt(np.maximum(around_links, on_page))
    return {"words: document": document, "words: nearby": nearby}


def _title_words(queries: Queries, options: Options) -> Features:
    """Whether the text has the words of the title that the mention lacks, as in "Lincoln ... Nebraska"."""
    index, batch, size = queries.index, queries.batch, len(options.owner)
    option, places = index.title_words.take(options.entity)
    words, query = index.vocabulary.ids(index.title_words["token"].take(places)), options.owner[option]
    in_name = Bags(len(batch.names), batch.names.words.text, index.vocabulary.ids(batch.names.tokens))
    weights = index.vocabulary.weights.take(words) * (in_name.weight_of(queries.name[query], words) == 0)
    is_own_name = options.features["name: is title or redirect"]
    weights *= ~is_own_name[option]
    missing = sums(option, weights, size)
    in_document = sums(
        option, weights * (batch.section_bags.weight_of(queries.section[query], words) > 0), size
    )

    name_weights = index.vocabulary.weights.take(in_name.items)
    matched = sums(option, index.vocabulary.weights.take(words), size) - missing
    whole = sums(in_name.bag, name_weights, len(batch.names))[queries.name[options.owner]]
    # A name that is all stop words, as "The Who" is, still matches its title.
    matched = np.where(is_own_name, np.maximum(whole, 3), matched)
    unmatched = whole - matched
    return {
        "words: rest of title in document": in_document / (missing + 1),
        "words: rest of title not in document": saturated(missing - in_document, 5),
        "words: rest of title adjacent": sums(
            option, weights * (queries.adjacent.weight_of(query, words) > 0), size
        )
        / (missing + 1),
        "name: weight shared with title": saturated(matched, 5),
        "name: weight not in title": saturated(np.maximum(unmatched, 0), 5),
    }


class _Ballot(NamedTuple):
    """The weight that voters give some entities, added up for each section and for each query."""

    by_section: Bags
    by_query: Bags


def _coherence(queries: Queries, options: Options, first_pass: Floats) -> Features:
    """How each option fits the likely entities of the section's other queries."""
    index, size = queries.index, len(options.owner)
    owner, entity, section = options.owner, options.entity, queries.section[options.owner]
    voters = np.flatnonzero(first_pass > MIN_VOTE)
    votes, sections = first_pass[voters], len(queries.batch.texts)
    others = sums(section[voters], votes, sections)[section] - sums(owner[voters], votes, len(queries))[owner]
    others = np.maximum(others, 0)

    def ballot(voter: Ints, items: Ints, weights: Floats) -> _Ballot:
        return _Ballot(
            Bags(sections, section[voter], items, weights), Bags(len(queries), owner[voter], items, weights)
        )

    def for_inlinks(given: _Ballot) -> Floats:
        """For each option, the weight that other queries' voters give the pages that link to it."""
        shared = given.by_section.overlap(section, index.inlinks, "entity", entity, INLINKS_COMPARED)
        own = given.by_query.weight_of(owner[shared.row], given.by_section.items[shared.in_bag])
        return np.maximum(sums(shared.row, given.by_section.weights[shared.in_bag] - own, size), 0)

    def for_itself(given: _Ballot, weights: Floats) -> Floats:
        """The same for the option's own entity, with these weights for the ballot's items."""
        everyone, own = (
            bags.weight_of(bag, entity, bags.added_up(weights))
            for bags, bag in zip(given, (section, owner), strict=True)
        )
        return np.maximum(everyone - own, 0)

    scale = 1 / np.sqrt(np.minimum(index.inlinks.lengths(entity), INLINKS_COMPARED) + 1)
    of_voter, places = index.inlinks.take(entity[voters], INLINKS_COMPARED)
    voter, voter_inlinks = voters[of_voter], index.inlinks["entity"].take(places)
    linking, named = (
        ballot(voter, voter_inlinks, (first_pass * scale)[voter]),
        ballot(voters, entity[voters], votes),
    )
    shared_inlinks = for_inlinks(linking) * scale
    direct_links = for_inlinks(named) + for_itself(linking, first_pass[voter])

    topics, each = index.entity_topics.take(entity[voters], axis=0).astype(np.float32), np.arange(len(voters))
    rest = weighted_sums(sections, section[voters], votes, topics, each)[queries.section]
    rest -= weighted_sums(len(queries), owner[voters], votes, topics, each)
    types = index.types.probabilities(entity)
    types_of_others = weighted_sums(sections, section[voters], votes, types, voters)[section]
    types_of_others -= weighted_sums(len(queries), owner[voters], votes, types, voters)[owner]
    return {
        "coherence: same type": np.einsum("ij,ij->i", types, types_of_others) / (others + 1),
        "coherence: linked with another": saturated(direct_links, 0.5),
        "coherence: other mentions": saturated(others, 4),
        "coherence: shared inlinks": np.log(shared_inlinks / (others + 1) + 0.002),
        "coherence: topic": topic_cosines(index, entity, owner, normalised(rest)) * (others > MIN_VOTE / 2),
        "coreference: named by another mention": np.minimum(for_itself(named, votes), 1),
    }
