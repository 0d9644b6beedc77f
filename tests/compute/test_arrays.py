"""Each helper against a plain loop, on random rows that include empty ones and none at all."""

from itertools import groupby

import numpy as np
import pytest
from scipy.special import logsumexp

from liel_assets.compute import arrays


@pytest.fixture(params=[0, 1, 2, 30])
def lengths(request):
    return np.random.default_rng(request.param).integers(0, 5, request.param)


def test_rows(lengths):
    starts = np.arange(len(lengths))[::-1] * 3
    assert arrays.offsets_of(lengths).tolist() == [sum(lengths[:row]) for row in range(len(lengths) + 1)]
    assert arrays.owners(lengths).tolist() == [row for row, n in enumerate(lengths) for _ in range(n)]
    expected = [start + step for start, n in zip(starts, lengths, strict=True) for step in range(n)]
    assert arrays.ranges(starts, lengths).tolist() == expected


def test_runs(lengths):
    first, second = lengths // 3, lengths % 2
    runs = [len(list(run)) for _, run in groupby(zip(first, second, strict=True))]
    assert arrays.run_lengths(arrays.run_starts(first, second), len(lengths)).tolist() == runs
    assert arrays.rank_in_run(first).tolist() == [
        rank for _, run in groupby(first) for rank, _ in enumerate(run)
    ]


def test_best_first_orders_every_sign_and_keeps_ties():
    random = np.random.default_rng(0)
    groups, scores = (
        random.integers(0, 4, 200),
        random.choice([-np.inf, -2.5, -1, -0.0, 0, 1e-9, 3, np.inf], 200),
    )
    assert arrays.best_first(groups, scores).tolist() == sorted(
        range(200), key=lambda i: (groups[i], -scores[i])
    )


@pytest.mark.filterwarnings("error")
def test_reductions_by_group(lengths):
    groups, size = arrays.owners(lengths), len(lengths)
    values = np.random.default_rng(0).normal(size=len(groups)) * 1000
    rows = [values[groups == row] for row in range(size)]
    assert arrays.sums(groups, values, size) == pytest.approx([sum(row) for row in rows])
    assert arrays.maxima(groups, values, size, -7).tolist() == [max([-7, *row]) for row in rows]
    assert arrays.log_softmax(groups, values, size) == pytest.approx(
        [x - logsumexp(row) for row in rows for x in row]
    )


def test_lookups(lengths):
    keys, wanted = np.unique(lengths) * 2, np.arange(-1, 12)
    assert arrays.find(keys, wanted)[1].tolist() == [key in keys for key in wanted]
    assert arrays.value_at(keys, keys + 50, wanted, -1).tolist() == [
        k + 50 if k in keys else -1 for k in wanted
    ]


def test_packing_keeps_values_and_order():
    high, low = np.array([[0, 0, 1, 2**31 - 1], [0, 2**31 - 1, 0, 5]], np.int32)
    packed = arrays.pack(high, low)
    assert (np.diff(packed) > 0).all()
    assert np.array_equal(arrays.unpack(packed), (high, low))


def test_chunks_cover_the_rows_and_pass_the_limit_by_one_row_at_most(lengths):
    bounds = arrays.chunk_bounds(lengths, 6)
    assert [row for first, stop in bounds for row in range(first, stop)] == list(range(len(lengths)))
    assert all(sum(lengths[first : stop - 1]) < 6 for first, stop in bounds)
