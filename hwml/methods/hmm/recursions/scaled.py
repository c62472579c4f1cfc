"""Forward-backward on plain probabilities (docs/theory/hmm.md, equations 1 to 5)."""

import math

from hwml.core.compiled import vector_kernel
from hwml.core.types import Array, Matrix, Vector

RESCALE = 1e-30  # A message is brought back to sum 1 once it is smaller than this.
SAFE = 1e-130  # Beside predictions this large, whatever underflows is far below rounding.


@vector_kernel
def subtract_peaks(log_likelihoods: Matrix, out: Matrix) -> float:
    """out[t] = column t less its largest entry. Returns the sum of those entries."""
    total = 0.0
    for t in range(out.shape[0]):
        peak = -math.inf
        for j in range(out.shape[1]):
            peak = max(peak, log_likelihoods[j, t])
        if peak == -math.inf:
            peak = 0.0
        for j in range(out.shape[1]):
            out[t, j] = log_likelihoods[j, t] - peak
        total += peak
    return total


@vector_kernel
def sweep(
    likelihoods: Matrix, into: Matrix, first: Vector, joins: Array, back: int, out: Matrix
) -> float:
    """out[t] ∝ likelihoods[t] * (into @ out[t - 1]), or with out[t + 1] if `back` is 1.

    `first` stands for the product at each sequence's start. Returns the log of the sequences'
    total mass, or NaN where underflow might have mattered.
    """
    n, states = likelihoods.shape
    log_mass = 0.0
    for step in range(n):
        t = n - 1 - step if back else step
        total, least = 0.0, 1.0
        if joins[t + back]:
            for j in range(states):
                out[t, j] = first[j] * likelihoods[t, j]
                total += out[t, j]
        else:
            before = t + 1 if back else t - 1
            for j in range(states):
                predicted = 0.0
                for i in range(states):
                    predicted += into[j, i] * out[before, i]
                least = min(least, predicted)
                joint = predicted * likelihoods[t, j]
                out[t, j] = joint
                total += joint
        if least < SAFE or total < SAFE:
            return math.nan
        if total < RESCALE or joins[t + 1 - back]:
            log_mass += math.log(total)
            for j in range(states):
                out[t, j] /= total
    return log_mass


@vector_kernel
def combine(forward: Matrix, ends: Array, posteriors: Matrix) -> None:
    """posteriors ∝ forward * posteriors, which holds the backward messages on entry.

    `forward` is divided by the same sums, and is 0 at a sequence's end, where no move follows.
    """
    for t in range(forward.shape[0]):
        if ends[t]:
            for i in range(forward.shape[1]):
                posteriors[t, i] = forward[t, i]
                forward[t, i] = 0.0
            continue
        total = 0.0
        for i in range(forward.shape[1]):
            total += forward[t, i] * posteriors[t, i]
        scale = 1 / total
        for i in range(forward.shape[1]):
            share = forward[t, i] * scale
            forward[t, i] = share
            posteriors[t, i] *= share
