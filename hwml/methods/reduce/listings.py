"""The tables of a `reduce` run."""

from itertools import accumulate

from hwml.methods.outcome import Listing, Outcome


def listings(outcome: Outcome) -> list[Listing]:
    if "explained_variance" not in outcome.metrics:
        return []
    variances = outcome.metrics["explained_variance"]
    shares = outcome.metrics["explained_variance_ratio"]
    rows = zip(range(1, len(shares) + 1), variances, shares, accumulate(shares), strict=True)
    return [Listing("Variance", ("component", "variance", "share", "cumulative"), list(rows))]
