"""Spectral clustering, from a table to an outcome."""

import numpy as np

from hwml.core.iteration import Stopping
from hwml.core.neighbours import nearest_rows
from hwml.core.types import Indices, Matrix
from hwml.data.table import Table
from hwml.errors import InputError, counted
from hwml.methods.cluster.distinct import first_copies
from hwml.methods.cluster.kmeans import kmeans
from hwml.methods.cluster.lloyd import Partition
from hwml.methods.cluster.options import SpectralOptions
from hwml.methods.cluster.spectral import CLEAR_GAP, Modes, joined, lowest_modes, neighbour_graph
from hwml.methods.cluster.tasks.choosing import chosen, require_distinct
from hwml.methods.cluster.tasks.describing import canonical_order, described, labelled
from hwml.methods.cluster.tasks.space import Space, saved_space, space_of
from hwml.methods.outcome import Outcome

GRAPH_ROWS = 50_000  # A larger input is sampled; another row joins its nearest sampled one.
USUAL_MAX_K = 20
SMALL_GRAPH, SHOWN_BEYOND = 5_000, 5  # Eigenvalues after the k-th; a larger graph gets one.


def spectral(table: Table, options: SpectralOptions) -> Outcome:
    space = space_of(table, options.units)
    points = space.sample(options.seed, GRAPH_ROWS)
    first, copies = first_copies(points)
    points = points[first]
    if len(points) == 1:
        raise InputError(f"The rows of {table.origin.name} are all alike, so they make no graph.")
    require_distinct(points, 1 if options.k == "auto" else options.k, table.origin.name)
    # With few rows, ten neighbours would reach across every cluster.
    graph = neighbour_graph(points, min(options.neighbors, max(len(points) // 4, 1)))
    if options.k == "auto":
        most = min(options.max_k or USUAL_MAX_K, max(len(points) // 2, 1))
        modes = lowest_modes(graph, most + 1)
        found = _by_gap(modes, options.max_k)
    else:
        beyond = SHOWN_BEYOND if len(points) <= SMALL_GRAPH else 1
        modes, found = lowest_modes(graph, options.k + beyond), Outcome({"k": options.k})
    k = found.metrics["k"]
    groups, note = _groups(points, modes, k, options.seed)
    sums = np.array([np.bincount(groups[copies], column[copies]) for column in points.T]).T
    centres = sums / np.bincount(groups[copies])[:, None]
    order = canonical_order(centres)
    groups = np.argsort(order).astype(np.int32)[groups]
    labels = groups[copies] if len(copies) == table.shape[0] else _nearest(space, points, groups)
    partition = Partition(centres[order], labels, np.bincount(labels, minlength=k))
    model = Outcome(
        {"eigenvalues": modes.values}, {"graph_rows": points, "graph_labels": groups}, warnings=note
    )
    return space.outcome() | found | described(space, partition, options.seed) | model


def apply_nearest(fitted: Outcome, table: Table, options: object) -> Outcome:
    arrays = fitted.arrays
    labels = _nearest(saved_space(fitted, table), arrays["graph_rows"], arrays["graph_labels"])
    return labelled(table, labels, np.bincount(labels, minlength=fitted.metrics["k"]))


def _nearest(space: Space, points: Matrix, groups: Indices) -> Indices:
    return groups[nearest_rows(space.lazy_rows, points, 1)[1][:, 0]]


def _groups(points: Matrix, modes: Modes, k: int, seed: int) -> tuple[Indices, tuple[str, ...]]:
    pieces = int(modes.pieces.max()) + 1
    if pieces < k:
        return kmeans(modes.embedding(k), k, Stopping(300, 1e-6), 1, seed).state.labels, ()
    warning = (
        f"The graph falls into {pieces:,} pieces, so the smallest were joined to their nearest. "
        "Raise --neighbors to connect them."
    )
    return joined(points, modes.pieces, k), (warning,) if pieces > k > 1 else ()


def _by_gap(modes: Modes, max_k: int | None) -> Outcome:
    """The last k after which the eigenvalues leap. They always leap after those that are 0."""
    gaps, pieces = modes.gaps(), int(modes.pieces.max()) + 1
    if pieces > len(gaps):
        k = min(pieces, max_k or pieces)
        return chosen(k, f"the graph falls into {pieces:,} separate pieces", k < pieces)
    k = 1 + int(np.flatnonzero(gaps >= CLEAR_GAP)[-1])
    if k > pieces:
        reason = f"the Laplacian's eigenvalue {k + 1} is {gaps[k - 1]:.3g} times the one before"
    else:
        reason = (
            f"the graph is in {counted(pieces, 'piece')}, and after that no eigenvalue of its "
            f"Laplacian is {CLEAR_GAP:g} times the one before"
        )
        if k == 1 and len(gaps) > 1:
            reason += f". The largest leap suggests --k {2 + np.argmax(gaps[1:])}"
    return chosen(k, reason, k == len(gaps) and 2 * k + 1 < len(modes.pieces))
