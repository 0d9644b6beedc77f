"""Train the half of the tagger that reads a name's own words, on the link texts of typed entities."""

import numpy as np
import polars as pl

from liel_assets.build.types.batches import map_names
from liel_assets.build.types.classifier import fit
from liel_assets.compute.arrays import Floats, Ints
from liel_assets.linking.types.features import Features, name_features
from liel_assets.store.types import PERSON

SURNAME_WEIGHT, GIVEN_NAME_WEIGHT = 0.7, 0.3
RATE, DROPOUT = 0.3, 0.2
_name, _label, _weight = pl.col("name"), pl.col("label"), pl.col("weight")


def features_of(names: pl.Series) -> list[Features]:
    """In pieces. On one thread, since other work goes on meanwhile."""
    return list(map_names(name_features, names, 1))


def fit_names(names: pl.DataFrame, features: list[Features], labels: Ints) -> Floats:
    """`names` has each link text as `name`, with its `entity` and its `count`. `labels` go by entity."""
    names = names.with_columns(label=labels[names["entity"].to_numpy()], weight=pl.col("count").sqrt())
    # Text calls people by one of their names, which editors seldom link alone.
    people = names.filter(_label == PERSON).filter(_name.str.contains(r"^[^,(]+[ ·][^ ,.)]{3,}$"))
    words = people["name"].str.replace_all("·", " ", literal=True).str.split(" ")
    surnames = people.with_columns(_weight * SURNAME_WEIGHT, name=words.list.last())
    given_names = people.with_columns(_weight * GIVEN_NAME_WEIGHT, name=words.list.first())
    parts = pl.concat([surnames, given_names])
    names, every = pl.concat([names, parts]), np.concatenate(features + features_of(parts["name"]))
    return fit(every, names["label"].to_numpy(), RATE, DROPOUT, names["weight"].to_numpy())
