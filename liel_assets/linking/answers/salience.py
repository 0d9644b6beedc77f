"""What each document is about: its entities, by how likely a summary is to name them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import (
    Floats,
    Ints,
    best_of_each,
    distinct,
    maxima,
    owners,
    pack,
    run_starts,
    sigmoid,
    sums,
)
from liel_assets.linking.models.network import Features, Network
from liel_assets.linking.weights import read_weights
from liel_assets.results import Link, LinkedDocument, SalientEntity
from liel_assets.text.texts import Texts
from liel_assets.text.view import View

DECIMALS = 4
_PARTS = 8  # of a text, over which an entity may be spread
_LEAST_COUNT = 0.01  # a given span may have a score of 0


class EntityChains(NamedTuple):
    """For each entity or NIL cluster of some documents: its `links`, in which `document`, and the `sureness` of the
    surest. No feature reads another entity's links, so a filter on links changes no salience.
    """

    links: list[list[Link]]
    document: Ints
    sureness: Floats
    features: Features


class LinkPlaces(NamedTuple):
    """For each link: its first `word`, that as a `share` of its text, and the `echoes` there of its last word."""

    word: Ints
    share: Floats
    echoes: Ints


class Salience:
    def __init__(self, models: Path | None) -> None:
        self.network = Network.from_json(read_weights(models, "salience")["weights"])

    def set_about(self, documents: Sequence[LinkedDocument]) -> None:
        """Give each document its entities, the most salient first, and else in the order of the text."""
        chains = chains_of(documents)
        saliences = (sigmoid(self.network(chains.features)) * chains.sureness).round(DECIMALS)
        about: list[list[SalientEntity]] = [[] for _ in documents]
        for at in np.argsort(-saliences, kind="stable").tolist():
            about[chains.document[at]].append(SalientEntity.of(chains.links[at], float(saliences[at])))
        for document, its in zip(documents, about, strict=True):
            document.about = its


def chains_of(documents: Sequence[LinkedDocument]) -> EntityChains:
    grouped = list(map(_by_entity, documents))
    chains = [chain for its in grouped for chain in its]
    size = len(chains)
    counts = np.array(list(map(len, chains)), np.int64)
    document, chain = owners(np.array(list(map(len, grouped)), np.int64)), owners(counts)
    sureness = np.array([link.score * (link.confidence or 1) for each in chains for link in each])
    places = _places(documents, grouped, document[chain])
    parts = distinct(chain * _PARTS + (places.share * _PARTS).astype(np.int64))
    fullest = best_of_each(chain, np.array([len(link.text) for each in chains for link in each]))
    features = {
        "count: mentions": np.log(sums(chain, sureness, size) + _LEAST_COUNT),
        "count: names": np.log([len({link.text for link in each}) for each in chains]),
        # "The castle" is no link, but may well be Auckland Castle.
        "count: last word of its name": np.log(places.echoes[fullest]),
        "place: words before the first": np.log1p(places.word[run_starts(chain)]),
        "place: last": maxima(chain, places.share, size),
        "place: spread": sums(parts // _PARTS, None, size) / _PARTS,
    }
    return EntityChains(chains, document, maxima(chain, sureness, size), features)


def _by_entity(links: Sequence[Link]) -> list[list[Link]]:
    """A given span may repeat, and stand out of order."""
    chains: dict[tuple[str | None, ...], list[Link]] = {}
    for _, link in sorted({(link.start, link.end): link for link in links}.items()):
        chains.setdefault((link.source, link.entity_id, link.cluster), []).append(link)
    return list(chains.values())


def _places(
    documents: Sequence[LinkedDocument], grouped: list[list[list[Link]]], document: Ints
) -> LinkPlaces:
    """Words are counted in the plain view, since neither markup nor a script's long words make a text longer."""
    views = [View(each.text) for each in documents]
    texts = Texts.of([view.text for view in views])
    spans = [
        view.from_source(link.start, link.end)
        for view, chains in zip(views, grouped, strict=True)
        for chain in chains
        for link in chain
    ]
    starts, ends = texts.starts[document] + np.array(spans, np.int64).reshape(-1, 2).T
    first, end = texts.words.ends.searchsorted(starts, side="right"), texts.words.starts.searchsorted(ends)
    word = first - texts.words.offsets[document]
    in_text = pack(texts.words.text, texts.tokens >> np.uint32(3))
    _, kind, counts = np.unique(in_text, return_inverse=True, return_counts=True)
    echoes = np.ones(len(word), np.int64)
    echoes[end > first] = counts[kind[end[end > first] - 1]]
    return LinkPlaces(word, word / (texts.words.counts[document] + 1), echoes)
