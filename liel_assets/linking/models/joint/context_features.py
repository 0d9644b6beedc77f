"""The costlier evidence, computed only for each query's shortlist: words, topics and the other mentions.

An entity's own page only ever adds to the evidence of its links, so having a page is no feature by itself.
"""

from functools import cache

import numpy as np

from liel_assets.compute.arrays import NO_LIMIT, Floats, Ints, row_range
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.prefetching import prefetch
from liel_assets.linking.batches.bags import FREE, BagTable, place_in
from liel_assets.linking.models.joint.coherence import COHERENCE_FEATURES, add_coherence
from liel_assets.linking.models.joint.name_features import OPTIONS_AHEAD
from liel_assets.linking.models.joint.options import Options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.network import blank_table, columns_of, named, record_of, saturated, values_of
from liel_assets.linking.models.similarity import cosines
from liel_assets.store.rows import Ragged
from liel_assets.store.vocabulary import WordTables, word_id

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
    owner, entity = options.owner, options.entity
    record, carried = _second_record(options.table.dtype)
    table = blank_table(len(owner), record)
    values, section, topics = values_of(table), queries.section.take(owner), queries.index.topics_of(entity)
    values[:, carried] = values_of(options.table)
    options = Options(owner, entity, table)
    _add_words(queries, options, section)
    _add_title_words(queries, options, section)
    add_coherence(queries, options, section, topics, first_pass)
    table["topic: nearby, against the best"] = queries.nearby.topic_cosines(owner, topics)
    table["topic: document"] = table["topic: document, against the best"]
    table["topic: nearby"] = table["topic: nearby, against the best"]
    _against_the_best(values, columns_of(record, _RELATIVE), owner)
    return options


@cache
def _second_record(first: np.dtype) -> tuple[np.dtype, Ints]:
    """The features of both passes, and the column of each of the first's. One that is made relative is not kept."""
    names = {name.removesuffix(", against the best"): name for name in _RELATIVE}
    carried = tuple(names.get(name, name) for name in first.names or ())
    record = record_of(*dict.fromkeys(carried + CONTEXT_FEATURES))
    return record, columns_of(record, carried)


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
    _by_title_words(
        options,
        section,
        queries.name,
        words_of_names=Ragged(batch.names.words.offsets, vocabulary.ids(batch.names.tokens)),
        titles=index.title_words.ragged("token"),
        vocabulary=vocabulary.tables,
        in_section=batch.section_bags.table,
        beside=queries.adjacent.table,
    )


@kernel(boundscheck=True)
def _by_title_words(
    options: Options,
    section: Ints,
    names: Ints,
    words_of_names: Ragged,
    titles: Ragged,
    vocabulary: WordTables,
    in_section: BagTable,
    beside: BagTable,
) -> None:
    """Whether the text has the words of the title that the mention lacks, as in "Lincoln ... Nebraska".

    `section` is by option, and `names` and the bags of `beside` are by query.
    """
    owner, entity, table = options
    name_offsets, name_words = words_of_names
    title_offsets, title_tokens = titles
    weights = vocabulary.weights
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
            word = word_id(vocabulary, title_tokens[place])
            if _is_among(word, name_words, first, end):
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


@helper
def _is_among(word: np.int64, words: Ints, first: int, end: int) -> bool:
    """Whether `words[first:end]` has the word."""
    found = False
    for at in range(first, end):
        found |= words[at] == word
    return found
