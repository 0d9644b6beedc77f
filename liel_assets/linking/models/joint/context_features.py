"""The costlier evidence, computed only for each query's shortlist: words, topics and the other mentions.

An entity's own page only ever adds to the evidence of its links, so having a page is no feature by itself.
"""

import math
from functools import cache

import numpy as np

from liel_assets.compute.arrays import NO_LIMIT, Array, Floats, Ints, has_item, row_range
from liel_assets.compute.compiling import checked_helper, kernel
from liel_assets.compute.prefetching import prefetch, prefetch_ahead
from liel_assets.linking.batches.bags import FREE, place_in
from liel_assets.linking.batches.batch import own_page_masked
from liel_assets.linking.batches.windows import Windows, window_words
from liel_assets.linking.batches.word_bags import WordVectors, topic_cosines, topics_of, vectors_of
from liel_assets.linking.models.joint.coherence import COHERENCE_FEATURES, add_coherence
from liel_assets.linking.models.joint.options import Options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.network import blank_table, columns_of, named, record_of, saturated, values_of
from liel_assets.linking.models.similarity import cosines_of
from liel_assets.store.index_tables import IndexTables
from liel_assets.store.vocabulary import word_id
from liel_assets.text.characters import Codes

NEARBY_WORDS, ADJACENT_WORDS = 12, 2
MENTIONS_READ = 3  # the surroundings of a name's first few mentions stand for all
# The level of these shifts with the size of the wiki, so the gap to the best candidate is used.
_RELATIVE = tuple(
    f"{name}, against the best"
    for name in (
        *named("topic", "document", "nearby"),
        *named("words", "document", "nearby"),
        *named("coherence", "topic", "shared inlinks"),
    )
)
CONTEXT_FEATURES = (
    *_RELATIVE,
    *named("words", "document", "nearby"),
    *named("topic", "document", "nearby"),
    *named("words", "rest of title in document", "rest of title not in document", "rest of title adjacent"),
    *named("name", "weight shared with title", "weight not in title"),
    *COHERENCE_FEATURES,
)


def with_context(queries: Queries, options: Options, first_pass: Floats) -> Options:
    """The options with the features of the second pass. `first_pass` is their probability by the first network."""
    batch, index, (owner, entity, first) = queries.batch, queries.index.tables, options
    record, carried, relative = _second_record(first.dtype)
    table, section = blank_table(len(owner), record), queries.section.take(owner)
    options, values, windows = (
        Options(owner, entity, table),
        values_of(table),
        batch.windows(queries.of_mention),
    )
    _carry(values_of(first), values, carried)
    _by_words(*options, index, section, batch.held_out, queries.section_vectors, windows)
    names = queries.name, batch.names.tokens, batch.names.words.offsets
    _by_title_words(*options, index, section, *names, queries.section_vectors, windows)
    add_coherence(*options, index, section, first_pass)
    _against_the_best(values, relative, owner)
    return options


@cache
def _second_record(first: np.dtype) -> tuple[np.dtype, Ints, Ints]:
    """The features of both passes, the column of each of the first's, and the columns that are made relative."""
    names = {name.removesuffix(", against the best"): name for name in _RELATIVE}
    carried = tuple(names.get(name, name) for name in first.names or ())
    record = record_of(*dict.fromkeys(carried + CONTEXT_FEATURES))
    return record, columns_of(record, carried), columns_of(record, _RELATIVE)


@kernel()
def _carry(first: Floats, second: Floats, columns: Ints) -> None:
    for at in range(len(first)):
        for feature in range(len(columns)):
            second[at, np.uint64(columns[feature])] = first[at, feature]


@kernel()
def _against_the_best(values: Floats, columns: Ints, owner: Ints) -> None:
    """In these columns of `values` (options, features), subtract the highest value among each query's options."""
    for feature in columns:
        first, best = 0, -np.inf
        for at in range(len(owner)):
            best = max(best, np.float64(values[at, feature]))
            if at + 1 == len(owner) or owner[at + 1] != owner[at]:
                for each in range(first, at + 1):
                    values[each, feature] -= best
                first, best = at + 1, -np.inf


