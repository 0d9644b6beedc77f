from collections import defaultdict

import numpy as np
import pytest

from liel_assets.store.rows import Rows, RowsWriter, write_keyed


def in_batches(size, **columns):
    length = len(next(iter(columns.values())))
    return [
        {name: each[at : at + size] for name, each in columns.items()} for at in range(0, length + 1, size)
    ]


def grouped(owners, values):
    groups = defaultdict(list)
    for owner, value in zip(owners.tolist(), values.tolist(), strict=True):
        groups[owner].append(value)
    return groups


@pytest.mark.parametrize("size", [1, 3, 100])
@pytest.mark.parametrize("items", [0, 40])
def test_rows_come_back_however_they_were_batched(tmp_path, size, items):
    rows, values = np.sort(np.random.default_rng(0).integers(2, 25, items)), np.arange(items)
    with RowsWriter(tmp_path, "table", value=np.int32) as writer:
        for batch in in_batches(size, row=rows, value=values):
            writer.append(batch["row"], value=batch["value"])
    table = Rows.open(tmp_path, "table", "value")
    owners, places = table.take(np.arange(30))
    assert grouped(owners, table["value"][places]) == grouped(rows, values)


@pytest.mark.parametrize(("items", "dtype"), [(5, np.int32), (6, np.int64)])
def test_offsets_are_wide_only_in_a_long_table(tmp_path, monkeypatch, items, dtype):
    monkeypatch.setattr("liel_assets.store.rows.MAX_NARROW_ITEMS", 5)
    with RowsWriter(tmp_path, "table", value=np.int32) as writer:
        writer.append_rows(np.array([2, items - 2]), value=np.arange(items))
    offsets = Rows.open(tmp_path, "table").offsets
    assert (offsets.dtype, offsets.tolist()) == (dtype, [0, 2, items])


@pytest.mark.parametrize("size", [1, 3, 100])
@pytest.mark.parametrize("items", [0, 40])
def test_a_keyed_table_keeps_the_first_items_of_each_key(tmp_path, size, items):
    keys, values = np.sort(np.random.default_rng(0).integers(1, 9, items)), np.arange(items)
    large = np.uint64(2**64 - 20)  # neighbouring keys up here are equal as floats
    write_keyed(
        tmp_path,
        "table",
        in_batches(size, key=large + keys.astype(np.uint64), value=values),
        4,
        value=np.int32,
    )
    table = Rows.open(tmp_path, "table", "keys", "value")
    owners, places = table.take(table.rows_of(large + np.arange(12, dtype=np.uint64)))
    assert grouped(owners, table["value"][places]) == {
        key: each[:4] for key, each in grouped(keys, values).items()
    }
