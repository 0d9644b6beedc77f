"""Where entities are."""

from pathlib import Path

import numpy as np

from liel_assets.compute.arrays import Floats, Ints, find, wide
from liel_assets.store.rows import load, save_array

_ENTITY_FILE, _DEGREES_FILE = "coordinates.entity.npy", "coordinates.degrees.npy"


class Coordinates:
    """A release from before format 3 has none."""

    def __init__(self, folder: Path) -> None:
        is_stored = (folder / _ENTITY_FILE).exists()
        self._entity = load(folder / _ENTITY_FILE) if is_stored else np.zeros(0, np.int64)
        self._degrees = load(folder / _DEGREES_FILE) if is_stored else np.zeros((0, 2))

    def of(self, rows: Ints) -> Floats:
        """Latitude and longitude, of shape (rows, 2). NaN where an entity has none."""
        places, is_found = find(self._entity, wide(rows))
        degrees = np.full((len(rows), 2), np.nan)
        degrees[is_found] = self._degrees[places[is_found]]
        return degrees


def write_coordinates(folder: Path, entity: Ints, degrees: Floats) -> None:
    """`entity` rises, and `degrees` has the latitude and longitude of each."""
    save_array(folder / _ENTITY_FILE, wide(entity))
    save_array(folder / _DEGREES_FILE, np.ascontiguousarray(degrees))
