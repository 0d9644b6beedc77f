"""Write some places with their region, as addresses and news do: "Paris, Texas", "Portland, ME"."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import numpy as np

from liel_assets.linking.candidates.merging import find_candidates
from liel_assets.linking.models.ranking import NIL
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.store.lookup import rows_of_titles
from liel_assets.store.types import PLACE
from liel_assets.text.short_forms import acronym
from liel_assets.text.texts import Texts
from liel_assets.training.labelled import Labelled

ABBREVIATED_SHARE = 0.4
LISTED_FROM = 50  # a place with over this many times a town's links may stand before its region by chance

Named = tuple[str, int]
"""A name and its entity."""


class Regions:
    """The towns that share a name with a place of these pages, and whose titles name their regions."""

    def __init__(self, index: Index, pages: Sequence[Labelled]) -> None:
        labels = [(page.text[start:end], entity) for page in pages for start, end, entity in page.labels]
        kinds = index.types.of(np.array([entity for _, entity in labels], np.int64))
        names = sorted(
            {name for (name, row), kind in zip(labels, kinds, strict=True) if kind == PLACE and row != NIL}
        )
        found = find_candidates(index, Texts.of(names), held_out=np.ones(len(names), np.bool_))
        found = found.take((found.source & marks.BARE_TITLE != 0) & (index.types.of(found.entity) == PLACE))
        regions = [index.titles.string(town).partition(", ")[2] for town in found.entity.tolist()]
        self._links = index.link_counts
        self._towns: dict[str, list[tuple[int, Named]]] = defaultdict(list)
        rows = rows_of_titles(index, regions)
        for name, town, region, row in zip(found.owner, found.entity.tolist(), regions, rows, strict=True):
            if region.istitle() and row is not None:
                self._towns[names[name]].append((town, (region, row)))

    def pair(self, name: str, entity: int, random: Random) -> tuple[Named, Named] | None:
        """A town of this name and its region. Or the place stays, as in a list: "Sudan, Iran" is seldom the village."""
        if name not in self._towns:
            return None
        town, (region, row) = random.choice(self._towns[name])
        if random.random() < ABBREVIATED_SHARE:
            region = acronym(region) or (region[0] + random.choice([region[1:2], region[-1]])).upper()
        elif entity != NIL and random.random() * self._links[entity] > LISTED_FROM * self._links[town]:
            town = entity
        return (name, town), (region, row)
