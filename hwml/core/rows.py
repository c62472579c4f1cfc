"""Taking some rows, or a function of them, alike from arrays and from rows that stay on disk."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hwml.core.blocks import RUN_CELLS, map_rows, on_disk
from hwml.core.memory import require_memory
from hwml.core.scratch import is_mapped, release
from hwml.core.threads import in_threads
from hwml.core.types import Array, Indices, Matrix, Rows


@dataclass(frozen=True)
class MappedRows:
    """`function` of each row of `source`, computed when a block of them is asked for."""

    source: Rows
    function: Callable[[Matrix], Matrix]
    shape: tuple[int, int]

    def __getitem__(self, rows: slice) -> Matrix:
        return self.function(self.source[rows])


@dataclass(frozen=True)
class SomeRows:
    """The rows of `source` at the rising positions `index`."""

    source: Rows
    index: Indices

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.index), self.source.shape[1]

    def __getitem__(self, rows: slice) -> Matrix:
        return take(self.source, self.index[rows])


def mapped(rows: Rows, function: Callable[[Matrix], Matrix], columns: int) -> Rows:
    """`function` of every block: at once for an array, on demand otherwise."""
    if isinstance(rows, np.ndarray):
        return map_rows(rows, function, columns)
    return MappedRows(rows, function, (rows.shape[0], columns))


def subset(rows: Rows, index: Indices) -> Rows:
    """The rows at the rising positions `index`: at once for an array, on demand otherwise."""
    return rows[index] if isinstance(rows, np.ndarray) else SomeRows(rows, index)


def take(rows: Rows | Array, index: Indices) -> Array:
    """The rows at `index`, as an array. Unlike indexing, it leaves a mapped file on disk."""
    if isinstance(rows, np.ndarray) and not is_mapped(rows):
        return rows[index]
    if isinstance(rows, MappedRows) and on_disk(rows):
        return rows.function(take(rows.source, index))
    if isinstance(rows, SomeRows):
        return take(rows.source, rows.index[index])
    order = np.argsort(index, kind="stable")
    rising, taken = index[order], np.empty((len(index), *rows.shape[1:]), rows[0:1].dtype)
    runs = rising // max(RUN_CELLS // math.prod(rows.shape[1:]), 1)

    def copy(places: Indices) -> None:
        wanted = rising[places]
        block = rows[wanted[0] : wanted[-1] + 1]
        taken[order[places]] = block[wanted - wanted[0]]
        release(block)

    if len(index):
        list(in_threads(copy, np.split(np.arange(len(index)), np.flatnonzero(np.diff(runs)) + 1)))
    return taken


def in_memory(rows: Rows, job: str = "Holding the input") -> Matrix:
    """All the rows as one array, for a method that needs them at once."""
    if isinstance(rows, np.ndarray):
        return rows
    require_memory(8 * rows.shape[0] * rows.shape[1], job, "Use a sample of the rows.")
    return rows[0 : rows.shape[0]]


def sample_index(n: int, most: int, seed: int) -> Indices:
    """The rising positions of all n rows, or of a seeded sample of `most` of them."""
    if n <= most:
        return np.arange(n)
    return np.sort(np.random.default_rng(seed).choice(n, most, replace=False, shuffle=False))
