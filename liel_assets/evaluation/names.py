"""Scoring types, on documents whose names are labelled with one. Persons, organizations and places count."""

from collections.abc import Collection, Sequence

import numpy as np

from liel_assets.documents import Document, Span
from liel_assets.evaluation.gold import Dataset
from liel_assets.evaluation.metrics import Tallies, set_overlap
from liel_assets.linking.linker import Linker
from liel_assets.store.types import OTHER, TYPES

SCORED = TYPES[:OTHER]
Names = Sequence[Collection[tuple[Span, str | None]]]
"""Each document's spans with their types."""


def gold_names(dataset: Dataset) -> Names:
    return [[(each.span, each.type) for each in document.mentions] for document in dataset.documents]


def type_tallies(dataset: Dataset, linker: Linker, detect: bool) -> Tallies:
    """The accuracy of types on the gold spans, and if `detect`, the scores of `name_tallies` on the bare text."""
    given = (
        Document(
            each.text,
            tuple(sorted({mention.span for mention in each.mentions if mention.lies_in(each.text)})),
        )
        for each in dataset.documents
    )
    gold = gold_names(dataset)
    answers = zip(_of_types(gold, SCORED), _linked(linker, list(given)), strict=True)
    right = [(len(set(wanted) & set(found)), len(set(wanted))) for wanted, found in answers]
    tallies = {"type_accuracy": np.array(right, float).reshape(-1, 2)}
    if detect:
        tallies |= name_tallies(gold, _linked(linker, [Document(each.text) for each in dataset.documents]))
    return tallies


def name_tallies(gold: Names, found: Names) -> Tallies:
    """Precision, recall and F1 on exact span and type: in all, for each type, and for the spans alone."""
    gold, found = _of_types(gold, SCORED), _of_types(found, SCORED)
    tallies = set_overlap("typed", gold, found)
    for type in SCORED:
        tallies |= set_overlap(type, _of_types(gold, [type]), _of_types(found, [type]))
    spans = ([[span for span, _ in names] for names in side] for side in (gold, found))
    return tallies | set_overlap("span", *spans)


def _of_types(documents: Names, types: Sequence[str]) -> Names:
    return [[name for name in names if name[1] in types] for names in documents]


def _linked(linker: Linker, documents: list[Document]) -> Names:
    return [[((link.start, link.end), link.type) for link in links] for links in linker.link_many(documents)]
