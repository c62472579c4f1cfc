"""Taking some rows, or a function of them, alike from arrays and from rows that stay on disk."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hwml.core.blocks import blocks, map_rows
from hwml.core.memory import require_memory
from hwml.core.scratch import is_mapped, release
from hwml.core.types import Indices, Matrix, Rows


@dataclass(frozen=True)
class MappedRows:
    """`function` of each block of `source`, computed when the block is asked for."""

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


def take(rows: Rows, index: Indices) -> Matrix:
    """The rows at `index`, as an array. Unlike indexing, it leaves a mapped file on disk."""
    if isinstance(rows, np.ndarray) and not is_mapped(rows):
        return rows[index]
    order = np.argsort(index, kind="stable")
    rising, taken = index[order], np.empty((len(index), *rows.shape[1:]), rows[0:1].dtype)
    for part in blocks(rows.shape[0], math.prod(rows.shape[1:])):
        first, last = np.searchsorted(rising, [part.start, part.stop])
        if last > first:
            wanted = rising[first:last]
            block = rows[wanted[0] : wanted[-1] + 1]
            taken[order[first:last]] = block[wanted - wanted[0]]
            release(rows if isinstance(rows, np.ndarray) else block)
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
