"""The methods that place the rows by their distances alone: classical scaling and Isomap."""

from collections.abc import Callable

import numpy as np

from hwml.core.blocks import over_rows, per_row
from hwml.core.distances import Distances
from hwml.core.memory import require_memory
from hwml.core.rows import in_memory, sample_index
from hwml.core.types import Matrix
from hwml.data.table import Table
from hwml.errors import counted
from hwml.methods.outcome import Outcome
from hwml.methods.reduce.options import IsomapOptions, ScalingOptions
from hwml.methods.reduce.scaling import Scaling, classical_scaling, elbow, residual_variances
from hwml.methods.reduce.tasks.choosing import decompose, require_rows, require_span
from hwml.methods.reduce.tasks.distance_table import distance_matrix

SEARCHED_DIMS = 10
MEASURED_ROWS = 400


def mds(table: Table, options: ScalingOptions) -> Outcome:
    _require_room(table, "mds", "--method pca gives the same scores from the rows.")
    if (distances := distance_matrix(table, options.given)) is not None:
        reason = "The input is read as distances: it is square, with zeros on its diagonal."
        read = Outcome(choices=(reason,) * (options.given == "auto"))
        read |= Outcome(arrays={"anchors": table.positions})
        return read | _embedded(table, np.square(distances, out=distances), options.dims)
    _, dims, chosen = decompose(table, options.dims)
    points = np.array(in_memory(table.values))
    squared = np.empty((len(points), len(points)))
    _fill(table, squared, Distances(points).squared, len(points))
    return chosen | Outcome(arrays={"points": points}) | _embedded(table, squared, dims)


def isomap(table: Table, options: IsomapOptions) -> Outcome:
    from hwml.methods.reduce.geodesics import neighbour_graph

    _require_room(table, "isomap", "Fit a sample of the rows and apply it, or use --method pca.")
    points, copies = np.unique(in_memory(table.values), axis=0, return_inverse=True)
    require_span(table, min(len(points) - 1, 1), 1)
    count = min(options.neighbors, len(points) - 1)
    graph, spans = neighbour_graph(points, count)
    paths = graph.all_pairs()
    outcome = _embedded(table, np.square(paths, out=paths), options.dims)
    warnings: tuple[str, ...] = ()
    if len(spans):
        warnings = (
            f"With {counted(count, 'neighbour')} the graph is in {len(spans) + 1:,} pieces. They "
            f"were joined at their nearest rows, by {counted(len(spans), 'bridge')} of length up "
            f"to {spans.max():.4g}. Raise --neighbors if they should touch.",
        )
    return outcome | Outcome(
        {"neighbors": count, "bridges": len(spans)},
        {f"graph_{name}": array for name, array in vars(graph).items()},
        {"scores": outcome.rows["scores"][copies.ravel()]},
        warnings=warnings,
    )


def apply_mds(fitted: Outcome, table: Table, options: ScalingOptions) -> Outcome:
    if (anchors := fitted.arrays.get("anchors")) is None:
        return _placed(fitted, table, Distances(fitted.arrays["points"]).squared)
    return _placed(fitted, table, lambda block: block[:, anchors] ** 2)


def apply_isomap(fitted: Outcome, table: Table, options: IsomapOptions) -> Outcome:
    from hwml.methods.reduce.geodesics import Graph

    graph = Graph(**{name: fitted.arrays[f"graph_{name}"] for name in Graph.__annotations__})
    paths_from = graph.from_rows(table.values, fitted.metrics["neighbors"])
    return _placed(fitted, table, lambda block: paths_from(block) ** 2)


def _embedded(table: Table, squared: Matrix, dims: int | str) -> Outcome:
    """Classical scaling, which uses up the squared distances."""
    measured = sample_index(len(squared), MEASURED_ROWS, seed=0)
    given = squared[np.ix_(measured, measured)]
    require_span(table, int(squared[0].any()), 1)
    scaling = classical_scaling(squared, dims if isinstance(dims, int) else SEARCHED_DIMS)
    residuals = residual_variances(given, scaling.scores[measured])
    choices: tuple[str, ...] = ()
    if not isinstance(dims, int):
        dims = elbow(residuals)
        choices = (
            f"{counted(dims, 'dimension')}: the residual variance is {residuals[dims - 1]:.2g} "
            f"there, and no less than {residuals.min():.2g} with up to {len(residuals)}.",
        )
    require_span(table, len(scaling.values), dims)
    scaling = scaling.leading(dims)
    metrics = {
        "dims": dims,
        "residual_variance": residuals[dims - 1],
        "explained_variance": scaling.values / (len(squared) - 1),
    }
    arrays = {f"scaling_{name}": array for name, array in vars(scaling).items()}
    arrays["residual_variances"] = residuals
    return Outcome(metrics, arrays, {"scores": scaling.scores}, choices)


def _placed(fitted: Outcome, table: Table, squared: Callable[[Matrix], Matrix]) -> Outcome:
    scaling = Scaling(*(fitted.arrays[f"scaling_{name}"] for name in Scaling.__annotations__))
    scores = per_row(table.shape[0], len(scaling.values))
    _fill(table, scores, lambda block: scaling.place(squared(block)), len(scaling.vectors))
    return Outcome(rows={"scores": scores})


def _fill(table: Table, result: Matrix, function: Callable[[Matrix], Matrix], width: int) -> None:
    over_rows(table.values, lambda block, out: np.copyto(out, function(block)), result, width=width)


def _require_room(table: Table, method: str, fix: str) -> None:
    require_rows(table)
    n = table.shape[0]
    require_memory(8 * n * n, f"{method}, for the distances between {n:,} rows,", fix)
