"""Each method of `ica`, from a table to its named metrics and arrays."""

from dataclasses import replace

import numpy as np

from hwml.core.eigen import signs_of
from hwml.core.iteration import Stopping
from hwml.core.moments import Centre
from hwml.core.rows import take
from hwml.core.types import Indices, Matrix, Rows, Vector
from hwml.data.sheet import some_columns
from hwml.data.table import Table
from hwml.errors import counted, listed
from hwml.methods.ica.channels import clock_columns
from hwml.methods.ica.contrast import Separation, gaussian_count
from hwml.methods.ica.files import sound_files
from hwml.methods.ica.matching import matched, true_sources
from hwml.methods.ica.options import IcaOptions
from hwml.methods.ica.picard import fit_picard
from hwml.methods.ica.search import FIXED_POINT_STEPS, Algorithm, guarded_fastica, separate
from hwml.methods.ica.signals import Signals
from hwml.methods.ica.whitening import Whitening, whiten
from hwml.methods.outcome import Outcome, iterated

SHOWN_ROWS, SHOWN_SIGNALS = 3000, 16
ROWS_PER_SOURCE = 20


def fastica(table: Table, options: IcaOptions) -> Outcome:
    outcome = _separated(table, options, guarded_fastica)
    if options.tol > 0 and outcome.metrics["iterations"] > FIXED_POINT_STEPS:
        handed = f"FastICA had not settled in {FIXED_POINT_STEPS} steps, so Picard went on from it."
        return outcome | Outcome(choices=(handed,))
    return outcome


def picard(table: Table, options: IcaOptions) -> Outcome:
    return _separated(table, options, fit_picard)


def apply(fitted: Outcome, table: Table, options: IcaOptions) -> Outcome:
    arrays = fitted.arrays
    rows = some_columns(table.values, arrays["channels"].tolist())
    signals = Signals(rows, Centre(arrays["mean"]), arrays["unmixing"])
    sources, _ = signals.values()
    contrast = Separation(signals, np.eye(sources.shape[1])).contrast
    metrics = {"n_columns": _channel_count(table, rows), "objective": contrast}
    return Outcome(metrics, rows={"sources": sources}) | _sounds(table, sources)


def _separated(table: Table, options: IcaOptions, algorithm: Algorithm) -> Outcome:
    truth = None if options.true_sources is None else true_sources(options.true_sources, table)
    clocks = np.arange(0) if options.columns else clock_columns(table)
    channels = np.delete(np.arange(table.shape[1]), clocks)
    rows = some_columns(table.values, channels.tolist())
    whitening = whiten(rows, None if options.dims == "auto" else options.dims)
    outcome = _choices(table, clocks, whitening, options) | _model(whitening, algorithm, options)
    sources, fourth = replace(whitening.white, weights=outcome.arrays["unmixing"]).values()
    shown, axis = _time_axis(table, clocks)
    metrics = {"n_columns": _channel_count(table, rows), "kurtosis": fourth - 3}
    arrays = {
        "channels": channels,
        "channel_names": np.array(table.columns)[channels],
        "shown_channels": take(rows, shown)[:, :SHOWN_SIGNALS].copy(),
        "shown_sources": take(sources, shown)[:, :SHOWN_SIGNALS].copy(),
    }
    outcome |= Outcome(metrics, arrays, {"sources": sources}) | axis
    if options.holdout is None:  # Otherwise the sounds would have holes.
        outcome |= _sounds(table, sources)
    return outcome if truth is None else outcome | _recovery(truth, sources, shown)


