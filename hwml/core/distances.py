"""Euclidean distances between rows by one matrix product, exact also for near and equal rows."""

import numpy as np

from hwml.core.blocks import blocks
from hwml.core.types import Matrix

CANCELLED = 1e-6  # Of a row's squared length: a result below it has lost six digits.


class Distances:
    """From any rows to the fixed `targets`, as ‖x‖² − 2 x·y + ‖y‖² about a point amid them."""

    def __init__(self, targets: Matrix) -> None:
        self.targets, self.dtype = targets, np.result_type(targets, np.float32)
        self._cancelled = max(CANCELLED, 1000 * float(np.finfo(self.dtype).eps))
        pilot = targets[:: len(targets) // 32 + 1]
        self._origin = np.sort(pilot, axis=0)[len(pilot) // 2]
        self._factors = np.ones((targets.shape[1] + 2, len(targets)), self.dtype)
        centred = np.subtract(targets.T, self._origin[:, None], out=self._factors[:-2])
        self._factors[-1] = np.einsum("ij,ij->j", centred, centred)

    def squared(self, rows: Matrix) -> Matrix:
        """(len(rows), len(targets)); exactly 0 between equal rows."""
        factors = np.ones((len(rows), rows.shape[1] + 2), self.dtype)
        centred = rows - self._origin
        factors[:, :-2] = -2 * centred
        factors[:, -2] = lengths = np.einsum("ij,ij->i", centred, centred)
        result = factors @ self._factors
        doubtful = np.flatnonzero(result < self._cancelled * lengths[:, None])
        for part in blocks(len(doubtful), rows.shape[1]) if len(doubtful) else ():
            row, target = np.divmod(doubtful[part], len(self.targets))
            gaps = rows[row] - self.targets[target]
            result[row, target] = np.einsum("ij,ij->i", gaps, gaps)
        return result

    def __call__(self, rows: Matrix) -> Matrix:
        squared = self.squared(rows)
        return np.sqrt(squared, out=squared)
