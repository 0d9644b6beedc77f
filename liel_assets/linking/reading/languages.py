"""Which of the built Wikipedias a text is written in, from their word counts and their letters."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from liel_assets.compute.arrays import Floats, Ints
from liel_assets.documents import Document
from liel_assets.linking.reading.spelling import Spelling
from liel_assets.store.index import Index
from liel_assets.text import characters as chars
from liel_assets.text.texts import ALL_CAPS, CAPITALISED, OPENS_SENTENCE, Texts
from liel_assets.text.view import View

_NO_TAG = ("", "auto", "und")
_READ_CHARACTERS = 2_000
_MARKUP = re.compile(r"[<&]|\]\(")
_NOT_PROSE = re.compile(r"<[^<>]{1,300}>|://\S+|www\.\S+|[#@][\w.]+", re.ASCII)
_NAME_WEIGHT, _OPENING_WEIGHT = 0.1, 0.5

# Each word falls into a band. A short word that is seldom used is typically another language's function word.
_FOREIGN_SCRIPT, _SHORT, _ODD, _RARE, _UNCOMMON, _COMMON, _FREQUENT, _COMMONEST = range(_BANDS := 8)
_SHARES = np.array([2e-6, 3e-5, 1e-3, 6e-3])  # of the wiki's text, where the last five bands meet
_USUAL_SHARE_BY_LENGTH = np.array([0, 3e-4, 3e-4, 4e-5, 3e-6, 0])
_UNKNOWN_LANGUAGES = np.array(
    [
        [0.90, 0.02, 0.02, 0.02, 0.01, 0.01, 0.01, 0.01],  # in another script
        [0.01, 0.36, 0.30, 0.20, 0.04, 0.04, 0.025, 0.025],  # unrelated
        [0.01, 0.36, 0.10, 0.22, 0.14, 0.10, 0.035, 0.035],  # often quoted, as English is
        [0.01, 0.22, 0.18, 0.20, 0.08, 0.10, 0.06, 0.15],  # closely related
        [0.50, 0.01, 0.01, 0.01, 0.01, 0.44, 0.01, 0.01],  # partly in this script, as Japanese is in Chinese
    ]
)
"""Roughly how the words of a text in some other language fall into the bands."""
_OFF_TOPIC = np.array([0.01, 0.045, 0.015, 0.04, 0.01, 0.01, 0.005, 0.005])  # users' texts are not the wiki's
_UNSEEN_IN_A_TINY_WIKI, _TINY_WORDS = np.array([0, 0.14, 0.14, 0.1, 0, 0, 0, 0]), 30_000
_BENEFIT_OF_DOUBT = 2.0  # in log-odds: most texts are in a language that the user has built
_SAMPLED_BYTES = 300_000


def _mixed(bands: Floats, part: Floats) -> Floats:
    return bands * (1 - part.sum()) + part


class _Language:
    def __init__(self, index: Index) -> None:
        self._vocabulary = index.vocabulary
        sample = Texts.of([bytes(index.descriptions["bytes"][:_SAMPLED_BYTES]).decode(errors="ignore")])
        weights = _word_weights(sample)
        self._spelling = Spelling(sample, weights == 1)
        own = np.bincount(self._bands(sample, seen=1)[0], weights, _BANDS) + _OFF_TOPIC
        own[_FOREIGN_SCRIPT] = 0  # the openings of articles are full of foreign names
        unseen = _UNSEEN_IN_A_TINY_WIKI * _TINY_WORDS / (_TINY_WORDS + self._vocabulary.total)
        own = _mixed(_mixed(own / own.sum(), _OFF_TOPIC), unseen)
        self._band_odds = np.log(own / _mixed(_UNKNOWN_LANGUAGES, unseen))

    def _bands(self, texts: Texts, seen: int = 0) -> tuple[Ints, Floats]:
        """Each word's band and share. `seen` is 1 for the wiki's own text, which must not vouch for itself."""
        starts, ends, _ = texts.words
        is_foreign = self._spelling.in_foreign_script(texts)
        # One occurrence may be a hash collision or a quotation.
        counts = self._vocabulary.frequencies(self._vocabulary.ids(texts.tokens)) - 1 - seen
        shares = np.maximum(counts, 0) * ~is_foreign / max(self._vocabulary.total, 1)
        bands = _RARE + _SHARES.searchsorted(shares)
        bands[(bands == _RARE) & self._spelling.looks_odd(texts, seen)] = _ODD
        bands[shares < _USUAL_SHARE_BY_LENGTH.take(ends - starts, mode="clip")] = _SHORT
        # So few languages use ideographs that even a rare word in them is good evidence.
        bands[texts.has(chars.IDEOGRAPH, starts) & (bands < _COMMON)] = _COMMON
        bands[is_foreign] = _FOREIGN_SCRIPT
        return bands, shares

    def evidence(self, texts: Texts, weights: Floats) -> tuple[Floats, Floats]:
        """For each text: its log-likelihood, and the log-odds of this language against the likeliest unknown one."""
        bands, shares = self._bands(texts)
        text = texts.words.text
        counts = np.bincount(text * _BANDS + bands, weights, len(texts) * _BANDS).reshape(-1, _BANDS)
        likelihood = np.bincount(text, np.log(shares + _SHARES[0] / 2) * weights, len(texts))
        return likelihood.astype(float), (counts @ self._band_odds.T).min(axis=1)


class Languages:
    """Chooses the likeliest language, unless the words fit an unknown language better than that one."""

    def __init__(self, indexes: Mapping[str, Index]) -> None:
        # Of two Wikipedias in one language, as `simple` and `en` are, the one that is named for it has its texts.
        of_language = {
            index.lang: name
            for name, index in indexes.items()
            if name == index.lang or index.lang not in indexes
        }
        self._of_tag = of_language | {name: name for name in indexes}
        self._names = list(of_language.values())
        self._languages = [_Language(indexes[name]) for name in self._names]

    def of_documents(self, documents: Sequence[Document]) -> list[str | None]:
        """Each document's own `lang`, such as `en`, `pt_BR` or `zh-Hant`, or else that of its words."""
        tags = [(each.lang or "").strip().lower().replace("_", "-") for each in documents]
        untagged = [each.text for each, tag in zip(documents, tags, strict=True) if tag in _NO_TAG]
        found = iter(self.of(untagged) if untagged else ())
        return [next(found) if tag in _NO_TAG else self._built(tag) for tag in tags]

    def _built(self, tag: str) -> str | None:
        return self._of_tag.get(tag) or self._of_tag.get(tag.partition("-")[0])

    def of(self, texts: Sequence[str]) -> list[str | None]:
        joined = Texts.of([_opening_prose(text) for text in texts])
        weights = _word_weights(joined)
        likelihood, odds = np.array([each.evidence(joined, weights) for each in self._languages]).swapaxes(
            0, 1
        )
        best = (likelihood + odds).argmax(axis=0)
        fits = odds[best, np.arange(len(texts))] > -_BENEFIT_OF_DOUBT
        return [self._names[number] if fit else None for number, fit in zip(best, fits, strict=True)]


def _opening_prose(text: str) -> str:
    """A page may open with any amount of styles and scripts, so its markup goes before it is cut short."""
    plain = View(text).text if _MARKUP.search(text, 0, _READ_CHARACTERS) else text
    return _NOT_PROSE.sub(" ", plain[:_READ_CHARACTERS])


def _word_weights(texts: Texts) -> Floats:
    """Names say little of a text's language, and numbers nothing."""
    words, tokens = texts.words, texts.tokens
    is_lower = texts.has(chars.LOWER, words.starts)
    is_shouted = (np.bincount(words.text, is_lower, len(texts)) == 0)[words.text] & (tokens & ALL_CAPS != 0)
    is_name = (tokens & CAPITALISED != 0) & ~is_shouted
    is_number = (texts.codes[words.starts] < 128) & ~texts.has(chars.LOWER | chars.UPPER, words.starts)
    name_weights = np.where(tokens & OPENS_SENTENCE, _OPENING_WEIGHT, _NAME_WEIGHT)
    return np.where(is_name, name_weights, 1.0) * ~is_number
