"""How common each word is in everyday language, which an encyclopaedia does not show. The lists are `wordfreq`'s."""

import gzip
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Floats, value_at
from liel_assets.text.characters import Codes
from liel_assets.text.texts import NO_FLAGS, Texts

RAREST_SHARE = 1e-6  # of all words; the lists end here
_LISTS = "small"  # every language has one of this size, so a share means the same in each
# Where Wikipedia's code for a language is not wordfreq's. Its own nearest match would give Cornish the English list.
_CODES = {"simple": "en", "no": "nb", "tl": "fil", "hr": "sh", "bs": "sh"}


class Band(NamedTuple):
    """The `words` that each make up this `share` of all words."""

    share: float
    words: list[str]


def everyday_shares(lang: str, tokens: Codes) -> Floats:
    """Each token's share of all words in speech, posts, news and books, whatever its case.

    It is 0 for a rare word, and for every word of a language without a list. Common names are listed too.
    """
    return value_at(*everyday_words(lang), tokens & NO_FLAGS)


@cache
def everyday_words(lang: str) -> tuple[Codes, Floats]:
    """The sorted tokens of a language's list, without flags, and their shares."""
    bands = list(word_bands(_CODES.get(lang, lang), _LISTS))
    shares = (
        np.repeat([band.share for band in bands], [len(band.words) for band in bands])
        if bands
        else np.zeros(0)
    )
    # An entry may be several of liel's words, as "don't" is, and several may have one token, as "si" and "sí" do.
    texts = Texts.of([word for band in bands for word in band.words])
    tokens, token = np.unique(texts.tokens & NO_FLAGS, return_inverse=True)
    return tokens, np.bincount(token, shares[texts.words.text]).astype(np.float64)


def word_bands(lang: str, size: str) -> Iterator[Band]:
    """A language's list, the commonest words first. `wordfreq`'s own readers unpack all of it, and keep it."""
    import msgpack

    if file := list_files(size).get(lang):
        with gzip.open(file) as packed:
            # The format is an array: a header, and then the words of each centibel.
            unpacker = msgpack.Unpacker(packed, read_size=2**14)
            count, _ = unpacker.read_array_header(), unpacker.unpack()
            for centibels in range(count - 1):
                yield Band(10 ** (-centibels / 100), unpacker.unpack())


@cache
def list_files(size: str) -> dict[str, Path]:
    """By language, for the size "small" or "large". Importing `wordfreq` would take longer than reading one."""
    package = find_spec("wordfreq")
    if not (package and package.origin):
        raise ModuleNotFoundError("No module named 'wordfreq'", name="wordfreq")
    files = Path(package.origin).with_name("data").glob(f"{size}_*.msgpack.gz")
    return {file.name.partition(".")[0].removeprefix(f"{size}_"): file for file in files}
