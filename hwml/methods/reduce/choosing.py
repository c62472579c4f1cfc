"""Settling what the options of `reduce` leave open, and saying how it was settled."""

from typing import Any

import numpy as np

from hwml.core.spectrum import Spectrum, spectrum
from hwml.core.types import Matrix
from hwml.data.readers import read_matrix
from hwml.data.table import Table
from hwml.errors import InputError, counted
from hwml.methods.outcome import Outcome
from hwml.methods.reduce.dimensions import CLEAR_GAP, above_noise, knee


def decompose(
    table: Table,
    dims: int | str,
    *,
    centre: bool = True,
    standardize: bool = False,
    by_correlations: bool = False,
) -> tuple[Spectrum, int, Outcome]:
    """The spectrum that a method needs, the dimensions to keep, and the evidence for them."""
    if table.shape[0] < 2 and centre:
        raise InputError(f"{table.origin.name} has one row; at least two are needed.")
    wanted = min(dims, *table.shape) if isinstance(dims, int) else None
    judged = None
    choices: tuple[str, ...] = ()
    if wanted is None:
        judged = spectrum(table.values, standardize=by_correlations)
        wanted, reason = _automatic(table, judged, by_correlations)
        dims, choices = wanted, (f"{counted(wanted, 'dimension')}: {reason}.",)
    if judged is not None and centre and standardize == by_correlations:
        found = judged
    else:
        found = spectrum(table.values, wanted, centre=centre, standardize=standardize)
    if int(dims) > found.rank:
        raise InputError(
            f"The rows of {table.origin.name} span {counted(found.rank, 'dimension')}, "
            f"so {dims} cannot be kept." + (" Lower --dims." if found.rank else "")
        )
    arrays = {
        "singular_values": (judged or found).values,
        "spectrum_of_correlations": np.array(by_correlations if judged else standardize),
    }
    return found, wanted, Outcome({"dims": wanted}, arrays, choices=choices)


def _automatic(table: Table, found: Spectrum, of_correlations: bool) -> tuple[int, str]:
    if found.rank <= 1:
        return 1, "the rows span no more"
    if (dims := knee(found)) is not None:
        upper, lower = found.values[dims - 1 : dims + 1]
        if lower == 0:
            return dims, "the rows span no more"
        return dims, (
            f"singular value {dims} is {upper / lower:.3g} times the next "
            f"({upper:.4g} against {lower:.4g}), the spectrum's knee"
        )
    dims = above_noise(found if of_correlations else spectrum(table.values, standardize=True))
    return max(dims, 1), (
        f"no singular value is {CLEAR_GAP:g} times the next, and the correlations have "
        f"{counted(dims, 'eigenvalue')} above those of uncorrelated columns"
    )


def latent_covariance(given: Any, dims: int) -> Matrix:
    """The (d, d) matrix that `--latent-cov` gives as a number, a diagonal, a matrix or a file."""
    try:
        entries = np.array(given.split(",") if isinstance(given, str) else given, dtype=float)
    except ValueError:
        entries = read_matrix(given)
    entries = np.squeeze(entries)
    if entries.shape in ((), (dims,)):
        entries = np.eye(dims) * entries
    if entries.shape != (dims, dims):
        raise InputError(
            f"--latent-cov must be one number, {dims} numbers or a {dims} × {dims} matrix, "
            f"as there are {counted(dims, 'dimension')}."
        )
    symmetric = np.abs(entries - entries.T).max() <= 1e-8 * np.abs(entries).max()
    if not symmetric or np.linalg.eigvalsh(entries)[0] <= 0:
        raise InputError("--latent-cov must be symmetric and positive definite.")
    return entries
