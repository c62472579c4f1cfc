"""Settling the number of clusters, and saying how it was settled."""

from collections.abc import Callable

import numpy as np

from hwml.core.progress import progress
from hwml.core.rows import sample_index
from hwml.core.types import Indices, Matrix, Rows, Vector
from hwml.errors import InputError, counted
from hwml.methods.cluster.distinct import distinct_rows, first_copies
from hwml.methods.cluster.silhouette import JUDGED_ROWS, fewest_rows
from hwml.methods.outcome import Outcome

Judge = Callable[[Matrix, int], tuple[float, float, Indices]]
"""Puts the points in k clusters, and gives the objective, the silhouette and the labels."""

AUTO_ROWS = 5_000  # A larger input has k chosen on a sample.
MOST_AUTO = 200
FEW_DISTINCT = 20
PATIENCE = 8
LITTLE = 0.05  # Of silhouette.
NOISE_DRAWS = 5
STRONG, WEAK = 0.7, 0.25  # Silhouettes that no single cloud reaches, and that show little.


def require_distinct(rows: Rows, k: int, name: str) -> None:
    if (count := len(distinct_rows(rows, k))) < k:
        raise InputError(
            f"{name} has {counted(count, 'distinct row')}, too few for {k:,} clusters. Lower --k."
        )


def telling_rows(points: Matrix, seed: int) -> Indices:
    """Those whose silhouette is evidence for a k: a sample, with no repeats unless nearly all are.

    Whole-number answers repeat by chance, and each value would pass for a perfect cluster.
    """
    index = first_copies(points)[0]
    index = index if len(index) > FEW_DISTINCT else np.arange(len(points))
    return index[sample_index(len(index), JUDGED_ROWS, seed)]


def most_clusters(points: Matrix, max_k: int | None) -> int:
    """What the rows allow, counted only as far as one past the largest k to be tried."""
    return max(1, min(len(distinct_rows(points, (max_k or MOST_AUTO) + 1)), len(points) // 2))


def scan(
    score: Callable[[int], float],
    possible: int,
    max_k: int | None,
    patience: int,
    hopeful: Callable[[Vector], bool],
) -> Vector:
    """`score(k)`, of which more is better, for k from 1 to `max_k`.

    Without that, it goes `patience` past the best k, or half as far again if that is further,
    and then on while the scores are `hopeful`: many clusters in a pattern have a lesser peak first.
    """
    scores: list[float] = []
    with progress("Choosing k", max_k) as advance:
        while len(scores) < min(possible, max_k or MOST_AUTO):
            scores.append(score(len(scores) + 1))
            advance(1)
            best = best_k(np.array(scores))
            far = len(scores) >= best + max(patience, best // 2)
            if not max_k and far and not hopeful(np.array(scores)):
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
    judge: Judge,
    max_k: int | None,
    seed: int,
    against_noise: bool = True,
) -> Outcome:
    """The k of the best silhouette, or 1 if one Gaussian cloud would score as well."""
    possible = most_clusters(points[telling_rows(points, seed)], max_k)
    fewest = fewest_rows(len(points))
    found = []

    def score(k: int) -> float:
        objective, silhouette, labels = judge(points, k)
        proper = np.count_nonzero(np.bincount(labels) >= fewest)
        found.append((objective, silhouette, proper))
        return silhouette if proper > 1 else np.nan

    scores = scan(score, possible, max_k, PATIENCE, lambda s: s[-1] > s[-PATIENCE // 2 : -1].max())
    objectives, silhouettes, proper = np.array(found).T
    evidence = Outcome(
        arrays={"candidate_objective": objectives, "candidate_silhouette": silhouettes}
    )
    if np.isnan(scores).all():
        return chosen(1, "no k that was tried gives two clusters of several rows", False) | evidence
    highest = best_k(scores)
    # A cluster more that only takes in a few stray rows must bring more than a little.
    alike = (proper == proper[highest - 1]) & (scores > scores[highest - 1] - LITTLE)
    k = 1 + int(np.argmax(alike))
    if against_noise and scores[k - 1] < STRONG:
        clouds, others = _clouds(points, seed), 1 + np.argsort(-scores, kind="stable")[1:3]
        leaders = [one for one in dict.fromkeys([k, *others.tolist()]) if scores[one - 1] > 0]
        k = next((one for one in leaders if scores[one - 1] > _chance(judge, clouds, one)), 1)
    weak = f"A silhouette of {scores[k - 1]:.2f} shows little separation between the clusters."
    evidence |= Outcome(warnings=(weak,) if scores[k - 1] < WEAK else ())
    return chosen(k, _reason(k, silhouettes, alike[k - 1]), k == len(scores) < possible) | evidence


def _reason(k: int, silhouettes: Vector, leading: bool) -> str:
    highest = best_k(silhouettes)
    if k == 1:
        return (
            f"no silhouette up to k = {len(silhouettes)} is above what one Gaussian cloud of this "
            "shape gives. Give --k to divide it anyway"
        )
    reason = (
        f"its silhouette, {silhouettes[k - 1]:.3f}, is the highest up to k = {len(silhouettes)}"
    )
    if k == highest:
        return reason
    rivals = "only set a few stray rows apart" if leading else "one Gaussian cloud would match"
    return f"{reason}, apart from those that {rivals}"


def _chance(judge: Judge, clouds: list[Matrix], k: int) -> float:
    """A silhouette that a single cloud seldom passes, even as the best of several k."""
    scores = [judge(cloud, k)[1] for cloud in clouds]
    margin = max(3 * np.std(scores, ddof=1), 0.8 / np.sqrt(len(clouds[0])), 0.02)
    return float(np.mean(scores) + margin)


def _clouds(points: Matrix, seed: int) -> list[Matrix]:
    """Gaussian samples with the points' size, mean and covariance."""
    rng, mean = np.random.default_rng(seed), points.mean(axis=0)
    root = np.linalg.qr(points - mean, mode="r") / np.sqrt(len(points))
    return [mean + rng.standard_normal((len(points), len(root))) @ root for _ in range(NOISE_DRAWS)]
