"""Arrays, lists, Series and frames from Python, as sheets."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hwml.core.types import Vector
from hwml.data.readers.arrays import sheet_of_array, sheet_of_rows
from hwml.data.readers.grid import grid_of, sheet_of_grid
from hwml.data.sheet import Origin, Sheet
from hwml.data.table import Table
from hwml.errors import InputError


def sheet_of_object(source: Any, transpose: bool) -> Sheet:
    """Frames are known by their methods, so that neither pandas nor Polars is imported here."""
    if isinstance(source, Table):
        return _sheet_of_table(source, transpose)
    if hasattr(source, "to_frame"):
        source = source.to_frame()
    frame = Origin("the frame")
    if hasattr(source, "iloc"):
        return _sheet_of_pandas(source, frame, transpose)
    if hasattr(source, "get_columns"):
        header = source.columns if any(source.columns) else None
        return sheet_of_columns(source.get_columns(), header, frame, transpose)
    if isinstance(source, Mapping):
        columns = [_array(column) for column in source.values()]
        return sheet_of_columns(columns, list(map(str, source)), frame, transpose)
    array = source if hasattr(source, "toarray") else _array(source)
    return sheet_of_array(array, Origin("the array"), transpose)


def sheet_of_columns(
    columns: Sequence[Any], header: Sequence[str] | None, origin: Origin, transpose: bool
) -> Sheet:
    """Arrays or Series of any type, side by side."""
    if any(len(column.shape) != 1 or len(column) != len(columns[0]) for column in columns):
        raise InputError(f"The columns of {origin.subject} must be 1-D and equally long.")
    if not columns or not len(columns[0]):
        raise InputError(f"{origin.subject} is empty.")
    grid = grid_of([_cells(column, origin) for column in columns])
    return sheet_of_grid(grid, header, origin, transpose)


def _array(source: Any) -> Any:
    try:
        array = np.asanyarray(source)
    except ValueError:
        raise InputError("The rows of the list differ in length. Use None for a gap.") from None
    if array.ndim == 0:
        raise InputError(
            f"A value of type {type(source).__name__} is not a table. Give a file's name, an "
            "array, a list of rows or a frame."
        )
    return np.asarray(array) if isinstance(array, np.matrix) else array


def _cells(column: Any, origin: Origin) -> list[str] | Vector:
    """A column as numbers or else as the text that a file would hold, so that both read alike."""
    if hasattr(column, "isna"):  # pandas has several marks for a missing cell.
        numeric = column.dtype.kind in "iuf"
        column = (
            column.to_numpy(float, na_value=np.nan)
            if numeric
            else column.astype(object).where(column.notna(), None).to_numpy()
        )
    elif hasattr(column, "to_list"):
        column = (
            column.to_numpy()
            if column.dtype.is_numeric()
            else np.array(column.to_list(), dtype=object)
        )
    if column.dtype.kind in "iuf":
        numbers: Vector = np.ma.filled(column.astype(np.float64, copy=False), np.nan)
        return numbers
    cells = column.astype(str).tolist() if column.dtype.kind in "mM" else column.tolist()
    if cells and isinstance(cells[0], complex):
        raise InputError(f"{origin.subject} holds complex numbers. Give their parts as columns.")
    return [
        "" if cell is None else cell.decode() if isinstance(cell, bytes) else str(cell)
        for cell in cells
    ]


def _sheet_of_pandas(frame: Any, origin: Origin, transpose: bool) -> Sheet:
    """An index of words, dates or several levels names the rows. It comes last, to keep positions."""
    counting = list(frame.columns) == list(range(frame.shape[1]))
    header = None if counting else [str(name) for name in frame.columns]
    if frame.size and not transpose and all(dtype == np.float64 for dtype in frame.dtypes):
        from hwml.data.readers.grid import Grid

        sheet = sheet_of_grid(Grid(frame.to_numpy(), {}), header, origin, False)
    else:
        columns = [column for _, column in frame.items()]
        sheet = sheet_of_columns(columns, header, origin, transpose)
    return sheet


def _sheet_of_table(table: Table, transpose: bool) -> Sheet:
    return sheet_of_array(np.asarray(table), Origin("the table"), transpose)
