"""The costlier evidence, computed only for each query's shortlist: words, topics and the other mentions.

An entity's own page only ever adds to the evidence of its links, so having a page is no feature by itself.
"""

import numpy as np

from liel_assets.compute.arrays import NO_LIMIT, Array, Floats, Ints, row_range
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.prefetching import prefetch
from liel_assets.linking.batches.bags import FREE, place_in
from liel_assets.linking.models.joint.coherence import COHERENCE_FEATURES, add_coherence
from liel_assets.linking.models.joint.name_features import NAME_FEATURES, OPTIONS_AHEAD
from liel_assets.linking.models.joint.options import Options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.network import named, record_of, saturated, values_of
from liel_assets.linking.models.similarity import cosines
from liel_assets.text.characters import Codes

# The level of these shifts with the size of the wiki, so the gap to the best candidate is used.
# The first takes the place of the first pass's last feature.
_RELATIVE = (
    *named("topic", "document", "nearby"),
    *named("words", "document", "nearby"),
    *named("coherence", "topic", "shared inlinks"),
)
_FIRST_RELATIVE, _RELATIVES = len(NAME_FEATURES) - 1, len(_RELATIVE)
_RECORD = record_of(
    *NAME_FEATURES[:-1],
    *(f"{name}, against the best" for name in _RELATIVE),
    *named("words", "document", "nearby"),
    *named("words", "rest of title in document", "rest of title not in document", "rest of title adjacent"),
    *named("name", "weight shared with title", "weight not in title"),
    *COHERENCE_FEATURES,
)


def with_context(queries: Queries, options: Options, first_pass: Floats) -> Options:
    """The options with the features of the second pass. `first_pass` is their probability by the first network."""
    owner, entity, table = options.owner, options.entity, np.empty(len(options.owner), _RECORD)
    values, section, topics = values_of(table), queries.section.take(owner), queries.index.topics_of(entity)
    values[:, : len(NAME_FEATURES)] = values_of(options.table)
    options = Options(owner, entity, table)
    _add_words(queries, options, section)
    _add_title_words(queries, options, section)
    add_coherence(queries, options, section, topics, first_pass)
    table["topic: nearby, against the best"] = queries.nearby.topic_cosines(owner, topics)
    _against_the_best(values, owner)
    return options


@kernel()
def _against_the_best(values: Floats, owner: Ints) -> None:
    for feature in range(_FIRST_RELATIVE, _FIRST_RELATIVE + _RELATIVES):
        first, best = 0, -np.inf
        for at in range(len(owner)):
            best = max(best, np.float64(values[at, feature]))
            if at + 1 == len(owner) or owner[at + 1] != owner[at]:
                for each in range(first, at + 1):
                    values[each, feature] -= best
                first, best = at + 1, -np.inf


def _add_words(queries: Queries, options: Options, section: Ints) -> None:
    index, batch, (owner, entity, table) = queries.index, queries.batch, options
    sides = (batch.section_bags, section), (queries.nearby, owner)
    around_links = cosines(index, index.link_contexts, entity, *sides)
    on_page = cosines(index, index.page_terms, batch.own_page_masked(entity, section), *sides)
    document, nearby = np.sqrt(np.maximum(around_links, on_page))
    table["words: document"] = table["words: document, against the best"] = document
    table["words: nearby"] = table["words: nearby, against the best"] = nearby


def _add_title_words(queries: Queries, options: Options, section: Ints) -> None:
    index, batch, vocabulary = queries.index, queries.batch, queries.index.vocabulary
    wiki = index.title_words.offsets, index.title_words["token"], vocabulary.numbers, vocabulary.weights
    names = queries.name, vocabulary.ids(batch.names.tokens), batch.names.words.offsets
    bags = *batch.section_bags.table, *queries.adjacent.table
    _by_title_words(
        options.table, options.owner, options.entity, section, vocabulary.bits, *wiki, *names, *bags
    )


@kernel(boundscheck=True)
def _by_title_words(
    table: Array,
    owner: Ints,
    entity: Ints,
    section: Ints,
    bits: int,
    title_offsets: Ints,
    title_tokens: Codes,
    numbers: Ints,
    weights: Floats,
    names: Ints,
    name_words: Ints,
    name_offsets: Ints,
    offsets: Ints,
    items: Ints,
    slots: Ints,
    adjacent_offsets: Ints,
    adjacent_items: Ints,
    adjacent_slots: Ints,
) -> None:
    """Whether the text has the words of the title that the mention lacks, as in "Lincoln ... Nebraska"."""
    whole = 0.0
    for at in range(len(table)):
        row, query = table[at], owner[at]
        # A title's offset must have arrived before its words can be asked for.
        prefetch(title_offsets, entity[min(at + 2 * OPTIONS_AHEAD, len(table) - 1)])
        coming = entity[min(at + OPTIONS_AHEAD, len(table) - 1)]
        prefetch(title_tokens, row_range(title_offsets, coming, np.int64(NO_LIMIT))[0])
        first, end = name_offsets[names[query]], name_offsets[names[query] + 1]
        if at == 0 or query != owner[at - 1]:
            whole = 0.0
            for own in range(first, end):
                whole += weights[name_words[own]] * ~_is_among(
                    np.int64(name_words[own]), name_words, first, own
                )
        is_own_name = row["name: is title or redirect"] > 0
        matched = missing = found = adjacent = 0.0
        start, stop = row_range(title_offsets, entity[at], np.int64(0 if is_own_name else NO_LIMIT))
        for place in range(start, stop):
            word = np.int64(numbers[title_tokens[place] >> 32 - bits])
            if _is_among(word, name_words, first, end):
                matched += weights[word]
            else:
                missing += weights[word]
                found += weights[word] * (place_in(offsets, items, slots, section[at], word) != FREE)
                is_adjacent = place_in(adjacent_offsets, adjacent_items, adjacent_slots, query, word) != FREE
                adjacent += weights[word] * is_adjacent
        # A name that is all stop words, as "The Who" is, still matches its title.
        matched = max(whole, 3.0) if is_own_name else matched
        row["words: rest of title in document"] = found / (missing + 1)
        row["words: rest of title not in document"] = saturated(missing - found, 5.0)
        row["words: rest of title adjacent"] = adjacent / (missing + 1)
        row["name: weight shared with title"] = saturated(matched, 5.0)
        row["name: weight not in title"] = saturated(max(whole - matched, 0.0), 5.0)


@helper
def _is_among(word: np.int64, words: Ints, first: int, end: int) -> bool:
    found = False
    for at in range(first, end):
        found |= words[at] == word
    return found
