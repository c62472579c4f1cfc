"""Grouping rows by which of their cells are missing."""

import numpy as np

from hwml.core.types import Array, Indices


def distinct_patterns(mask: Array) -> tuple[Indices, Indices]:
    """Of an (n, D) boolean mask: one row with each pattern, and each row's pattern."""
    side = mask.shape[1]
    if side <= 52:  # A row then fits in an integer, and those sort far faster than bytes.
        keys = np.asarray(mask @ 2.0 ** np.arange(side), np.min_scalar_type(2**side - 1))
    else:
        bits = np.ascontiguousarray(np.packbits(mask, axis=1))
        keys = bits.view(f"V{bits.shape[1]}")[:, 0]
    return np.unique(keys, return_index=True, return_inverse=True)[1:]
