"""Settling the number of clusters, and saying how it was settled."""

from collections.abc import Callable

import numpy as np

from hwml.core.progress import progress
from hwml.core.types import Matrix, Rows, Vector
from hwml.errors import InputError, counted
from hwml.methods.cluster.distinct import distinct_rows
from hwml.methods.outcome import Outcome

AUTO_ROWS = 5_000  # A larger input has k chosen on a sample.
MOST_AUTO = 200
PATIENCE = 8
NOISE_DRAWS = 5
STRONG, WEAK = 0.7, 0.25  # Silhouettes that no single cloud reaches, and that show little.


def require_distinct(rows: Rows, k: int, name: str) -> None:
    if (count := len(distinct_rows(rows, k))) < k:
        raise InputError(
            f"{name} has {counted(count, 'distinct row')}, too few for {k:,} clusters. Lower --k."
        )


def most_clusters(points: Matrix, max_k: int | None) -> int:
    """What the rows allow, counted only as far as one past the largest k to be tried."""
    return max(1, min(len(distinct_rows(points, (max_k or MOST_AUTO) + 1)), len(points) // 2))


def scan(score: Callable[[int], float], possible: int, max_k: int | None, patience: int) -> Vector:
    """`score(k)`, of which more is better, for k from 1 to `max_k`.

    Without that, it ends `patience` past the best k, or half as far again if that is further.
    """
    scores: list[float] = []
    with progress("Choosing k", max_k) as advance:
        while len(scores) < min(possible, max_k or MOST_AUTO):
            scores.append(score(len(scores) + 1))
            advance(1)
            best = best_k(np.array(scores))
            if not max_k and len(scores) >= best + max(patience, best // 2):
                break
    return np.array(scores)


def best_k(scores: Vector) -> int:
    return 1 + int(np.argmax(np.nan_to_num(scores, nan=-np.inf)))


def chosen(k: int, reason: str, at_edge: bool) -> Outcome:
    edge = f"The best k, {k}, is the largest that was tried. Raise --max-k to look further."
    return Outcome(
        {"k": k},
        choices=(f"{counted(k, 'cluster')}: {reason}.",),
        warnings=(edge,) if at_edge else (),
    )


def by_silhouette(
    points: Matrix,
    judge: Callable[[Matrix, int], tuple[float, float]],
    max_k: int | None,
    seed: int,
    against_noise: bool = True,
) -> Outcome:
    """The k of the best silhouette, or 1 if one Gaussian cloud would score as well.

    `judge(points, k)` clusters them, and gives the objective and the silhouette.
    """
    possible = most_clusters(points, max_k)
    objectives = []

    def score(k: int) -> float:
        objective, silhouette = judge(points, k)
        objectives.append(objective)
        return silhouette

    scores = scan(score, possible, max_k, PATIENCE)
    k, tried = best_k(scores), len(scores)
    arrays = {"candidate_objective": np.array(objectives), "candidate_silhouette": scores}
    if k == 1:
        return chosen(1, "no more can be tried", False)
    best = scores[k - 1]
    reason = f"its silhouette, {best:.3f}, is the highest from k = 2 to {tried}"
    if against_noise and best < STRONG:
        noise = [judge(cloud, k)[1] for cloud in _clouds(points, seed)]
        if best <= np.mean(noise) + max(3 * float(np.std(noise, ddof=1)), 0.02):
            reason = (
                f"the highest silhouette, {best:.3f} at k = {k}, is what one Gaussian cloud of "
                f"this shape gives by chance ({np.mean(noise):.3f}). Give --k to divide it anyway"
            )
            return chosen(1, reason, False) | Outcome(arrays=arrays)
    weak = f"A silhouette of {best:.2f} shows little separation, so other k fit about as well."
    return chosen(k, reason, k == tried < possible) | Outcome(
        arrays=arrays, warnings=(weak,) if best < WEAK else ()
    )


def _clouds(points: Matrix, seed: int) -> list[Matrix]:
    """Gaussian samples with the points' size, mean and covariance."""
    rng, mean = np.random.default_rng(seed), points.mean(axis=0)
    root = np.linalg.qr(points - mean, mode="r") / np.sqrt(len(points))
    return [mean + rng.standard_normal((len(points), len(root))) @ root for _ in range(NOISE_DRAWS)]
