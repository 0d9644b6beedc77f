"""Texts with gold answers, and the batches in which the models' own features see them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import Bools, Floats, Ints, best_of_each
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.batches.sections import NOT_HELD_OUT, batched_sections, sections_of
from liel_assets.linking.models.network import saturated
from liel_assets.linking.models.ranking import NIL, Model
from liel_assets.store.index import Index
from liel_assets.store.lookup import row_of_page, row_of_title


class Label(NamedTuple):
    start: int
    end: int
    entity: int  # a row, or NIL


class Labelled(NamedTuple):
    """A text with labels in reading order. `page` is the entity row of the held-out page that it comes from."""

    text: str
    labels: Sequence[Label]
    page: int = NOT_HELD_OUT


def from_document(index: Index, document: Mapping[str, Any]) -> Labelled:
    """A gold document in liel's JSON shape. A title that the index lacks becomes NIL."""

    def entity(mention: Mapping[str, Any]) -> int:
        row = (
            mention.get("entity")
            if "page" in document
            else mention["title"] and row_of_title(index, mention["title"])
        )
        return NIL if row is None else row

    labels = sorted(Label(each["start"], each["end"], entity(each)) for each in document["mentions"])
    page = row_of_page(index, document["page"]) if "page" in document else None
    return Labelled(document["text"], labels, NOT_HELD_OUT if page is None else page)


def first_mentions(texts: Iterable[Labelled], limit: int) -> list[Labelled]:
    """The first texts, until they hold `limit` labels."""
    taken = []
    for text in texts:
        taken.append(text)
        if (limit := limit - len(text.labels)) <= 0:
            break
    return taken


def batches(index: Index, texts: Sequence[Labelled]) -> Iterator[tuple[Batch, Ints]]:
    """Each batch with the gold entity of each of its mentions."""
    gold = (label.entity for text in texts for label in text.labels)
    sections = (
        section
        for text in texts
        for section in sections_of(text.text, [label[:2] for label in text.labels], text.page)
    )
    for group in batched_sections(sections):
        batch = Batch(index, group)
        yield batch, np.fromiter(islice(gold, len(batch)), np.int64)


def right_answers(model: Model, index: Index, texts: Sequence[Labelled]) -> int:
    """How many mentions of entities get the right one first, NIL aside."""
    right = 0
    for batch, gold in batches(index, texts):
        ranking = model.rank(batch)
        places = best_of_each(ranking.owner, np.where(ranking.entity == NIL, -np.inf, ranking.preference))
        best = ranking.entity[places][ranking.query]
        right += int(np.count_nonzero((best == gold) & (gold != NIL)))
    return right


def worth_to_users(index: Index, entities: Ints, is_shortened: Bools) -> Floats:
    """Editors link obscure things by their titles. Users write of known things, and shorten their names."""
    return (saturated(index.linking_pages.take(entities) + 0.5, 3) + 0.35) * (1 + is_shortened)
