"""Each row's nearest rows: by a tree in few dimensions, and by matrix products in many."""

from collections.abc import Callable

import numpy as np

from hwml.core.blocks import over_rows
from hwml.core.distances import Distances
from hwml.core.scratch import per_row
from hwml.core.types import Indices, Matrix, Rows

TREE_COLUMNS = 12  # With more, a tree visits most of its leaves.
TREE_ROWS = 1_500  # With fewer, comparing every pair takes less time than importing the tree.


def nearest_rows(rows: Rows, targets: Matrix, count: int) -> tuple[Matrix, Indices]:
    """(n, count) distances from each row to its nearest targets, rising, and their positions."""
    by_tree = targets.shape[1] <= TREE_COLUMNS and len(targets) >= TREE_ROWS
    search = (_by_tree if by_tree else _by_products)(targets, count)

    def step(block: Matrix, distances: Matrix, index: Indices) -> None:
        distances[...], index[...] = search(block)

    found = per_row(rows.shape[0], count), per_row(rows.shape[0], count, dtype=np.intp)
    over_rows(rows, step, *found, width=64 if by_tree else len(targets))
    return found


def neighbours(points: Matrix, count: int) -> tuple[Matrix, Indices]:
    """The same among the points themselves, where no row is its own neighbour."""
    distances, index = nearest_rows(points, points, count + 1)
    own = index == np.arange(len(points))[:, None]
    own[~own.any(axis=1), -1] = True  # Its copies have taken every place.
    return distances[~own].reshape(-1, count), index[~own].reshape(-1, count)


def _by_tree(targets: Matrix, count: int) -> Callable[[Matrix], tuple[Matrix, Indices]]:
    from scipy.spatial import KDTree

    tree = KDTree(targets, leafsize=16, balanced_tree=False)
    return lambda block: tree.query(block, range(1, count + 1))


def _by_products(targets: Matrix, count: int) -> Callable[[Matrix], tuple[Matrix, Indices]]:
    distances = Distances(targets)
    stride = 1 + len(targets) // (200 * count)

    def search(block: Matrix) -> tuple[Matrix, Indices]:
        squared = distances.squared(block)
        if count == 1:
            found = np.argmin(squared, axis=1)[:, None]
            return np.sqrt(np.take_along_axis(squared, found, axis=1)), found
        # Some of the targets bound the count-th distance, which leaves few to sort.
        bound = np.partition(squared[:, ::stride], count - 1, axis=1)[:, count - 1]
        row, target = np.divmod(np.flatnonzero(squared <= bound[:, None]), len(targets))
        order = np.lexsort((squared[row, target], row))
        kept = order[np.searchsorted(row, np.arange(len(block)))[:, None] + np.arange(count)]
        return np.sqrt(squared[row[kept], target[kept]]), target[kept]

    return search
