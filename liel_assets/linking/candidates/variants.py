"""The dictionary's name behind an inflected, affixed or respelt one, by the rules that the build learnt."""

from typing import NamedTuple

import numpy as np

from liel_assets.arrays import (
    Array,
    Floats,
    Ints,
    best_of_each,
    distinct,
    find,
    offsets_of,
    ranges,
    rows_at,
    top_of_each,
)
from liel_assets.store.index import Index
from liel_assets.store.rows import Rows
from liel_assets.text.affixes import Edge, affix_keys, longest_affixes, split_word, wildcard_keys
from liel_assets.text.hashing import Keys, concatenated, scramble
from liel_assets.text.texts import Texts, tokens_of

MAX_WORDS = 4
READINGS_OF_A_WORD = 3
MIN_PROBABILITY = 0.001  # of all the changes to a name together
_EDGES = np.array([Edge.END, Edge.START])


class Bases(NamedTuple):
    """Runs of words that vary a name: which `run`, the name's `row`, and the letters that lie outside the name."""

    run: Ints
    row: Ints
    probability: Floats
    letters_before: Ints
    letters_after: Ints


class _Spelt(NamedTuple):
    """Ways to read the first few words of runs, with the readings of the `opening` word and of the `latest`."""

    run: Ints
    raw: Keys
    length: Ints
    probability: Floats
    opening: Ints
    latest: Ints


def base_names(index: Index, texts: Texts, first: Ints, size: Ints) -> Bases:
    """The likeliest name in the dictionary, if any, that each run of words is a variant of."""
    short = np.flatnonzero((size > 0) & (size <= MAX_WORDS))
    words = distinct(ranges(first[short], size[short]))
    readings, first = _readings(index, texts, words), words.searchsorted(first)
    run, places = readings.take(first[short])
    raw, length, probability = (readings[name][places] for name in ("raw", "length", "probability"))
    spelt = _Spelt(short[run], raw, length, probability, places, places)
    whole = []
    for read in range(1, MAX_WORDS + 1):
        goes_on = size[spelt.run] > read
        whole.append(rows_at(spelt, np.flatnonzero(~goes_on & (spelt.probability < 1))))
        if not goes_on.any():
            break
        spelt = rows_at(spelt, np.flatnonzero(goes_on))
        spelt = _with_next_word(spelt, readings, first[spelt.run] + read)
    spelt = _Spelt(*map(np.concatenate, zip(*whole, strict=True)))
    rows, is_name = find(index.names["keys"], scramble(spelt.raw))
    found = np.flatnonzero(is_name)
    links = index.names["count"].take(index.names.offsets.take(rows[found]))
    best = found[best_of_each(spelt.run[found], spelt.probability[found] * np.sqrt(links + 1))]
    run, _, _, probability, opening, closing = rows_at(spelt, best)
    return Bases(run, rows[best], probability, readings["before"][opening], readings["after"][closing])


def _with_next_word(spelt: _Spelt, readings: Rows, words: Ints) -> _Spelt:
    way, places = readings.take(words)
    run, raw, length, probability, opening, _ = rows_at(spelt, way)
    raw, probability = (
        concatenated(raw, length, readings["raw"][places]),
        probability * readings["probability"][places],
    )
    longer = _Spelt(run, raw, length + readings["length"][places], probability, opening, places)
    return rows_at(longer, np.flatnonzero(probability >= MIN_PROBABILITY))


def _readings(index: Index, texts: Texts, words: Ints) -> Rows:
    """For each word, itself and the likeliest other words of the wiki that it may stand for."""
    starts, ends = (column.take(words) for column in texts.word_letters)
    itself, whole, longest = (
        np.arange(len(words)),
        texts.letter_keys.raw(starts, ends),
        longest_affixes(texts, words),
    )
    at_both_edges = np.concatenate([longest, longest])
    word: Array = np.concatenate([itself, itself]).repeat(at_both_edges)
    dropped: Array = ranges(1, at_both_edges)
    edge: Array = _EDGES.repeat(len(word) // 2)
    affix, stem = split_word(texts, words[word], dropped, edge)
    keys = [affix_keys(affix, edge), wildcard_keys(dropped, edge), affix_keys(whole, Edge.WHOLE)]
    rules = index.variants
    asked, rule = rules.take(rules.rows_of(np.concatenate(keys)))
    word, dropped, edge, stem = (
        np.concatenate(columns)[asked]
        for columns in (
            [word, word, itself],
            [dropped, dropped, ends - starts],
            [edge, edge, itself * 0],
            [stem, stem, whole * 0],
        )
    )
    kept_letters, added, at_end = (ends - starts)[word] - dropped, rules["length"][rule], edge == Edge.END
    raw: Keys = np.where(
        at_end,
        concatenated(stem, kept_letters, rules["raw"][rule]),
        concatenated(rules["raw"][rule], added, stem),
    )
    # A respelling is sure, but must not tie with the word as it stands.
    probability = np.minimum(rules["probability"][rule], 0.9)
    frequency = index.vocabulary.frequencies(index.vocabulary.ids(tokens_of(scramble(raw))))
    kept = top_of_each(word, probability * (frequency + 0.01) / (frequency + 2), READINGS_OF_A_WORD)
    outside, none = dropped * rules["is_outside"][rule], np.zeros(len(words), np.int64)
    columns = {
        "raw": (whole, raw),
        "length": (ends - starts, kept_letters + added),
        "probability": (none + 1.0, probability),
        "before": (none, outside * ~at_end),
        "after": (none, outside * at_end),
    }
    owner = np.concatenate([itself, word[kept]])
    order = owner.argsort(kind="stable")
    return Rows(
        offsets_of(np.bincount(owner)),
        **{name: np.concatenate([own, others[kept]])[order] for name, (own, others) in columns.items()},
    )
