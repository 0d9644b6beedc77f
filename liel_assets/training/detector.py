"""Train the mention detector: one network on the capitals of pages, and one on the spans of their names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import cycle

import numpy as np

from liel_assets.build.task import Task
from liel_assets.compute.arrays import Bools, Floats, Ints, pack, range_sums, ranges
from liel_assets.compute.progress import Facts
from liel_assets.linking.batches.sections import batched
from liel_assets.linking.mentions.casing import guessed_capitals, restore_case
from liel_assets.linking.mentions.casing_features import casing_features
from liel_assets.linking.mentions.detection import Detector
from liel_assets.linking.mentions.proposals import Proposals, propose
from liel_assets.linking.mentions.span_features import span_features
from liel_assets.linking.mentions.words import Reader, Words
from liel_assets.linking.models.network import Features, Network, features_of
from liel_assets.linking.weights import write_weights
from liel_assets.store.everyday import EverydayWords
from liel_assets.store.index import Index
from liel_assets.text.rewrites import Rewritten
from liel_assets.text.texts import Texts
from liel_assets.training.examples import Examples, mentions_in, origin, too_few
from liel_assets.training.labelled import Labelled, first_mentions
from liel_assets.training.network import Plan, choices_of, fit_network
from liel_assets.training.passages import sentences_of
from liel_assets.training.silver import Silver, silver_of
from liel_assets.training.variety import DISGUISES, DISGUISES_WITHOUT_A_LIST, Variety

SPANS = Plan(hidden=40, steps=16000, decay=6e-5, dropout=0.3)
CASING = Plan(hidden=20, steps=4000, decay=5e-5, dropout=0.2)
MAX_MENTIONS = 80_000
CASING_MENTIONS = 30_000
FORGOTTEN_SHARE = 0.4  # of the seldom linked names of several words
UNLISTED_EVERY = 5  # pages or batches are shown without the list of everyday words
CHATTER = 6  # a casually typed passage has this many more chances of small talk
DEMONYMS_NAMING = 0.75  # "Canadian" refers to Canada without naming it, so only this share count as mentions
MIN_LINKS = 1000

# How pages are shown in turn. Without their case, they teach scripts that have none.
_CASELESS, _CONCEPTS = "caseless", "with concepts"
_CASUAL = ("lower case", "as on a phone")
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
    detector = fit_detector([(index, examples)])
    write_weights(task.out, "detector", detector.to_json(), origin(index, len(examples.pages)))
    return {
        "rows": min(mentions_in(examples.repeats), MAX_MENTIONS),
        "features": len(detector.spans.features),
    }


def fit_detector(wikis: Sequence[tuple[Index, Examples]]) -> Detector:
    sources = []
    for number, (index, examples) in enumerate(wikis):
        # Two builds of one wiki hold out the same pages, so every other one is read from its end.
        pages = first_mentions(examples.repeats[:: -1 if number % 2 else 1], MAX_MENTIONS)
        sources.append((index, Variety(index, pages), pages))
    capitals = (
        rows
        for index, variety, pages in sources
        for rows in _capitals(index, variety, first_mentions(pages, CASING_MENTIONS))
    )
    casing = fit_network(choices_of(capitals), CASING)
    spans = (
        rows for index, variety, pages in sources for rows in _spans(index, variety, casing, pages, _MANNERS)
    )
    return Detector(fit_network(choices_of(spans), SPANS), casing)


def log_likelihood(detector: Detector, index: Index, pages: Sequence[Labelled]) -> float:
    """How well a detector predicts these pages' names."""
    return -sum(
        float(weights @ np.logaddexp(0, np.where(is_gold, -1, 1) * detector.spans(features)))
        for features, _, is_gold, weights in _spans(
            index, Variety(index, pages), detector.casing, pages, [""]
        )
    )


