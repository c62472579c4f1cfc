"""L1 PCA: the affine subspace with the least absolute error, which a few wild cells cannot tilt."""

from dataclasses import dataclass

import numpy as np

from hwml.core.eigen import canonical_signs
from hwml.core.iteration import Fit, Step, Stopping, iterate
from hwml.core.moments import Centre
from hwml.core.spectrum import spectrum
from hwml.core.types import Matrix
from hwml.methods.reduce.linear import LinearMap

COOLING = 0.98  # Of ADMM's threshold, at each step.
GAP = 1e-9  # Between a row's error and its lower bound, relative to the least-squares error.


@dataclass(frozen=True)
class RobustMap(LinearMap):
    """A row's scores are those with the least absolute error. The loadings are orthonormal."""

    def encode(self, block: Matrix) -> Matrix:
        centred = block - self.centre.mean
        scores = centred @ self.loadings
        return scores + least_absolute(self.loadings, centred - scores @ self.loadings.T)


@dataclass(frozen=True)
class Split:
    """ADMM's state for rows = fitted + errors."""

    fitted: Matrix  # (n, D) within an affine subspace
    basis: Matrix  # (D, d) orthonormal
    dual: Matrix  # (n, D) the multipliers, in the rows' units
    threshold: float


def tamed(rows: Matrix) -> Matrix:
    """Rows less their median, with cells far beyond the rest of their column pulled in."""
    centred: Matrix = rows - np.median(rows, axis=0)
    reach = 3 * np.quantile(np.abs(centred), 0.9, axis=0)
    reach[reach == 0] = np.inf
    return np.clip(centred, -reach, reach)


def fit_l1(rows: Matrix, dims: int, stopping: Stopping) -> tuple[RobustMap, Fit[Split]]:
    """Minimise the mean of |x - mean - loadings @ z|₁ by ADMM, from PCA of the tamed rows."""
    median, mild = np.median(rows, axis=0), tamed(rows)
    centred = rows - median
    fitted, basis = _nearest_flat(mild, spectrum(mild, dims).axes[:, :dims])
    unit = float(np.abs(mild - fitted).mean()) + 1e-9 * float(np.abs(mild).mean())

    def step(here: Split) -> Step[Split]:
        errors = centred - here.fitted
        # What soft thresholding takes off the errors is the new multiplier.
        dual = np.clip(errors + here.dual, -here.threshold, here.threshold)
        change = dual - here.dual
        fitted, basis = _nearest_flat(here.fitted + dual + change, here.basis)
        following = Split(fitted, basis, dual * COOLING, here.threshold * COOLING)
        remaining = float(np.abs(change).mean()) / unit
        return Step(float(np.abs(errors).sum()) / len(rows), following, remaining)

    fit = iterate(step, Split(fitted, basis, np.zeros_like(fitted), 2 * unit), stopping, "ADMM")
    middle = fit.state.fitted.mean(axis=0)
    scores = (fit.state.fitted - middle) @ fit.state.basis
    axes = canonical_signs(fit.state.basis @ np.linalg.svd(scores, full_matrices=False).Vh.T)
    return RobustMap(Centre(median + middle), axes, axes), fit


def least_absolute(basis: Matrix, targets: Matrix) -> Matrix:
    """For each row y, the z that minimises |y - basis @ z|₁, by a primal-dual interior point.

    The error is `above - below`, both positive, and the dual `signs` lie between -1 and 1.
    """
    (width, dims), sizes = basis.shape, np.abs(targets).mean(axis=1, keepdims=True)
    errors = targets / np.where(sizes > 0, sizes, 1.0)
    above, below = np.maximum(errors, 0) + 1, np.maximum(-errors, 0) + 1
    signs, scores = np.zeros_like(errors), np.zeros((len(targets), dims))
    outer = (basis[:, :, None] * basis[:, None, :]).reshape(width, -1)
    for _ in range(60):
        gaps = np.mean(above * (1 - signs) + below * (1 + signs), axis=1, keepdims=True)
        if gaps.max() <= GAP:
            break
        up, down, aim = 1 / (1 - signs), 1 / (1 + signs), gaps / 20
        weights, lag = 1 / (above * up + below * down), above - below - aim * (up - down)
        normal = (weights @ outer).reshape(-1, dims, dims)
        normal += 1e-14 * weights.max(axis=1)[:, None, None] * np.eye(dims)
        move = np.linalg.solve(normal, ((weights * lag) @ basis)[:, :, None])[:, :, 0]
        turn = weights * (lag - move @ basis.T)
        rise, fall = (aim + above * turn) * up - above, (aim - below * turn) * down - below
        strain = np.maximum.reduce([-rise / above, -fall / below, turn * up, -turn * down])
        length = (gaps > GAP) / np.maximum(strain.max(axis=1, keepdims=True) / 0.99, 1.0)
        for value, change in ((scores, move), (signs, turn), (above, rise), (below, fall)):
            value += length * change
    scaled: Matrix = scores * sizes
    return scaled


def _nearest_flat(target: Matrix, basis: Matrix) -> tuple[Matrix, Matrix]:
    """The target within an affine subspace, one step of subspace iteration on from `basis`."""
    mean = target.mean(axis=0)
    centred = target - mean
    basis = np.linalg.qr(centred.T @ (centred @ basis)).Q
    return (centred @ basis) @ basis.T + mean, basis
