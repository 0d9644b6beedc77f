from collections import Counter

import numpy as np
import pytest

from liel_assets.compute.arrays import offsets_of
from liel_assets.linking.batches.bags import Bags
from liel_assets.store.rows import Rows


@pytest.mark.parametrize("items, stored", [(0, np.int32), (5, np.uint8), (2000, np.int32)])
def test_bags_agree_with_counters(items, stored):
    random = np.random.default_rng(items)
    bag, item, weight = (
        random.integers(9, size=items) * 2,
        random.integers(200, size=items),
        random.random(items),
    )
    bags, expected = Bags(20, bag, item, weight), Counter()
    for *key, value in zip(bag.tolist(), item.tolist(), weight.tolist(), strict=True):
        expected[tuple(key)] += value
    assert list(zip(bags.bag.tolist(), bags.items.tolist(), strict=True)) == sorted(
        expected, key=lambda key: key[0]
    )
    everything = np.indices((20, 200)).reshape(2, -1)
    assert bags.weight_of(*everything).tolist() == [expected[tuple(key)] for key in everything.T.tolist()]

    lengths = random.integers(150, size=30)
    table = Rows(
        offsets_of(lengths).astype(np.int32), item=random.integers(200, size=lengths.sum()).astype(stored)
    )
    rows, asked = random.integers(32, size=100), random.integers(20, size=100)  # two rows are past the last
    shared = bags.overlap(asked, table, "item", rows, 100)
    assert list(zip(shared.row, shared.place, bags.weights[shared.in_bag], strict=True)) == [
        (at, place, expected[asked[at], table["item"][place]])
        for at, row in enumerate(rows)
        if row < 30
        for place in range(*table.offsets[row : row + 2])[:100]
        if (asked[at], table["item"][place]) in expected
    ]


@pytest.mark.parametrize("offsets", [[0, 9], [2, 1], [-4, 1]])
def test_damaged_offsets_read_nothing_outside_their_table(offsets):
    one = np.zeros(1, np.int64)
    with pytest.raises(IndexError):
        Bags(1, one, one).overlap(one, Rows(np.array(offsets), item=np.arange(3)), "item", one)
