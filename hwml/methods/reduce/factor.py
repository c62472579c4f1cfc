"""Factor models: x = loadings @ z + mean + noise, with z ~ N(0, I)."""

import math
from dataclasses import dataclass

import numpy as np

from hwml.core.iteration import Fit, Step, Stopping, iterate
from hwml.core.spectrum import Spectrum
from hwml.core.types import Matrix, Vector


@dataclass(frozen=True)
class FactorModel:
    loadings: Matrix  # (D, d)
    noise: Vector  # (D,) variances


@dataclass(frozen=True)
class Scatter:
    """All that the likelihood needs of n centred rows: their covariance is root.T @ root.

    The root may leave out directions that the loadings never enter, and keep only their variance.
    """

    n: int
    root: Matrix  # (r, D)
    outside: float = 0.0


@dataclass(frozen=True)
class Posterior:
    """z given x is N((x - mean) @ encoder, covariance)."""

    encoder: Matrix  # (D, d)
    covariance: Matrix  # (d, d)
    log_determinant: float  # Of the covariance of x.


def latent_posterior(model: FactorModel) -> Posterior:
    weighted = model.loadings / model.noise[:, None]
    precision = np.eye(weighted.shape[1]) + model.loadings.T @ weighted
    covariance = np.linalg.inv(precision)
    log_determinant = np.linalg.slogdet(precision).logabsdet + np.log(model.noise).sum()
    return Posterior(weighted @ covariance, covariance, float(log_determinant))


def log_densities(model: FactorModel, posterior: Posterior, centred: Matrix) -> Vector:
    """Of each row. The Mahalanobis distance is two sums of squares, which cannot cancel."""
    scores = centred @ posterior.encoder
    misfit = centred - scores @ model.loadings.T
    distances: Vector = misfit**2 @ (1 / model.noise) + np.sum(scores**2, axis=1)
    return -0.5 * (len(model.noise) * math.log(math.tau) + posterior.log_determinant + distances)


def log_likelihood(model: FactorModel, scatter: Scatter) -> float:
    """The root's rows have the data's second moment, so their distances sum to its mean one."""
    posterior = latent_posterior(model)
    at_mean = log_densities(model, posterior, np.zeros((1, len(model.noise))))[0]
    in_root = np.sum(log_densities(model, posterior, scatter.root) - at_mean)
    return float(scatter.n * (at_mean + in_root - 0.5 * scatter.outside / model.noise[0]))


def em_step(model: FactorModel, scatter: Scatter, expand: bool) -> Step[FactorModel]:
    """One EM update, with one variance for all the noise.

    `expand` also fits the covariance of z and folds it into the loadings (parameter-expanded
    EM), which has the same fixed points and takes a few steps where plain EM takes thousands.
    """
    posterior = latent_posterior(model)
    scores = scatter.root @ posterior.encoder
    second_moment = posterior.covariance + scores.T @ scores
    loadings = np.linalg.solve(second_moment, scores.T @ scatter.root).T
    misfit = np.sum((scatter.root - scores @ loadings.T) ** 2) + scatter.outside
    doubt = np.sum((loadings @ posterior.covariance) * loadings)
    noise = np.full_like(model.noise, (misfit + doubt) / len(model.noise))
    if expand:
        loadings = loadings @ np.linalg.cholesky(second_moment)
    return Step(log_likelihood(model, scatter), FactorModel(loadings, noise))


def fit_isotropic(spectrum: Spectrum, dims: int, stopping: Stopping) -> Fit[FactorModel]:
    """EM from ASI's loadings, and its error shared out over the columns."""
    scatter = leading_scatter(spectrum, dims)
    width = scatter.root.shape[1]
    start = FactorModel(scatter.root.T, np.full(width, scatter.outside / width))
    return iterate(lambda model: em_step(model, scatter, stopping.tol > 0), start, stopping, "EM")


def probabilistic_pca(spectrum: Spectrum, dims: int) -> FactorModel:
    """The closed-form maximum: the noise is the mean variance along the axes left out."""
    width = len(spectrum.axes)
    noise = spectrum.residual(dims) / spectrum.n / (width - dims)
    excess = np.maximum(spectrum.values[:dims] ** 2 / spectrum.n - noise, 0.0)
    return FactorModel(spectrum.axes[:, :dims] * np.sqrt(excess), np.full(width, noise))


def leading_scatter(spectrum: Spectrum, dims: int) -> Scatter:
    """Enough for isotropic noise and loadings within the leading axes, which EM never leaves."""
    root = (spectrum.axes[:, :dims] * spectrum.values[:dims]).T / np.sqrt(spectrum.n)
    return Scatter(spectrum.n, root, spectrum.residual(dims) / spectrum.n)
