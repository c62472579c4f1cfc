"""The number of a mixture's components, by the Bayesian information criterion."""

import math

import numpy as np

from hwml.core.distributions.base import Distribution
from hwml.core.iteration import Stopping
from hwml.data.table import Table
from hwml.methods.cluster.mixture import Mixture
from hwml.methods.cluster.options import MixtureOptions
from hwml.methods.cluster.starts import Candidate, best_start, most_components
from hwml.methods.cluster.tasks.choosing import AUTO_ROWS, best_k, chosen, most_clusters, scan
from hwml.methods.outcome import Outcome

PATIENCE = 3
FEWER_PARAMETERS = "Use --covariance diagonal, or fewer columns with --pca"


def bic(model: Mixture, log_likelihood: float, n: int) -> float:
    """Lower is better."""
    return model.free_parameters * math.log(n) - 2 * log_likelihood


def by_bic(
    table: Table, pooled: Distribution, options: MixtureOptions
) -> tuple[Outcome, list[Mixture]]:
    """The choice with its evidence, and the model for each k."""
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
        return -criteria[-1] - 2 * best.penalty

    scores = scan(score, possible, options.max_k, PATIENCE)
    k, tried = best_k(scores), len(scores)
    reason = f"its BIC is the lowest from k = 1 to {tried}"
    if min(criteria) < criteria[k - 1]:
        reason += " among the fits with enough rows in every component"
    elif math.isfinite(runner_up := min(np.delete(criteria, k - 1), default=np.inf)):
        reason += f", by {runner_up - criteria[k - 1]:,.1f}"
    if tried == room < n // 2:
        reason += f"; more would need more rows. {FEWER_PARAMETERS}"
    elif n < table.shape[0]:
        reason += f", on a sample of {n:,} rows"
    shift = table.preprocessing.log_jacobian(points) if table.preprocessing else 0.0
    evidence = Outcome(arrays={"candidate_bic": np.array(criteria) - 2 * shift})
    return chosen(k, reason, k == tried < possible) | evidence, [one.fit.state for one in found]
