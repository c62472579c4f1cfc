"""Each method of `reduce`, from a table to its named metrics and arrays."""

import numpy as np

from hwml.core.blocks import map_rows, over_rows
from hwml.core.iteration import Stopping
from hwml.core.moments import Centre
from hwml.core.rows import sample_index, take
from hwml.core.spectrum import Spectrum
from hwml.core.types import Matrix
from hwml.data.preprocess import saved_preprocessing
from hwml.data.table import PLOTTED_ROWS, Table
from hwml.errors import InputError, counted
from hwml.methods.outcome import Outcome, iterated
from hwml.methods.reduce import factor
from hwml.methods.reduce.choosing import decompose, latent_covariance
from hwml.methods.reduce.linear import LinearMap, affine_subspace, principal_map
from hwml.methods.reduce.options import AsiOptions, FactorOptions, PcaOptions

SHOWN_COLUMNS = 60


def pca(table: Table, options: PcaOptions) -> Outcome:
    found, dims, chosen = decompose(table, options.dims)
    model = principal_map(found, dims)
    return chosen | _variances(found, dims) | _mapped(table, model, options, found.residual(dims))


def buggy(table: Table, options: PcaOptions) -> Outcome:
    found, dims, chosen = decompose(table, options.dims, centre=False)
    return chosen | _mapped(table, principal_map(found, dims), options, found.residual(dims))


def normalized(table: Table, options: PcaOptions) -> Outcome:
    found, dims, chosen = decompose(table, options.dims, standardize=True, by_correlations=True)
    return chosen | _variances(found, dims) | _mapped(table, principal_map(found, dims), options)


def asi(table: Table, options: AsiOptions) -> Outcome:
    found, dims, chosen = decompose(table, options.dims)
    model = _under_prior(affine_subspace(found, dims), options)
    return chosen | _variances(found, dims) | _mapped(table, model, options, found.residual(dims))


def fa(table: Table, options: FactorOptions) -> Outcome:
    found, dims, chosen = decompose(table, options.dims, by_correlations=True)
    _require_noise(found, dims)
    fit = factor.fit_isotropic(found, dims, Stopping(options.max_iter, options.tol, found.n))
    model = _under_prior(_posterior_map(fit.state, found), options)
    likelihood = _likelihood(fit.state, fit.objective)
    return chosen | _mapped(table, model, options) | likelihood | iterated(fit)


def ppca(table: Table, options: PcaOptions) -> Outcome:
    found, dims, chosen = decompose(table, options.dims)
    _require_noise(found, dims)
    model = factor.probabilistic_pca(found, dims)
    likelihood = factor.log_likelihood(model, factor.leading_scatter(found, dims))
    mapped = _mapped(table, _posterior_map(model, found), options)
    return chosen | _variances(found, dims) | mapped | _likelihood(model, likelihood)


def apply_linear(fitted: Outcome, table: Table, options: PcaOptions) -> Outcome:
    model = _saved_map(fitted)
    metrics = {"reconstruction_error": _squared_error(table, model) / table.shape[0]}
    if "noise" in fitted.arrays:
        density = factor.FactorModel(fitted.arrays["factor_loadings"], fitted.arrays["noise"])
        posterior = factor.latent_posterior(density)
        metrics["log_likelihood"] = over_rows(
            table.values,
            lambda block: factor.log_densities(density, posterior, block - model.centre.mean).sum(),
        )
    scores = map_rows(table.values, model.encode, model.encoder.shape[1])
    return Outcome(metrics, rows={"scores": scores})


def reconstructions(fitted: Outcome) -> Outcome:
    """Each row as the model sees it, in the input's own columns and units."""
    rebuilt = _saved_map(fitted).decode(fitted.rows["scores"])
    if preprocessing := saved_preprocessing(fitted.arrays):
        rebuilt = preprocessing.undo(rebuilt)
    headings = {"reconstructions_columns": fitted.arrays["columns"]}
    return Outcome(arrays=headings, rows={"reconstructions": rebuilt})


def _mapped(
    table: Table, model: LinearMap, options: PcaOptions, residual: float | None = None
) -> Outcome:
    """The scores and the error. `residual` spares a pass where the spectrum already has it."""
    if residual is None or table.preprocessing:
        residual = _squared_error(table, model)
    scores = map_rows(table.values, model.encode, model.encoder.shape[1])
    most = PLOTTED_ROWS if table.shape[1] <= 2 else 300
    index = sample_index(table.shape[0], most, options.seed)
    shown, rebuilt = take(table.values, index), model.decode(scores[index])
    if table.preprocessing and table.raw is not None:
        shown, rebuilt = take(table.raw, index), table.preprocessing.undo(rebuilt)
    arrays = {
        "mean": model.centre.mean,
        "encoder": model.encoder,
        "loadings": model.loadings,
        "shown_rows": shown[:, :SHOWN_COLUMNS].copy(),
        "shown_reconstructions": rebuilt[:, :SHOWN_COLUMNS].copy(),
    }
    return Outcome({"reconstruction_error": residual / table.shape[0]}, arrays, {"scores": scores})


def _squared_error(table: Table, model: LinearMap) -> float:
    """The summed squared distance from the rows to their reconstructions, in the input's units."""
    preprocessing = table.preprocessing

    def step(block: Matrix) -> float:
        if preprocessing:
            misfit = block - preprocessing.undo(model.decode(model.encode(preprocessing(block))))
        else:
            misfit = block - model.centre.mean
            misfit -= (misfit @ model.encoder) @ model.loadings.T
        return float(np.einsum("ij,ij->", misfit, misfit))

    return over_rows(table.values if table.raw is None else table.raw, step)


def _variances(found: Spectrum, dims: int) -> Outcome:
    return Outcome(
        {
            "explained_variance": found.variances[:dims],
            "explained_variance_ratio": found.values[:dims] ** 2 / found.residual(0),
        }
    )


def _likelihood(model: factor.FactorModel, log_likelihood: float) -> Outcome:
    return Outcome(
        {"log_likelihood": log_likelihood, "noise_variance": model.noise[0]},
        {"factor_loadings": model.loadings, "noise": model.noise},
    )


def _posterior_map(model: factor.FactorModel, found: Spectrum) -> LinearMap:
    return LinearMap(found.centre, factor.latent_posterior(model).encoder, model.loadings)


def _saved_map(fitted: Outcome) -> LinearMap:
    arrays = fitted.arrays
    return LinearMap(Centre(arrays["mean"]), arrays["encoder"], arrays["loadings"])


def _under_prior(model: LinearMap, options: AsiOptions) -> LinearMap:
    if options.latent_cov is None:
        return model
    covariance = latent_covariance(options.latent_cov, model.encoder.shape[1])
    return model.with_latent_covariance(covariance)


def _require_noise(found: Spectrum, dims: int) -> None:
    if found.residual(dims) == 0:
        raise InputError(
            f"The rows lie exactly in {counted(dims, 'dimension')}, which leaves no noise to "
            "model. Lower --dims, or use --method pca."
        )
