"""The spans of a text that may be mentions: the dictionary's names and runs of capitals, with their features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from liel_assets.arrays import Bools, Floats, Ints, offsets_of, pack, ranges, run_lengths
from liel_assets.linking.mentions.keyphrases import Keyphrases, keyphrases
from liel_assets.linking.mentions.spotting import MAX_NAME_WORDS, Spots, spot
from liel_assets.linking.models.network import Features, saturated
from liel_assets.linking.sections import NOT_HELD_OUT, Section
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.text import characters as chars
from liel_assets.text.texts import ALL_CAPS, CAPITALISED, OPENS_SENTENCE, Texts

_CASELESS_NAME_PROBABILITY = 0.05  # without case, a phrase that is linked less often than this is a concept
_MIN_LINK_PROBABILITY = 0.003  # of a lower-case phrase worth scoring


class Proposals(NamedTuple):
    """Spans that may be mentions, with positions in the joined texts."""

    section: Ints
    starts: Ints
    ends: Ints
    is_capitalised: Bools
    is_name: Bools
    features: Features


class _Words:
    """How each word of the texts is written, and how the wiki writes it."""

    def __init__(self, index: Index, texts: Texts, use_case: Bools) -> None:
        starts, ends, _ = texts.words
        tokens, words = texts.tokens, index.vocabulary.ids(texts.tokens)
        shown = use_case[texts.words.text]
        self.has_case = texts.has(chars.UPPER | chars.LOWER, starts) & shown
        self.capitalised, self.all_caps = (
            (tokens & CAPITALISED != 0) & shown,
            (tokens & ALL_CAPS != 0) & shown,
        )
        self.opens = tokens & OPENS_SENTENCE != 0
        self.is_number = (texts.codes[starts] >= ord("0")) & (texts.codes[starts] <= ord("9"))
        self.is_stop = index.vocabulary.weights.take(words) == 0
        self.rarity = index.vocabulary.weights.take(words)
        self.usually_capitalised = index.vocabulary.capitalised_shares(words) * self.has_case
        # Whether each word is joined to the one before by no more than a space, hyphen or apostrophe.
        gap = starts[1:] - ends[:-1]
        self.joined = np.append(False, (gap <= 1) & (texts.clauses[1:] == texts.clauses[:-1]))[: len(starts)]
        self.joined &= texts.codes[starts - 1] != ord(",")
        self.is_name = self.capitalised & (~self.opens | (self.usually_capitalised > 0.3))


def propose(index: Index, sections: Sequence[Section], use_case: Bools | None = None) -> Proposals:
    """Every plausible span of the sections. Training hides the case of some, to learn scripts that have none."""
    texts = Texts.of([section.text for section in sections])
    words = _Words(index, texts, np.ones(len(texts), np.bool_) if use_case is None else use_case)
    spots, is_run = _with_capitalised_runs(index, texts, words)
    phrases = keyphrases(index, texts, spots)
    section = texts.words.text[spots.first]
    is_held_out = np.array([each.held_out != NOT_HELD_OUT for each in sections])[section]
    hidden = (
        is_held_out & (phrases.links == 0) & (index.flags.take(phrases.entity) & marks.ONLY_HELD_OUT != 0)
    )
    known = (spots.row < len(index.names["keys"])) & ~hidden
    phrases = phrases._replace(
        link_probability=phrases.link_probability * known, is_title=phrases.is_title & known
    )

    first, last = spots.first, spots.first + spots.size - 1
    likely = (phrases.link_probability > _MIN_LINK_PROBABILITY) | (
        words.is_name[first] & ~words.is_stop[last]
    )
    kept = np.flatnonzero(is_run | (known & likely))
    first, last, phrases = first[kept], last[kept], phrases.take(kept)

    starts, ends = texts.words.starts[first], texts.words.ends[last]
    # "U.S." keeps its last full stop.
    ends = ends + ((texts.codes[ends] == ord(".")) & (texts.codes[ends - 2] == ord(".")) & (last > first))
    names_before = offsets_of(words.is_name)
    caseless = ~words.has_case[first] & ~words.is_number[first]
    is_capitalised = (words.capitalised[first] | words.is_number[first]) & (
        names_before[last + 1] > names_before[first]
    )
    is_name = np.where(caseless, phrases.link_probability > _CASELESS_NAME_PROBABILITY, is_capitalised)
    features = _features(words, first, last, phrases, known[kept])
    return Proposals(section[kept], starts, ends, is_capitalised, is_name, features)


def _with_capitalised_runs(index: Index, texts: Texts, words: _Words) -> tuple[Spots, Bools]:
    """The dictionary's spots, and each run of capitalised words, whole and without its first words."""
    spots = spot(texts, index.names)
    capitals = np.flatnonzero(words.capitalised)
    opens_run = ~(words.joined[capitals] & words.capitalised[capitals - 1])
    run_first = np.flatnonzero(opens_run)
    lengths = run_lengths(run_first, len(capitals))
    sizes = lengths.repeat(lengths) - ranges(0, lengths)
    short = sizes <= MAX_NAME_WORDS
    keys = np.r_[pack(spots.first, spots.size), pack(capitals[short], sizes[short])]
    keys, where, which = np.unique(keys, return_index=True, return_inverse=True)
    is_run = np.zeros(len(keys), np.bool_)
    is_run[which[len(spots.row) :]] = True
    rows = np.r_[spots.row, np.full(short.sum(), len(index.names.offsets))][where]
    return Spots(keys >> 32, keys & 0xFF, rows), is_run


def _features(words: _Words, first: Ints, last: Ints, phrases: Keyphrases, known: Bools) -> Features:
    size, after = last - first + 1, np.minimum(last + 1, len(words.joined) - 1)
    joined_before, joined_after = words.joined[first], words.joined[after] & (after > last)

    def share(flags: Bools) -> Floats:
        counts = offsets_of(flags)
        return (counts[last + 1] - counts[first]) / size

    features: Features = {
        "links: probability": phrases.link_probability,
        "links: log probability": np.log(phrases.link_probability + 0.001),
        "links: count": saturated(phrases.links, 3),
        "links: in dictionary": known,
        "links: is title": phrases.is_title,
        "shape: one word": size == 1,
        "shape: words": saturated(size, 2),
        "shape: punctuation inside": (share(~words.joined) * size - ~joined_before) > 0.5,
        "case: has case": words.has_case[first],
        "case: share capitalised": share(words.capitalised),
        "case: all capitals": words.all_caps[first],
        "case: opens sentence": words.opens[first],
    }
    for place, word, present in (
        ("first", first, True),
        ("last", last, True),
        ("before", first - 1, joined_before),
        ("after", after, joined_after),
    ):
        features |= {
            f"{place}: capitalised": words.capitalised[word] & present,
            f"{place}: like a name": words.is_name[word] & present,
            f"{place}: usually capitalised": words.usually_capitalised[word] * present,
            f"{place}: stop word": words.is_stop[word] & present,
            f"{place}: rarity": words.rarity[word] * present,
            f"{place}: number": words.is_number[word] & present,
        }
    return features | {"before: joined": joined_before, "after: joined": joined_after}
