"""What every method with loadings reports of a table: scores, reconstructions and their error."""

from dataclasses import replace

import numpy as np

from hwml.core.blocks import map_rows, over_rows, per_row
from hwml.core.moments import Centre
from hwml.core.rows import sample_index, take
from hwml.core.types import Matrix
from hwml.data.preprocess import saved_preprocessing
from hwml.data.table import PLOTTED_ROWS, Table
from hwml.methods.outcome import Outcome
from hwml.methods.reduce.linear import LinearMap, subspace_distance
from hwml.methods.reduce.options import LinearOptions
from hwml.methods.reduce.tasks.given import true_basis

SHOWN_ROWS, SHOWN_COLUMNS = 300, 60


def mapped(
    table: Table, model: LinearMap, options: LinearOptions, residual: float | None = None
) -> Outcome:
    """The model and its scores. `residual` is the summed squared error, where that is known."""
    if residual is None or table.preprocessing:
        outcome = scored(table, model)
    else:
        scores = map_rows(table.values, model.encode, model.encoder.shape[1])
        outcome = Outcome({"reconstruction_error": residual / len(scores)}, rows={"scores": scores})
    arrays = {"mean": model.centre.mean, "encoder": model.encoder, "loadings": model.loadings}
    outcome |= Outcome(arrays=arrays) | _shown(table, model, outcome.rows["scores"], options.seed)
    if options.true_basis is None:
        return outcome
    directions = model.loadings.T
    if table.preprocessing:
        directions = replace(table.preprocessing, mean=np.zeros(1)).undo(directions)
    true = true_basis(options.true_basis, directions.shape[1])
    return outcome | Outcome({"subspace_distance": subspace_distance(directions.T, true)})


def scored(table: Table, model: LinearMap) -> Outcome:
    """The scores, and the error in the input's own units over the cells that are not missing."""
    preprocessing, incomplete = table.preprocessing, table.incomplete

    def step(block: Matrix, scores: Matrix) -> float:
        scores[...] = model.encode(preprocessing(block) if preprocessing else block)
        if preprocessing:
            misfit = block - preprocessing.undo(model.decode(scores))
        else:
            misfit = block - model.centre.mean
            misfit -= scores @ model.loadings.T
        misfit = np.nan_to_num(misfit, copy=False) if incomplete else misfit
        return float(np.einsum("ij,ij->", misfit, misfit))

    scores = per_row(table.shape[0], model.encoder.shape[1])
    total = over_rows(table.values if table.raw is None else table.raw, step, scores)
    return Outcome({"reconstruction_error": total / len(scores)}, rows={"scores": scores})


def saved_map(fitted: Outcome) -> LinearMap:
    arrays = fitted.arrays
    return LinearMap(Centre(arrays["mean"]), arrays["encoder"], arrays["loadings"])


def apply_linear(fitted: Outcome, table: Table, options: LinearOptions) -> Outcome:
    return scored(table, saved_map(fitted))


def reconstructions(fitted: Outcome) -> Outcome:
    """Each row as the model sees it, in the input's own columns and units."""
    model, preprocessing = saved_map(fitted), saved_preprocessing(fitted.arrays)

    def rebuild(scores: Matrix) -> Matrix:
        return preprocessing.undo(model.decode(scores)) if preprocessing else model.decode(scores)

    columns = fitted.arrays["columns"]
    rebuilt = map_rows(fitted.rows["scores"], rebuild, len(columns))
    return Outcome(arrays={"reconstructions_columns": columns}, rows={"reconstructions": rebuilt})


def _shown(table: Table, model: LinearMap, scores: Matrix, seed: int) -> Outcome:
    """A few rows beside their reconstructions, for the plot."""
    index = sample_index(len(scores), PLOTTED_ROWS if table.shape[1] <= 2 else SHOWN_ROWS, seed)
    rows = take(table.values if table.raw is None else table.raw, index)
    rebuilt = model.decode(take(scores, index))
    if table.preprocessing:
        rebuilt = table.preprocessing.undo(rebuilt)
    columns = sample_index(rows.shape[1], SHOWN_COLUMNS, seed)
    return Outcome(
        arrays={"shown_rows": rows[:, columns], "shown_reconstructions": rebuilt[:, columns]}
    )
