"""Train the catalogue's networks on catalogues drawn from the wiki, whose right links its held-out pages show."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from random import Random

import numpy as np

from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.catalogue.index import Catalogue
from liel_assets.catalogue.indexing import index_entries
from liel_assets.compute.arrays import distinct, range_sums, ranges, sums
from liel_assets.compute.progress import Facts
from liel_assets.linking.models.network import Network
from liel_assets.linking.models.ranking import NIL, probabilities
from liel_assets.linking.sources.catalogue.model import LABELLED_PRIOR, CatalogueModel
from liel_assets.linking.sources.catalogue.sameness import article_choices
from liel_assets.linking.sources.wiki import WikiSource
from liel_assets.linking.weights import write_weights
from liel_assets.training.catalogues.cells import TableDrawing
from liel_assets.training.catalogues.drawing import KINDS, Drawing
from liel_assets.training.catalogues.exercises import Exercises, JudgedSpots, Question, Solved
from liel_assets.training.catalogues.labels import Teacher
from liel_assets.training.catalogues.stock import CONCEPT, Stock, part_of
from liel_assets.training.examples import Examples, mentions_in, origin, too_few
from liel_assets.training.labelled import Labelled
from liel_assets.training.network import Plan, choices_of, fit_network

# Drawn catalogues have quirks that real ones lack. A strong decay keeps the networks from learning those.
PLANS = {
    "sameness": Plan(hidden=12, steps=2000, decay=1e-3),
    "first": Plan(hidden=8, steps=800, decay=5e-3),
    "first_for_cells": Plan(hidden=8, steps=600, decay=5e-3),
    "spans": Plan(hidden=48, steps=24_000, decay=5e-5, dropout=0.2),
    "second": Plan(hidden=16, steps=5000, decay=4e-3),
    "cells": Plan(hidden=16, steps=5000, decay=2e-3),
}
# Each round's networks are trained on its own catalogues, and make the examples of the next.
SAMENESS_DRAWS, FIRST_DRAWS, SECOND_DRAWS, SKETCHES, TABLES = 150, 90, 360, 200, 260
SMALLEST, LARGEST = 3, 120_000  # entries
STOCK_SIZE = 400_000
MIN_LINKS = 20_000
_SKETCHED = 2000  # entries
_COMMON_WORD = 0.55
_USUAL_QUERIES, _ENTRIES_OF_A_CATALOGUE = 100, 500

_LINK_TEXTS = """
SELECT entity, arg_max(surface, (count, surface), 8) AS texts FROM priors SEMI JOIN stock USING (entity)
WHERE probability > 0.5 GROUP BY entity
"""

NetworkExamples = Iterator[tuple[str, Solved]]


def build_model(task: Task) -> Facts:
    wiki, examples = WikiSource(task.inputs["index"], None), Examples.load(task.inputs["examples"])
    if mentions_in(examples.repeats) < MIN_LINKS:
        return too_few("the model for catalogues")
    stock = Stock(wiki.index, examples.repeats, STOCK_SIZE)
    with connect(task) as sql:
        sql.load("stock", "entity BIGINT", [{"entity": stock.rows}])
        stock.describe(dict(sql.frame(_LINK_TEXTS).iter_rows()))
    model, rows = train(stock, wiki, task)
    write_weights(task.out, "catalogue", model.to_json(), origin(wiki.index, len(examples.repeats)))
    return {"rows": rows, "catalogues": SAMENESS_DRAWS + FIRST_DRAWS + SECOND_DRAWS + SKETCHES + TABLES}


def train(stock: Stock, wiki: WikiSource, task: Task) -> tuple[CatalogueModel, int]:
    """The model, and the number of queries that it learnt from."""
    nothing = np.zeros(0)
    untrained = Network([], nothing, nothing, nothing, nothing, nothing, 0)
    model, rows = CatalogueModel(*[untrained] * len(PLANS)), 0
    for number, examples_of in enumerate((_sameness_round, _first_round, _second_round), 1):
        task.progress(f"drawing catalogues, round {number} of 3")
        collected = defaultdict(list)
        for network, solved in examples_of(stock, wiki, model, Random(number)):
            if len(solved.query):
                collected[network].append(
                    solved._replace(
                        features={name: each.astype(np.float16) for name, each in solved.features.items()}
                    )
                )
        for network in list(collected):
            choices = choices_of(collected.pop(network))
            model, rows = (
                replace(model, **{network: fit_network(choices, PLANS[network])}),
                rows + len(choices.sizes),
            )
    return model, rows


def log_likelihood(model: CatalogueModel, index: Path, pages: Sequence[Labelled]) -> float:
    """How well a model finds and links these pages' mentions of the entries of some small catalogues."""
    wiki, total = WikiSource(index, None), 0.0
    stock = Stock(wiki.index, pages, 2000)
    stock.describe({})
    for drawing in _drawings(stock, _sizes(12, 2000), Random(0)) if stock.stretches else ():
        for network, solved in _text_examples(drawing, wiki, model, "second"):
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
    for drawing in _drawings(stock, _sizes(SAMENESS_DRAWS, LARGEST // 10, 5 * SMALLEST), random):
        drawing.add_famous_namesakes()
        entity, article, features = article_choices(
            index_entries(drawing.entries, lang=index.lang, wiki=index), index
        )
        draws = np.random.default_rng(drawing.size).random((2, len(drawing.entries)))
        articles = np.array(drawing.articles)
        is_hidden = (articles != NIL) & (draws[0] < 2 / (3 + index.linking_pages.take(articles)))
        is_gold = article == articles.take(entity)
        # Only an article that is often linked is often at stake.
        weights = np.zeros(len(articles))
        np.maximum.at(weights, entity, np.log(2.0 + index.linking_pages.take(article)))
        solved = Solved(features, entity, is_gold, weights * min(1, _ENTRIES_OF_A_CATALOGUE / len(articles)))
        yield "sameness", solved.take(np.flatnonzero(~(is_gold & is_hidden.take(entity))))


def _first_round(stock: Stock, wiki: WikiSource, model: CatalogueModel, random: Random) -> NetworkExamples:
    for drawing in _drawings(stock, _sizes(FIRST_DRAWS, LARGEST // 8), random):
        yield from (each for each in _text_examples(drawing, wiki, model, "first") if each[0] == "first")
    for size in _sizes(TABLES // 5, LARGEST // 10):
        for question in _cell_questions(
            TableDrawing(stock, 10 * SMALLEST + size, random), wiki, model, random
        ):
            yield "first_for_cells", question.solved(question.chooser.candidates())


def _second_round(stock: Stock, wiki: WikiSource, model: CatalogueModel, random: Random) -> NetworkExamples:
    for drawing in _drawings(stock, _sizes(SECOND_DRAWS, LARGEST), random):
        yield from _text_examples(drawing, wiki, model, "second")
    # Large catalogues are too slow to draw in the number that steadies the choice among namesakes.
    for drawing in _drawings(stock, _sizes(SKETCHES, 2 * LARGEST, LARGEST // 30), random, _SKETCHED):
        yield from (each for each in _text_examples(drawing, wiki, model, "second") if each[0] == "second")
    for size in _sizes(TABLES - TABLES // 5, LARGEST // 8):
        for question in _cell_questions(
            TableDrawing(stock, 30 * SMALLEST + size, random), wiki, model, random
        ):
            choices = question.chooser.shortlist(model.first_for_cells)
            del choices.features[LABELLED_PRIOR]
            yield "cells", question.solved(choices)


def _cell_questions(
    table: TableDrawing, wiki: WikiSource, model: CatalogueModel, random: Random
) -> Iterator[Question]:
    beside = wiki if random.random() < 0.3 else None
    catalogue = Teacher(table.entries, wiki.index.lang, beside, model).teach(())
    return Exercises(table.cells, beside).given_questions(catalogue, are_cells=True)


def _text_examples(drawing: Drawing, wiki: WikiSource, model: CatalogueModel, ranker: str) -> NetworkExamples:
    """Alone or beside the wiki, and now and then with labels. `ranker` is "first" or "second"."""
    random, stretches = drawing.random, drawing.stretches
    beside, teaching = wiki if random.random() < 0.5 else None, []
    drawing.tell_famous_articles()
    if drawing.has_labels:
        labelled, stretches = map(list, zip(*map(drawing.halves, stretches), strict=True))
        if random.random() < 0.4:
            drawing.add_stand_ins(labelled, beside is not None)
        teaching = list(drawing.passages(labelled, others=[0]))
        if random.random() < 0.6:  # or the words of the same page would make the counts seem worthless
            teaching = [part_of(each, start, end) for each in teaching for start, end, _ in each.labels]
        teaching += drawing.labelled_strangers() if beside else ()
        teaching = [
            each._replace(mentions=[label[:2] for label in each.labels], unsure=()) for each in teaching
        ]
    catalogue = Teacher(drawing.entries, wiki.index.lang, beside, model).teach(teaching)
    catalogue.about["entities"] = max(catalogue.about["entities"], drawing.size)
    raw = Exercises(
        list(drawing.passages(stretches)), beside, without_case=beside is not None and random.random() < 0.15
    )
    spotted = [_with_concepts(each, catalogue, drawing) for each in raw.spots(catalogue)]
    # Who marks spans for a catalogue alone marks the things that it should have, unless it is a short list.
    is_short = drawing.size < 300 and drawing.kinds != (CONCEPT,)
    others = [0.5 + 0.5 * is_short] if beside else [0.5] if is_short else [0, 0, 0.05, 0.15]
    given = Exercises(list(drawing.passages(list(map(drawing.with_loose_names, stretches)), others)), beside)
    yield from (("spans", _evened(each.solved())) for each in spotted)
    for question in (*raw.found_questions(catalogue, spotted), *given.given_questions(catalogue)):
        chooser = question.chooser
        choices = chooser.candidates() if ranker == "first" else chooser.shortlist(model.first)
        choices.features.pop(LABELLED_PRIOR, None)
        solved = question.solved(choices)
        # Most mentions have one entry with their name, and teach little. Few have a word beside them that decides.
        namesakes = sums(solved.query, choices.features["name: same words"], len(solved.weights))
        apposed = choices.features.get("context: description right after", np.zeros(len(solved.query)))
        is_told = sums(solved.query, apposed > 0.4, len(namesakes)) > 0
        yield (
            ranker,
            _evened(solved._replace(weights=solved.weights * np.where(namesakes > 1, 2 + 8 * is_told, 1))),
        )


def _evened(solved: Solved) -> Solved:
    """A large catalogue matches far more, and would drown what the small ones teach."""
    return solved._replace(weights=solved.weights / (1 + len(distinct(solved.query)) / _USUAL_QUERIES) ** 0.7)


def _with_concepts(judged: JudgedSpots, catalogue: Catalogue, drawing: Drawing) -> JudgedSpots:
    """Editors link few common nouns, but who lists one wants it wherever its name stands outside another."""
    spots, terms, features = judged.spots, judged.wording.terms, judged.spots.features
    is_concept = np.array(
        list(map(drawing.is_concept, catalogue["name.entity"].take(spots.name).tolist())), np.bool_
    )
    starts, ends = judged.mentions[:, ~np.isin(judged.mentions[0], terms.starts[terms.is_lower])]
    is_in_a_name = np.zeros(len(terms.texts.codes), np.bool_)
    is_in_a_name[ranges(starts, ends - starts)] = True
    is_concept &= range_sums(is_in_a_name, spots.starts, spots.ends) == 0
    is_concept &= ~(features["name: start"] | features["case: name in capitals"])

    # "Art history" is also "history of art" and "History, Art", but neither "history art" nor "art of history".
    has_small_words = features["name: small words added"] + features["name: small words dropped"] > 0
    is_in_order = features["name: other order"] == has_small_words
    is_in_order |= features["name: other order, of a name with a comma"]
    is_plain = is_in_order & ~(features["name: typo"] | features["name: words split in lower case"])
    is_mention = judged.is_mention | (is_concept & is_plain & features["name: main name"])
    # Whether another of its link texts means it here cannot be told, unless that is a word like any other.
    is_doubtful = is_concept & is_plain & (features["span: its rarest word"] < _COMMON_WORD)
    return judged._replace(is_mention=is_mention, is_telling=is_mention | (judged.is_telling & ~is_doubtful))
