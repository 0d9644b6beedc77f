from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from liel_assets.compute.arrays import offsets_of
from liel_assets.compute.packed import Coded
from liel_assets.linking.candidates.base_words import base_words_of
from liel_assets.store.rows import Rows
from liel_assets.store.vocabulary import Vocabulary
from liel_assets.text.affixes import Edge, affix_keys, wildcard_keys
from liel_assets.text.hashing import scramble
from liel_assets.text.texts import Texts, tokens_of


def raw(string):
    texts = Texts.of([string])
    return texts.letter_keys.raw(np.array([0]), np.array([len(string)]))


def as_table(rules):
    """From `{(edge, old): [(new, probability, is_outside)]}`, where a number as `old` stands for any letters."""
    keyed = sorted(
        (
            int(
                (wildcard_keys(np.array([old]), edge) if type(old) is int else affix_keys(raw(old), edge))[0]
            ),
            row,
        )
        for (edge, old), row in rules.items()
    )
    new, probability, is_outside = zip(*(rule for _, row in keyed for rule in row), strict=True)
    return Rows(
        offsets_of(np.array([len(row) for _, row in keyed])),
        keys=np.array([key for key, _ in keyed], np.uint64),
        raw=np.concatenate(list(map(raw, new))),
        length=np.array(list(map(len, new)), np.uint8),
        probability=np.array(probability, np.float32),
        is_outside=np.array(is_outside),
    )


def rewritten(word, rules):
    """Every other base: its letters, its probability, and the letters outside it on each side."""
    yield from ((new, probability, 0, 0) for new, probability, _ in rules.get((Edge.WHOLE, word), ()))
    for size in range(1, min(len(word) - 3, 4) + 1):
        for old in (word[-size:], size):
            for new, probability, is_outside in rules.get((Edge.END, old), ()):
                yield word[:-size] + new, probability, 0, size * is_outside
        for old in (word[:size], size):
            for new, probability, is_outside in rules.get((Edge.START, old), ()):
                yield new + word[size:], probability, size * is_outside, 0


@pytest.mark.parametrize("seed", range(5))
def test_a_word_is_read_as_itself_and_as_its_three_likeliest_rewritings(seed):
    random = Random(seed)

    def letters(fewest, most):
        return "".join(random.choices("abc", k=random.randint(fewest, most)))

    def row(may_be_outside=True):
        return [
            (letters(0, 3), random.uniform(0.01, 0.8), may_be_outside and random.random() < 0.3) for _ in "12"
        ]

    words = [letters(1, 9) for _ in range(200)]
    rules = {(edge, letters(1, 4)): row() for edge in (Edge.END, Edge.START) for _ in range(25)}
    rules |= {(Edge.END, 1): row(), (Edge.START, 2): row()} | {
        (Edge.WHOLE, each): row(False) for each in words[:9]
    }
    counts = np.random.default_rng(seed).integers(3, size=(256, 4)).astype(np.uint32)
    vocabulary = Vocabulary(
        np.arange(256, dtype=np.int32), Coded(np.arange(256), counts), np.ones(256, np.float32), 0
    )

    def score(base):
        (frequency,) = vocabulary.frequencies(vocabulary.ids(tokens_of(Texts.of(base[:1]).keys())))
        return base[1] * (frequency + 0.01) / (frequency + 2)

    index = SimpleNamespace(variants=as_table(rules), vocabulary=vocabulary)
    offsets, bases = base_words_of(index, Texts.of(words), np.arange(len(words)))
    assert set(np.diff(offsets)) >= {1, 4}
    for word, found in zip(words, np.split(bases, offsets[1:]), strict=False):
        expected = [(word, 1, 0, 0), *sorted(rewritten(word, rules), key=score, reverse=True)[:3]]
        spellings, probabilities, before, after = map(list, zip(*expected, strict=True))
        assert scramble(found["raw"]).tolist() == Texts.of(spellings).keys().tolist()
        assert found["probability"] == pytest.approx(probabilities)
        assert (found["before"].tolist(), found["after"].tolist()) == (before, after)
