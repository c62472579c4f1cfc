"""Telling data from the numbers that pandas gives the rows and columns when they have no names."""

import numpy as np

from hwml.core.types import Matrix, Vector

UNLIKELY, COMMON = 0.002, 0.05  # Between these chances, 0, 1, 2 may be a row or the headings.
FEWEST_ROWS = 5
SURE_COUNT, SURE_SPREAD = 10, 20  # Rows, from which an exact count and a thinned one are no chance.


def chance_of_counting(rows: Matrix) -> float:
    """About how often a first row above these would be exactly 0, 1, 2, ..."""
    counting = np.arange(rows.shape[1], dtype=float)
    rows = np.where(np.isfinite(rows), rows, np.nan)
    if _goes_on_from(counting, rows):
        return 1
    low, high = np.fmin.reduce(rows), np.fmax.reduce(rows)
    near = np.abs(counting - (low + high) / 2) <= 1.25 * (high - low)
    whole = (rows == np.floor(rows)).mean(axis=0)
    seen = rows == counting
    shares = np.where(seen.any(axis=0), seen.mean(axis=0), near * whole / len(rows))
    return float(max(shares.prod(), seen.all(axis=1).mean()))


def _goes_on_from(first: Vector, rows: Matrix) -> bool:
    """Whether the rows are a curve that starts there, such as (t, cos t) or a lone random walk."""
    steps = np.diff(rows, axis=0)
    walks = len(first) == 1 and 3 * np.square(steps).mean() < 2 * rows.var()
    close = np.abs(rows[0] - first) <= 2 * np.abs(steps).max(axis=0)
    return bool((walks or (steps[:, 0] >= 0).all()) and close[0] and close[2:].all())


def counts_rows(cells: Vector, n: int) -> bool | None:
    """Whether the first cells of a column of n are an index. None if they may be one.

    One that was filtered or shuffled still has distinct whole numbers, with few left out.
    """
    cells = cells[~np.isnan(cells)]
    if len(cells) < FEWEST_ROWS:
        return False
    if cells[0] in (0, 1) and (np.diff(cells) == 1).all():
        return len(cells) >= SURE_COUNT or None
    dense = cells.min() >= 0 and cells.max() < 1.5 * n and (cells == np.floor(cells)).all()
    return None if dense and len(np.unique(cells)) == len(cells) >= SURE_SPREAD else False
