"""Which of the built Wikipedias a text is written in, from their word counts alone."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from liel_assets.arrays import Floats, Ints
from liel_assets.linking.documents import Document
from liel_assets.store.vocabulary import Vocabulary
from liel_assets.text import characters as chars
from liel_assets.text.texts import ALL_CAPS, CAPITALISED, OPENS_SENTENCE, Texts

_NO_TAG = ("", "auto", "und")
_READ_CHARACTERS = 2_000
_NOT_PROSE = re.compile(r"<[^<>]{1,300}>|&\w{2,8};|://\S+|www\.\S+|[#@][\w.]+", re.ASCII)
# Words fall into four bands by their share of a wiki's text: rare, uncommon, common and function words.
_BAND_EDGES = np.array([2e-6, 3e-5, 1e-3])
_MIN_COUNT = 2  # a rarer word may be a hash collision or a quotation
_FOREIGN_BANDS = np.array([0.62, 0.14, 0.10, 0.14])
"""How the words of a text in some other language fall into a wiki's bands."""
_OFF_TOPIC = 0.08  # users' texts have more rare words than a wiki's own
_NAME_WEIGHT = 0.15
_BENEFIT_OF_DOUBT = 3.0  # in log-odds: most texts are in a language that the user has built
_SAMPLED_WORDS = 2**20


class _Language:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        shares = self._shares(np.arange(min(len(vocabulary.counts), _SAMPLED_WORDS)))
        mass = np.bincount(_BAND_EDGES.searchsorted(shares), shares, 4) * (
            len(vocabulary.counts) / len(shares)
        )
        # Function words are too few to sample, and rare ones have no share: they make up the rest.
        mass[3] = mass[3] if len(shares) == len(vocabulary.counts) else max(0.9 - mass[1:3].sum(), 0.1)
        mass[0] = max(1 - mass[1:].sum(), 0)
        own = mass * (1 - _OFF_TOPIC) + _FOREIGN_BANDS * _OFF_TOPIC
        self._band_odds = np.log(own / _FOREIGN_BANDS)

    def _shares(self, words: Ints) -> Floats:
        counts = self._vocabulary.frequencies(words)
        return np.where(counts >= _MIN_COUNT, counts, 0) / max(self._vocabulary.total, 1)

    def evidence(self, tokens: chars.Codes) -> tuple[Floats, Floats]:
        """For each word: its log-likelihood, and the log-odds of this language against an unknown one."""
        shares = self._shares(self._vocabulary.ids(tokens))
        return np.log(shares + _BAND_EDGES[0] / 4), self._band_odds[_BAND_EDGES.searchsorted(shares)]


class Languages:
    """Chooses the likeliest language, unless the words fit an unknown language better than that one."""

    def __init__(self, vocabularies: Mapping[str, Vocabulary]) -> None:
        self._names = list(vocabularies)
        self._languages = [_Language(each) for each in vocabularies.values()]

    def of_documents(self, documents: Sequence[Document]) -> list[str | None]:
        """Each document's own `lang`, such as `en`, `pt_BR` or `zh-Hant`, or else that of its words."""
        tags = [(each.lang or "").strip().lower().replace("_", "-") for each in documents]
        untagged = [each.text for each, tag in zip(documents, tags, strict=True) if tag in _NO_TAG]
        found = iter(self.of(untagged) if untagged else ())
        return [next(found) if tag in _NO_TAG else self._built(tag) for tag in tags]

    def _built(self, tag: str) -> str | None:
        return next((name for name in (tag, tag.partition("-")[0]) if name in self._names), None)

    def of(self, texts: Sequence[str]) -> list[str | None]:
        joined = Texts.of([_NOT_PROSE.sub(" ", text[:_READ_CHARACTERS]) for text in texts])
        text, weights = joined.words.text, _word_weights(joined)
        # Shape: (languages, 2, texts).
        sums = np.array(
            [
                [np.bincount(text, values * weights, len(texts)) for values in each.evidence(joined.tokens)]
                for each in self._languages
            ]
        )
        best = sums[:, 0].argmax(axis=0)
        fits = sums[best, 1, np.arange(len(texts))] > -_BENEFIT_OF_DOUBT
        return [self._names[number] if fit else None for number, fit in zip(best, fits, strict=True)]


def _word_weights(texts: Texts) -> Floats:
    """Names say little of a text's language, and numbers nothing."""
    words, tokens = texts.words, texts.tokens
    is_lower = texts.has(chars.LOWER, words.starts)
    is_shouted = (np.bincount(words.text, is_lower, len(texts)) == 0)[words.text] & (tokens & ALL_CAPS != 0)
    is_name = (tokens & CAPITALISED != 0) & ~is_shouted
    is_number = (texts.codes[words.starts] < 128) & ~texts.has(chars.LOWER | chars.UPPER, words.starts)
    name_weights = np.where(tokens & OPENS_SENTENCE, 0.5, _NAME_WEIGHT)
    return np.where(is_name, name_weights, 1.0) * ~is_number