def _capitals(index: Index, variety: Variety, pages: Sequence[Labelled]) -> Iterator[Rows]:
    sentences = (
        variety.with_small_talk(Silver(sentence, [], [], [])).text
        for page in pages
        for sentence in sentences_of(page.text)
    )
    for number, batch in enumerate(batched((text, len(text), 0) for text in sentences), 1):
        shown = index if number % UNLISTED_EVERY else _without_everyday_words(index)
        written = Words(shown, Texts.of(batch))
        lowered = Words(shown, Texts.of([Rewritten(text, "lower case").text for text in batch]))
        chosen = np.flatnonzero(written.has_case & ~written.opens)
        is_capital = written.capitalised[chosen]
        # Most words are plainly lower case, and teach little. Users write the colloquial ones more often.
        in_lower_case = np.where(written.usually_capitalised > 0.02, 1, 0.3) * 10**written.colloquial
        weights = np.where(is_capital, 1, in_lower_case[chosen])
        yield features_of(casing_features(lowered, chosen)), np.arange(len(chosen)), is_capital, weights


def _without_everyday_words(index: Index) -> Index:
    """As in a language that has no list of them."""
    bare = copy(index)
    bare.everyday = EverydayWords(index.everyday.tokens[:0], index.everyday.shares[:0])
    return bare


def _spans(
    index: Index, variety: Variety, casing: Network, pages: Sequence[Labelled], manners: Sequence[str]
) -> Iterator[Rows]:
    shown = defaultdict[tuple[str, bool], list[Silver]](list)
    for number, (page, manner) in enumerate(zip(pages, cycle(manners)), 1):
        is_listed = number % UNLISTED_EVERY > 0 and manner != _CASELESS and len(index.everyday.tokens) > 0
        disguises = DISGUISES if is_listed else DISGUISES_WITHOUT_A_LIST
        varied = variety.passages(silver_of(index, page), disguises)
        for _ in range(CHATTER if manner in _CASUAL else 0):
            varied = map(variety.with_small_talk, varied)
        shown[manner, is_listed].extend(varied)
    for (manner, is_listed), passages in shown.items():
        wiki = index if is_listed else _without_everyday_words(index)
        for batch in batched((passage, len(passage.text), 0) for passage in passages):
            texts = written = [passage.text for passage in batch]
            if manner not in ("", _CASELESS, _CONCEPTS):
                written = [Rewritten(text, manner).text for text in texts]
                texts = restore_case(Reader(wiki), casing, written)
            words = Words(wiki, Texts.of(texts), use_case=manner != _CASELESS)
            if len(words):
                yield _labelled_spans(
                    words,
                    guessed_capitals(words, texts, written),
                    batch,
                    concepts=manner in (_CONCEPTS, _CASELESS),
                )


def _forget_some(words: Words, spans: Proposals) -> None:
    """Most linked names are in the dictionary, and most in the news are not."""
    is_drawn = words.texts.keys(spans.starts, spans.ends) % 100 < 100 * FORGOTTEN_SHARE
    is_rare = (spans.size > 1) & (spans.phrases.links < 10)
    forgotten = is_drawn & is_rare & words.capitalised[spans.first] & words.capitalised[spans.last]
    for column in (spans.variation, *spans.phrases[:3], *spans.written):
        column[forgotten] = 0


def _labelled_spans(words: Words, is_guessed: Bools, passages: Sequence[Silver], concepts: bool) -> Rows:
    """A span is right if it has a mention's words. Nothing is learnt from one that lies in an unsure stretch."""
    spans = propose(words, np.ones(len(passages), np.bool_), concepts)
    _forget_some(words, spans)

    def word_runs(*fields: str) -> tuple[Ints, Ints]:
        shifted = zip(passages, words.texts.starts.tolist(), strict=True)
        found = [
            (start + shift, end + shift)
            for each, shift in shifted
            for field in fields
            for start, end in getattr(each, field)
        ]
        starts, ends = np.array(found, np.int64).reshape(-1, 2).T
        return words.ends.searchsorted(starts, side="right"), words.starts.searchsorted(ends)

    first, end = word_runs("names", "concepts") if concepts else word_runs("names")
    unsure_first, unsure_end = word_runs("unsure")
    is_gold = np.isin(pack(spans.first, spans.last + 1), pack(first, end))
    is_unsure = np.zeros(len(words), np.bool_)
    is_unsure[ranges(unsure_first, unsure_end - unsure_first)] = True
    weights = range_sums(is_unsure, spans.first, spans.last + 1) < spans.size
    features = features_of(span_features(words, is_guessed, spans, concepts))
    is_naming = np.random.default_rng(0).random(len(is_gold)) < DEMONYMS_NAMING
    is_gold &= concepts | (features["links: demonym"] == 0) | is_naming
    return features, np.arange(len(is_gold)), is_gold, weights * 1.0
