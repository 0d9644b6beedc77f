"""Train the half of the tagger that reads a name's own words, on the link texts of typed entities."""

import numpy as np
import polars as pl

from liel_assets.arrays import Floats, Ints
from liel_assets.build.types.batches import map_names
from liel_assets.build.types.classifier import fit
from liel_assets.linking.types.features import name_features
from liel_assets.store.types import PERSON, UNKNOWN

SURNAME_WEIGHT, GIVEN_NAME_WEIGHT = 0.7, 0.3
RATE, DROPOUT = 0.3, 0.2
_name, _label, _weight = pl.col("name"), pl.col("label"), pl.col("weight")


def fit_names(names: pl.DataFrame, labels: Ints, threads: int) -> Floats:
    """`names` has each link text as `name`, with its `entity` and its `count`. `labels` go by entity."""
    labels = labels[names["entity"].to_numpy()]
    names = names.with_columns(label=labels, weight=pl.col("count").sqrt()).filter(_label != UNKNOWN)
    # Text calls people by one of their names, which editors seldom link alone.
    people = names.filter(_label == PERSON).filter(_name.str.contains(r"^[^,(]+[ ·][^ ,.)]{3,}$"))
    surnames = people.with_columns(_name.str.extract("[^ ·]+$", 0), _weight * SURNAME_WEIGHT)
    given_names = people.with_columns(_name.str.extract("^[^ ·]*", 0), _weight * GIVEN_NAME_WEIGHT)
    names = pl.concat([names, surnames, given_names])
    features = np.concatenate(list(map_names(name_features, names["name"], threads)))
    return fit(features, names["label"].to_numpy(), RATE, DROPOUT, names["weight"].to_numpy())
