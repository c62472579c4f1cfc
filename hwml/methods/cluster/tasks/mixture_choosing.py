"""The number of a mixture's components, by the Bayesian information criterion."""

import math
from dataclasses import dataclass

import numpy as np

from hwml.core.distributions.base import Distribution
from hwml.core.iteration import Stopping
from hwml.core.types import Vector
from hwml.data.table import Table
from hwml.methods.cluster.mixture import Mixture
from hwml.methods.cluster.options import MixtureOptions
from hwml.methods.cluster.starts import Candidate, best_start, most_components, nested
from hwml.methods.cluster.tasks.choosing import (
    AUTO_ROWS,
    MOST_AUTO,
    best_k,
    chosen,
    most_clusters,
    scan,
)
from hwml.methods.outcome import Outcome

PATIENCE = 3
NESTED_SHARE = 0.01  # Of the BIC gained over one component: what a nested one must bring.
FEWER_PARAMETERS = "Use --covariance diagonal, or fewer columns with --pca"


@dataclass(frozen=True)
class Search:
    choice: Outcome  # k, with its evidence
    models: list[Mixture]  # for k = 1, 2, ...
    score: float  # Of the winner; more is better.

    @property
    def k(self) -> int:
        return int(self.choice.metrics["k"])


def bic(model: Mixture, log_likelihood: float, n: int) -> float:
    """Lower is better."""
    return model.free_parameters * math.log(n) - 2 * log_likelihood


def by_bic(
    table: Table, pooled: Distribution, options: MixtureOptions, most: int = MOST_AUTO
) -> Search | None:
    """None where the options settle k."""
    if options.k != "auto" or options.init is not None:
        return None
    points = table.sample(options.seed, AUTO_ROWS)[1]
    n, stopping = len(points), Stopping(options.max_iter, 1e-5)
    room = most_components(pooled, n)
    possible = min(most_clusters(points, options.max_k), room)
    found: list[Candidate] = []
    criteria: list[float] = []

    def score(k: int) -> float:
        best = best_start(points, pooled, k, stopping, options.restarts, options.seed)
        found.append(best)
        criteria.append(np.inf if best.degenerate else bic(best.fit.state, best.fit.objective, n))
        # A cluster that is not quite normal would otherwise be shared among several components.
        gain = max(criteria[0] - criteria[-1], 0.0) if math.isfinite(criteria[0]) else 0.0
        layers = NESTED_SHARE * gain * nested(best.fit.state.components)
        return -criteria[-1] - 2 * best.penalty - layers

    def hopeful(scores: Vector) -> bool:
        """The components since the best k have earned half of what BIC charges for them."""
        added = found[-1].fit.state.free_parameters
        added -= found[best_k(scores) - 1].fit.state.free_parameters
        return bool(scores.max() - scores[-1] < added * math.log(n) / 2)

    scores = scan(score, min(possible, options.max_k or most), options.max_k, PATIENCE, hopeful)
    k, tried = best_k(scores), len(scores)
    reason = f"its BIC is the lowest from k = 1 to {tried}"
    if min(criteria) < criteria[k - 1]:
        reason += ", apart from fits that gain little by components on few rows or within others"
    elif math.isfinite(runner_up := min(np.delete(criteria, k - 1), default=np.inf)):
        reason += f", by {runner_up - criteria[k - 1]:,.1f}"
    if tried == room < n // 2:
        reason += f"; more would need more rows. {FEWER_PARAMETERS}"
    elif n < table.shape[0]:
        reason += f", on a sample of {n:,} rows"
    shift = table.preprocessing.log_jacobian(points) if table.preprocessing else 0.0
    evidence = Outcome(arrays={"candidate_bic": np.array(criteria) - 2 * shift})
    choice = chosen(k, reason, k == tried < possible) | evidence
    return Search(choice, [one.fit.state for one in found], scores[k - 1])
