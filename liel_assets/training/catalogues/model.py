"""Train the catalogue's networks on catalogues drawn from the wiki, whose right links its held-out pages show."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np

from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.catalogue.indexing import index_entries
from liel_assets.compute.progress import Facts
from liel_assets.linking.models.network import Network
from liel_assets.linking.models.ranking import NIL, probabilities
from liel_assets.linking.sources.catalogue.model import LABELLED_PRIOR, CatalogueModel
from liel_assets.linking.sources.catalogue.sameness import article_choices
from liel_assets.linking.sources.wiki import WikiSource
from liel_assets.linking.weights import write_weights
from liel_assets.training.catalogues.cells import TableDrawing
from liel_assets.training.catalogues.drawing import KINDS, SHORT, Drawing
from liel_assets.training.catalogues.exercises import Exercises, Question, Solved
from liel_assets.training.catalogues.labels import Teacher
from liel_assets.training.catalogues.lessons import TextLesson
from liel_assets.training.catalogues.stock import Stock
from liel_assets.training.catalogues.twins import TwinDrawing
from liel_assets.training.examples import Examples, mentions_in, origin, too_few
from liel_assets.training.labelled import Labelled
from liel_assets.training.network import Plan, choices_of, fit_network

# Drawn catalogues have quirks that real ones lack. Decay and dropout keep the networks from learning those.
PLANS = {
    "sameness": Plan(hidden=24, steps=8000, decay=3e-4, dropout=0.2, fits=3),
    "first": Plan(hidden=8, steps=800, decay=5e-3),
    "first_for_cells": Plan(hidden=8, steps=600, decay=5e-3),
    "spans": Plan(hidden=64, steps=40_000, decay=2e-5, dropout=0.2),
    "second": Plan(hidden=16, steps=3000, decay=1.5e-3, fits=5),
    "second_beside_wiki": Plan(hidden=20, steps=5000, decay=7e-4, dropout=0.1, fits=4),
    "cells": Plan(hidden=16, steps=2000, decay=4e-3, fits=3),
}
# Each round's networks are trained on its own catalogues, and make the examples of the next.
SAMENESS_DRAWS, FIRST_DRAWS, SECOND_DRAWS, SHORT_DRAWS, SKETCHES, TABLES = 240, 90, 180, 270, 100, 260
SMALLEST, LARGEST = 3, 120_000  # entries
STOCK_SIZE = 400_000
MIN_LINKS = 20_000
_SKETCHED = 2000  # entries
_ENTRIES_OF_A_CATALOGUE = 200

_LINK_TEXTS = """
SELECT entity, arg_max(surface, (count, surface), 8) AS texts FROM priors SEMI JOIN stock USING (entity)
WHERE probability > 0.5 GROUP BY entity
"""

NetworkExamples = Iterator[tuple[str, Solved]]


def build_model(task: Task) -> Facts:
    wiki, examples = WikiSource(task.inputs["index"], None), Examples.load(task.inputs["examples"])
    if mentions_in(examples.repeats) < MIN_LINKS:
        return too_few("the model for catalogues")
    model, rows = fit_catalogue_model([(stock_of(wiki, examples, task), wiki)], task.progress)
    write_weights(task.out, "catalogue", model.to_json(), origin(wiki.index, len(examples.repeats)))
    return {
        "rows": rows,
        "catalogues": SAMENESS_DRAWS + FIRST_DRAWS + 2 * (SECOND_DRAWS + SHORT_DRAWS + SKETCHES) + TABLES,
    }


def stock_of(wiki: WikiSource, examples: Examples, task: Task) -> Stock:
    """The task has the wiki's `priors`."""
    stock = Stock(wiki.index, examples.repeats, STOCK_SIZE)
    with connect(task) as sql:
        sql.load("stock", "entity BIGINT", [{"entity": stock.rows}])
        stock.describe(dict(sql.frame(_LINK_TEXTS).iter_rows()))
    return stock


def fit_catalogue_model(
    wikis: Sequence[tuple[Stock, WikiSource]], progress: Callable[[str], None]
) -> tuple[CatalogueModel, int]:
    """The model, and the number of queries that it learnt from."""
    nothing = np.zeros(0)
    untrained = Network([], nothing, nothing, nothing, nothing, nothing, 0)
    model, rows = CatalogueModel(*[untrained] * len(PLANS)), 0
    rounds = (_sameness_round, _first_round, _second_round, _cells_round)
    for number, examples_of in enumerate(rounds, 1):
        progress(f"drawing catalogues, round {number} of {len(rounds)}")
        collected = defaultdict(list)
        for at, (stock, wiki) in enumerate(wikis):
            for network, solved in examples_of(stock, wiki, model, Random(f"{number} {at}")):
                if len(solved.query):
                    collected[network].append(_to_learn_from(solved))
        for network in list(collected):
            choices = choices_of(collected.pop(network))
            model = replace(model, **{network: fit_network(choices, PLANS[network])})
            rows += len(choices.sizes)
    return model, rows


def _to_learn_from(solved: Solved) -> Solved:
    """In half the memory, and without the prior from labels, whose weight is fixed."""
    features = {
        name: each.astype(np.float16) for name, each in solved.features.items() if name != LABELLED_PRIOR
    }
    return solved._replace(features=features)


