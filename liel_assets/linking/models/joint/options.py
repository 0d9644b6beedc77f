"""A query's candidates with their evidence."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Ints
from liel_assets.linking.models.network import Features, features_of, values_of


class Options(NamedTuple):
    """Candidates sorted by the query that owns them. `table` has a record of features for each."""

    owner: Ints
    entity: Ints
    table: Array

    @property
    def features(self) -> Features:
        return features_of(self.table)

    def take(self, places: Ints) -> "Options":
        table = np.ndarray(len(places), self.table.dtype, values_of(self.table).take(places, axis=0))
        return Options(self.owner.take(places), self.entity.take(places), table)
