"""The shortest edges that join the pieces of a disconnected graph on some points."""

import numpy as np

from hwml.core.blocks import over_rows
from hwml.core.distances import Distances
from hwml.core.types import Indices, Matrix, Vector


def bridges(points: Matrix, pieces: Indices) -> tuple[Indices, Indices, Vector]:
    """The two ends and the length of each edge of the pieces' minimum spanning tree.

    In each round every piece reaches for the nearest point outside it (Borůvka's algorithm).
    """
    pieces, ends = pieces.copy(), []
    while np.ptp(pieces) > 0:
        squared, nearest = _nearest_outside(points, pieces)
        by_length = np.argsort(squared, kind="stable")
        for row in by_length[np.sort(np.unique(pieces[by_length], return_index=True)[1])]:
            if pieces[row] != pieces[nearest[row]]:
                ends.append((row, nearest[row]))
                pieces[pieces == pieces[row]] = pieces[nearest[row]]
    first, second = np.array(ends, dtype=np.intp).reshape(-1, 2).T
    return first, second, np.linalg.norm(points[first] - points[second], axis=1)


def _nearest_outside(points: Matrix, pieces: Indices) -> tuple[Vector, Indices]:
    distances = Distances(points)

    def step(block: Matrix, own: Indices, least: Vector, nearest: Indices) -> None:
        squared = np.where(own[:, None] == pieces, np.inf, distances.squared(block))
        least[:], nearest[:] = squared.min(axis=1), squared.argmin(axis=1)

    found = np.empty(len(points)), np.empty(len(points), np.intp)
    over_rows(points, step, pieces, *found, width=len(points))
    return found
