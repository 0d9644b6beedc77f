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
    top_of_each,
    wide,
)
from liel_assets.compiling import helper, kernel
from liel_assets.store.index import Index
from liel_assets.store.rows import Rows
from liel_assets.text.affixes import Edge, affix_keys, longest_affixes, split_word, wildcard_keys
from liel_assets.text.hashing import Keys, concatenated, scramble, shifts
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


def base_names(index: Index, texts: Texts, first: Ints, size: Ints) -> Bases:
    """The likeliest name in the dictionary, if any, that each run of words is a variant of."""
    size = size * (size <= MAX_WORDS)
    words = distinct(ranges(first, size))
    readings = _readings(index, texts, words)
    columns = readings["raw"], shifts(readings["length"]), readings["probability"]
    run, raw, probability, opening, closing = _spellings(
        readings.offsets, *columns, words.searchsorted(first), wide(size)
    )
    rows, is_name = find(index.names["keys"], scramble(raw))
    found = is_name.nonzero()[0]
    links = index.names["count"].take(index.names.offsets.take(rows[found]))
    best = found[best_of_each(run[found], probability[found] * np.sqrt(links + 1))]
    before, after = readings["before"][opening[best]], readings["after"][closing[best]]
    return Bases(run[best], rows[best], probability[best], before, after)


@kernel()
def _spellings(
    offsets: Ints, raws: Keys, shifts: Keys, probabilities: Floats, first: Ints, size: Ints
) -> tuple[Ints, Keys, Floats, Ints, Ints]:
    """Every likely way to choose a reading for each word of a run, other than the run as it stands.

    Returns the run, the raw hash and the probability of each, and the readings of its opening and closing words.
    """
    most, count = 0, 0
    for run in range(len(first)):
        most += _ways(offsets, first[run], size[run])
    runs, opening, closing = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    raw, probability = np.empty(most, np.uint64), np.empty(most, np.float64)
    for run in range(len(first)):
        for way in range(_ways(offsets, first[run], size[run])):
            runs[count], raw[count], probability[count], rest = run, 0, 1, way
            # A way is a number with a digit for each word, which is read from the last.
            last = first[run] + size[run] - 1
            for word in range(last, first[run] - 1, -1):
                choices = offsets[word + 1] - offsets[word]
                reading, rest = offsets[word] + rest % choices, rest // choices
                raw[count] = raws[reading] + raw[count] * shifts[reading]
                probability[count] *= probabilities[reading]
                opening[count] = reading
                if word == last:
                    closing[count] = reading
            count += probability[count] < 1 and (size[run] == 1 or probability[count] >= MIN_PROBABILITY)
    return runs[:count], raw[:count], probability[:count], opening[:count], closing[:count]


@helper
def _ways(offsets: Ints, first: int, size: int) -> int:
    ways = 1
    for word in range(first, first + size):
        ways *= offsets[word + 1] - offsets[word]
    return ways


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
