"""Arrays and Series of any type, side by side, as a sheet."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hwml.core.types import Vector
from hwml.data.readers.grid import grid_of
from hwml.data.readers.kinds import sheet_of_grid
from hwml.data.sheet import Origin, Sheet
from hwml.errors import InputError


def sheet_of_columns(
    columns: Sequence[Any], header: Sequence[str] | None, origin: Origin, transpose: bool
) -> Sheet:
    if any(len(column.shape) != 1 or len(column) != len(columns[0]) for column in columns):
        raise InputError(f"The columns of {origin.subject} must be 1-D and equally long.")
    if not columns or not len(columns[0]):
        raise InputError(f"{origin.subject} is empty.")
    grid = grid_of([_cells(_as_array(column), origin) for column in columns])
    return sheet_of_grid(grid, header, origin, transpose)


def _as_array(column: Any) -> Any:
    if hasattr(column, "isna"):  # pandas
        if column.dtype.kind in "iuf":
            return column.to_numpy(np.float64, na_value=np.nan)
        return np.where(column.isna(), None, column.to_numpy(object))
    if hasattr(column, "to_list"):  # Polars
        if column.dtype.is_numeric():
            return column.cast(float).to_numpy()
        return np.fromiter(column.to_list(), object)
    return column


def _cells(column: Any, origin: Origin) -> list[str] | Vector:
    """Numbers, or else the text that a file would hold, so that both are read alike."""
    if column.dtype.kind in "iuf":
        numbers: Vector = np.ma.filled(column.astype(np.float64, copy=False), np.nan)
        return numbers
    cells = column.astype(str).tolist() if column.dtype.kind in "mM" else column.tolist()
    if isinstance(cells[0], complex):
        raise InputError(f"{origin.subject} holds complex numbers. Give their parts as columns.")
    return [cell if type(cell) is str else _text(cell) for cell in cells]


def _text(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else str(cell)
