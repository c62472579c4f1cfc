"""A finite Markov chain's classes and stationary distributions.

`transitions[i, j]` is the probability of moving from state i to state j.
"""

import numpy as np

from hwml.core.types import Indices, Matrix, Vector

PANEL = 64  # States removed between two updates of the whole matrix.


def communicating_classes(transitions: Matrix) -> list[Indices]:
    """The sets of states that can reach one another, in the order of their first states."""
    if transitions.all():  # The usual fitted chain, which need not wait for SciPy.
        return [np.arange(len(transitions))]
    from scipy.sparse.csgraph import connected_components

    count, labels = connected_components(transitions > 0, connection="strong")
    classes = [np.flatnonzero(labels == label) for label in range(count)]
    return sorted(classes, key=lambda states: states[0])


def closed_classes(transitions: Matrix) -> list[Indices]:
    """The communicating classes that the chain never leaves. There is at least one."""
    return [
        states
        for states in communicating_classes(transitions)
        if not np.delete(transitions[states], states, axis=1).any()
    ]


def stationary_distributions(transitions: Matrix) -> Matrix:
    """(closed classes, states): each class's own. Every stationary distribution mixes these."""
    classes = closed_classes(transitions)
    distributions = np.zeros((len(classes), len(transitions)))
    for distribution, states in zip(distributions, classes, strict=True):
        distribution[states] = _irreducible(transitions[np.ix_(states, states)].astype(float))
    return distributions


def _irreducible(chain: Matrix) -> Vector:
    """Grassmann, Taksar and Heyman's elimination, which overwrites `chain`.

    States are removed from the last, leaving the chain as seen on the others. Nothing is ever
    subtracted, so a chain whose parts are joined by moves of 1e-20 keeps all its digits.
    """
    n = len(chain)
    for end in range(n, 1, -PANEL):
        start = max(end - PANEL, 1)
        for k in range(end - 1, start - 1, -1):
            removed = slice(k + 1, end)
            chain[k, :k] += chain[k, removed] @ chain[removed, :k]
            chain[:k, k] += chain[:k, removed] @ chain[removed, k]
            chain[:k, k] /= max(chain[k, :k].sum(), 1e-300)
        chain[:start, :start] += chain[:start, start:end] @ chain[start:end, :start]
    distribution = np.ones(n)
    for k in range(1, n):
        distribution[k] = distribution[:k] @ chain[:k, k]
        distribution[: k + 1] /= 1 + distribution[k]
    return distribution
