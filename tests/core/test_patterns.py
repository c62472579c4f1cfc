import numpy as np
import pytest

from hwml.core.patterns import distinct_patterns


@pytest.mark.parametrize("width", [1, 8, 52, 53, 200])
def test_rows_are_grouped_by_their_whole_pattern(width):
    kinds = ~np.eye(width + 1, width, dtype=bool)
    mask = kinds[np.random.default_rng(0).integers(len(kinds), size=1000)]
    first, pattern = distinct_patterns(mask)
    np.testing.assert_array_equal(mask[first][pattern], mask)
    assert len(first) == len(np.unique(mask, axis=0))
