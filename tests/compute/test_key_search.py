import numpy as np
import pytest

from liel_assets.compute.key_search import key_filter, search


@pytest.mark.parametrize("size", [0, 1, 300])
@pytest.mark.parametrize("is_filtered", [False, True])
def test_exactly_the_keys_that_are_there_are_found(size, is_filtered):
    keys = np.random.default_rng(size).integers(2**64, size=1000, dtype=np.uint64)
    known = np.sort(keys[:size])
    which, places = search(known, keys, key_filter(known) if is_filtered else None)
    assert sorted(which) == list(range(size))
    assert known[places].tolist() == keys[which].tolist()