def log_likelihood(model: CatalogueModel, index: Path, pages: Sequence[Labelled]) -> float:
    """How well a model finds and links these pages' mentions of the entries of some small catalogues."""
    wiki, total = WikiSource(index, None), 0.0
    stock = Stock(wiki.index, pages, 2000)
    stock.describe({})
    drawings = _drawings(stock, _sizes(12, 2000), Random(0)) if stock.stretches else ()
    for drawing, beside in zip(drawings, cycle([None, wiki])):
        for network, solved in _text_examples(drawing, beside, model):
            likelihood, none = probabilities(
                solved.query, getattr(model, network)(solved.features), len(solved.weights)
            )
            none[solved.query[solved.is_gold]] = likelihood[solved.is_gold]
            total += float(solved.weights @ np.log(none + 1e-9))
    return total


def _sizes(count: int, largest: int, smallest: int = SMALLEST) -> list[int]:
    """Small catalogues are commoner, and each gives fewer examples."""
    return (smallest * (largest / smallest) ** np.linspace(0, 1, count) ** 1.5).astype(int).tolist()


def _drawings(
    stock: Stock, sizes: Sequence[int], random: Random, most_listed: int | None = None
) -> Iterator[Drawing]:
    """The kinds take turns, so that each has every size."""
    return (Drawing(stock, kinds, size, random, most_listed) for size, kinds in zip(sizes, cycle(KINDS)))


def _sameness_round(stock: Stock, wiki: WikiSource, model: CatalogueModel, random: Random) -> NetworkExamples:
    """The wiki lacks most of what users list, so many of the less known entries lose their article."""
    index = wiki.index
    for size, kinds in zip(_sizes(SAMENESS_DRAWS, 2 * LARGEST, 5 * SMALLEST), cycle(KINDS)):
        drawing = TwinDrawing(stock, kinds, size, random, _SKETCHED)
        catalogue = index_entries(drawing.entries, lang=index.lang, wiki=index)
        catalogue.about["entities"] = max(catalogue.about["entities"], drawing.size)
        entity, article, features = article_choices(catalogue, index)
        draws = np.random.default_rng(drawing.size).random((2, len(drawing.entries)))
        articles = np.array(drawing.articles)
        is_hidden = (articles != NIL) & (draws[0] < 2 / (3 + index.linking_pages.take(articles)))
        is_gold = article == articles.take(entity)
        # Only an article that is often linked is often at stake.
        weights = np.zeros(len(articles))
        np.maximum.at(weights, entity, np.sqrt(1.0 + index.linking_pages.take(article)))
        solved = Solved(features, entity, is_gold, weights * min(1, _ENTRIES_OF_A_CATALOGUE / len(articles)))
        yield "sameness", solved.take(np.flatnonzero(~(is_gold & is_hidden.take(entity))))


def _first_round(stock: Stock, wiki: WikiSource, model: CatalogueModel, random: Random) -> NetworkExamples:
    for drawing in _drawings(stock, _sizes(FIRST_DRAWS, LARGEST // 8), random):
        lesson = TextLesson(drawing, wiki if random.random() < 0.5 else None, model)
        yield from (("first", each) for each in lesson.choices(None))
    for size in _sizes(TABLES // 5, LARGEST // 10):
        for question in _cell_questions(
            TableDrawing(stock, 10 * SMALLEST + size, random), wiki, model, random
        ):
            yield "first_for_cells", question.solved(question.chooser.candidates())


def _second_round(stock: Stock, wiki: WikiSource, model: CatalogueModel, random: Random) -> NetworkExamples:
    for beside in (None, wiki):
        # Short lists are the commonest, and each gives few examples.
        for drawing in _drawings(stock, _sizes(SECOND_DRAWS, LARGEST) + _sizes(SHORT_DRAWS, SHORT), random):
            yield from _text_examples(drawing, beside, model)
        # Large catalogues are too slow to draw in the number that steadies the choice among namesakes.
        for drawing in _drawings(stock, _sizes(SKETCHES, 2 * LARGEST, LARGEST // 30), random, _SKETCHED):
            yield from _text_examples(drawing, beside, model, with_spans=False)


def _text_examples(
    drawing: Drawing, wiki: WikiSource | None, model: CatalogueModel, with_spans: bool = True
) -> NetworkExamples:
    lesson = TextLesson(drawing, wiki, model)
    yield from (("spans", each) for each in (lesson.spans() if with_spans else ()))
    yield from (("second_beside_wiki" if wiki else "second", each) for each in lesson.choices(model.first))


def _cells_round(stock: Stock, wiki: WikiSource, model: CatalogueModel, random: Random) -> NetworkExamples:
    for size in _sizes(TABLES - TABLES // 5, LARGEST // 8):
        for question in _cell_questions(
            TableDrawing(stock, 30 * SMALLEST + size, random), wiki, model, random
        ):
            yield "cells", question.solved(question.chooser.shortlist(model.first_for_cells))


def _cell_questions(
    table: TableDrawing, wiki: WikiSource, model: CatalogueModel, random: Random
) -> Iterator[Question]:
    beside = wiki if random.random() < 0.3 else None
    catalogue = Teacher(table.entries, wiki.index.lang, beside, model).teach(())
    return Exercises(table.cells, beside).given_questions(catalogue, are_cells=True)
