"""How far from Gaussian the sources y = rotation @ z are, by G(y) = log cosh y and g = tanh.

Both algorithms need the same three expectations (docs/theory/ica.md).
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hwml.core.blocks import over_rows
from hwml.core.polar import nearest_rotation
from hwml.core.types import Matrix, Vector
from hwml.methods.ica.signals import Signals

GAUSSIAN_LEVEL = 0.374567207491438  # E G(v), for a standard normal v.
GAUSSIAN_SPREAD = 0.0795  # The standard deviation of the part of G(v) that v² does not explain.
FLATTEST = 0.01  # Between two near-Gaussian sources the Hessian vanishes.


@dataclass(frozen=True)
class Expectations:
    level: Vector  # (d,) E G(y)
    cross: Matrix  # (d, d) E g(y) yᵀ
    slope: Vector  # (d,) E g'(y)


@dataclass(frozen=True)
class Separation:
    """A rotation of the whitened rows. Its one pass over them is made when first needed."""

    white: Signals  # Of mean 0 and covariance I.
    rotation: Matrix  # (d, d)

    @cached_property
    def expected(self) -> Expectations:
        return expectations(self.white.mixed(self.rotation))

    @property
    def departures(self) -> Vector:
        """(d,) each source's distance from a Gaussian."""
        return abs(self.expected.level - GAUSSIAN_LEVEL)

    @property
    def contrast(self) -> float:
        return float(self.departures.sum())

    @cached_property
    def curvature(self) -> Vector:
        """(d,) E g'(y) - E y g(y): above 0 for a heavy-tailed source, below for a flat one."""
        return self.expected.slope - np.diag(self.expected.cross)

    @cached_property
    def signs(self) -> Vector:
        return np.where(self.curvature < 0, -1.0, 1.0)

    @cached_property
    def gradient(self) -> Matrix:
        """(d, d) of the loss signs @ level, among rotations (equation 3)."""
        signed = self.signs[:, None] * self.expected.cross
        return (signed - signed.T) / 2

    @cached_property
    def hessian(self) -> Matrix:
        """(d, d) the loss's curvature in each plane, were the sources independent (equation 5)."""
        size = np.abs(self.curvature)
        planes: Matrix = np.maximum((size[:, None] + size) / 2, FLATTEST)
        return planes

    @property
    def remaining(self) -> float:
        """The largest angle, in radians, that Newton's method would still turn by."""
        return float(np.abs(self.gradient / self.hessian).max())

    def turned(self, change: Matrix) -> "Separation":
        """The separation whose rotation is nearest to change @ rotation."""
        return Separation(self.white, nearest_rotation(change @ self.rotation))


def expectations(sources: Signals) -> Expectations:
    def step(block: Matrix) -> tuple[Vector, Matrix, Vector]:
        y = sources.of(block)
        g = np.tanh(y)
        cross, squares = g @ y.T, np.vecdot(g, g)
        # log cosh y = |y| - log(1 + |tanh y|), which cannot overflow.
        np.abs(g, out=g)
        g += 1
        level = np.abs(y, out=y).sum(axis=1) - np.log(g, out=g).sum(axis=1)
        return level, cross, squares

    # Three arrays of a block's size are in use at once.
    level, cross, squares = over_rows(sources.rows, step, width=3 * len(sources.weights))
    return Expectations(level / sources.n, cross / sources.n, 1 - squares / sources.n)


def gaussian_count(departures: Vector, n: int) -> int:
    """How many of the sources are no further from Gaussian than the best rotation of noise is.

    Searching m dimensions of noise finds departures of up to 2 + 1.6√m standard errors.
    """
    errors = np.sort(departures) * np.sqrt(n) / GAUSSIAN_SPREAD
    counts = np.arange(1, len(errors) + 1)
    return int(counts[errors < 2 + 1.6 * np.sqrt(counts)].max(initial=0))
