"""The table of numbers that a method is given."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import DTypeLike

from hwml.core.rows import in_memory, sample_index, subset, take
from hwml.core.types import Array, Indices, Matrix, Rows
from hwml.data.preprocess import Preprocessing
from hwml.data.sheet import Origin

PLOTTED_ROWS = 5_000


@dataclass(frozen=True)
class Table:
    """The rows and columns in use. `numpy.asarray(table)` gives the values."""

    values: Rows  # (n, D) float64, preprocessed; NaN only for a method that marginalises
    columns: tuple[str, ...]
    named: bool  # Whether the columns' names came from a header.
    origin: Origin
    layout: dict[str, Array]  # Which columns of the sheet these are, to keep with a model.
    index: Indices | None = None  # (n,) each row's position in the sheet; None if all are used
    incomplete: bool = False  # Whether any cell is missing.
    labels: Array | None = None  # (n,) str: known classes; "" where unknown
    row_names: Array | None = None  # (n,) str
    preprocessing: Preprocessing | None = None
    raw: Rows | None = None  # The values before that preprocessing.

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape

    @property
    def positions(self) -> Indices:
        """(n,) each row's position in the sheet."""
        return np.arange(self.shape[0]) if self.index is None else self.index

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.array(in_memory(self.values), dtype=dtype, copy=copy)

    def cell(self, row: int, column: int) -> str:
        """A cell's place as the user would look for it."""
        position = row if self.index is None else int(self.index[row])
        name = self.columns[column]
        return f"{self.origin.row(position)}, column {repr(name) if self.named else name}"

    def rows_at(self, index: Indices) -> "Table":
        """The table of the rows at these rising positions."""
        return replace(
            self,
            values=subset(self.values, index),
            index=self.positions[index],
            labels=None if self.labels is None else self.labels[index],
            row_names=None if self.row_names is None else self.row_names[index],
            raw=None if self.raw is None else subset(self.raw, index),
        )

    def preprocessed(self, preprocessing: Preprocessing | None) -> "Table":
        if preprocessing is None:
            return self
        return replace(
            self,
            values=preprocessing.over(self.values),
            columns=preprocessing.rename(self.columns),
            preprocessing=preprocessing,
            raw=self.values,
        )

    def sample(self, seed: int, most: int = PLOTTED_ROWS) -> tuple[Indices, Matrix]:
        """The positions and values of a seeded sample of the rows, to keep for plots."""
        index = sample_index(self.shape[0], most, seed)
        return index, take(self.values, index)