@kernel()
def _by_words(
    owner: Ints,
    entity: Ints,
    table: Array,
    index: IndexTables,
    section: Ints,
    held_out: Ints,
    document: WordVectors,
    windows: Windows,
) -> None:
    """The words and topics of the section, and those near the query, against the entity's."""
    nearby = vectors_of(index, *window_words(index, windows, np.int64(NEARBY_WORDS), np.int64(MENTIONS_READ)))
    pages, entities, weights = np.empty(len(entity), np.int64), len(index.flags), index.vocabulary.weights
    for at in range(len(entity)):
        pages[at] = own_page_masked(entity[at], held_out[section[at]], entities)
    around_links = cosines_of(index.link_contexts, entity, weights, document, section, nearby, owner)
    on_page = cosines_of(index.page_terms, pages, weights, document, section, nearby, owner)
    topic = topic_cosines(index, topics_of(index, nearby), owner, entity)
    for at in range(len(table)):
        row = table[at]
        row["words: document, against the best"] = math.sqrt(max(around_links[0, at], on_page[0, at]))
        row["words: nearby, against the best"] = math.sqrt(max(around_links[1, at], on_page[1, at]))
        row["topic: nearby, against the best"] = row["topic: nearby"] = topic[at]
        row["words: document"] = row["words: document, against the best"]
        row["words: nearby"] = row["words: nearby, against the best"]
        row["topic: document"] = row["topic: document, against the best"]


@kernel(boundscheck=True)
def _by_title_words(
    owner: Ints,
    entity: Ints,
    table: Array,
    index: IndexTables,
    section: Ints,
    names: Ints,
    name_tokens: Codes,
    name_offsets: Ints,
    in_section: WordVectors,
    windows: Windows,
) -> None:
    """Whether the text has the words of the title that the mention lacks, as in "Lincoln ... Nebraska".

    `section` is by option, and `names` by query.
    """
    beside = vectors_of(
        index, *window_words(index, windows, np.int64(ADJACENT_WORDS), np.int64(MENTIONS_READ))
    )
    vocabulary = index.vocabulary
    weights, name_words = vocabulary.weights, np.empty(len(name_tokens), np.int64)
    for at in range(len(name_tokens)):
        name_words[at] = word_id(vocabulary, name_tokens[at])
    in_titles, title_words = _title_words(index, entity, table)
    whole = 0.0
    for at in range(len(table)):
        row, query = table[at], owner[at]
        first, end = name_offsets[names[query]], name_offsets[names[query] + 1]
        if at == 0 or query != owner[at - 1]:
            whole = 0.0
            for own in range(first, end):
                whole += weights[name_words[own]] * ~has_item(name_words, first, own, name_words[own])
        is_own_name = row["name: is title or redirect"] > 0
        matched = missing = found = adjacent = 0.0
        for place in range(in_titles[at], in_titles[at + 1]):
            prefetch_ahead(weights, title_words, place)
            word = title_words[place]
            if has_item(name_words, first, end, word):
                matched += weights[word]
            else:
                missing += weights[word]
                found += weights[word] * (place_in(in_section, section[at], word) != FREE)
                is_adjacent = place_in(beside, query, word) != FREE
                adjacent += weights[word] * is_adjacent
        # A name that is all stop words, as "The Who" is, still matches its title.
        matched = max(whole, 3.0) if is_own_name else matched
        row["words: rest of title in document"] = found / (missing + 1)
        row["words: rest of title not in document"] = saturated(missing - found, 5.0)
        row["words: rest of title adjacent"] = adjacent / (missing + 1)
        row["name: weight shared with title"] = saturated(matched, 5.0)
        row["name: weight not in title"] = saturated(max(whole - matched, 0.0), 5.0)


@checked_helper
def _title_words(index: IndexTables, entity: Ints, table: Array) -> tuple[Ints, Ints]:
    """Offsets for each option, and the words of its title unless that is as good as its name.

    Each loop reads one table, and so waits for many of its rows at once.
    """
    (title_offsets, tokens), vocabulary = index.title_words, index.vocabulary
    starts, offsets = np.empty(len(entity), np.int64), np.zeros(len(entity) + 1, np.int64)
    for at in range(len(entity)):
        limit = np.int64(NO_LIMIT * (table[at]["name: is title or redirect"] == 0))
        starts[at], stop = row_range(title_offsets, entity[at], limit)
        offsets[at + 1] = offsets[at] + max(stop - starts[at], 0)
        prefetch(tokens, starts[at])
    words = np.empty(offsets[-1], np.int64)
    for at in range(len(entity)):
        for place in range(offsets[at], offsets[at + 1]):
            words[place] = tokens[starts[at] + place - offsets[at]]
    for place in range(len(words)):
        words[place] = word_id(vocabulary, np.uint32(words[place]))
    return offsets, words
