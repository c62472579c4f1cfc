"""Whether clusters are apart, or only parts of one cloud: the rows thin out between real ones."""

import math

import numpy as np

from hwml.core.neighbours import neighbours
from hwml.core.types import Indices, Matrix


def dip(points: Matrix, centres: Matrix, labels: Indices) -> float:
    """How far the rows thin out between a typical centre and its nearest, in standard errors.

    The two clusters' rows are counted in stretches of a third of the line from one to the other.
    """
    if len(centres) == 1:
        return 0.0
    depths = []
    for one, other in enumerate(neighbours(centres, 1)[1][:, 0]):
        line = centres[other] - centres[one]
        along = (points[(labels == one) | (labels == other)] - centres[one]) @ line / (line @ line)
        counts = np.count_nonzero(np.abs(along[:, None] - [0, 1, 1 / 3, 1 / 2, 2 / 3]) < 1 / 6, 0)
        peak, valley = counts[:2].min(), counts[2:].min()
        depths.append((peak - valley) / math.sqrt(max(peak + valley, 1)))
    return float(np.median(depths))
