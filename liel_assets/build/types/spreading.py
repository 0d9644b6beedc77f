"""Spread the seeds' types to every entity, by co-training on pages, titles and link contexts."""

from typing import NamedTuple, Self

import numpy as np

from liel_assets.build.types.classifier import fit, score_into
from liel_assets.build.types.evidence import Evidence
from liel_assets.build.types.mentions import LinkPairs
from liel_assets.compute.arrays import Floats, Ints
from liel_assets.compute.parallel import ordered_map
from liel_assets.linking.types.features import Features, hashed, softmax
from liel_assets.store.types import OTHER, UNKNOWN, likeliest

ROUNDS = 2
WEIGHT_OF_UNSEEDED = 0.05
MAX_EXAMPLES = 2**18
SURE_TO_TEACH = 0.8
_LEAST_PROBABILITY = np.float32(1e-30)
PAGES, CONTEXTS, TITLES = (0.2, 0.5), (0.2, 0.2), (0.3, 0.3)  # each view's learning rate and dropout


class Views(NamedTuple):
    """A classifier for each view of `Evidence`."""

    titles: Floats
    pages: Floats
    contexts: Floats

    @classmethod
    def learn(cls, evidence: Evidence, threads: int) -> tuple[Self, Floats]:
        """The classifiers, and the probabilities that they give. Each learns from what the others are sure of."""
        votes, logits = evidence.votes, evidence.votes
        by_title = by_context = np.zeros_like(votes)
        for _ in range(ROUNDS):
            labels = _sure(logits[evidence.with_page])
            # With no seed for `other`, every page would go to one of the types that have some.
            is_rest = (labels == UNKNOWN) & (OTHER not in labels)
            weights = np.where(is_rest, WEIGHT_OF_UNSEEDED, 1)
            pages = fit(evidence.pages, np.where(is_rest, OTHER, labels), *PAGES, weights, balance=0.5)
            by_page = _page_scores(pages, evidence)
            contexts = fit(
                evidence.contexts,
                _sure(votes + by_page + by_title)[evidence.linked],
                *CONTEXTS,
                most=MAX_EXAMPLES,
            )
            by_context = _context_scores(contexts, evidence, threads)
            labels = _sure(votes + by_page + by_context + 0.5 * by_title)
            titles = fit(
                evidence.titles, np.where(evidence.is_name, labels, UNKNOWN), *TITLES, most=MAX_EXAMPLES
            )
            by_title = _title_scores(titles, evidence, threads)
            logits = votes + by_page + by_context + by_title
        return cls(titles, pages, contexts), softmax(logits)

    def probabilities(self, evidence: Evidence, threads: int) -> Floats:
        by_title = _title_scores(self.titles, evidence, threads)
        by_others = _page_scores(self.pages, evidence) + _context_scores(self.contexts, evidence, threads)
        return softmax(evidence.votes + by_title + by_others)


def with_neighbours(alone: Floats, pairs: LinkPairs, threads: int) -> Floats:
    """Each entity's probabilities, given also the types beside its links. What each joint implies is learnt.

    An entity that one round makes sure speaks for its own neighbours in the next.
    """
    logits = by_itself = np.log(alone + _LEAST_PROBABILITY)
    for _ in range(ROUNDS):
        labels = _sure(logits)
        known = np.flatnonzero(labels[pairs.other] != UNKNOWN)
        entity, beside = pairs.entity[known], labels[pairs.other[known]]
        features = hashed([pairs.joint[known] * np.uint32(UNKNOWN) + beside])
        weights = fit(features, labels[entity], *CONTEXTS, most=MAX_EXAMPLES)
        logits = by_itself + _pooled_scores(weights, features, entity, len(labels), threads)
    return softmax(logits)


def _sure(logits: Floats) -> Ints:
    return likeliest(softmax(logits), SURE_TO_TEACH)


def _scores(weights: Floats, features: Features, owners: Ints, size: int, threads: int = 1) -> Floats:
    totals = np.zeros((size, 4), np.float32)
    step = size // threads + 1

    def score(first: int) -> None:
        score_into(totals[first : first + step], owners, weights, features, first)

    list(ordered_map(score, range(0, size, step), threads))
    return totals


def _title_scores(weights: Floats, evidence: Evidence, threads: int) -> Floats:
    """Spelling is a last resort, so it counts for less the more links there are: "Nvidia" only looks like a place."""
    size = len(evidence.votes)
    damping = np.maximum(np.bincount(evidence.linked, minlength=size), 1).astype(np.float32) ** 0.25
    return _scores(weights, evidence.titles, np.arange(size), size, threads) / damping[:, None]


def _page_scores(weights: Floats, evidence: Evidence) -> Floats:
    return _scores(weights, evidence.pages, evidence.with_page, len(evidence.votes))


def _context_scores(weights: Floats, evidence: Evidence, threads: int) -> Floats:
    return _pooled_scores(weights, evidence.contexts, evidence.linked, len(evidence.votes), threads)


def _pooled_scores(weights: Floats, features: Features, entities: Ints, size: int, threads: int) -> Floats:
    """The scores of each entity's links. They repeat each other, so their sum is damped."""
    damping = np.sqrt(np.maximum(np.bincount(entities, minlength=size), 1), dtype=np.float32)
    return _scores(weights, features, entities, size, threads) / damping[:, None]
