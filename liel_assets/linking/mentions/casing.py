"""Where the capitals of a sentence say nothing, give it those that the wiki would."""

from collections.abc import Sequence

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Floats, Ints
from liel_assets.compute.compiling import kernel
from liel_assets.linking.batches.sections import batched_chunks
from liel_assets.linking.mentions.casing_features import casing_features
from liel_assets.linking.mentions.doubts import doubtful_words
from liel_assets.linking.mentions.words import Reader, Words
from liel_assets.linking.models.network import Network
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
    doubtful = doubtful_words(words)
    if not len(doubtful):
        return None
    scores, codes = network.of_table(casing_features(words, doubtful)), words.texts.codes.copy()
    positions, is_upper = _letters(
        words.table, words.starts, doubtful, scores, words.index.vocabulary.knows_language
    )
    codes[positions] = with_case(codes.take(positions), is_upper)
    return decode(codes)


@kernel()
def _letters(
    words: Array, starts: Ints, doubtful: Ints, scores: Floats, knows_language: bool
) -> tuple[Ints, Bools]:
    """The position of each letter of the doubtful words, and whether it should be a capital."""
    size = 0
    for at in range(len(doubtful)):
        size += words[doubtful[at]].letters
    positions, is_upper, size = np.empty(size, np.int64), np.empty(size, np.bool_), 0
    for at in range(len(doubtful)):
        word = words[doubtful[at]]
        # The wiki cannot tell against a capital on a word that it does not know, nor for one.
        as_unknown = (word.frequency == 0) * (4 if word.starts_upper and knows_language else -2)
        is_capital = (scores[at] + as_unknown > 0) | (word.opens & word.starts_upper)
        is_acronym = 2 * word.uses_in_capitals > word.frequency
        for letter in range(word.letters):
            positions[size], is_upper[size] = (
                starts[doubtful[at]] + letter,
                is_capital & (is_acronym | (letter == 0)),
            )
            size += 1
    return positions, is_upper
