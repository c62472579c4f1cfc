"""The plots of a `reduce` run."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from hwml.core.rows import sample_index
from hwml.data.table import PLOTTED_ROWS
from hwml.errors import counted
from hwml.methods.outcome import Outcome
from hwml.plotting.panels import scatter_groups, trace_figure, whole_ticks
from hwml.plotting.style import BLUE, GREY, ORANGE, panels, short


def figures(outcome: Outcome) -> dict[str, Callable[[Outcome], Figure]]:
    always = {"spectrum": spectrum, "scores": scores, "reconstructions": reconstructions}
    return always | ({"trace": trace} if "trace" in outcome.arrays else {})


def spectrum(outcome: Outcome) -> Figure:
    values, dims = outcome.arrays["singular_values"], outcome.metrics["dims"]
    values = values[values > 0]
    title = f"{counted(dims, 'dimension')} kept"
    if dims < len(values):
        title += f": singular value {dims} is {values[dims - 1] / values[dims]:.3g} times the next"
    figure, (axes,) = panels(title)
    rank = np.arange(1, len(values) + 1)
    axes.plot(rank[:dims], values[:dims], "o", color=BLUE, label="kept")
    if dims < len(values):
        axes.plot(rank[dims:], values[dims:], ".", color=GREY, label="left out")
        axes.axvline(dims + 0.5, color=ORANGE, linestyle="--", linewidth=1)
        axes.legend()
    scaled = outcome.arrays["spectrum_of_correlations"]
    axes.set(
        xlabel="Component", ylabel="Singular value" + " of the standardised table" * int(scaled)
    )
    if len(values) and values[0] > 1000 * np.median(values):
        axes.set_yscale("log")
    else:
        axes.set_ylim(bottom=0)
    whole_ticks(axes)
    return figure


def scores(outcome: Outcome) -> Figure:
    n, dims = outcome.rows["scores"].shape
    index = sample_index(n, PLOTTED_ROWS, seed=0)
    points, classes = outcome.rows["scores"][index], outcome.rows.get("classes")
    shown = counted(n, "row") if len(index) == n else f"{len(index):,} of {n:,} rows"
    kept = f"the first 2 of {dims} dimensions" if dims > 2 else counted(dims, "dimension")
    figure, (axes,) = panels(f"{shown} in {kept}")
    if dims == 1:
        points = np.column_stack([index + 1, points])
    scatter_groups(axes, points[:, :2], None if classes is None else classes[index])
    names = ("Row", "Score") if dims == 1 else ("Score 1", "Score 2")
    axes.set(xlabel=names[0], ylabel=names[1])
    return figure


def reconstructions(outcome: Outcome) -> Figure:
    rows, rebuilt = outcome.arrays["shown_rows"], outcome.arrays["shown_reconstructions"]
    method, error = outcome.metrics["method"], outcome.metrics["reconstruction_error"]
    figure, (axes,) = panels(f"{method} rebuilds a row with mean squared error {error:.7g}")
    names = [short(name) for name in outcome.arrays["columns"][:2]]
    if not outcome.arrays["columns_named"]:
        names = [f"Column {name}" for name in names]
    if rows.shape[1] == 2:
        links = np.stack([rows, rebuilt, np.full_like(rows, np.nan)], axis=1).reshape(-1, 2)
        axes.plot(*links.T, color=GREY, linewidth=0.5)
        axes.plot(*rows.T, "o", color=BLUE, label="row")
        axes.plot(*rebuilt.T, "x", color=ORANGE, label="reconstruction")
        axes.set(xlabel=names[0], ylabel=names[1])
    else:
        cells = sample_index(rows.size, PLOTTED_ROWS, seed=0)
        axes.plot(rows.flat[cells], rebuilt.flat[cells], ".", markersize=2, label="a cell")
        axes.axline((rows[0, 0], rows[0, 0]), slope=1, color=ORANGE, linewidth=1, label="exact")
        axes.set(xlabel="Value", ylabel="Reconstructed value")
    axes.legend(loc="best" if rows.shape[1] == 2 else "upper left")
    return figure


def trace(outcome: Outcome) -> Figure:
    return trace_figure(outcome.arrays["trace"], outcome.metrics["converged"], "log-likelihood")
