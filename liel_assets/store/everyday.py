"""The index's copy of its language's everyday words, so that linking needs no word lists."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from liel_assets.compute.arrays import Floats
from liel_assets.store.rows import load, save_array
from liel_assets.text.characters import Codes
from liel_assets.text.everyday import everyday_words


class EverydayWords(NamedTuple):
    """Sorted tokens without flags, and each one's share of everyday text. A language may have none."""

    tokens: Codes
    shares: Floats

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(*(load(folder / f"everyday.{name}.npy") for name in cls._fields))


def write_everyday_words(folder: Path, lang: str) -> int:
    """Returns how many there are."""
    tokens, shares = everyday_words(lang)
    save_array(folder / "everyday.tokens.npy", tokens)
    save_array(folder / "everyday.shares.npy", shares.astype(np.float32))
    return len(tokens)
