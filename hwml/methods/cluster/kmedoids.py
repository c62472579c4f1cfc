"""k-medoids by swaps: the k rows with the least summed distance from each row to its nearest.

What every swap of a medoid for a candidate would cost follows from each row's two nearest
medoids (Schubert and Rousseeuw, 2021). Candidates come in batches, so no n×n matrix is held.
"""

import numpy as np

from hwml.core.blocks import blocks
from hwml.core.iteration import Fit, Step, Stopping, best_of, iterate
from hwml.core.rows import sample_index
from hwml.core.seeding import greedy_seeds
from hwml.core.threads import in_threads
from hwml.core.types import Indices, Matrix, Vector
from hwml.methods.cluster.metrics import Between, Sample

TRIAL_ROWS = 400
LEAST_GAIN = 1e-10  # Of the total, for a swap to be made.
BATCH = 512  # Candidates that are judged against the same medoids.
RETRIED = 24  # The best of a batch, which are judged again after each swap.


class Swaps:
    """The summed distance to these medoids, and what it would be after any one swap."""

    def __init__(self, medoids: Indices, distances: Matrix) -> None:
        self.medoids, self.distances = medoids, distances
        nearest = distances.argmin(axis=0)
        self.members = (nearest[:, None] == np.arange(len(medoids))).astype(float)
        self.first = distances.min(axis=0)
        self.second = np.where(self.members.T, np.inf, distances).min(axis=0)
        self.total = float(self.first.sum())

    def totals(self, candidates: Matrix) -> Matrix:
        """(candidates, k), from their distances to the rows, which this overwrites.

        A row whose medoid leaves pays min(d, second), and any other row min(d, first).
        """
        lost = np.minimum(candidates, self.second, out=candidates) @ self.members
        kept = np.minimum(candidates, self.first, out=candidates) @ self.members
        return lost - kept + kept.sum(axis=1, keepdims=True)

    def swapped(self, place: int, row: int, distances: Vector) -> "Swaps":
        medoids, table = self.medoids.copy(), self.distances.copy()
        medoids[place], table[place] = row, distances
        return Swaps(medoids, table)


def kmedoids(sample: Sample, k: int, max_iter: int, restarts: int, seed: int) -> Fit[Indices]:
    """The medoids' positions; fewer than k where all other rows are at distance 0 from them.

    Starts compete on a part of the rows, and the winner goes on to all of them.
    """
    n, stopping = len(sample.points), Stopping(max_iter, LEAST_GAIN)
    part = sample_index(n, max(TRIAL_ROWS, 10 * k), seed)
    between = sample.part(part).tabulated()

    def attempt(index: int) -> Fit[Indices]:
        rng = np.random.default_rng([seed, index])
        return by_swaps(between, greedy_seeds(between, len(part), k, rng), stopping)

    fit = best_of(attempt, restarts if k > 1 else 1)
    if len(part) == n:
        return fit
    between, start = sample.between(), part[fit.state]
    if len(start) < k:
        cost, rng = between(start).min(axis=0), np.random.default_rng(seed)
        start = np.append(start, greedy_seeds(between, n, k - len(start), rng, cost))
    return by_swaps(between, start, stopping)


def by_swaps(between: Between, start: Indices, stopping: Stopping) -> Fit[Indices]:
    """A step offers every row as a medoid, and makes each swap that gains as it finds it."""
    swaps = Swaps(start, between(start))
    n = len(swaps.first)
    # Rows near a medoid come first, as most of the gain is in moving it a little.
    batches = np.array_split(np.argsort(swaps.first, kind="stable"), -(-n // BATCH))
    settled = 0  # Batches in a row that offered no gain.

    def step(medoids: Indices) -> Step[Indices]:
        nonlocal swaps, settled
        total = swaps.total
        for batch in batches:
            if settled < len(batches):
                improved = _improved(between, swaps, batch)
                swaps, settled = improved, settled + 1 if improved is swaps else 0
        return Step(total, swaps.medoids)

    return iterate(step, start, stopping, "Swaps")


def _improved(between: Between, swaps: Swaps, batch: Indices) -> Swaps:
    def judge(part: slice) -> Vector:
        best: Vector = swaps.totals(between(batch[part])).min(axis=1)
        return best

    totals = np.concatenate(list(in_threads(judge, blocks(len(batch), 3 * len(swaps.first), 16))))
    if totals.min() >= swaps.total * (1 - LEAST_GAIN):
        return swaps
    best = batch[np.argsort(totals, kind="stable")[:RETRIED]]
    distances = between(best)
    while (after := swaps.totals(distances.copy())).min() < swaps.total * (1 - LEAST_GAIN):
        candidate, place = divmod(int(np.argmin(after)), after.shape[1])
        swaps = swaps.swapped(place, best[candidate], distances[candidate])
    return swaps
