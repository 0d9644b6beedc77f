"""Train `joint`'s two networks."""

from collections.abc import Iterator, Sequence
from pathlib import Path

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

FIRST = Plan(hidden=16, steps=500, decay=3e-4)
FIRST_PASS_MENTIONS = 30_000
WHOLE_PAGE_MENTIONS = 17_000
TITLES_ONLY_EVERY = 5  # batches
MIN_LINKS = 1000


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
    texts = examples.passages + first_mentions(examples.pages, WHOLE_PAGE_MENTIONS)
    progress("Fitting the first pass")
    sample = texts[:: mentions_in(texts) // FIRST_PASS_MENTIONS + 1]
    first = fit_network(choices_of(_choices(index, sample, None), without), FIRST)
    progress("Fitting the second pass")
    choices = choices_of(_choices(index, texts, first), without)
    write_weights(
        out,
        "joint",
        Joint(
            first, fit_network(choices, _second_plan(mentions_in(examples.pages))), Calibration()
        ).to_json(),
        origin(index, len(examples.pages)),
    )
    return {"rows": len(choices.sizes), "features": len(choices.names)}


def _second_plan(links: int) -> Plan:
    """Fewer links get fewer steps and more decay. Else the network learns what holds only in a small wiki."""
    steps = min(max(links // 32, 400), 1500)
    return Plan(hidden=48, steps=steps, decay=0.06 / steps**0.5)


def _weights(index: Index, options: Options, is_gold: Bools, size: int) -> Floats:
    gold, weights = options.take(np.flatnonzero(is_gold)), np.full(size, 0.5)
    is_shortened = gold.table["name: is title or redirect"] + gold.table["mention: lower case"] == 0
    weights[gold.owner] = worth_to_users(index, gold.entity, is_shortened)
    return weights


def _choices(
    index: Index, texts: Sequence[Labelled], first: Network | None
) -> Iterator[tuple[Features, Ints, Bools, Floats]]:
    """A query whose answer is not among its options teaches NIL."""
    for number, (batch, gold) in enumerate(batches(index, texts), 1):
        queries = Queries(batch)
        options = all_options(queries, titles_only=number % TITLES_ONLY_EVERY == 0)
        options = shortlist(queries, options, first) if first else options
        is_gold = options.entity == gold[queries.first][options.owner]
        yield options.features, options.owner, is_gold, _weights(index, options, is_gold, len(queries))
