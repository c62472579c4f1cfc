"""Settling a fit's start, families and number of states, and saying how they were settled."""

import math
from dataclasses import replace

import numpy as np

from hwml.core.distributions.product import Product
from hwml.core.iteration import Fit, Stopping
from hwml.errors import InputError, counted
from hwml.methods.hmm.emissions import pooled_fit
from hwml.methods.hmm.learning.baum_welch import BaumWelch
from hwml.methods.hmm.learning.rivals import better_families
from hwml.methods.hmm.learning.search import Search, Series
from hwml.methods.hmm.model import Model
from hwml.methods.hmm.options import FitOptions
from hwml.methods.hmm.reading.observations import Observations
from hwml.methods.hmm.recursions.trellis import require_room
from hwml.methods.outcome import Outcome

CLOSE = 2.0  # A difference in BIC that is no evidence either way.


def searched(series: Series, data: Observations, options: FitOptions) -> tuple[Fit[Model], Outcome]:
    """The best fit, with the evidence for its families and size. A long input is subsampled."""
    most = options.max_k if options.states == "auto" else options.states
    _require_enough(series, data, options)
    require_room(len(series.values), most)

    def pooled(families: list[str]) -> Product:
        own = families[: series.values.shape[1]]
        return pooled_fit(series.values, own, data.symbols, options.covariance)

    def best(search: Search) -> tuple[Fit[Model], Outcome]:
        if options.states == "auto":
            return _lowest_bic(search, most, sample is not series)
        return search.best(most), Outcome()

    default = pooled(data.families)
    sample = series.subsample(default, most, options.seed)
    stopping = Stopping(options.max_iter, options.tol, sample.observed)
    search = Search(sample, default, stopping, options.restarts, options.seed)
    fit, chosen = best(search)
    if data.reasons and fit.state.states > 1:
        sizes = range(1 if options.states == "auto" else most, fit.state.states + 1)
        if other := better_families(search, fit, sizes, data, series, pooled):
            data = other
            fit, chosen = best(replace(search, pooled=pooled(data.families)))
    if sample is not series:
        learner = BaumWelch(series.values, series.joins, fit.state.states)
        fit = learner.fit(fit.state, replace(stopping, unit=series.observed))
    return fit, Outcome(choices=data.choices) | chosen


def _lowest_bic(search: Search, most: int, sampled: bool) -> tuple[Fit[Model], Outcome]:
    tried = search.by_size(most)
    scores = {states: score for states, (_, score) in tried.items()}
    ranked = sorted(scores, key=scores.__getitem__)
    best = ranked[0]
    reason = f"{counted(best, 'state')}: the lowest BIC of 1 to {len(tried)}"
    reason += f", on a sample of {len(search.series.values):,} steps" if sampled else ""
    if len(ranked) > 1 and math.isfinite(margin := scores[ranked[1]] - scores[best]):
        reason += f", by {margin:,.1f} over {ranked[1]}"
        reason += ", which is too close to call" if margin < CLOSE else ""
    edge = f"The most states tried, {most}, did best, so more may do better. Raise --max-k."
    metrics = {
        "bic_by_states": list(scores.values()),
        "log_likelihood_by_states": [fit.objective for fit, _ in tried.values()],
    }
    warnings = (edge,) * (best == most)
    return tried[best][0], Outcome(metrics, choices=(reason + ".",), warnings=warnings)


def _require_enough(series: Series, data: Observations, options: FitOptions) -> None:
    name = data.table.origin.name
    low, high = np.fmin.reduce(series.values, axis=0), np.fmax.reduce(series.values, axis=0)
    if np.isnan(low).any():
        column = data.table.columns[int(np.isnan(low).argmax())]
        raise InputError(
            f"{name}: column '{column}' has no value to fit. Leave it out with --drop."
        )
    if (low == high).all():
        raise InputError(f"Every step of {name} is the same, so there are no states to tell apart.")
    observed, gaussians = series.observed, data.families[: len(low)].count("gaussian")
    if options.states != "auto" and options.states > observed:
        raise InputError(
            f"{name} has {counted(observed, 'observed step')}, too few for {options.states} states."
        )
    if options.covariance == "full" and observed <= gaussians:
        raise InputError(
            f"{name} has {counted(observed, 'step')} of {gaussians:,} columns, too few for a full "
            "covariance. If each line is a sequence of its own, use --transpose or one row for "
            "each step; otherwise --covariance diagonal."
        )
