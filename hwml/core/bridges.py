"""The shortest edges that join the pieces of a disconnected graph on some points."""

import numpy as np

from hwml.core.neighbours import nearest_rows
from hwml.core.types import Indices, Matrix, Vector


def joined(points: Matrix, pieces: Indices, count: int) -> tuple[Indices, Indices]:
    """Each point's group, and the (2, edges) ends of the edges that leave only `count` groups.

    The smallest group joins the one that comes nearest, again and again. The shortest edge out of
    any group belongs to the pieces' minimum spanning tree.
    """
    groups, ends = pieces.copy(), []
    while len((found := np.unique_counts(groups)).values) > count:
        smallest = groups == found.values[np.argmin(found.counts)]
        inside, outside = np.flatnonzero(smallest), np.flatnonzero(~smallest)
        distances, nearest = nearest_rows(points[outside], points[inside], 1)
        row = np.argmin(distances)
        ends.append((inside[nearest[row, 0]], outside[row]))
        groups[inside] = groups[outside[row]]
    return np.unique_inverse(groups).inverse_indices, np.array(ends, np.intp).reshape(-1, 2).T


def bridges(points: Matrix, pieces: Indices) -> tuple[Indices, Indices, Vector]:
    """The two ends and the length of each edge of the pieces' minimum spanning tree."""
    first, second = joined(points, pieces, 1)[1]
    return first, second, np.linalg.norm(points[first] - points[second], axis=1)
