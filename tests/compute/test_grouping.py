import numpy as np
import pytest

from liel_assets.compute.grouping import first_places, grouped, stable_sort


@pytest.mark.parametrize("size", [0, 1, 2, 1000])
@pytest.mark.parametrize("highest", [5, 2**12, 2**64 - 1])
def test_sorting_and_grouping_agree_with_numpy(size, highest):
    rng = np.random.default_rng(0)
    keys = rng.choice(rng.integers(0, highest, 300, np.uint64), size)
    _, firsts, group = np.unique(keys, return_index=True, return_inverse=True)

    np.testing.assert_array_equal(stable_sort(keys), (np.sort(keys), keys.argsort(kind="stable")))
    np.testing.assert_array_equal(first_places(keys), firsts)
    np.testing.assert_array_equal(grouped(keys)[1], group)
