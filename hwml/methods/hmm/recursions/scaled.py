"""Forward-backward on plain probabilities (docs/theory/hmm.md, equations 1 to 5).

Each loop counts the states by the length of an argument, so a tuple there has it unrolled.
"""

import math
from collections.abc import Sized

from hwml.core.compiled import inlined, kernel, vector_kernel
from hwml.core.types import Array, Matrix, Vector

Start = Vector | tuple[float, ...]

RESCALE = 1e-20  # A message is brought back to sum 1 once it is smaller than this.
# A likelihood under 1e-100 of its step's best counts as 0, which keeps out slow subnormal numbers.
CUTOFF = 1e-100
SAFE = 1e-40  # While every prediction is this large, what is cut off is far below rounding.


@kernel
def subtract_peaks(log_likelihoods: Matrix, floor: float, states: Sized, out: Matrix) -> float:
    """out[t] = column t less its largest entry; at least `floor`. Returns those entries' sum."""
    total = 0.0
    for t in range(out.shape[0]):
        peak = -math.inf
        for j in range(len(states)):
            peak = max(peak, log_likelihoods[j, t])
        for j in range(len(states)):
            relative = log_likelihoods[j, t] - peak
            out[t, j] = relative if relative > floor else floor
        total += peak
    return total


@inlined
def sweep(
    likelihoods: Matrix, into: Matrix, first: Start, joins: Array, back: int, out: Matrix
) -> float:
    """out[t] ∝ likelihoods[t] * (into @ out[t - 1]), or with out[t + 1] if `back` is 1.

    `first` stands for the product at each sequence's start. Returns the log of the sequences'
    total mass, or NaN where the cutoff might have mattered.
    """
    n, states = len(likelihoods), len(first)
    log_mass = 0.0
    for step in range(n):
        t = n - 1 - step if back else step
        total, least = 0.0, 1.0
        if joins[t + back]:
            for j in range(states):
                out[t, j] = first[j] * likelihoods[t, j] if likelihoods[t, j] > CUTOFF else 0.0
                total += out[t, j]
        else:
            before = t + 1 if back else t - 1
            for j in range(states):
                predicted = 0.0
                for i in range(states):
                    predicted += into[j, i] * out[before, i]
                least = min(least, predicted)
                joint = predicted * (likelihoods[t, j] if likelihoods[t, j] > CUTOFF else 0.0)
                out[t, j] = joint
                total += joint
        if least < SAFE or total < SAFE:
            return math.nan
        if total < RESCALE or joins[t + 1 - back]:
            log_mass += math.log(total)
            for j in range(states):
                out[t, j] /= total
    return log_mass


@kernel
def narrow_sweep(
    likelihoods: Matrix, into: Matrix, first: Start, joins: Array, back: int, out: Matrix
) -> float:
    """For a few states, where setting up vector instructions costs more than they save."""
    return sweep(likelihoods, into, first, joins, back, out)


@vector_kernel
def wide_sweep(
    likelihoods: Matrix, into: Matrix, first: Start, joins: Array, back: int, out: Matrix
) -> float:
    return sweep(likelihoods, into, first, joins, back, out)


@kernel
def combine(forward: Matrix, ends: Array, states: Sized, posteriors: Matrix) -> None:
    """posteriors ∝ forward * posteriors, which holds the backward messages on entry.

    `forward` is divided by the same sums, and is 0 at a sequence's end, where no move follows.
    """
    for t in range(forward.shape[0]):
        if ends[t]:
            for i in range(len(states)):
                posteriors[t, i] = forward[t, i]
                forward[t, i] = 0.0
            continue
        total = 0.0
        for i in range(len(states)):
            total += forward[t, i] * posteriors[t, i]
        scale = 1 / total
        for i in range(len(states)):
            share = forward[t, i] * scale
            forward[t, i] = share
            posteriors[t, i] *= share
