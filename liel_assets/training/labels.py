"""Learn from the user's labelled documents: names, priors, contexts, and the weights of a catalogue's two models.

The weights are fitted on what each fold of the documents looks like to a catalogue taught by the other folds.
On the documents that taught it, every labelled name would seem certain.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from liel_assets.arrays import Bools, Floats, Ints, find, offsets_of, pack, sums
from liel_assets.catalogue.entries import Entry
from liel_assets.catalogue.index import Catalogue
from liel_assets.catalogue.indexing import Lessons, index_entries
from liel_assets.linking.documents import Document
from liel_assets.linking.models.network import Features
from liel_assets.linking.own.context import Context
from liel_assets.linking.own.layer import passage_batches
from liel_assets.linking.own.passages import Passage, Reading
from liel_assets.linking.own.ranking import choices_for, probabilities
from liel_assets.linking.own.spotting import Spots, spot_names
from liel_assets.linking.own.targets import paired_with_wiki
from liel_assets.linking.own.weights import RANKING, SPOTTING, Weights
from liel_assets.linking.results import OWN, Entity, Link
from liel_assets.store.index import Index
from liel_assets.text.hashing import Keys

FOLDS = 4
CONTEXT_CHARACTERS = 80  # on each side of a label
_CONTEXTS_KEPT = 200  # for an entity
_PULL = 0.3  # of the default weights, against the likelihood of the labels
_ABSENT_WEIGHT = 0.1  # of a mention whose entry is taken away, so that labels without NIL do not unlearn it


class Labelled(NamedTuple):
    """A document with its spans given; for each span its entity, or None for NIL, and its link without labels."""

    document: Document
    entities: Sequence[Entity | None]
    links: Sequence[Link]


class Examples(NamedTuple):
    """Options with their features. Of those with one `choice`, at most one `is_gold`. `weights` are by option."""

    choice: Ints
    features: Floats
    is_gold: Bools
    weights: Floats


class Teacher:
    """Teaches a catalogue of these entries, beside this wiki."""

    def __init__(self, entries: Sequence[Entry], wiki: Index | None) -> None:
        self._entries, self._wiki = entries, wiki
        self._own_rows = {entry.id: row for row, entry in enumerate(entries)}

    def teach(self, documents: Sequence[Labelled], weights: dict[str, Weights]) -> Catalogue:
        catalogue, _ = self._taught(documents)
        catalogue.about["weights"] = weights
        return catalogue

    def fit_weights(self, documents: Sequence[Labelled]) -> dict[str, Weights]:
        ranking, spotting = [], []
        for fold in range(min(FOLDS, len(documents))):
            catalogue, rows = self._taught([each for at, each in enumerate(documents) if at % FOLDS != fold])
            ranking += self._ranking_examples(catalogue, rows, documents[fold::FOLDS])
            for spots, is_gold, counts, _ in self._spots(catalogue, documents[fold::FOLDS]):
                matrix = _matrix(spots.features, SPOTTING)[counts]
                spotting.append(
                    Examples(np.arange(len(matrix)), matrix, is_gold[counts], np.ones(len(matrix)))
                )
        return {"ranking": fit_choices(ranking, RANKING), "spotting": fit_choices(spotting, SPOTTING)}

    def _taught(self, documents: Sequence[Labelled]) -> tuple[Catalogue, dict[Entry, int]]:
        """The catalogue, and the rows of the entries that it gained for the wiki's entities and for NIL."""
        added: dict[Entry, int] = {}
        lessons = Lessons()
        for each in documents:
            reading, names = Reading(each.document, each.links), {}
            for mention, entity in zip(reading.rivals, each.entities, strict=True):
                name = reading.name(mention)
                if entity and entity.source == OWN:
                    row = self._own_rows[str(entity.id)]
                else:
                    row = added.setdefault(_stand_in(entity, name), len(self._entries) + len(added))
                names |= dict.fromkeys([(row, name), (row, reading.spelt_out(name))])
                if len(lessons.contexts[row]) < _CONTEXTS_KEPT:
                    around = slice(
                        max(mention.start - CONTEXT_CHARACTERS, 0), mention.end + CONTEXT_CHARACTERS
                    )
                    lessons.contexts[row].append(reading.text[around])
            for row, name in names:
                lessons.names[row][name] += 1
        catalogue = index_entries([*self._entries, *added], lessons)
        if self._wiki is not None:
            catalogue, _ = paired_with_wiki(catalogue, self._wiki)
        catalogue.arrays |= self._phrase_counts(catalogue, documents)
        return catalogue, added

    def _phrase_counts(self, catalogue: Catalogue, documents: Sequence[Labelled]) -> dict[str, Keys | Floats]:
        """In how many passages each phrase stands, and in how many of those it is labelled."""
        tallies: dict[tuple[int, int, int], list[bool]] = defaultdict(list)
        for batch, (spots, is_gold, counts, passage) in enumerate(self._spots(catalogue, documents)):
            for phrase, number, gold in zip(
                *(each[counts].tolist() for each in (spots.phrase, passage, is_gold)), strict=True
            ):
                tallies[phrase, batch, number].append(gold)
        keys, which = np.unique(
            np.array([phrase for phrase, _, _ in tallies], np.uint64), return_inverse=True
        )
        shares = np.array([sum(golds) / len(golds) for golds in tallies.values()])
        return {
            "phrases.keys": keys,
            "phrases.seen": sums(which, np.ones(len(which)), len(keys)),
            "phrases.labelled": sums(which, shares, len(keys)),
        }

    def _batches(self, documents: Sequence[Labelled]) -> Iterator[tuple[list[Passage], Context]]:
        for passages in passage_batches([Reading(each.document, each.links) for each in documents]):
            yield passages, Context([passage.text for passage in passages], self._wiki)

    def _spots(
        self, catalogue: Catalogue, documents: Sequence[Labelled]
    ) -> Iterator[tuple[Spots, Bools, Bools, Ints]]:
        """Spots, whether each is labelled, whether it counts, and its passage. A part of a labelled spot does not."""
        for passages, context in self._batches(documents):
            spots = spot_names(catalogue, context)
            joined = offsets_of(np.array([len(passage.text) + 1 for passage in passages]))
            labelled = [
                pack(
                    np.array([each.start for each in passage.mentions], np.int64) + shift,
                    np.array([each.end for each in passage.mentions], np.int64) + shift,
                )
                for passage, shift in zip(
                    passages, joined[:-1] - [each.shift for each in passages], strict=True
                )
            ]
            _, is_gold = find(np.sort(np.concatenate(labelled)), pack(spots.starts, spots.ends))
            reach = np.zeros(joined[-1], np.int64)
            np.maximum.at(reach, spots.starts[is_gold], spots.ends[is_gold])
            is_part = np.maximum.accumulate(reach).take(spots.starts) >= spots.ends
            yield spots, is_gold, is_gold | ~is_part, joined.searchsorted(spots.starts, "right")

    def _ranking_examples(
        self, catalogue: Catalogue, added: dict[Entry, int], documents: Sequence[Labelled]
    ) -> Iterator[Examples]:
        gold = {
            id(link): self._own_rows[str(entity.id)]
            if entity and entity.source == OWN
            else added.get(_stand_in(entity, link.text), -1)
            for each in documents
            for link, entity in zip(each.links, each.entities, strict=True)
        }
        for passages, context in self._batches(documents):
            rows = np.array(
                [gold[id(each.rival)] for passage in passages for each in passage.mentions], np.int64
            )
            if not len(rows):
                continue
            mention, entity, features = choices_for(catalogue, passages, context)
            matrix, is_gold = _matrix(features, RANKING), entity == rows.take(mention)
            # A name that recurs in a passage is little more evidence than one that does not.
            names = [
                (number, each.rival and each.rival.text)
                for number, passage in enumerate(passages)
                for each in passage.mentions
            ]
            numbers: dict[object, int] = {}
            name = np.array([numbers.setdefault(each, len(numbers)) for each in names])
            weights = (np.bincount(name).take(name) ** -0.5).take(mention)
            yield Examples(mention, matrix, is_gold, weights)
            is_absent = ~is_gold & ~features["name: same words"]
            yield Examples(
                mention[is_absent], matrix[is_absent], is_gold[is_absent], _ABSENT_WEIGHT * weights[is_absent]
            )


