"""The four types, and how an index stores what it knows of them."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints
from liel_assets.compute.compiling import helper
from liel_assets.results import TYPES as TYPES
from liel_assets.store.rows import load, save_array

PERSON, ORGANIZATION, PLACE, OTHER, UNKNOWN = range(5)
TYPE_NAMES = (*TYPES, None)
TOLD = 255  # only the types that the user set are this sure
_OF_TOLD = np.float32(1 / TOLD)
SURE_OF_ENTITY = 0.7  # the probability below which an entity has no type
WEIGHT_STEP = 1 / 32  # the tagger's weights are stored in one byte, as so many of these


class Types(NamedTuple):
    """`entities[row, type]` is a probability out of 255. `names` and `contexts` are the tagger's weights,
    `[feature, type]`, and `demonyms` holds sorted keys.
    """

    entities: Array
    names: Ints
    contexts: Ints
    demonyms: Array

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(*(load(folder / f"types.{name}.npy") for name in cls._fields))

    def save(self, folder: Path) -> None:
        for name, values in self._asdict().items():
            save_array(folder / f"types.{name}.npy", values)

    def probabilities(self, rows: Ints) -> Floats:
        """`[len(rows), 4]`, in the order of `TYPES`. A quarter each where nothing is known."""
        return probability_of(self.entities.take(rows, axis=0))

    def of(self, rows: Ints) -> Ints:
        """Each entity's type as a place in `TYPE_NAMES`."""
        return type_codes(self.entities[rows])

    def typed_share(self) -> float:
        return float(np.mean(type_codes(self.entities) != UNKNOWN))


@helper
def probability_of(stored: Any) -> Any:
    """Of values in `Types.entities`."""
    return np.float32(stored) * _OF_TOLD


def stored_weights(weights: Floats) -> Ints:
    """For `Types.names` and `Types.contexts`."""
    return np.rint(weights / np.float32(WEIGHT_STEP)).clip(-127, 127).astype(np.int8)


def type_codes(stored: Array) -> Ints:
    """The types of rows of `Types.entities`."""
    return likeliest(stored, SURE_OF_ENTITY * TOLD)


def likeliest(probabilities: Floats, at_least: float) -> Ints:
    """The likeliest type of each row, or `UNKNOWN`."""
    best = probabilities.argmax(axis=1)
    return np.where(probabilities[np.arange(len(best)), best] >= at_least, best, UNKNOWN)
