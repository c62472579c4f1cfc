"""What the rows can and cannot tell apart: likelihood-ratio tests, and unseen covariances."""

import math

import numpy as np

from hwml.core.blocks import over_rows
from hwml.core.types import Matrix
from hwml.data.table import Table
from hwml.errors import InputError, listed
from hwml.methods.fit.estimate import Estimate
from hwml.methods.fit.exponential import Model, Sums
from hwml.methods.fit.frequencies import Frequencies
from hwml.methods.fit.overdispersed import log_likelihood
from hwml.methods.fit.reporting import columns_named, plain
from hwml.methods.outcome import Outcome

LEVEL = 0.05


def against(sums: Sums[Model], reference: tuple[float, ...]) -> Outcome:
    """Wilks's test that every column has the given parameters."""
    if not reference:
        return Outcome()
    from scipy.special import chdtrc

    blank, names = sums.blank, sums.blank.parameter_names
    if len(reference) != len(names):
        raise InputError(f"--reference of the {blank.name} distribution is {','.join(names)}.")
    values = np.multiply.outer(reference, np.ones((1, len(sums.count))))
    try:
        given = blank.with_parameters(dict(zip(names, values, strict=True)))
    except InputError as error:
        raise InputError(f"--reference: {error}") from None
    own, best = sums.log_likelihood(given), sums.log_likelihood(sums.fitted())
    p_value = chdtrc(blank.free_parameters, max(2 * (best - own), 0.0))
    metrics = {"reference_log_likelihood": own, "reference_p_value": p_value}
    return Outcome(metrics, {"reference": np.array(reference)})


def overdispersion(table: Table, columns: list[Frequencies], estimate: Estimate) -> Outcome:
    """Each column against the Poisson, which is on the boundary: the χ² tail is halved."""

    def p_value(counts: Frequencies, shape: float) -> float:
        gain = log_likelihood(counts, shape) - log_likelihood(counts, math.inf)
        return math.erfc(math.sqrt(gain)) / 2 if gain > 0 else 1.0

    p = np.array(list(map(p_value, columns, estimate.parameters["shape"])))
    ratio = np.array([c.variance / c.mean if c.mean else np.nan for c in columns])
    weak = [table.columns[column] for column in np.flatnonzero((p > LEVEL) & ~estimate.boundary)]
    warning = (
        f"The counts in {columns_named(weak)} are not overdispersed beyond chance (p > {LEVEL}), "
        "so the shape is poorly known and --method poisson would do."
    )
    metrics = plain({"dispersion": ratio, "overdispersion_p_value": p})
    return Outcome(metrics, warnings=(warning,) if weak else ())


def unpaired(table: Table, estimate: Estimate) -> Outcome:
    """A warning for columns that no row has together."""
    if not np.isnan(estimate.standard_errors["covariance"]).any():
        return Outcome()

    def together(block: Matrix) -> Matrix:
        seen = 1.0 - np.isnan(block)
        return np.asarray(seen.T @ seen)

    never = np.argwhere(np.triu(over_rows(table.values, together) == 0))
    pairs = [f"{table.columns[first]} with {table.columns[second]}" for first, second in never]
    warning = f"No row has {listed(pairs)}, so the data do not determine their covariance."
    return Outcome(warnings=(warning,) if pairs else ())
