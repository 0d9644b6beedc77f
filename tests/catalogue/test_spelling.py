from random import Random

import numpy as np

from liel_assets.catalogue.spelling import Spellings, similarity, typo_keys
from liel_assets.text.characters import encode


def spellings(words):
    sizes = np.array([len(word) for word in words])
    return Spellings(encode("".join(words)), sizes.cumsum() - sizes, sizes)


def slips(word):
    for at in range(len(word) + 1):
        yield word[:at] + word[at + 1 :]
        yield word[:at] + word[at + 1 : at + 2] + word[at : at + 1] + word[at + 2 :]
        for letter in "ab":
            yield from (word[:at] + letter + word[at:], word[:at] + letter + word[at + 1 :])


def test_typos_are_exactly_the_words_one_slip_apart_and_share_a_key():
    random = Random(0)
    words = ["".join(random.choices("ab", k=random.randint(6, 8))) for _ in range(6000)]
    pairs = [(left, right) for left, right in zip(words[::2], words[1::2], strict=True) if left != right]
    _, is_typo = similarity(*map(spellings, zip(*pairs, strict=True)))
    assert is_typo.tolist() == [right in set(slips(left)) for left, right in pairs]
    assert is_typo.sum() > 100
    for at in np.flatnonzero(is_typo):
        word, keys = typo_keys(spellings(pairs[at]))
        assert set(keys[word == 0]) & set(keys[word == 1])
