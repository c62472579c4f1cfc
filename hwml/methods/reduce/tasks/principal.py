"""The methods that read their answer off the spectrum: three kinds of PCA, and ASI."""

import numpy as np

from hwml.core.spectrum import Spectrum
from hwml.data.table import Table
from hwml.methods.outcome import Outcome
from hwml.methods.reduce.linear import affine_subspace, principal_map, symmetric_root
from hwml.methods.reduce.options import AsiOptions, LinearOptions
from hwml.methods.reduce.tasks.choosing import decompose
from hwml.methods.reduce.tasks.given import latent_covariance
from hwml.methods.reduce.tasks.mapping import mapped
from hwml.methods.reduce.tasks.units import column_shares, units_warning


def pca(table: Table, options: LinearOptions) -> Outcome:
    found, dims, chosen = decompose(table, options.dims)
    outcome = mapped(table, principal_map(found, dims), options, found.residual(dims))
    outcome |= units_warning(table, column_shares(found, dims))
    return chosen | variances(found, dims) | outcome


def buggy(table: Table, options: LinearOptions) -> Outcome:
    found, dims, chosen = decompose(table, options.dims, centre=False)
    return chosen | mapped(table, principal_map(found, dims), options, found.residual(dims))


def normalized(table: Table, options: LinearOptions) -> Outcome:
    found, dims, chosen = decompose(table, options.dims, standardize=True)
    correlations = found.axes[:, :dims] * found.values[:dims] / np.sqrt(found.n)
    outcome = mapped(table, principal_map(found, dims), options)
    standardized = Outcome(arrays={"standardized_loadings": correlations})
    return chosen | variances(found, dims) | outcome | standardized


def asi(table: Table, options: AsiOptions) -> Outcome:
    found, dims, chosen = decompose(table, options.dims)
    model = affine_subspace(found, dims)
    if options.latent_cov is not None:
        model = model.turned(symmetric_root(latent_covariance(options.latent_cov, dims)))
    outcome = mapped(table, model, options, found.residual(dims))
    outcome |= units_warning(table, column_shares(found, dims))
    return chosen | variances(found, dims) | outcome


def variances(found: Spectrum, dims: int) -> Outcome:
    return Outcome(
        {
            "explained_variance": found.variances[:dims],
            "explained_variance_ratio": found.values[:dims] ** 2 / found.residual(0),
        }
    )
