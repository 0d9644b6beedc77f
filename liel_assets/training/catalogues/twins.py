"""Draw a catalogue that teaches which entries are the wiki's articles, and which only share their names."""

from random import Random

import numpy as np

from liel_assets.catalogue.entries import Entry
from liel_assets.linking.models.ranking import NIL
from liel_assets.store.types import ORGANIZATION, PLACE, UNKNOWN
from liel_assets.training.catalogues.drawing import Drawing, Kinds
from liel_assets.training.catalogues.stock import CONCEPT, Stock, Thing

_WELL_KNOWN = 5  # linking pages
_OTHER_NAME = 0.4


class TwinDrawing(Drawing):
    region_fame = 4  # or a country would be described by a neighbour, as a town of its name is

    def __init__(self, stock: Stock, kinds: Kinds, size: int, random: Random, most_listed: int) -> None:
        super().__init__(stock, kinds, size, random, most_listed)
        self._add_namesakes_of_articles()
        self._add_untyped()
        self._blur_popularity()

    def _add(self, thing: Thing, described: int, article: int = NIL) -> int:
        """A list does not know the wiki's title for an organization, and may use any name that is written out."""
        names = [each for each in thing.aliases if each.istitle() and len(each) > len(thing.name) / 2]
        if article != NIL and thing.kind == ORGANIZATION and names and self.random.random() < _OTHER_NAME:
            thing = thing._replace(name=names[0], aliases=names[1:])
        return super()._add(thing, described, article)

    def _add_namesakes_of_articles(self) -> None:
        """Lists hold well-known things. Towns are called after those far more often than firms are."""
        stock, random, is_crowded = self.stock, self.random, self.kinds == (PLACE,)
        # Who puts a namesake on a short list says which one it is.
        share = (
            0.1 if not is_crowded else 0.7 if self.size > 2000 else 0.1 + 0.8 * self.habits.descriptions**2
        )
        pool = stock.rows[np.isin(stock.kinds, self.kinds)]
        well_known = pool[stock.index.linking_pages.take(pool) >= _WELL_KNOWN]
        for row in stock.some_of(well_known, min(len(self.entries) + 40, 600), random).tolist():
            self._add_real(row)
        for row in [row for row in self.rows if row >= 0 and stock.things[row].kind != CONCEPT]:
            thing = stock.things[row]
            is_shared = thing.pages >= _WELL_KNOWN or thing.qualifier
            if is_shared and random.random() < share / len(thing.name.split()) ** 2:
                # A long list is unlikely to lack the well-known one.
                if random.random() < 0.1 + 0.8 * 2000 / (2000 + self.size):
                    self.entries[self.rows[row]] = Entry(str(self.rows[row]), "")
                for _ in range(
                    min(int(random.paretovariate(1.2)), 12) if is_crowded and self.size > 2000 else 1
                ):
                    stranger = self.add_as_another(thing.name)
                    if self.size > 2000 and self.entries[stranger].description and random.random() < 0.3:
                        # Names travel between neighbours.
                        nearby = stock.description(row, random, self.region_fame)
                        self.entries[stranger] = self.entries[stranger]._replace(description=nearby)

    def _add_untyped(self) -> None:
        """A list knows the type of many a thing of which the wiki knows too little to tell."""
        untyped = self.stock.rows[(self.stock.kinds == UNKNOWN) & (self.kinds != (CONCEPT,))]
        for row in self.stock.some_of(untyped, len(self.entries) // 5, self.random).tolist():
            self._add_real(row)

    def _blur_popularity(self) -> None:
        """What a list counts, such as inhabitants or sales, says little of how well the wiki knows a thing."""
        spread = self.random.choice([0, 1, 2, 3])
        self.entries[:] = [
            each._replace(popularity=each.popularity * self.random.lognormvariate(0, spread))
            for each in self.entries
        ]
