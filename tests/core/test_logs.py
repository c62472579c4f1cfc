import numpy as np
import pytest

from hwml.core.logs import summed_logs


@pytest.mark.parametrize("shape", [(3, 2), (5003, 3), (20, 900)])
@pytest.mark.parametrize("power", [1, 60])  # At 60, the products underflow.
@pytest.mark.parametrize("order", ["C", "F"])
def test_it_is_the_sum_of_the_logarithms(shape, power, order):
    values = np.asarray(np.random.default_rng(0).uniform(0.01, 1, shape) ** power, order=order)
    np.testing.assert_allclose(summed_logs(values), np.log(values).sum(axis=0), rtol=1e-13)
