"""Learn from the user's labelled documents: names, priors, contexts, and the weights of a catalogue's two models.

The weights are fitted on what each fold of the documents looks like to a catalogue taught by the other folds.
On the documents that taught it, every labelled name would seem certain.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.entries import Entry
from liel_assets.catalogue.index import Catalogue
from liel_assets.catalogue.indexing import Lessons, index_entries
from liel_assets.compute.arrays import Ints
from liel_assets.documents import Document
from liel_assets.linking.own.context import Context
from liel_assets.linking.own.layer import passage_batches
from liel_assets.linking.own.passages import Passage, Reading
from liel_assets.linking.own.ranking import choices_for
from liel_assets.linking.own.targets import paired_with_wiki
from liel_assets.linking.own.weights import RANKING, SPOTTING, Weights
from liel_assets.results import OWN, Entity, Link
from liel_assets.store.index import Index
from liel_assets.training.labelled_spots import count_phrases, find_modifiers, spotting_examples
from liel_assets.training.refitting import Examples, as_matrix, refit

FOLDS = 4
CONTEXT_CHARACTERS = 80  # on each side of a label
_CONTEXTS_KEPT = 200  # for an entity
_ABSENT_WEIGHT = 0.1  # of a mention whose entry is taken away, so that labels without NIL do not unlearn it


class Labelled(NamedTuple):
    """A document with its spans given; for each span its entity, or None for NIL, and its link without labels."""

    document: Document
    entities: Sequence[Entity | None]
    links: Sequence[Link]


class Teacher:
    """Teaches a catalogue of these entries, beside this wiki.

    A labelled entity of the wiki, and each text labelled NIL, gets an entry that stands in for it.
    """

    def __init__(self, entries: Sequence[Entry], wiki: Index | None) -> None:
        self._entries, self._wiki = entries, wiki
        self._own_rows = {entry.id: row for row, entry in enumerate(entries)}

    def teach(self, documents: Sequence[Labelled], weights: dict[str, Weights]) -> Catalogue:
        catalogue, _ = self._taught(documents)
        catalogue.about["weights"] = weights
        return catalogue

    def fit_weights(self, documents: Sequence[Labelled]) -> dict[str, Weights]:
        ranking: list[Examples] = []
        spotting: list[Examples] = []
        for fold in range(min(FOLDS, len(documents))):
            unseen = documents[fold::FOLDS]
            catalogue, added = self._taught([each for at, each in enumerate(documents) if at % FOLDS != fold])
            ranking += self._ranking_examples(catalogue, added, unseen)
            spotting += (spotting_examples(catalogue, *batch) for batch in self._batches(unseen))
        return {"ranking": refit(ranking, RANKING), "spotting": refit(spotting, SPOTTING)}

    def _taught(self, documents: Sequence[Labelled]) -> tuple[Catalogue, dict[Entry, int]]:
        """The catalogue, and the rows of the entries that it gained."""
        added: dict[Entry, int] = {}
        lessons = Lessons()
        for each in documents:
            reading = Reading(each.document, each.links)
            names: dict[tuple[int, str], None] = {}
            for mention, entity, link in zip(reading.rivals, each.entities, each.links, strict=True):
                if (row := self._row(entity, link, added)) < 0:
                    row = added[_stand_in(entity, link)] = len(self._entries) + len(added)
                name = reading.name(mention)
                names[row, name] = names[row, reading.spelt_out(name)] = None
                if len(lessons.contexts[row]) < _CONTEXTS_KEPT:
                    start = max(mention.start - CONTEXT_CHARACTERS, 0)
                    lessons.contexts[row].append(reading.text[start : mention.end + CONTEXT_CHARACTERS])
            for row, name in names:
                lessons.names[row][name] += 1
        catalogue = index_entries([*self._entries, *added], lessons)
        if self._wiki is not None:
            catalogue, _ = paired_with_wiki(catalogue, self._wiki)
        catalogue.arrays |= find_modifiers(catalogue, self._batches(documents))
        catalogue.arrays |= count_phrases(catalogue, self._batches(documents))
        return catalogue, added

    def _row(self, entity: Entity | None, link: Link, added: dict[Entry, int]) -> int:
        if entity and entity.source == OWN:
            return self._own_rows[str(entity.id)]
        return added.get(_stand_in(entity, link), -1)

    def _batches(self, documents: Sequence[Labelled]) -> Iterator[tuple[list[Passage], Context]]:
        for passages in passage_batches([Reading(each.document, each.links) for each in documents]):
            yield passages, Context([passage.text for passage in passages], self._wiki)

    def _ranking_examples(
        self, catalogue: Catalogue, added: dict[Entry, int], documents: Sequence[Labelled]
    ) -> Iterator[Examples]:
        gold_rows = {
            id(link): self._row(entity, link, added)
            for each in documents
            for link, entity in zip(each.links, each.entities, strict=True)
        }
        for passages, context in self._batches(documents):
            if gold := [gold_rows[id(each.rival)] for passage in passages for each in passage.mentions]:
                mention, entity, features = choices_for(catalogue, passages, context)
                matrix, is_gold = as_matrix(features, RANKING), entity == np.take(gold, mention)
                # A name that recurs in a passage is little more evidence than one that does not.
                weights = _repeats(passages).take(mention) ** -0.5
                yield Examples(mention, matrix, is_gold, weights)
                rest = ~is_gold & ~features["name: same words"]
                yield Examples(mention[rest], matrix[rest], is_gold[rest], _ABSENT_WEIGHT * weights[rest])


def _stand_in(entity: Entity | None, link: Link) -> Entry:
    return Entry("", entity.title, same_as=entity.title) if entity else Entry("", link.text)


def _repeats(passages: Sequence[Passage]) -> Ints:
    """How often each mention's name is labelled in its passage."""
    names = [
        (at, each.reading.name(mention)) for at, each in enumerate(passages) for mention in each.mentions
    ]
    counts = Counter(names)
    return np.array([counts[name] for name in names])
