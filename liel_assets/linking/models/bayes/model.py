"""P(e) P(s|e) P(c_bow|e) P(c_grf|e), each as a logarithm for every candidate of every mention."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Floats, Ints, pack, sums
from liel_assets.linking.batches.bags import Bags
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.candidates.merging import Candidates, find_candidates
from liel_assets.linking.models.bayes.walk import (
    Effort,
    neighbours,
    page_rank_at,
    page_rank_of_long_paths,
    walk,
)
from liel_assets.linking.models.prior import link_counts
from liel_assets.linking.models.ranking import Ranking, ranking_without_nil
from liel_assets.store.index import Index
from liel_assets.store.vocabulary import STOP_WORDS_SHARE

CONTEXT_WORDS = 25  # on each side


class Weights(NamedTuple):
    """The exponents α, β, γ and δ of the four terms, and the smoothing θ and λ."""

    alpha: float = 1
    beta: float = 1
    gamma: float = 1
    delta: float = 1
    theta: float = 0.9
    lambda_: float = 0.9


def candidates(batch: Batch) -> Candidates:
    return find_candidates(batch.index, batch.names, batch.name_is_held_out).for_each(batch.name)


def entity_knowledge(index: Index, entities: Ints) -> Floats:
    """log P(e) = log (Count(e) + 1) / (|M| + N)."""
    return np.log((index.link_counts.take(entities) + 1.0) / (index.total_links + len(index)))


def name_knowledge(index: Index, found: Candidates, theta: float) -> Floats:
    """log P(s|e) = log (θ Count(e, s) / Count(e) + (1 - θ) Count(s) / |M|).

    Count(e, s) is the dictionary's own, as in `prior`. The others gain one, since a title may never have been linked.
    """
    own = link_counts(found) / (index.link_counts.take(found.entity) + 1)
    return np.log(theta * own + (1 - theta) * (found.total + 1) / (index.total_links + 1))


class ContextKnowledge:
    """log P(c_bow|e) for any λ, less Σ log P_w(w), which all candidates of a mention share.

    The words pruned from an entity's contexts are taken to follow P_w. An entity without contexts has had none
    pruned: were it to follow P_w too, it would escape the 1 - λ that its rivals pay for each unseen word.
    """

    def __init__(self, batch: Batch, found: Candidates) -> None:
        contexts, vocabulary = batch.index.link_contexts, batch.index.vocabulary
        around = batch.window_bags(CONTEXT_WORDS)
        shared = around.overlap(found.owner, contexts, "word", found.entity)
        totals, kept = batch.index.context_totals.take(found.entity, axis=0).astype(np.float64).T
        self._kept = np.where(totals > 0, kept, 1)
        given_entity = contexts["count"].take(shared.place) / totals[shared.row]
        # Contexts have no stop words, so P_w must not count them either.
        content_words = max(vocabulary.total, 1) * (1 - STOP_WORDS_SHARE)
        anywhere = np.maximum(vocabulary.frequencies(around.items[shared.in_bag]), 1) / content_words
        self._ratios, self._repeats = given_entity / anywhere, around.weights[shared.in_bag]
        self._candidate = shared.row
        self._words = sums(around.bag, around.weights, len(batch))[found.owner]

    def __call__(self, lambda_: float) -> Floats:
        unseen = 1 - lambda_ * self._kept
        seen = self._repeats * np.log1p(lambda_ * self._ratios / unseen[self._candidate])
        return self._words * np.log(unseen) + sums(self._candidate, seen, len(unseen))


def graph_knowledge(batch: Batch, found: Candidates, effort: Effort = Effort()) -> Floats:  # noqa: B008
    """log P(e|c_grf) / P(e), for a walk that starts from the candidates of the document's other names.

    PageRank is linear in its seeds, so each name is walked once and taken out of its document's total.
    """
    index = batch.index
    _, first, name_of = np.unique(pack(batch.section, batch.name), return_index=True, return_inverse=True)
    name, section_of = name_of[found.owner], batch.section[first]
    seeding = np.flatnonzero(first[name] == found.owner)
    prior = link_counts(found)[seeding] + 0.01
    prior /= sums(name[seeding], prior, len(first))[name[seeding]]
    seeds = Bags(len(first), name[seeding], found.entity[seeding], prior)
    visits = walk(index, seeds, effort)

    def pooled(bags: Bags) -> Bags:
        return Bags(len(batch.texts), section_of[bags.bag], bags.items, bags.weights)

    section, around = section_of[name], neighbours(index, found.entity, effort.fan_out)
    from_all = page_rank_at(index, pooled(seeds), pooled(visits), section, found.entity, around)
    from_others = from_all - page_rank_at(index, seeds, visits, name, found.entity, around)
    others = sums(section_of[seeds.bag], seeds.weights, len(batch.texts))[section].round() - 1
    page_rank = np.maximum(from_others, 0) / np.maximum(others, 1)
    page_rank += page_rank_of_long_paths(index, found.entity, effort)
    return np.where(others > 0, np.log(page_rank) - entity_knowledge(index, found.entity), 0)


class Bayes:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights

    def rank(self, batch: Batch) -> Ranking:
        weights, found = self._weights, candidates(batch)
        evidence = {
            "P(e)": weights.alpha * entity_knowledge(batch.index, found.entity),
            "P(s|e)": weights.beta * name_knowledge(batch.index, found, weights.theta),
        }
        if weights.gamma:
            evidence["P(words|e)"] = weights.gamma * ContextKnowledge(batch, found)(weights.lambda_)
        if weights.delta:
            evidence["P(graph|e)"] = weights.delta * graph_knowledge(batch, found)
        return ranking_without_nil(batch, found.owner, found.entity, evidence)
