"""Judge the capitals of each sentence."""

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Ints
from liel_assets.compute.compiling import kernel
from liel_assets.linking.mentions.words import Words
from liel_assets.store import usage
from liel_assets.store.vocabulary import CAPITALS
from liel_assets.text.characters import Codes

_NEVER_CAPITALISED, _ALWAYS_CAPITALISED = 0.06, 0.9  # shares of a word's uses within a sentence
_SHORT = 4  # words of a sentence, or letters of a word
_BRACKET = ord("(")
_COUNTS = (
    "text length lower_case long_lower_case inner_capitals odd_capitals odd_content lacking_capitals "
    "opens_in_lower_case all_caps no_acronyms long_words name_ends"
)
_SENTENCE = np.dtype(
    [(name, np.int32) for name in _COUNTS.split()] + [("is_headline", np.bool_), ("is_shouted", np.bool_)],
    align=True,
)


def doubtful_words(words: Words) -> Bools:
    """The words of headlines and of shouting, and the lower-case ones where names lack their capitals."""
    doubtful = np.zeros(len(words), np.bool_)
    arrays = doubtful, words.table, words.counts, words.texts.codes, words.starts, words.texts.words.offsets
    if _mark(*arrays, np.zeros(len(words), np.bool_), np.zeros(len(words) + 1, _SENTENCE)):
        # A few words that end as names do are a name, such as "Acme Widget Company" in a table's cell.
        ends_names = (words.place_rates[:, usage.LAST] > 0.2) & (words.usually_capitalised < 0.7)
        ends_name = (ends_names | words.is_suffix) & ~words.joined[1:]
        _mark(*arrays, ends_name, np.zeros(len(words) + 1, _SENTENCE))
    return doubtful


@kernel()
def _mark(
    doubtful: Bools,
    words: Array,
    counts: Array,
    codes: Codes,
    starts: Ints,
    offsets: Ints,
    ends_name: Bools,
    sentences: Array,
) -> bool:
    """Returns whether any headline is so short that `ends_name`, which is costly, could have mattered."""
    in_dateline, number, text = np.zeros(len(words) + 1), 0, 0
    for at in range(len(words)):
        word, share = words[at], words[at].usually_capitalised
        number += word.opens
        while at >= offsets[text + 1]:
            text += 1
        sentence, is_long = sentences[number], word.has_case & (word.letters > 1)
        is_lower, is_inner_capital = is_long & ~word.capitalised, is_long & word.starts_upper & ~word.opens
        is_common = (share < _NEVER_CAPITALISED) | (word.is_stop & (share < 0.5))
        lacks_capital = is_lower & (share > _ALWAYS_CAPITALISED)
        # The wiki knows such a word well, and hardly ever writes it in capitals.
        is_no_acronym = word.all_caps & (word.letters > 3) & (codes[starts[at] - 1] != _BRACKET)
        is_no_acronym &= counts[at, CAPITALS] + 0.2 < 0.1 * word.frequency * (share + 0.05)
        sentence.text = text
        sentence.length += is_long
        sentence.lower_case += is_lower
        sentence.long_lower_case += is_lower & ~word.is_stop & (word.letters > _SHORT)
        sentence.inner_capitals += is_inner_capital
        sentence.odd_capitals += is_inner_capital & is_common
        sentence.odd_content += is_inner_capital & is_common & ~word.is_stop
        sentence.lacking_capitals += lacks_capital
        follows_abbreviation = words[at - 1].is_abbreviation & (at > offsets[text])
        sentence.opens_in_lower_case += is_lower & word.opens & ~lacks_capital & ~follows_abbreviation
        sentence.all_caps += word.all_caps
        sentence.no_acronyms += is_no_acronym
        sentence.long_words += word.letters > _SHORT
        sentence.name_ends += ends_name[at]
        in_dateline[at] = is_no_acronym | (word.all_caps & word.is_joined & (in_dateline[at - 1] > 0))
        # "McDonald" and "iPhone" were written so on purpose, and a headline keeps its acronyms.
        doubtful[at] = word.starts_upper & ~word.all_caps & (word.count_capitals == 1) & (is_long | is_common)

    casualness, has_short_headline = np.zeros(len(offsets)), False
    for at in range(number + 1):
        sentence, length = sentences[at], sentences[at].length
        is_headline = ((sentence.odd_content > 0) | (sentence.odd_capitals > 1)) & (length >= 3)
        is_headline &= (sentence.long_lower_case == 0) & (2 * sentence.lower_case < length)
        has_short_headline |= is_headline & (length <= _SHORT)
        sentence.is_headline = is_headline & ((length > _SHORT) | (sentence.name_ends == 0))
        is_shouted = (sentence.all_caps == length) & (length >= 3)
        sentence.is_shouted = is_shouted & ((sentence.no_acronyms > 0) | (sentence.long_words >= 3))
        signs = sentence.lacking_capitals + sentence.opens_in_lower_case * (length > 1)
        casualness[sentence.text] += 5 * signs - sentence.inner_capitals * ~sentence.is_headline

    precedes_dateline = False
    for at in range(len(words) - 1, -1, -1):
        word, sentence = words[at], sentences[number]
        is_casual = (sentence.inner_capitals == 0) | (sentence.lacking_capitals > 0)
        is_casual &= (casualness[sentence.text] > 0) & ~word.capitalised
        is_dateline = (in_dateline[at] > 0) | (word.all_caps & precedes_dateline)
        doubtful[at] &= sentence.is_headline
        doubtful[at] |= is_dateline | (word.has_case & (is_casual | sentence.is_shouted))
        precedes_dateline, number = is_dateline & word.is_joined, number - word.opens
    return has_short_headline
