"""A packed column against the array that it was made of."""

import numpy as np
import pytest

from liel_assets.compute.packed import find_hashes
from liel_assets.store import packing
from liel_assets.store.rows import load_column, save_array

SIZES = [0, 1, 63, 64, 257, 5000]


@pytest.fixture
def packed(tmp_path, monkeypatch):
    monkeypatch.setattr(packing, "_ROWS_AT_ONCE", 512)

    def pack(columns):
        for name, values in columns.items():
            save_array(tmp_path / f"{name}.npy", values)
        packing.pack_index(tmp_path)
        assert not any((tmp_path / f"{name}.npy").exists() for name in columns)
        return [load_column(tmp_path, name) for name in columns]

    return pack


@pytest.mark.parametrize("size", [*SIZES, 70_000])
def test_coded_columns(packed, size):
    """The largest has more kinds of row than two bytes can number."""
    random = np.random.default_rng(size)
    places = random.integers(0, 256, (size, 7), np.uint8)
    spare = random.integers(0, 2, (size, 2), np.uint8)
    places[size - size // 20 :] = spare[size - size // 20 :] = 0
    rows = random.permutation(size)
    columns = packed({"usage.places": places, "usage.spare": spare})
    for column, plain in zip(columns, (places, spare), strict=True):
        np.testing.assert_array_equal(column.take(rows), plain[rows], strict=True)


@pytest.mark.parametrize("size", SIZES)
def test_a_sparse_column(packed, size):
    counts = np.random.default_rng(size).geometric(0.6, size).astype(np.uint8)
    [column] = packed({"link_contexts.count": counts})
    assert column.take(np.arange(-1, size + 300)).tolist() == [1, *counts, *[1] * 300]


@pytest.mark.parametrize("size", SIZES)
def test_hashes_are_found_and_no_others(packed, size):
    """A part's salt changes only the last bits of a key."""
    others, keys = np.random.default_rng(size).integers(0, 2**64, (2, size), np.uint64)
    keys = np.unique(np.r_[keys, keys[:9] ^ np.uint64(1), np.array([0, 2**64 - 1][:size], np.uint64)])
    [table] = packed({"names.keys": keys})
    rows, found = find_hashes(table, np.r_[keys, others, keys ^ np.uint64(2)])
    assert rows[: len(keys)].tolist() == np.flatnonzero(found).tolist() == list(range(len(keys)))
