"""Judge the capitals of each sentence."""

from typing import Any

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Floats, Ints
from liel_assets.compute.compiling import helper, kernel
from liel_assets.linking.mentions.words import Words, place_rate
from liel_assets.store import usage
from liel_assets.store.index_tables import IndexTables
from liel_assets.text.characters import Codes

_NEVER_CAPITALISED, _ALWAYS_CAPITALISED = 0.06, 0.9  # shares of a word's uses within a sentence
_SHORT = 4  # words of a sentence, or letters of a word
_BRACKET = ord("(")
# How many of a sentence's words are of each kind.
_COUNTS = (
    "length",
    "lower_case",
    "long_lower_case",
    "inner_capitals",
    "odd_capitals",  # on a word that seldom has one
    "odd_content",  # the same, but not on a stop word
    "lacking_capitals",  # in lower case, though it nearly always has a capital
    "opens_in_lower_case",
    "all_caps",
    "shouted",
    "long_words",
)
_SENTENCE = np.dtype(
    [(name, np.int32) for name in ("text", *_COUNTS)] + [("is_headline", np.bool_)], align=True
)


def doubtful_words(words: Words) -> Ints:
    """The words of headlines and of shouting, and the lower-case ones where names lack their capitals."""
    sentences, sentence_of, is_shouted = _sentences(
        words.table, words.index.tables, words.texts.codes, words.starts
    )
    return _doubtful(words.table, is_shouted, sentence_of, sentences, len(words.texts))


@kernel()
def _sentences(words: Array, index: IndexTables, codes: Codes, starts: Ints) -> tuple[Array, Ints, Bools]:
    """A `_SENTENCE` for each sentence, and for each word its sentence and whether it is shouted."""
    sentences = np.zeros(len(words) + 1, _SENTENCE)
    sentence_of, is_shouted = np.empty(len(words), np.int64), np.empty(len(words), np.bool_)
    number, used = 0, index.usage
    for at in range(len(words)):
        word = words[at]
        number += word.opens
        sentence_of[at] = number
        sentences[number].text = word.text
        is_shouted[at] = _is_no_acronym(word) & (codes[starts[at] - 1] != _BRACKET)
        follows_abbreviation = at > 0 and words[at - 1].is_abbreviation and words[at - 1].text == word.text
        _count(sentences[number], word, is_shouted[at], follows_abbreviation)
    for at in range(number + 1):
        sentences[at].is_headline = _is_headline(sentences[at])
    for at in range(len(words)):
        # A few words that end as names do are a name, such as "Acme Widget Company" in a table's cell.
        word, sentence = words[at], sentences[sentence_of[at]]
        if (
            sentence.is_headline
            and sentence.length <= _SHORT
            and not (at + 1 < len(words) and words[at + 1].is_joined)
        ):
            ends_names = (place_rate(used, word, np.int64(usage.LAST)) > 0.2) & (
                word.usually_capitalised < 0.7
            )
            sentence.is_headline = not (ends_names or word.is_suffix)
    return sentences[: number + 1], sentence_of, is_shouted


@helper
def _is_no_acronym(word: Any) -> Any:
    """In capitals, though the wiki knows the word well and hardly ever writes it so."""
    is_rare_so = word.uses_in_capitals + 0.2 < 0.1 * word.frequency * (word.usually_capitalised + 0.05)
    return word.all_caps & (word.letters > 3) & is_rare_so


@helper
def _is_common(word: Any) -> Any:
    """Whether a capital on the word is odd."""
    return (word.usually_capitalised < _NEVER_CAPITALISED) | (word.is_stop & (word.usually_capitalised < 0.5))


@helper
def _count(sentence: Any, word: Any, is_shouted: bool, follows_abbreviation: bool) -> None:
    """Add a word to its sentence's counts."""
    is_long = word.has_case & (word.letters > 1)
    is_lower = is_long & ~word.capitalised
    is_inner_capital = is_long & word.starts_upper & ~word.opens
    is_odd = is_inner_capital & _is_common(word)
    lacks_capital = is_lower & (word.usually_capitalised > _ALWAYS_CAPITALISED)
    sentence.length += is_long
    sentence.lower_case += is_lower
    sentence.long_lower_case += is_lower & ~word.is_stop & (word.letters > _SHORT)
    sentence.inner_capitals += is_inner_capital
    sentence.odd_capitals += is_odd
    sentence.odd_content += is_odd & ~word.is_stop
    sentence.lacking_capitals += lacks_capital
    sentence.opens_in_lower_case += is_lower & word.opens & ~lacks_capital & ~follows_abbreviation
    sentence.all_caps += word.all_caps
    sentence.shouted += is_shouted
    sentence.long_words += word.letters > _SHORT


@helper
def _is_headline(sentence: Any) -> Any:
    """Capitals on common words, and lower case only on a few short ones."""
    has_odd_capitals = (sentence.odd_content > 0) | (sentence.odd_capitals > 1)
    is_mostly_capitalised = (sentence.long_lower_case == 0) & (2 * sentence.lower_case < sentence.length)
    return has_odd_capitals & is_mostly_capitalised & (sentence.length >= 3)


@kernel()
def _doubtful(words: Array, is_shouted: Bools, sentence_of: Ints, sentences: Array, texts: int) -> Ints:
    """The words whose case is in doubt, given what `_sentences` found in this many texts."""
    doubtful, casualness = _datelines(words, is_shouted), _casualness(sentences, texts)
    chosen, count = np.empty(len(words), np.int64), 0
    for at in range(len(words)):
        word, sentence = words[at], sentences[sentence_of[at]]
        is_casual = (sentence.inner_capitals == 0) | (sentence.lacking_capitals > 0)
        is_casual &= (casualness[sentence.text] > 0) & ~word.capitalised
        # "McDonald" and "iPhone" were written so on purpose, and a headline keeps its acronyms.
        is_title_case = word.starts_upper & ~word.all_caps & (word.count_capitals == 1)
        is_title_case &= (word.has_case & (word.letters > 1)) | _is_common(word)
        doubtful[at] |= is_title_case & sentence.is_headline
        doubtful[at] |= word.has_case & (is_casual | _is_shouting(sentence))
        chosen[count] = at
        count += doubtful[at]
    return chosen[:count]


@helper
def _is_shouting(sentence: Any) -> Any:
    """All in capitals, and not merely a few acronyms."""
    is_in_capitals = (sentence.all_caps == sentence.length) & (sentence.length >= 3)
    return is_in_capitals & ((sentence.shouted > 0) | (sentence.long_words >= 3))


@helper
def _casualness(sentences: Array, texts: int) -> Floats:
    """For each text, above 0 if its writer leaves capitals out."""
    casualness = np.zeros(texts + 1)
    for at in range(len(sentences)):
        sentence = sentences[at]
        signs = sentence.lacking_capitals + sentence.opens_in_lower_case * (sentence.length > 1)
        casualness[sentence.text] += 5 * signs - sentence.inner_capitals * ~sentence.is_headline
    return casualness


@helper
def _datelines(words: Array, is_shouted: Bools) -> Bools:
    """The shouted words with the words in capitals that are joined to them, as in "NEW YORK"."""
    in_dateline = np.empty(len(words), np.bool_)
    follows = precedes = False
    for at in range(len(words)):
        in_dateline[at] = follows = is_shouted[at] | (words[at].all_caps & words[at].is_joined & follows)
    for at in range(len(words) - 1, -1, -1):
        in_dateline[at] |= words[at].all_caps & precedes
        precedes = in_dateline[at] & words[at].is_joined
    return in_dateline
