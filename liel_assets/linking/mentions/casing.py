"""Where the capitals of a sentence say nothing, give it those that the wiki would."""

from collections.abc import Sequence

import numpy as np

from liel_assets.compute.arrays import Bools, ranges
from liel_assets.linking.batches.sections import batched_chunks
from liel_assets.linking.mentions.casing_features import casing_features
from liel_assets.linking.mentions.doubts import doubtful_words
from liel_assets.linking.mentions.words import Reader, Words
from liel_assets.linking.models.network import Network
from liel_assets.store.vocabulary import CAPITALS
from liel_assets.text.characters import decode, encode, is_mostly_cased, with_case


def restore_case(reader: Reader, network: Network, texts: Sequence[str]) -> list[str]:
    """Each text with the case of its doubtful words restored, character for character."""
    cased = [text if is_mostly_cased(text) else "" for text in texts]
    restored: list[list[str]] = [[] for _ in texts]
    for chunks in batched_chunks(cased):
        words = reader.words([chunk.text for chunk in chunks])
        joined = _restored(network, words) if len(words) else None
        for chunk, start in zip(chunks, words.texts.starts.tolist(), strict=True):
            restored[chunk.document].append(joined[start : start + len(chunk.text)] if joined else chunk.text)
    return ["".join(chunks) or text for chunks, text in zip(restored, texts, strict=True)]


def guessed_capitals(words: Words, restored: Sequence[str], written: Sequence[str]) -> Bools:
    """Which words of the `restored` texts start with a capital that their writer did not give them."""
    if restored == written:
        return np.zeros(len(words), np.bool_)
    return words.starts_upper & (encode("\n".join(written))[words.starts] != words.texts.codes[words.starts])


def _restored(network: Network, words: Words) -> str | None:
    doubtful = doubtful_words(words).nonzero()[0]
    if not len(doubtful):
        return None
    texts, starts, letters = words.texts, words.starts[doubtful], words.letters[doubtful]
    knows_language = words.index.vocabulary.knows_language
    # The wiki cannot tell against a capital on a word that it does not know, nor for one.
    is_unknown = (words.frequency[doubtful] == 0) * np.where(
        words.starts_upper[doubtful] & knows_language, 4, -2
    )
    is_capital = network.of_table(casing_features(words, doubtful)) + is_unknown > 0
    is_capital |= (words.opens & words.starts_upper)[doubtful]
    is_acronym = 2 * words.counts[doubtful, CAPITALS] > words.frequency[doubtful]
    capitals = np.where(is_capital & is_acronym, letters, is_capital)
    positions, codes = ranges(starts, letters), texts.codes.copy()
    codes[positions] = with_case(codes[positions], ranges(0, letters) < capitals.repeat(letters))
    return decode(codes)
