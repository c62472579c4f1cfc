"""Finding how few neighbours keep a graph from cutting across the folds of its sheet.

Paths that take a shortcut fit no flat space, however many dimensions it has.
"""

from hwml.core.neighbours import neighbours
from hwml.core.rows import sample_index
from hwml.core.types import Matrix
from hwml.methods.reduce.geodesics import Graph, connected_graph
from hwml.methods.reduce.scaling import SEARCHED_DIMS, classical_scaling, residual_variances

BENT = 0.01  # A residual variance that a sheet without shortcuts stays below.
CLEARLY_FLATTER = 4.0
FEWER = (8, 6, 5, 4)
LANDMARKS = 150


def without_shortcuts(points: Matrix, most: int) -> int:
    """The most neighbours that give a flat graph, clearly flatter than `most` do; else `most`."""
    lengths, ends = neighbours(points, most)
    graph, spans = connected_graph(points, lengths, ends)
    enough = min(BENT, _least_residual(graph) / CLEARLY_FLATTER)
    for count in (count for count in FEWER if count < most):
        graph, gaps = connected_graph(points, lengths[:, :count], ends[:, :count])
        if len(gaps) > len(spans):  # Pieces strung on bridges are flat whatever their shape.
            break
        if _least_residual(graph) < enough:
            return count
    return most


def _least_residual(graph: Graph) -> float:
    landmarks = sample_index(len(graph.points), LANDMARKS, seed=0)
    squared = graph.from_points(landmarks)[:, landmarks] ** 2
    scores = classical_scaling(squared.copy(), SEARCHED_DIMS).scores
    return float(residual_variances(squared, scores).min())
