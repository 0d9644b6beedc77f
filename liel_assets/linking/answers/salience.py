"""What each document is about: its entities, by how likely a summary is to name them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Floats, Ints, distinct, maxima, owners, sigmoid, sums
from liel_assets.linking.models.network import Features, Network
from liel_assets.linking.weights import read_weights
from liel_assets.results import Link, LinkedDocument, SalientEntity
from liel_assets.text.texts import OPENS_SENTENCE, Texts
from liel_assets.text.view import View

DECIMALS = 4
_PARTS = 8  # of a text, over which an entity may be spread


class EntityChains(NamedTuple):
    """For each entity or NIL cluster of some documents: its `links`, in which `document`, and the `sureness` of the
    surest. No feature reads another entity's links, so a filter on links changes no salience.
    """

    links: list[list[Link]]
    document: Ints
    sureness: Floats
    features: Features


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
    word, words, opens_sentence = _places(documents, grouped, document[chain])
    parts = distinct(chain * _PARTS + word * _PARTS // words[document[chain]])
    features = {
        "count: mentions": np.log1p(sums(chain, sureness, size)),
        "count: names": np.log([len({link.text for link in each}) for each in chains]),
        "count: words of the text": np.log(words[document]),
        "place: words before the first": np.log1p(-maxima(chain, -word, size, -words.max(initial=0))),
        "place: last": maxima(chain, word, size) / words[document],
        "place: spread": sums(parts // _PARTS, None, size) / _PARTS,
        "place: opens sentences": sums(chain, opens_sentence, size) / counts,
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
) -> tuple[Ints, Ints, Ints]:
    """Each link's word in its `document`, each document's words, and whether each link opens a sentence.

    Words are counted in the plain view, since neither markup nor a script's long words make a text longer.
    """
    views = [View(each.text) for each in documents]
    texts = Texts.of([view.text for view in views])
    starts = [
        view.from_source(link.start, link.end)[0]
        for view, chains in zip(views, grouped, strict=True)
        for chain in chains
        for link in chain
    ]
    word = texts.words.ends.searchsorted(texts.starts[document] + np.array(starts, np.int64), side="right")
    first, words = texts.words.offsets[document], np.maximum(texts.words.counts, 1)
    is_inside = word < texts.words.offsets[document + 1]
    opens_sentence = is_inside & (np.append(texts.tokens, 0)[word] & OPENS_SENTENCE > 0)
    return np.minimum(word - first, words[document] - 1), words, opens_sentence
