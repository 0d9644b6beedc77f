"""Train the mention detector on which spans editors linked, and on those spans' unlinked repeats."""

from collections.abc import Iterator, Sequence

import numpy as np

from liel_assets.arrays import Bools, Floats, Ints, offsets_of, pack, unpack
from liel_assets.build.task import Task
from liel_assets.linking.mentions.detection import Detector
from liel_assets.linking.mentions.proposals import propose
from liel_assets.linking.models.network import Features
from liel_assets.linking.sections import Section, batched
from liel_assets.linking.weights import write_weights
from liel_assets.progress import Facts
from liel_assets.store.index import Index
from liel_assets.training.examples import Examples, mentions_in, origin, too_few
from liel_assets.training.labelled import Labelled, first_mentions
from liel_assets.training.network import Plan, choices_of, fit_network

PLAN = Plan(hidden=24, steps=4000, decay=1e-4)
MAX_MENTIONS = 80_000
MIN_LINKS = 1000
UNLINKED_NAME_WEIGHT = 0.3  # editors leave many names unlinked, so one of those is only weak evidence against
CASELESS_EVERY = 4  # one page in this many is shown without its case, to learn scripts that have none


def build_model(task: Task) -> Facts:
    index, examples = Index(task.inputs["index"]), Examples.load(task.inputs["examples"])
    if mentions_in(examples.pages) < MIN_LINKS:
        return too_few("the mention detector")
    pages = first_mentions(examples.repeats, MAX_MENTIONS)
    choices = choices_of(_spans(index, pages, CASELESS_EVERY))
    write_weights(task.out, "detector", fit_network(choices, PLAN).to_json(), origin(index, len(pages)))
    return {"rows": len(choices.sizes), "mentions": int(choices.is_gold.sum())}


def log_likelihood(detector: Detector, index: Index, pages: Sequence[Labelled]) -> float:
    """How well a detector predicts these pages' labels."""
    return -sum(
        float(weights @ np.logaddexp(0, np.where(is_gold, -1, 1) * detector.network(features)))
        for features, _, is_gold, weights in _spans(index, pages)
    )


def _spans(
    index: Index, pages: Sequence[Labelled], caseless_every: int = 0
) -> Iterator[tuple[Features, Ints, Bools, Floats]]:
    for batch in batched(((number, page), len(page.text), 0) for number, page in enumerate(pages)):
        use_case = np.array([not caseless_every or number % caseless_every > 0 for number, _ in batch])
        proposals = propose(index, [Section(page.text, held_out=page.page) for _, page in batch], use_case)
        shifts = offsets_of(np.array([len(page.text) + 1 for _, page in batch])).tolist()
        gold = [
            (start + shift) << 32 | end + shift
            for (_, page), shift in zip(batch, shifts, strict=False)
            for start, end, _ in page.labels
        ]
        is_gold = np.isin(pack(proposals.starts, proposals.ends), gold)
        starts, ends = unpack(np.array([*gold, 2**62], np.int64))
        crosses_label = (
            starts[np.minimum(ends[:-1].searchsorted(proposals.starts, side="right"), len(gold))]
            < proposals.ends
        )
        weights = np.where(proposals.is_capitalised & ~crosses_label, UNLINKED_NAME_WEIGHT, 1)
        yield proposals.features, np.arange(len(is_gold)), is_gold, weights
