"""Train `joint`'s two networks."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from liel_assets.build.task import Task
from liel_assets.compute.arrays import Bools, Floats, Ints
from liel_assets.compute.progress import Facts, Progress
from liel_assets.linking.models.joint.model import Calibration, Joint, shortlist
from liel_assets.linking.models.joint.name_features import all_options
from liel_assets.linking.models.joint.options import Options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.network import Features, Network
from liel_assets.linking.weights import write_weights
from liel_assets.store.index import Index
from liel_assets.training.examples import Examples, mentions_in, origin, too_few
from liel_assets.training.labelled import Labelled, batches, first_mentions, worth_to_users
from liel_assets.training.network import Plan, choices_of, fit_network
from liel_assets.training.passages import called_by_titles, parts_of

FIRST = Plan(hidden=16, steps=500, decay=3e-4)
FIRST_PASS_MENTIONS = 30_000
WHOLE_PAGE_MENTIONS = 17_000
BY_TITLE_MENTIONS, BY_TITLE_PART = 20_000, 30  # in all, and in one text
NIL_WEIGHT = 0.5
STRANGER_WEIGHT = 0.6  # more for an unknown person's lone name, of which users write many
FULL_NAME_WEIGHT = 0.5  # more for a title of several words, which users mean however obscure it is
MIN_LINKS = 1000


class Lesson(NamedTuple):
    """Texts with the wiki that answers them. In texts `by_title`, everything goes by its exact title."""

    wiki: Index
    texts: list[Labelled]
    by_title: bool = False


def build_model(task: Task) -> Facts:
    return train(
        Index(task.inputs["index"]), Examples.load(task.inputs["examples"]), task.out, progress=task.progress
    )


def train(
    index: Index,
    examples: Examples,
    out: Path,
    without: str | None = None,
    progress: Progress = lambda _: None,
) -> Facts:
    if mentions_in(examples.pages) < MIN_LINKS:
        return too_few("joint")
    model = fit_joint([(index, examples)], without, progress)
    write_weights(out, "joint", model.to_json(), origin(index, len(examples.pages)))
    return {"rows": mentions_in(examples.passages), "features": len(model.second.features)}


def fit_joint(
    wikis: Sequence[tuple[Index, Examples]], without: str | None = None, progress: Progress = lambda _: None
) -> Joint:
    lessons = [lesson for index, examples in wikis for lesson in _lessons(index, examples)]
    progress("Fitting the first pass")
    step = sum(mentions_in(lesson.texts) for lesson in lessons) // FIRST_PASS_MENTIONS + 1
    sample = [lesson._replace(texts=lesson.texts[::step]) for lesson in lessons]
    first = fit_network(choices_of(_choices(sample, None), without), FIRST)
    progress("Fitting the second pass")
    plan = _second_plan(sum(mentions_in(examples.pages) for _, examples in wikis))
    return Joint(first, fit_network(choices_of(_choices(lessons, first), without), plan), Calibration())


def _lessons(index: Index, examples: Examples) -> list[Lesson]:
    """Passages like users' text, pages as editors linked them, and pages that call everything by its title."""
    parts = (part for page in reversed(examples.pages) for part in parts_of(page, BY_TITLE_PART))
    by_title = [called_by_titles(index, part) for part in first_mentions(parts, BY_TITLE_MENTIONS)]
    return [
        Lesson(index, examples.passages),
        Lesson(index, first_mentions(examples.pages, WHOLE_PAGE_MENTIONS)),
        Lesson(index, by_title, by_title=True),
    ]


def _second_plan(links: int) -> Plan:
    """Fewer links get fewer steps and more decay. Else the network learns what holds only in a small wiki."""
    steps = min(max(links // 16, 400), 6000)
    return Plan(hidden=48, steps=steps, decay=0.06 / steps**0.5, dropout=0.2)


def _weights(lesson: Lesson, options: Options, is_gold: Bools, size: int) -> Floats:
    if lesson.by_title:
        return np.ones(size)
    gold, weights = options.take(np.flatnonzero(is_gold)), np.full(size, NIL_WEIGHT)
    is_short_name = options.table["mention: one word"] > options.table["mention: lower case"]
    weights[options.owner] += STRANGER_WEIGHT * is_short_name * options.table["mention: like a person"]
    is_shortened = gold.table["name: is title or redirect"] + gold.table["mention: lower case"] == 0
    weights[gold.owner] = worth_to_users(lesson.wiki, gold.entity, is_shortened)
    is_full_name = gold.table["name: is title or redirect"] > gold.table["mention: one word"]
    weights[gold.owner] += FULL_NAME_WEIGHT * is_full_name
    return weights


def _choices(
    lessons: Sequence[Lesson], first: Network | None
) -> Iterator[tuple[Features, Ints, Bools, Floats]]:
    """A query whose answer is not among its options teaches NIL."""
    for lesson in lessons:
        titles_only_every = 2 if lesson.by_title else 5  # batches
        for number, (batch, gold) in enumerate(batches(lesson.wiki, lesson.texts), 1):
            queries = Queries(batch)
            options = all_options(queries, titles_only=number % titles_only_every == 0)
            options = shortlist(queries, options, first) if first else options
            is_gold = options.entity == gold[queries.first][options.owner]
            yield options.features, options.owner, is_gold, _weights(lesson, options, is_gold, len(queries))
