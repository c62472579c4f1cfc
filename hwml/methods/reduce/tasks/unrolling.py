"""The task of Isomap."""

import numpy as np

from hwml.core.rows import in_memory
from hwml.core.types import Matrix
from hwml.data.table import Table
from hwml.errors import counted
from hwml.methods.outcome import Outcome
from hwml.methods.reduce.geodesics import Graph, neighbour_graph
from hwml.methods.reduce.options import IsomapOptions
from hwml.methods.reduce.shortcuts import BENT, without_shortcuts
from hwml.methods.reduce.tasks.choosing import require_span
from hwml.methods.reduce.tasks.embedding import embedded, placed, require_room
from hwml.methods.reduce.tasks.units import units_warning

NEIGHBOURS = 10


def isomap(table: Table, options: IsomapOptions) -> Outcome:
    require_room(table, "isomap", "Fit a sample of the rows and apply it, or use --method pca.")
    points, copies = np.unique(in_memory(table.values), axis=0, return_inverse=True)
    require_span(table, min(len(points) - 1, 1), 1)
    count = min(NEIGHBOURS if options.neighbors == "auto" else options.neighbors, len(points) - 1)
    outcome = _unrolled(table, points, count, options.dims)
    bent = options.neighbors == "auto" and outcome.arrays["residual_variances"].min() > BENT
    if bent and (fewer := without_shortcuts(points, count)) < count:
        reason = f"{fewer} neighbours: with {count}, the graph cuts across the sheet's folds."
        outcome = Outcome(choices=(reason,)) | _unrolled(table, points, fewer, options.dims)
    variances = points.var(axis=0)
    outcome |= units_warning(table, variances / variances.sum())
    return outcome | Outcome(rows={"scores": outcome.rows["scores"][copies.ravel()]})


def apply_isomap(fitted: Outcome, table: Table, options: IsomapOptions) -> Outcome:
    graph = Graph(**{name: fitted.arrays[f"graph_{name}"] for name in Graph.__annotations__})
    paths_from = graph.from_rows(table.values, fitted.metrics["neighbors"])
    return placed(fitted, table, lambda block: paths_from(block) ** 2)


def _unrolled(table: Table, points: Matrix, count: int, dims: int | str) -> Outcome:
    graph, spans = neighbour_graph(points, count)
    paths = graph.all_pairs()
    warnings: tuple[str, ...] = ()
    if len(spans):
        warnings = (
            f"With {counted(count, 'neighbour')} the graph is in {len(spans) + 1:,} pieces. They "
            f"were joined at their nearest rows, by {counted(len(spans), 'bridge')} of length up "
            f"to {spans.max():.4g}. Raise --neighbors if they should touch.",
        )
    return embedded(table, np.square(paths, out=paths), dims) | Outcome(
        {"neighbors": count, "bridges": len(spans)},
        {f"graph_{name}": array for name, array in vars(graph).items()},
        warnings=warnings,
    )
