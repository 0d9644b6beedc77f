"""What a catalogue knows of a language without a wiki: how common its words are, from `text/everyday.py`."""

from collections.abc import Sequence
from functools import cache
from itertools import chain, islice, takewhile

import numpy as np

from liel_assets.compute.arrays import Floats, Ints, find, sums, value_at, weighted_sums
from liel_assets.store.index import Index
from liel_assets.text.characters import Codes
from liel_assets.text.everyday import RAREST_SHARE, everyday_shares, everyday_words, list_files, word_bands
from liel_assets.text.texts import Texts

NO_LANGUAGE = "und"  # ISO 639's code for an undetermined one

_FUNCTION_WORD_SHARE = 0.007  # of all words
_WORD_SHARE = 5e-8
_USUAL = "en"
_COMMONEST = 150
_TELLING_WORDS = 6  # fewer, in the Latin alphabet, are taken for English
_TELLING_SHARE = 0.2  # of a text's words, which in English prose are twice as often among the commonest
_NO_FLAGS = ~np.uint32(7)


def languages_of(texts: Texts, lang: str) -> list[str]:
    """`lang` for each text; or, if that is undetermined, the language whose commonest words it has most of."""
    if lang != NO_LANGUAGE:
        return [lang] * len(texts)
    tokens, text, counts = texts.tokens & _NO_FLAGS, texts.words.text, texts.words.counts
    usual = sums(text, everyday_shares(_USUAL, tokens) > 1e-3, len(texts))
    is_latin = sums(text, texts.codes.take(texts.words.starts) > 0x24F, len(texts)) <= counts / 2
    is_usual = is_latin & ((counts < _TELLING_WORDS) | (usual >= _TELLING_SHARE * counts))
    if is_usual.all():
        return [_USUAL] * len(texts)
    languages, commonest, is_listed = _commonest_tokens()
    places, found = find(commonest, tokens)
    found &= ~is_usual.take(text)
    hits = weighted_sums(len(texts), text[found], np.ones(found.sum()), is_listed.take(places[found], axis=0))
    return [languages[best] for best in hits.argmax(axis=1).tolist()]


def word_shares(tokens: Codes, text: Ints, languages: Sequence[str], wiki: Index | None) -> Floats:
    """Each word's share of all words in the language of its `text`. The wiki stands in for a list that is lacking."""
    shares = np.zeros(len(tokens))
    for lang in set(languages):
        its = np.array([each == lang for each in languages]).take(text)
        if len(everyday_words(lang)[0]) or wiki is None or not wiki.vocabulary.knows_language:
            shares[its] = everyday_shares(lang, tokens[its])
        else:
            counts = wiki.vocabulary.frequencies(wiki.vocabulary.ids(tokens[its]))
            shares[its] = np.maximum(counts - 2, 0) / wiki.vocabulary.total
    return shares


def is_word(word: str, lang: str) -> bool:
    """Whether it is used more often than any but the commonest misspellings are."""
    known, key = _known_words(lang), hash(word.casefold())
    return key in known[known.searchsorted(key) :][:1]


@cache
def _known_words(lang: str) -> Ints:
    """Their sorted hashes, which take a tenth of the memory that a set of them would."""
    bands = takewhile(lambda band: band.share >= _WORD_SHARE, word_bands(lang, "large"))
    return np.sort(np.fromiter(map(hash, chain.from_iterable(band.words for band in bands)), np.int64))


def shares_abroad(tokens: Codes, is_english: Ints) -> Floats:
    """Each word's share in other languages. A name is about as common there as at home, and a plain word is not."""
    tokens = tokens & _NO_FLAGS
    german, french = (value_at(*everyday_words(lang), tokens) for lang in ("de", "fr"))
    return np.minimum(np.minimum(german, french), np.where(is_english, 1, everyday_shares(_USUAL, tokens)))


def commonness(shares: Floats) -> Floats:
    """From 0 for a word that no list has to about 1 for "the", by the logarithm of its share."""
    return np.log10(np.maximum(shares / RAREST_SHARE, 0.3) / 0.3) / 5


def commonest_words(lang: str) -> list[str]:
    """A language's articles, conjunctions and shortest prepositions, which are its commonest words."""
    words = _head_of_list(lang)
    texts = Texts.of(words)
    shares = everyday_shares(lang, texts.tokens.take(texts.words.offsets[:-1]))
    return [word for word, share in zip(words, shares, strict=True) if share >= _FUNCTION_WORD_SHARE]


@cache
def _commonest_tokens() -> tuple[list[str], Codes, Floats]:
    """The languages, with the usual one first to win a tie; the sorted tokens; and which languages have each."""
    languages = [_USUAL, *sorted(list_files("small"))]
    heads = Texts.of([" ".join(_head_of_list(lang)) for lang in languages])
    tokens, token = np.unique(heads.tokens & _NO_FLAGS, return_inverse=True)
    is_listed = np.zeros((len(tokens), len(languages)), np.float32)
    is_listed[token, heads.words.text] = 1
    return languages, tokens, is_listed


def _head_of_list(lang: str) -> list[str]:
    words = chain.from_iterable(band.words for band in word_bands(lang, "small"))
    return [*filter(str.isalpha, islice(words, _COMMONEST))]
