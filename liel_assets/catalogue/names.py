"""Read a catalogue's names into columns: for each name, for each of its words, and for each distinct term."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.index import (
    CAPITALS,
    COMPANY,
    CORE,
    LOWER_CASE,
    MAIN,
    SENTENCE_CASE,
    START,
    Arrays,
)
from liel_assets.catalogue.language import commonest_words, word_shares
from liel_assets.catalogue.short_names import short_names
from liel_assets.catalogue.spelling import can_vary
from liel_assets.catalogue.terms import Terms, bags
from liel_assets.compute.arrays import Bools, Ints, chunk_bounds, offsets_of, range_sums, ranges
from liel_assets.compute.grouping import grouped
from liel_assets.store.index import Index
from liel_assets.text.characters import normalised
from liel_assets.text.hashing import Keys

CHARACTERS_AT_ONCE = 2**18


class NameColumns(NamedTuple):
    """A name is `size` words from `first`, of the text `source`. Short names share the words of the whole one."""

    names: Arrays
    words: Arrays
    terms: Arrays


def in_chunks(texts: Sequence[str]) -> Iterator[tuple[int, Terms]]:
    """The words of the texts, a chunk at a time, with the place of each chunk's first text."""
    sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
    for first, stop in chunk_bounds(sizes, CHARACTERS_AT_ONCE) or [(0, 0)]:
        # A text's ligatures, curly quotes and loose accents are settled in its view, so those of names must be too.
        plain = [text if text.isascii() else _settled(text) for text in texts[first:stop]]
        yield first, Terms.of(plain)


def _settled(text: str) -> str:
    return normalised("NFKC", text.replace("™", "").replace("’", "'"))


def joined_columns(chunks: Sequence[Arrays]) -> Arrays:
    return {column: np.concatenate([chunk[column] for chunk in chunks]) for column in chunks[0]}


def function_words(lang: str) -> Keys:
    """The sorted keys of a language's commonest words. A letter or an ideograph by itself is never one."""
    terms = Terms.of(commonest_words(lang))
    return np.unique(terms.keys[(terms.sizes > 1) & (terms.keys == terms.stems)])


def read_names(texts: Sequence[str], flags: Ints, slight: Keys, lang: str, wiki: Index | None) -> NameColumns:
    """`flags` say where each text comes from, and `slight` are the language's `function_words`."""
    names, words, terms, read, described = [], [], [], 0, 0
    for first, chunk in in_chunks(texts):
        is_content = chunk.is_content(slight)
        names.append(_describe_names(chunk, is_content, flags[first : first + len(chunk.texts)]))
        for column, shift in (("source", first), ("first", read), ("body_end", read)):
            names[-1][column] += shift
        new, term = grouped(chunk.keys)
        words.append({"term": described + term, "context": chunk.context_keys, "is_content": is_content})
        terms.append(_describe_terms(chunk, new, lang, wiki))
        read, described = read + len(chunk), described + len(new)
    all_words, all_terms = joined_columns(words), joined_columns(terms)
    kept, term = grouped(all_terms["key"])
    all_words["term"] = term.astype(np.int32).take(all_words["term"])
    return NameColumns(joined_columns(names), all_words, _only(all_terms, kept))


def _describe_names(terms: Terms, is_content: Bools, flags: Ints) -> Arrays:
    """The texts that have any words, and then their short names."""
    whole = np.flatnonzero(np.diff(terms.offsets))
    short = short_names(terms, is_content, with_starts=(flags & MAIN) != 0)
    first = np.concatenate([terms.offsets.take(whole), short.first])
    stop = np.concatenate([terms.offsets.take(whole + 1), short.stop])
    source = terms.owner.take(first)
    capitals = terms.characters(terms.capitals_before, first, stop)
    lower_case = terms.characters(terms.lower_case_before, first, stop)
    is_company = np.zeros(len(flags), np.bool_)
    is_company[terms.owner.take(short.first[short.is_company])] = True
    flags = flags.take(source) | is_company.take(source) * COMPANY | (capitals > lower_case) * CAPITALS
    flags |= ((capitals == 0) & (lower_case > 0)) * LOWER_CASE
    body_end = terms.offsets[1:].copy()
    body_end[terms.owner.take(short.first)] = short.body_end
    flags |= (terms.is_lower & is_content).take(np.minimum(stop, body_end.take(source)) - 1) * SENTENCE_CASE
    flags[len(whole) :] |= np.where(short.is_core, CORE, START)
    numbers = terms.numbers(first, stop)
    return {
        "source": source,
        "first": first,
        "size": (stop - first).astype(np.int32),
        "body_end": np.concatenate([stop[: len(whole)], np.maximum(short.body_end, short.stop)]),
        "flags": flags.astype(np.uint8),
        "letters": terms.letters(first, stop),
        "numbers": numbers,
        "bag": bags(terms.keys, is_content, first, stop) + numbers,
        "has_code": range_sums(terms.is_code, first, stop) > 0,
        "initials": terms.initials(first, stop).astype(np.int32),
        "stops": np.minimum(terms.characters(terms.stops_before, first, stop), 255).astype(np.uint8),
        "commas": np.minimum(terms.characters(terms.commas_before, first, stop), 255).astype(np.uint8),
    }


def _describe_terms(terms: Terms, new: Ints, lang: str, wiki: Index | None) -> Arrays:
    """For the `new` words, one for each term. `whole` is the key of that word with its ending."""
    letters, sizes = terms.spelling(new)
    tokens = terms.texts.tokens.take(terms.segment.take(new))
    return {
        "key": terms.keys.take(new),
        "whole": terms.letters(new, new + 1),
        "letters": letters,
        "size": sizes,
        "is_number": terms.is_number.take(new),
        "varies": can_vary(sizes, terms.has_digit.take(new)),
        "share": word_shares(tokens, np.zeros(len(new), np.int64), [lang], wiki)
        * ~terms.is_ideograph.take(new),
    }


def _only(terms: Arrays, kept: Ints) -> Arrays:
    sizes = terms["size"].take(kept)
    letters = terms["letters"].take(ranges(offsets_of(terms["size"]).take(kept), sizes))
    columns = {column: values.take(kept) for column, values in terms.items() if column != "letters"}
    return columns | {"letters": letters, "first": offsets_of(sizes)[:-1]}
