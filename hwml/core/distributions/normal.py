"""The multivariate normal, with a full covariance for each component or one tied across them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from hwml.core.distributions.base import Distribution, Statistics
from hwml.core.distributions.diagonal import CANCELLED, FAR, FLOOR, NEUTRAL, DiagonalNormal
from hwml.core.distributions.normal_blocks import Quadratic, Residuals, Whitened
from hwml.core.memory import require_memory
from hwml.core.moments import column_moments
from hwml.core.spectrum import spectrum
from hwml.core.types import Array, Indices, Matrix, Rows, Vector

FLATTEST = 1e-13  # The least eigenvalue of a component's correlations.
OFF_SPAN = 1e-6  # The variance, in standard units, of directions in which no row varies.
MOST_TERMS = 2000  # Of `Quadratic`, whose block must stay near the cache.


@dataclass(frozen=True)
class Normal(Distribution):
    mean: Matrix  # (K, D)
    covariance: Array  # (K, D, D)
    origin: Vector  # (D,) amid the data
    spread: Vector  # (D,) each column's variance over all the rows
    tied: bool = False
    ridge: float = 0.0  # The share of `spread` that is added to each variance.
    # (D, j) orthonormal, in standard units: combinations of varying columns that are constant.
    # They have one fixed variance in all components, and so favour none.
    flat: Matrix | None = None

    name = "normal"
    parameter_names = ("mean", "covariance")

    @classmethod
    def blank(cls, rows: Rows, **form: Any) -> Self:
        side = rows.shape[1]
        require_memory(
            8 * 8 * side**2, f"A full covariance of {side:,} columns", "Use a diagonal one."
        )
        moments = column_moments(rows)
        complete = (moments.count == rows.shape[0]).all()
        flat = _flat_directions(rows, moments.variance) if complete and side > 1 else None
        covariance = np.diag(moments.scale**2)[None]
        return cls(
            moments.mean[None], covariance, moments.mean, moments.variance, flat=flat, **form
        )

    @classmethod
    def _frame(cls, parameters: Mapping[str, Array]) -> dict[str, Any]:
        variance = np.diagonal(parameters["covariance"], axis1=1, axis2=2)
        return DiagonalNormal._frame({"mean": parameters["mean"], "variance": variance})

    def fault(self) -> str | None:
        if (self.variance > 0).all():
            scaled = _correlations(self.covariance)
            if np.allclose(scaled, scaled.mT) and (np.linalg.eigvalsh(scaled) > 0).all():
                return None
        return "a symmetric, positive definite covariance"

    @property
    def means(self) -> Matrix:
        return self.mean

    @property
    def variance(self) -> Matrix:
        return np.diagonal(self.covariance, axis1=1, axis2=2)

    @property
    def rank(self) -> int:
        """The number of directions in which the rows vary."""
        return int(np.count_nonzero(self.spread)) - (0 if self.flat is None else self.flat.shape[1])

    @property
    def free_parameters(self) -> int:
        return self.k * self.rank + (1 if self.tied else self.k) * self.rank * (self.rank + 1) // 2

    @cached_property
    def collapsed(self) -> Array:
        flat = np.linalg.eigvalsh(_correlations(self.covariance))[:, 0] <= 2 * FLATTEST
        return np.asarray(flat | (self.variance <= 2 * FLOOR * self.spread).any(axis=1))

    @cached_property
    def factor(self) -> Array:
        """(K, D, D) lower triangular, with covariance = factor @ factor.T."""
        return np.linalg.cholesky(self.covariance)

    @cached_property
    def _normals(self) -> tuple[Whitened, bool]:
        """The whitened form, and whether a polynomial about the origin is quick and exact."""
        (k, side), scale = self.mean.shape, np.sqrt(self.variance)
        whitener = np.linalg.inv(self.factor / scale[:, :, None]) / scale[:, None, :]
        reach = (self.mean - self.origin) ** 2 + self.variance
        near = np.einsum("kij,kij,kj->k", whitener, whitener, reach).max() <= FAR * side
        quadratic = bool(near) and side <= 6 * k and side**2 <= 2 * MOST_TERMS
        centre = np.broadcast_to(self.origin, (k, side)) if quadratic else self.mean
        return Whitened(self.mean, whitener, centre), quadratic

    @property
    def width(self) -> int:
        side = len(self.origin)
        return self.k + ((side + 1) * (side + 2) // 2 if self._normals[1] else 3 * side)

    def features(self, block: Matrix) -> Quadratic | Residuals:
        normals, quadratic = self._normals
        incomplete = bool(np.isnan(block.max(initial=0.0)))
        if quadratic and not incomplete:
            return Quadratic(block, normals)
        return Residuals(block, normals, incomplete)

    def log_density(self, features: Quadratic | Residuals, out: Matrix | None = None) -> Matrix:
        return features.log_density(out)

    def statistics(self, features: Quadratic | Residuals, weights: Matrix) -> Statistics:
        return features.statistics(weights)

    def updated(self, statistics: Statistics) -> Self:
        count, sums, scatter = statistics
        seen = count > 0
        divisor = np.where(seen, count, 1.0)[:, None]
        offset = sums / divisor
        covariance = scatter / divisor[:, None] - offset[:, :, None] * offset[:, None, :]
        # Rounding must not pass for a collapse; the next step, about the new mean, is exact.
        np.einsum("kii->ki", covariance)[...] += CANCELLED * offset**2 + self.ridge * self.spread
        if self.tied:
            pooled = np.tensordot(count / count.sum(), covariance, 1)
            covariance = np.repeat(self._floored(pooled[None]), self.k, axis=0)
        else:
            covariance = np.where(seen[:, None, None], self._floored(covariance), self.covariance)
        mean = np.where(seen[:, None], self._normals[0].centre + offset, self.mean)
        return replace(self, mean=mean, covariance=covariance)

    def _floored(self, covariance: Array) -> Array:
        """Positive definite, and unchanged unless it was singular to rounding."""
        if self.flat is not None:
            directions = self.flat * np.sqrt(self.spread)[:, None]
            covariance = covariance + OFF_SPAN * directions @ directions.T
        variance = np.einsum("kii->ki", covariance)
        variance[...] = np.where(
            self.spread > 0, np.maximum(variance, FLOOR * self.spread), NEUTRAL
        )
        least = np.linalg.eigvalsh(_correlations(covariance))[:, :1]
        variance *= 1 + np.maximum(FLATTEST - least, 0.0)
        return np.asarray(covariance + covariance.mT) / 2

    def sample(self, labels: Indices, rng: np.random.Generator) -> Matrix:
        draws = rng.standard_normal((len(labels), self.mean.shape[1]))
        for k, factor in enumerate(self.factor):
            draws[labels == k] = draws[labels == k] @ factor.T + self.mean[k]
        return draws

    @property
    def _unit(self) -> Matrix:
        return np.sqrt(np.where(self.spread > 0, self.spread, NEUTRAL))[:, None]

    def pack(self) -> Vector:
        offset = (self.mean - self.origin)[:, :, None]
        return np.ravel(np.concatenate([offset, self.factor], axis=2) / self._unit)

    def unpack(self, vector: Vector) -> Self | None:
        if not (np.abs(vector) < 1e100).all():
            return None
        both = vector.reshape(*self.mean.shape, -1) * self._unit
        factor = both[:, :, 1:]
        model = replace(self, mean=self.origin + both[:, :, 0], covariance=factor @ factor.mT)
        return model if (model.variance > 0).all() and not model.collapsed.any() else None


def normal_start(
    rows: Rows, k: int, covariance: str, ridge: float = 0.0
) -> Normal | DiagonalNormal:
    """`start` for a covariance that is `full`, `tied`, `diagonal` or `spherical`."""
    if covariance in ("full", "tied"):
        return Normal.start(rows, k, tied=covariance == "tied", ridge=ridge)
    return DiagonalNormal.start(rows, k, spherical=covariance == "spherical", ridge=ridge)


def _correlations(covariance: Array) -> Array:
    scale = np.sqrt(np.diagonal(covariance, axis1=1, axis2=2))
    return np.asarray(covariance / scale[:, :, None] / scale[:, None, :])


def _flat_directions(rows: Rows, spread: Vector) -> Matrix | None:
    found = spectrum(rows, standardize=True)
    spanned = np.hstack([found.axes[:, : found.rank], np.eye(len(spread))[:, spread == 0]])
    if spanned.shape[1] >= len(spread):
        return None
    return np.linalg.qr(spanned, mode="complete").Q[:, spanned.shape[1] :]
