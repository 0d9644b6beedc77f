"""Spread the seeds' types to every entity, by co-training on pages, titles and link contexts."""

from typing import NamedTuple, Self

import numpy as np

from liel_assets.arrays import Floats, Ints, sums
from liel_assets.build.types.classifier import fit
from liel_assets.build.types.evidence import Evidence
from liel_assets.linking.types.features import scores, softmax
from liel_assets.store.types import UNKNOWN, likeliest

ROUNDS = 2
SURE_TO_TEACH = 0.8
PAGES, CONTEXTS, TITLES = (0.2, 0.5), (0.2, 0.2), (0.3, 0.3)  # each view's learning rate and dropout


class Views(NamedTuple):
    """A classifier for each view of `Evidence`."""

    titles: Floats
    pages: Floats
    contexts: Floats

    @classmethod
    def learn(cls, evidence: Evidence) -> tuple[Self, Floats]:
        """The classifiers, and the probabilities that they give. Each learns from what the others are sure of."""
        votes, logits = evidence.votes, evidence.votes
        by_title = by_context = np.zeros_like(votes)
        for _ in range(ROUNDS):
            pages = fit(evidence.pages, _sure(logits[evidence.with_page]), *PAGES, balance=0.5)
            by_page = _page_scores(pages, evidence)
            contexts = fit(evidence.contexts, _sure(votes + by_page + by_title)[evidence.linked], *CONTEXTS)
            by_context = _context_scores(contexts, evidence)
            labels = _sure(votes + by_page + by_context + 0.5 * by_title)
            titles = fit(evidence.titles, np.where(evidence.is_name, labels, UNKNOWN), *TITLES)
            by_title = scores(titles, evidence.titles)
            logits = votes + by_page + by_context + by_title
        return cls(titles, pages, contexts), softmax(logits)

    def probabilities(self, evidence: Evidence) -> Floats:
        by_title = scores(self.titles, evidence.titles)
        by_others = _page_scores(self.pages, evidence) + _context_scores(self.contexts, evidence)
        return softmax(evidence.votes + by_title + by_others)


def _sure(logits: Floats) -> Ints:
    return likeliest(softmax(logits), SURE_TO_TEACH)


def _page_scores(weights: Floats, evidence: Evidence) -> Floats:
    logits = np.zeros_like(evidence.votes)
    logits[evidence.with_page] = scores(weights, evidence.pages)
    return logits


def _context_scores(weights: Floats, evidence: Evidence) -> Floats:
    """The links to one entity repeat each other, so their sum is damped."""
    size, each = len(evidence.votes), scores(weights, evidence.contexts)
    totals = np.stack([sums(evidence.linked, column, size) for column in each.T], axis=1)
    damping = np.sqrt(np.maximum(np.bincount(evidence.linked, minlength=size), 1))
    return (totals / damping[:, None]).astype(np.float32)
