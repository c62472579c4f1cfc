"""The one way to pass over rows.

A step turns a block of rows into statistics and may write its slice of the per-row results.
Blocks are cut by shape alone and merged in order, so the number of threads changes nothing.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike

from hwml.core.threads import in_threads
from hwml.core.types import Array, Matrix, Rows

Statistics = TypeVar("Statistics")

BLOCK_CELLS = 2**18  # 2 MB of float64: a block and its temporaries stay in cache.
FEWEST_ROWS = 256  # Below this, merging a block's statistics costs more than making them.


def add(total: Any, part: Any) -> Any:
    """The usual merge: a sum, entry by entry for tuples. None stays None."""
    if type(total) is tuple:
        return tuple(add(left, right) for left, right in zip(total, part, strict=True))
    return None if total is None else total + part


def over_rows(
    rows: Rows,
    step: Callable[..., Statistics],
    *per_row: Array,
    merge: Callable[[Statistics, Statistics], Statistics] = add,
    width: int = 0,
) -> Statistics:
    """Merge `step(block, *slices)` over the blocks; `slices` are the block's part of `per_row`.

    A step may run on another thread or machine. So it leaves the block as it is, and writes to
    nothing but its slices. `width` is its widest temporary, where that is wider than a row.
    """

    def one(part: slice) -> Statistics:
        return step(rows[part], *(array[part] for array in per_row))

    return reduce(merge, in_threads(one, blocks(rows.shape[0], max(rows.shape[1], width))))


def blocks(n: int, width: int) -> list[slice]:
    """Runs of about equal length that cover n rows."""
    count = -(-n // max(FEWEST_ROWS, BLOCK_CELLS // max(width, 1))) or 1
    count += count > 1 and count % 2  # An even number keeps two cores equally busy.
    return [slice(n * index // count, n * (index + 1) // count) for index in range(count)]


def per_row(n: int, *shape: int, dtype: DTypeLike = np.float64) -> Array:
    """Room for a result with an entry for each of n rows."""
    return np.empty((n, *shape), dtype)


def map_rows(rows: Rows, function: Callable[[Matrix], Matrix], columns: int) -> Matrix:
    """The (n, columns) matrix whose blocks are `function(block)`."""

    def step(block: Matrix, out: Matrix) -> None:
        out[...] = function(block)

    result = per_row(rows.shape[0], columns)
    over_rows(rows, step, result, width=columns)
    return result