def _model(whitening: Whitening, algorithm: Algorithm, options: IcaOptions) -> Outcome:
    """The least Gaussian source comes first, and each is positive in the channel it fills most."""
    white = whitening.white
    stopping = Stopping(options.max_iter, options.tol)
    restarts = None if options.restarts == "auto" else options.restarts
    fit = separate(white, algorithm, stopping, restarts, options.seed)
    order = np.argsort(-fit.state.departures, kind="stable")
    rotation, departures = fit.state.rotation[order], fit.state.departures[order]
    mixing = whitening.backward @ rotation.T
    spread = np.linalg.norm(mixing, axis=1, keepdims=True)
    signs = signs_of(mixing / np.maximum(spread, 1e-12 * spread.max()))
    power = np.sum(mixing**2, axis=0)
    metrics = {
        "dims": len(order),
        "objective": fit.objective,
        "non_gaussianity": departures,
        "variance_shares": power / power.sum(),
    }
    arrays = {
        "mean": white.centre.mean,
        "mixing": mixing * signs,
        "unmixing": signs[:, None] * rotation @ white.weights,
    }
    return Outcome(metrics, arrays) | iterated(fit) | _identifiability(departures, white.n)


def _channel_count(table: Table, channels: Rows) -> int:
    """The input's columns that are in use, counted before any --pca."""
    return len(table.layout["columns"]) - (table.shape[1] - channels.shape[1])


def _choices(table: Table, clocks: Indices, whitening: Whitening, options: IcaOptions) -> Outcome:
    channels, dims = whitening.backward.shape
    choices = [
        f"Column {table.columns[column]} rises in even steps, so it is a clock and not a channel. "
        "To use it, list it in --columns."
        for column in clocks
    ]
    if options.dims == "auto" and dims < whitening.rank:
        choices.append(
            f"{counted(dims, 'source')}: the channels' other {whitening.rank - dims:,} directions "
            "are a floor of noise, which would swamp so few rows. --dims overrides this."
        )
    elif options.dims == "auto":
        choices.append(f"{counted(dims, 'source')}, as the rank of the channels is {dims}.")
        if dims < channels:
            choices.append(f"Of the {channels} channels, some are constant or mixtures of others.")
    return Outcome(choices=tuple(choices))


def _identifiability(departures: Vector, n: int) -> Outcome:
    dims, count, rows = len(departures), gaussian_count(departures, n), counted(n, "row")
    if dims == 1:
        warning = "One source is only the channels' first principal component."
    elif count >= 2:
        warning = (
            f"Sources {listed(range(dims - count + 1, dims + 1))} cannot be told apart: over "
            f"{rows} they look Gaussian, and any rotation of them would do as well."
        )
    elif n < ROWS_PER_SOURCE * dims:
        warning = (
            f"{dims} sources cannot be told apart in {rows}: with so few, the search finds "
            "spikes even in noise. Lower --dims."
        )
    else:
        return Outcome()
    return Outcome(warnings=(warning,))


def _time_axis(table: Table, clocks: Indices) -> tuple[Indices, Outcome]:
    """The rows to plot and their times: the first of a signal, or evenly through a sound."""
    n, rate = table.shape[0], table.origin.sample_rate
    shown = np.arange(0, n, -(-n // SHOWN_ROWS)) if rate else np.arange(min(n, SHOWN_ROWS))
    times, label = table.positions[shown] + 1.0, "Row"
    if rate:
        times, label = (times - 1) / rate, "Seconds"
    elif len(clocks):
        times = take(table.values if table.raw is None else table.raw, shown)[:, clocks[0]].copy()
        name = table.columns[clocks[0]]
        label = name if table.named else f"Time (column {name})"
    return shown, Outcome(arrays={"shown_times": times, "time_label": np.array(label)})


def _sounds(table: Table, sources: Matrix) -> Outcome:
    rate = table.origin.sample_rate
    return Outcome(files=sound_files(sources, rate) if rate else {})


def _recovery(truth: Matrix, sources: Matrix, shown: Indices) -> Outcome:
    """For each true source its match and their correlation, or 0 if too few were found."""
    true, found, correlations = matched(truth, sources)
    sizes, matches = np.zeros(truth.shape[1]), np.zeros(truth.shape[1], int)
    sizes[true], matches[true] = np.abs(correlations), found + 1
    few = slice(SHOWN_SIGNALS)
    known = truth[:, true[few]]
    turned = sources[shown][:, found[few]] * np.sign(correlations[few])
    return Outcome(
        {"source_correlations": sizes, "source_matches": matches},
        {
            "shown_truth": known[shown],
            "shown_recovered": known.mean(axis=0) + known.std(axis=0) * turned,
        },
    )
