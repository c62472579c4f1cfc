"""Rank-normalised split R-hat, effective sample sizes and Monte Carlo errors.

The definitions are those of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021).
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from hwml.core.threads import in_threads
from hwml.core.types import Array, Matrix, Vector

MOST_R_HAT = 1.01
LEAST_ESS = 400


@dataclass(frozen=True)
class Diagnostics:
    """Each is (parameters,). The last four are NaN for a parameter that no chain moved."""

    mean: Vector
    sd: Vector
    lower: Vector  # The 2.5% quantile.
    median: Vector
    upper: Vector  # The 97.5% quantile.
    mcse: Vector  # Of the mean.
    r_hat: Vector
    ess: Vector  # In the bulk.
    tail_ess: Vector

    @property
    def converged(self) -> bool:
        enough = np.minimum(self.ess, self.tail_ess) >= LEAST_ESS
        return bool((enough & (self.r_hat <= MOST_R_HAT)).all())


def diagnostics(draws: Array) -> Diagnostics:
    """Of (chains, draws, parameters)."""
    each = in_threads(lambda j: _of_parameter(draws[:, :, j].copy()), range(draws.shape[2]))
    return Diagnostics(*np.array(list(each)).T)


def _of_parameter(chains: Matrix) -> tuple[float, ...]:
    ordered = np.sort(chains, axis=None)
    lower, low, median, high, upper = _quantiles(ordered, (0.025, 0.05, 0.5, 0.95, 0.975))
    centred = chains - median
    sd = float(centred.std(ddof=1))
    summary = median + float(centred.mean()), sd, lower, median, upper
    halves = split(chains)
    if not np.ptp(halves, axis=1).any():
        return *summary, *[math.nan] * 4
    bulk = normal_scores(halves)
    middle = np.median(halves) if chains.shape[1] % 2 else median
    folded = normal_scores(np.abs(halves - middle))
    return (
        *summary,
        sd / math.sqrt(effective_size(split(centred))),
        max(r_hat(bulk), r_hat(folded)),
        effective_size(bulk),
        min(effective_size((halves <= edge).astype(float)) for edge in (low, high)),
    )


def _quantiles(ordered: Vector, shares: tuple[float, ...]) -> list[float]:
    places = np.multiply(shares, len(ordered) - 1)
    below = places.astype(int)
    return list(ordered[below] + (places - below) * (ordered[below + 1] - ordered[below]))


def split(chains: Matrix) -> Matrix:
    """Each half as a chain of its own, so that a drift shows as a disagreement."""
    half = chains.shape[1] // 2
    return np.vstack([chains[:, :half], chains[:, -half:]])


def normal_scores(chains: Matrix) -> Matrix:
    """The normal quantile of each draw's rank among all of them. Ties share their mean rank."""
    order = np.argsort(chains, axis=None)
    ordered = chains.ravel()[order]
    edges = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    ranks = (edges[:-1] + edges[1:] + 1) / 2
    scores = np.empty(chains.size)
    scores[order] = np.repeat(ndtri((ranks - 3 / 8) / (chains.size + 1 / 4)), np.diff(edges))
    return scores.reshape(chains.shape)


def r_hat(chains: Matrix) -> float:
    """The square root of the variance over all chains, relative to that within one."""
    n = chains.shape[1]
    within, between = chains.var(axis=1, ddof=1).mean(), chains.mean(axis=1).var(ddof=1)
    if within == 0:
        return math.inf if between else 1.0
    return math.sqrt((n - 1) / n + between / within)


def autocovariance(chains: Matrix) -> Vector:
    """At each lag, about each chain's own mean and averaged over the chains."""
    n = chains.shape[1]
    padded = min(odd << math.ceil(math.log2(max(2 * n / odd, 1))) for odd in (1, 3, 5))
    spectrum = np.fft.rfft(chains - chains.mean(axis=1, keepdims=True), padded)
    power = (spectrum.real**2 + spectrum.imag**2).mean(axis=0)
    return np.fft.irfft(power, padded)[:n] / n


def effective_size(chains: Matrix) -> float:
    """How many independent draws would estimate the mean as well.

    Autocorrelations are summed in pairs, for as long as the pairs are positive and with each
    held below the last (Geyer's initial monotone sequence).
    """
    n = chains.shape[1]
    covariance = autocovariance(chains)
    overall = covariance[0] + chains.mean(axis=1).var(ddof=1)
    if overall == 0:
        return chains.size
    correlation = 1 - (covariance[0] * n / (n - 1) - covariance) / overall
    correlation[0] = 1
    pairs = correlation[: (n - 1) // 2 * 2].reshape(-1, 2).sum(axis=1)
    last = int(np.argmax(np.append(pairs[:-1] <= 0, True)))
    rest = correlation[2 * last] if pairs[last] >= 0 else max(correlation[2 * last], 0)
    time = 2 * np.minimum.accumulate(pairs[:last]).sum() - 1 + rest
    return float(chains.size / max(time, 1 / math.log10(chains.size)))
