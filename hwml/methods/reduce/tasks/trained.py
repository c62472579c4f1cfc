"""The linear methods that minimise their error step by step: the autoencoder and L1 PCA."""

from dataclasses import replace

import numpy as np

from hwml.core.blocks import over_rows
from hwml.core.iteration import Stopping
from hwml.core.memory import require_memory
from hwml.core.rows import in_memory
from hwml.core.spectrum import spectrum
from hwml.core.types import Matrix
from hwml.data.table import Table
from hwml.methods.outcome import Outcome, iterated
from hwml.methods.reduce.autoencoder import train
from hwml.methods.reduce.linear import LinearMap, scatter_root
from hwml.methods.reduce.options import AutoencoderOptions, RobustOptions
from hwml.methods.reduce.robust import RobustMap, fit_l1, tamed
from hwml.methods.reduce.tasks import choosing
from hwml.methods.reduce.tasks.given import uniquenesses
from hwml.methods.reduce.tasks.mapping import mapped, saved_map, scored
from hwml.methods.reduce.tasks.units import column_shares, units_warning

COPIES = 10  # Of the input, that ADMM holds at once.


def autoencoder(table: Table, options: AutoencoderOptions) -> Outcome:
    choosing.require_rows(table)
    weighted, dims = options.uniquenesses is not None, options.dims
    found = spectrum(table.values, standardize=weighted)
    if isinstance(dims, int):
        chosen = choosing.kept(found, dims, weighted)
    else:
        dims, chosen = choosing.automatic(table, found, weighted)
    choosing.require_span(table, found.rank, dims)
    unit = found.scale
    if weighted:
        unit = unit * np.sqrt(uniquenesses(options.uniquenesses, len(unit)))
    else:
        chosen |= units_warning(table, column_shares(found, dims))
    stopping, rng = Stopping(options.max_iter, options.tol), np.random.default_rng(options.seed)
    root = scatter_root(found) / unit / np.sqrt(found.n)
    encoder, decoder, fit = train(root, dims, options.tied, stopping, rng)
    model = LinearMap(found.centre, encoder / unit[:, None], decoder * unit[:, None])
    outcome = mapped(table, model, options) | Outcome({"objective": fit.objective})
    return chosen | outcome | iterated(fit)


def l1_pca(table: Table, options: RobustOptions) -> Outcome:
    n, width = table.shape
    require_memory(8 * COPIES * n * width, "L1 PCA", "Fit a sample of the rows, then apply it.")
    rows = in_memory(table.values)
    found, dims, chosen = choosing.decompose(replace(table, values=tamed(rows)), options.dims)
    chosen |= units_warning(table, column_shares(found, dims))
    model, fit = fit_l1(rows, dims, Stopping(options.max_iter, options.tol))
    outcome = mapped(table, model, options)
    return chosen | outcome | _absolute_error(table, model, outcome) | iterated(fit)


def apply_l1(fitted: Outcome, table: Table, options: RobustOptions) -> Outcome:
    model = RobustMap(**vars(saved_map(fitted)))
    outcome = scored(table, model)
    return outcome | _absolute_error(table, model, outcome)


def _absolute_error(table: Table, model: RobustMap, outcome: Outcome) -> Outcome:
    def step(block: Matrix, scores: Matrix) -> float:
        return float(np.abs(block - model.centre.mean - scores @ model.loadings.T).sum())

    total = over_rows(table.values, step, outcome.rows["scores"])
    return Outcome({"objective": total / table.shape[0]})