def _stand_in(entity: Entity | None, name: str) -> Entry:
    return Entry("", entity.title, same_as=entity.title) if entity else Entry("", name)


def _matrix(features: Features, weights: Weights) -> Floats:
    return np.array([features[name] for name in weights], np.float64).T


def fit_choices(parts: Sequence[Examples], defaults: Weights) -> dict[str, float]:
    """Conditional logistic regression, where "none of them" scores 0, with a Gaussian prior at the defaults."""
    if not parts:
        return dict(defaults)
    numbered = np.concatenate(
        [pack(np.full(len(part.choice), at), part.choice) for at, part in enumerate(parts)]
    )
    choices, first, choice = np.unique(numbered, return_index=True, return_inverse=True)
    features, is_gold, weights = (np.concatenate([part[column] for part in parts]) for column in (1, 2, 3))
    start = np.array(list(defaults.values()))

    def loss_and_gradient(values: Floats) -> tuple[float, Floats]:
        scores = features @ values
        likelihood, none = probabilities(choice, scores, len(choices))
        loss = -weights.take(first) @ np.log(none + 1e-300) - (weights * scores)[is_gold].sum()
        gradient = (weights * (likelihood - is_gold)) @ features
        return loss + _PULL * ((values - start) ** 2).sum(), gradient + 2 * _PULL * (values - start)

    fitted = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x
    return dict(zip(defaults, fitted.round(4).tolist(), strict=True))
