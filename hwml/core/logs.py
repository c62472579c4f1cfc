"""Sums of logarithms, as the logarithms of products, which cost a fraction as much."""

import numpy as np

from hwml.core.types import Matrix, Vector

FACTORS = 16  # In each product.
FEW_CELLS = 4096  # Up to here, making the products takes longer than it saves.


def summed_logs(values: Matrix) -> Vector:
    """np.log(values).sum(axis=0), for values above 0 and at most 2."""
    if values.size > FEW_CELLS and len(values) >= FACTORS:
        left = len(values) % FACTORS
        products = values[left:].reshape(FACTORS, -1, values.shape[1]).prod(axis=0)
        if products.min() > 1e-290:  # Otherwise underflow may have cost digits.
            values = np.concatenate([values[:left], products])
    return np.asarray(np.dot(np.ones(len(values)), np.log(values)))
