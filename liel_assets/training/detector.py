"""Train the mention detector: one network on the capitals of pages, and one on the spans of their names."""

from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np

from liel_assets.build.task import Task
from liel_assets.compute.arrays import Bools, Floats, Ints, pack, range_sums, ranges
from liel_assets.compute.progress import Facts
from liel_assets.linking.batches.sections import batched
from liel_assets.linking.mentions.casing import restore_case
from liel_assets.linking.mentions.casing_features import casing_features
from liel_assets.linking.mentions.detection import Detector
from liel_assets.linking.mentions.proposals import Proposals, propose
from liel_assets.linking.mentions.span_features import span_features
from liel_assets.linking.mentions.words import Reader, Words
from liel_assets.linking.models.network import Features, Network, features_of
from liel_assets.linking.weights import write_weights
from liel_assets.store.index import Index
from liel_assets.text.rewrites import Rewritten
from liel_assets.text.texts import Texts
from liel_assets.training.examples import Examples, mentions_in, origin, too_few
from liel_assets.training.labelled import Labelled, first_mentions
from liel_assets.training.network import Plan, choices_of, fit_network
from liel_assets.training.silver import Silver, silver_of
from liel_assets.training.variety import Variety

SPANS = Plan(hidden=40, steps=8000, decay=5e-5)
CASING = Plan(hidden=20, steps=4000, decay=5e-5)
MAX_MENTIONS = 80_000
CASING_MENTIONS = 30_000
FORGOTTEN_SHARE = 0.4  # of the seldom linked names of several words
MIN_LINKS = 1000

# How pages are shown in turn. Without their case, they teach scripts that have none.
_CASELESS, _CONCEPTS = "caseless", "with concepts"
_MANNERS = (
    "",
    _CONCEPTS,
    "lower case",
    "",
    _CASELESS,
    "Title Case",
    "",
    _CONCEPTS,
    "",
    "as on a phone",
    _CASELESS,
)

Rows = tuple[Features, Ints, Bools, Floats]


def build_model(task: Task) -> Facts:
    index, examples = Index(task.inputs["index"]), Examples.load(task.inputs["examples"])
    if mentions_in(examples.pages) < MIN_LINKS:
        return too_few("the mention detector")
    pages = first_mentions(examples.repeats, MAX_MENTIONS)
    casing = fit_network(choices_of(_capitals(index, first_mentions(pages, CASING_MENTIONS))), CASING)
    choices = choices_of(_spans(index, casing, pages, _MANNERS))
    detector = Detector(fit_network(choices, SPANS), casing)
    write_weights(task.out, "detector", detector.to_json(), origin(index, len(pages)))
    return {"rows": len(choices.sizes), "mentions": int(choices.is_gold.sum())}


def log_likelihood(detector: Detector, index: Index, pages: Sequence[Labelled]) -> float:
    """How well a detector predicts these pages' names."""
    return -sum(
        float(weights @ np.logaddexp(0, np.where(is_gold, -1, 1) * detector.spans(features)))
        for features, _, is_gold, weights in _spans(index, detector.casing, pages, [""])
    )


def _capitals(index: Index, pages: Sequence[Labelled]) -> Iterator[Rows]:
    for batch in batched((page.text, len(page.text), 0) for page in pages):
        written = Words(index, Texts.of(batch))
        lowered = Words(index, Texts.of([Rewritten(text, "lower case").text for text in batch]))
        chosen = np.flatnonzero(written.has_case & ~written.opens)
        is_capital = written.capitalised[chosen]
        # Most words are plainly lower case, and teach little.
        weights = np.where(is_capital, 1.5, np.where(written.usually_capitalised[chosen] > 0.02, 1, 0.3))
        yield features_of(casing_features(lowered, chosen)), np.arange(len(chosen)), is_capital, weights


def _spans(
    index: Index, casing: Network, pages: Sequence[Labelled], manners: Sequence[str]
) -> Iterator[Rows]:
    variety, shown = Variety(index, pages), {manner: list[Silver]() for manner in manners}
    for page, manner in zip(pages, cycle(manners)):
        shown[manner] += variety.passages(silver_of(index, page))
    for manner, passages in shown.items():
        for batch in batched((passage, len(passage.text), 0) for passage in passages):
            texts = [passage.text for passage in batch]
            if manner not in ("", _CASELESS, _CONCEPTS):
                texts = restore_case(Reader(index), casing, [Rewritten(text, manner).text for text in texts])
            words = Words(index, Texts.of(texts), use_case=manner != _CASELESS)
            if len(words):
                yield _labelled_spans(words, batch, concepts=manner in (_CONCEPTS, _CASELESS))


def _forget_some(words: Words, spans: Proposals) -> None:
    """Most linked names are in the dictionary, and most in the news are not."""
    is_drawn = words.texts.keys(spans.starts, spans.ends) % 100 < 100 * FORGOTTEN_SHARE
    is_rare = (spans.size > 1) & (spans.phrases.links < 10)
    forgotten = is_drawn & is_rare & words.capitalised[spans.first] & words.capitalised[spans.last]
    for column in (spans.variation, *spans.phrases[:3], *spans.written):
        column[forgotten] = 0


def _labelled_spans(words: Words, passages: Sequence[Silver], concepts: bool) -> Rows:
    """A span is right if it has a mention's words. Nothing is learnt from one that lies in an unsure stretch."""
    spans = propose(words, np.ones(len(passages), np.bool_), concepts)
    _forget_some(words, spans)

    def word_runs(field: str) -> tuple[Ints, Ints]:
        shifted = zip(passages, words.texts.starts.tolist(), strict=True)
        found = [
            (start + shift, end + shift) for each, shift in shifted for start, end in getattr(each, field)
        ]
        starts, ends = np.array(found, np.int64).reshape(-1, 2).T
        return words.ends.searchsorted(starts, side="right"), words.starts.searchsorted(ends)

    (first, end), (unsure_first, unsure_end) = word_runs("mentions"), word_runs("unsure")
    is_gold = np.isin(pack(spans.first, spans.last + 1), pack(first, end))
    is_unsure = np.zeros(len(words), np.bool_)
    is_unsure[ranges(unsure_first, unsure_end - unsure_first)] = True
    weights = range_sums(is_unsure, spans.first, spans.last + 1) < spans.size
    return span_features(words, spans), np.arange(len(is_gold)), is_gold, weights * 1.0
