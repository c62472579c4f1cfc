"""Affine maps to a few dimensions and back: PCA and affine subspace identification."""

from dataclasses import dataclass

import numpy as np

from hwml.core.moments import Centre
from hwml.core.spectrum import Spectrum
from hwml.core.types import Matrix


@dataclass(frozen=True)
class LinearMap:
    """z = (x - mean) @ encoder, and x is about z @ loadings.T + mean."""

    centre: Centre
    encoder: Matrix  # (D, d)
    loadings: Matrix  # (D, d)

    def encode(self, block: Matrix) -> Matrix:
        return self.centre.project(block, self.encoder)

    def decode(self, scores: Matrix) -> Matrix:
        return scores @ self.loadings.T + self.centre.mean

    def with_latent_covariance(self, covariance: Matrix) -> "LinearMap":
        """The same reconstructions, from scores whose covariance is this one instead of I."""
        values, vectors = np.linalg.eigh(covariance)
        root = (vectors * np.sqrt(values)) @ vectors.T
        return LinearMap(self.centre, self.encoder @ root, self.loadings @ np.linalg.inv(root))


def principal_map(spectrum: Spectrum, dims: int) -> LinearMap:
    """Projection on the leading axes, with the spectrum's centring and scaling undone after."""
    axes, scale = spectrum.axes[:, :dims], spectrum.scale[:, None]
    return LinearMap(spectrum.centre, axes / scale, axes * scale)


def affine_subspace(spectrum: Spectrum, dims: int) -> LinearMap:
    """The A, b and z that minimise the mean of |x - Az - b|², with z of mean 0 and covariance I."""
    axes, spread = spectrum.axes[:, :dims], spectrum.values[:dims] / np.sqrt(spectrum.n)
    return LinearMap(spectrum.centre, axes / spread, axes * spread)
