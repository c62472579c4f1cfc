"""The task of `diagnose`: draws from any sampler, as (chains, draws, parameters)."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hwml.core.rows import in_memory
from hwml.core.types import Array
from hwml.data.readers import read_sheet
from hwml.data.selection import chosen_columns, table_of, usable_rows
from hwml.data.sheet import Origin, Sheet
from hwml.errors import InputError, counted, listed
from hwml.methods.mcmc.diagnostics import diagnostics
from hwml.methods.mcmc.draws_cube import read_cube
from hwml.methods.mcmc.options import FEWEST_DRAWS, DiagnoseOptions
from hwml.methods.mcmc.parameters import parameter_names
from hwml.methods.mcmc.summary import draws_outcome
from hwml.methods.outcome import Outcome

# Headings, without the dots and underscores that R and Stan put around them.
CHAIN = ("chain", "chains", "chain_id", "walker")
ORDER = ("iteration", "iter", "draw", "step", "sample")
ONE_CHAIN = (
    "The rows were taken as one chain. Say otherwise with a column named chain, --chains N or "
    "--chains columns."
)


@dataclass(frozen=True)
class Draws:
    values: Array  # (chains, draws, parameters)
    names: tuple[str, ...]  # Empty if the input has none.
    origin: Origin
    choices: tuple[str, ...] = ()


def diagnose(source: Any, options: DiagnoseOptions) -> Outcome:
    read = _read(source, options)
    draws = read.values[:, options.burn_in :]
    if draws.shape[1] < FEWEST_DRAWS:
        raise InputError(
            f"{read.origin.name} leaves {counted(draws.shape[1], 'draw')} in each chain, and "
            f"diagnostics need {FEWEST_DRAWS}. Check --burn-in, and that a row is a draw."
        )
    names = (
        parameter_names(options.names, draws.shape[2])
        if options.names or not read.names
        else read.names
    )
    remedy = "Discard more with --burn-in, or use a sampler that moves between modes."
    found = draws_outcome(draws, diagnostics(draws), names, options.burn_in, remedy)
    return found | Outcome(choices=read.choices, origin=read.origin)


def _read(source: Any, options: DiagnoseOptions) -> Draws:
    if (cube := read_cube(source, options.variable)) is None:
        return _of_sheet(read_sheet(source, options.variable, options.transpose), options)
    values, names = cube
    origin = Origin(source.name if isinstance(source, Path) else "the array")
    if options.chains != "auto" or options.transpose:
        raise InputError(
            f"{origin.name} has an axis of chains, so takes no --chains or --transpose."
        )
    # As a table with its chains stacked, so that columns are chosen and checked in one way.
    flat = values.reshape(-1, values.shape[2]).astype(float, copy=False)
    sheet = Sheet(origin, parameter_names(names, flat.shape[1]), True, flat)
    return _of_sheet(sheet, options.model_copy(update={"chains": len(values)}))


def _of_sheet(sheet: Sheet, options: DiagnoseOptions) -> Draws:
    chain = _heading(sheet, CHAIN) if options.chains != "columns" else None
    order = _order_column(sheet)
    # Stan ends the names of its sampler's own records in two underscores.
    records = [p for p, name in enumerate(sheet.names) if name.endswith("__") and name != "lp__"]
    counters = [p for p in range(len(sheet.names)) if sheet.names[p].lower() == ".draw"]
    reserved = {p for p in (chain, order, *counters) if p is not None}
    reserved |= set() if options.columns else set(records)
    positions = chosen_columns(sheet, options, reserved)
    table = table_of(sheet, positions, accounted=reserved)
    table = usable_rows(table, drop=options.missing == "drop", marginalizes=False)
    values, names = in_memory(table.values), table.columns if table.named else ()
    left_out = listed([sheet.names[p] for p in sorted(reserved)])
    notes = (f"Not taken as parameters: {left_out}.",) * bool(reserved)
    origin = replace(table.origin, notes=table.origin.notes + notes)
    steps = table.positions if order is None else sheet.column(order)[table.positions]
    if options.chains == "columns":
        return Draws(values[np.argsort(steps, kind="stable")].T[:, :, None], (), origin)
    if chain is not None:
        labels = sheet.text(chain)[table.positions]
        for row in np.flatnonzero(labels == "")[:1]:
            raise InputError(f"{origin.row(int(table.positions[row]))} names no chain.")
        codes = np.unique(sheet.column(chain)[table.positions], return_inverse=True)[1]
    else:
        codes = _stacked(steps, options, origin)
    sizes = np.bincount(codes)
    if options.chains not in ("auto", len(sizes)):
        raise InputError(f"--chains {options.chains}, but {origin.name} holds {len(sizes):,}.")
    # The ends are kept, as they are the furthest from the starts.
    index = np.lexsort([steps, codes])[np.cumsum(sizes)[:, None] + np.arange(-sizes.min(), 0)]
    cut = f"The chains differ in length, so the last {sizes.min():,} draws of each were used."
    guessed = len(sizes) == 1 and chain is None and options.chains == "auto"
    choices = (cut,) * bool(np.ptp(sizes)) + (ONE_CHAIN,) * guessed
    return Draws(values[index], names, origin, choices)


def _stacked(steps: Array, options: DiagnoseOptions, origin: Origin) -> Array:
    """Each row's chain, where none is named: equal runs, or a new one when the count restarts."""
    if not isinstance(options.chains, int):
        return np.cumsum(np.diff(steps, prepend=steps[0]) < 0)
    if len(steps) % options.chains:
        raise InputError(
            f"The {counted(len(steps), 'row')} of {origin.name} do not divide into "
            f"{options.chains:,} equal chains. Add a column named chain."
        )
    return np.arange(len(steps)) // (len(steps) // options.chains)


def _heading(sheet: Sheet, wanted: tuple[str, ...]) -> int | None:
    bare = [name.lower().strip("._") for name in sheet.names]
    return next((bare.index(name) for name in wanted if name in bare), None)


def _order_column(sheet: Sheet) -> int | None:
    """The column that counts the draws. One of fractions is a parameter, whatever its name."""
    order = _heading(sheet, ORDER)
    if order is None or order in sheet.words:
        return None
    return None if (sheet.column(order) % 1 > 0).any() else order
