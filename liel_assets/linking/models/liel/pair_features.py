"""LIEL's features of the entities of two consecutive mentions (section 2.4.2)."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from liel_assets.compute.arrays import Array, Floats, Ints, offsets_of, pack, ranges, rank_in_run
from liel_assets.linking.batches.bags import Bags
from liel_assets.store.index import Index
from liel_assets.store.rows import Rows

OVERLAP_SAMPLE = 100  # of an entity's inlinks and outlinks
CATEGORY_WORDS = 100


class Side(NamedTuple):
    """The candidates on one side of each joint between two mentions, sorted by joint."""

    joint: Ints
    entity: Ints


class Items(NamedTuple):
    """Weighted items, each belonging to a candidate of a side."""

    candidate: Ints
    item: Ints
    weight: Array


class Pairs:
    """Every left candidate with every right candidate of the same joint, in order of left and then right."""

    def __init__(self, left: Side, right: Side, joints: int) -> None:
        self.left, self.right, self.joints = left, right, joints
        sizes = np.bincount(right.joint, minlength=joints)
        widths = sizes[left.joint]
        self._first_of_left, self._rank_of_right = offsets_of(widths), rank_in_run(right.joint)
        self.left_candidate = np.arange(len(left.joint)).repeat(widths)
        self.right_candidate = ranges(offsets_of(sizes)[left.joint], widths)

    def dot(self, left: Items, right: Items) -> Floats:
        """For each pair, the dot product of its two candidates' items."""
        keys = [
            pack(side.joint[items.candidate], items.item)
            for side, items in ((self.left, left), (self.right, right))
        ]
        distinct, columns = np.unique(np.concatenate(keys), return_inverse=True)
        a = sparse.csr_array(
            (left.weight, (left.candidate, columns[: len(keys[0])])), (len(self.left.joint), len(distinct))
        )
        b = sparse.csr_array(
            (right.weight, (columns[len(keys[0]) :], right.candidate)), (len(distinct), len(self.right.joint))
        )
        product = (a @ b).tocoo()
        values = np.zeros(len(self.left_candidate))
        values[self._first_of_left[product.row] + self._rank_of_right[product.col]] = product.data
        return values


def pair_features(index: Index, pairs: Pairs) -> dict[str, Floats]:
    """Counts and sums of PMI have long tails, so they enter as log(1 + x)."""
    return {
        "outlink overlap": jaccard(index.outlinks, pairs),
        "inlink overlap": jaccard(index.inlinks, pairs),
        "entity category PMI": np.log1p(category_pmi(index, pairs)),
        "categorical relation frequency": np.log1p(categorical_relations(index, pairs)),
        "title co-occurrence frequency": np.log1p(title_co_occurrences(index, pairs)),
    }


def jaccard(links: Rows, pairs: Pairs) -> Floats:
    shared = pairs.dot(*(_items(links, "entity", side, OVERLAP_SAMPLE) for side in (pairs.left, pairs.right)))
    left, right = (
        np.minimum(links.lengths(side.entity), OVERLAP_SAMPLE) for side in (pairs.left, pairs.right)
    )
    return shared / np.maximum(left[pairs.left_candidate] + right[pairs.right_candidate] - shared, 1)


def category_pmi(index: Index, pairs: Pairs) -> Floats:
    """The sum of PMI over the two entities' categories."""
    left = _items(index.categories, "category", pairs.left)
    category, places = index.pmi.take(left.item)
    partners = Items(
        left.candidate[category], index.pmi["category"].take(places), index.pmi["pmi"].take(places)
    )
    return pairs.dot(partners, _items(index.categories, "category", pairs.right))


def categorical_relations(index: Index, pairs: Pairs) -> Floats:
    """How many categories of one entity name the other, as "English cricketers" does "England cricket team".

    A category counts by the share of the title's words that it has, comparing their first four letters.
    """

    def title(side: Side) -> Items:
        candidate, places = index.title_words.take(side.entity)
        content = (
            index.vocabulary.weights.take(index.vocabulary.ids(index.title_words["token"].take(places))) > 0
        )
        candidate, places = candidate[content], places[content]
        return Items(candidate, index.title_words["stem"].take(places), 1 / np.bincount(candidate)[candidate])

    def categories(side: Side) -> Items:
        return _items(index.category_words, "stem", side, CATEGORY_WORDS)

    return pairs.dot(title(pairs.left), categories(pairs.right)) + pairs.dot(
        categories(pairs.left), title(pairs.right)
    )


def title_co_occurrences(index: Index, pairs: Pairs) -> Floats:
    """How often the page of each entity links to the other."""

    def itself(side: Side) -> Items:
        return Items(np.arange(len(side.entity)), side.entity, np.ones(len(side.entity)))

    def links_to(side: Side, other: Side) -> Items:
        targets = Bags(pairs.joints, other.joint, other.entity)
        shared = targets.overlap(side.joint, index.outlinks, "entity", side.entity)
        return Items(shared.row, targets.items[shared.in_bag], index.outlinks["count"].take(shared.place))

    left, right = pairs.left, pairs.right
    return pairs.dot(links_to(left, right), itself(right)) + pairs.dot(itself(left), links_to(right, left))


def _items(table: Rows, column: str, side: Side, limit: int | None = None) -> Items:
    candidate, places = table.take(side.entity, limit)
    return Items(candidate, table[column].take(places), np.ones(len(places)))
