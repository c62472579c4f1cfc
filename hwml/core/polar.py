"""The orthogonal matrix nearest to another."""

import numpy as np

from hwml.core.types import Matrix


def nearest_rotation(matrix: Matrix) -> Matrix:
    """The orthogonal factor of the polar decomposition, (M Mᵀ)^(-1/2) M."""
    left, _, right = np.linalg.svd(matrix)
    rotation: Matrix = left @ right
    return rotation
