"""How many dimensions a spectrum shows."""

import numpy as np

from hwml.core.spectrum import Spectrum

CLEAR_GAP = 3.0  # The ratio of neighbouring singular values that makes a knee.
TRACY_WIDOM_95 = 0.9793


def knee(spectrum: Spectrum) -> int | None:
    """The number of singular values above the last clear gap, if there is one."""
    rank, width = spectrum.rank, len(spectrum.axes)
    short, long = sorted((spectrum.n - 1, width))
    if rank < short and rank <= max(short // 2, 2):
        return rank
    # The smallest values of nearly square noise fall away steeply, and are no sign of anything.
    values = spectrum.values[: rank if long >= 2 * short else min(rank, int(0.8 * short) + 1)]
    gaps = np.flatnonzero(values[:-1] >= CLEAR_GAP * values[1:])
    return int(gaps[-1]) + 1 if len(gaps) else None


def above_noise(correlations: Spectrum) -> int:
    """How many eigenvalues of the correlations exceed what uncorrelated columns would give."""
    rows = correlations.n - 1
    columns = len(correlations.axes) - np.arange(len(correlations.values))
    edge = np.sqrt(rows) + np.sqrt(columns)
    spread = edge * (rows**-0.5 + columns**-0.5) ** (1 / 3)
    clear = correlations.values**2 > edge**2 + TRACY_WIDOM_95 * spread
    return int(np.logical_and.accumulate(clear).sum())
