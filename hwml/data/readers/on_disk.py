"""Large matrices that stay in their file and are read a block of rows at a time.

Nothing here holds the input open, so the rows can be pickled and read from many threads.
"""

import mmap
import os
from dataclasses import dataclass
from io import FileIO
from pathlib import Path
from typing import Any, Self

import numpy as np

from hwml.core.blocks import RUN_CELLS
from hwml.core.scratch import HUGE_PAGE
from hwml.core.types import Array, Matrix
from hwml.errors import InputError

MOST_IN_MEMORY = 2**28  # Bytes, as float64. A larger matrix stays on disk.


class LostFileError(InputError):
    """The file is not as it was first read, which is the fault of no trial that needs it."""


def stays_on_disk(cells: int) -> bool:
    return 8 * cells > MOST_IN_MEMORY


@dataclass(frozen=True)
class Source:
    """A file as it was when it was first read."""

    path: Path
    stamp: tuple[int, int]

    @classmethod
    def of(cls, path: Path) -> Self:
        return cls(path.resolve(), _stamp(path.stat()))

    def open(self) -> FileIO:
        try:
            file = FileIO(self.path)
        except OSError as error:
            raise LostFileError(
                f"{self.path} cannot be opened here ({error.strerror}). It is read in blocks, so "
                "it must stay in place, and every worker must see it under that path."
            ) from None
        if _stamp(os.fstat(file.fileno())) != self.stamp:
            file.close()
            raise LostFileError(
                f"{self.path} changed, or differs on a worker, while it was in use."
            )
        return file


@dataclass(frozen=True)
class FileRows:
    """A matrix stored in one piece, row by row or column by column."""

    file: Source
    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, int]
    by_column: bool = False

    @property
    def path(self) -> Path:
        return self.file.path

    def __getitem__(self, rows: slice) -> Matrix:
        (n, width), size = self.shape, self.dtype.itemsize
        start, stop, _ = rows.indices(n)
        with self.file.open() as file:
            if not self.by_column or width == 1:
                offset = self.offset + start * width * size
                return as_floats(read_block(file, offset, (stop - start, width), self.dtype))
            columns = np.empty((width, stop - start), self.dtype)
            for position, column in enumerate(columns):
                _fill(file, column, self.offset + (position * n + start) * size)
            return as_floats(columns.T)


def contiguous_rows(
    path: Path, offset: int, dtype: np.dtype[Any], stored: tuple[int, int], transposed: bool
) -> FileRows:
    """The rows of the C-ordered matrix of shape `stored` at this offset, or of its transpose."""
    if path.stat().st_size < offset + stored[0] * stored[1] * dtype.itemsize:
        raise EOFError("its matrix ends early")
    shape = (stored[1], stored[0]) if transposed else stored
    return FileRows(Source.of(path), offset, dtype, shape, transposed)


def read_block(file: Any, offset: int, shape: tuple[int, int], dtype: np.dtype[Any]) -> Array:
    """Part of a file as an array. A run of blocks is mapped, for as long as the array is used.

    Less is quicker to copy. More is a whole matrix, which must not depend on the file.
    """
    size = shape[0] * shape[1] * dtype.itemsize
    if not 2 * HUGE_PAGE <= size <= 16 * RUN_CELLS:
        block = np.empty(shape, dtype)
        _fill(file, block.reshape(-1), offset)
        return block
    first, last = offset - offset % HUGE_PAGE, offset + size + -(offset + size) % HUGE_PAGE
    length = min(last, os.fstat(file.fileno()).st_size) - first
    # A private mapping is writable, so kernels need no second compilation for read-only arrays.
    mapping = mmap.mmap(file.fileno(), length, access=mmap.ACCESS_COPY, offset=first)
    return np.ndarray(shape, dtype, mapping, offset - first)


def as_floats(block: Array) -> Matrix:
    return np.require(block, np.float64, "A")


def _fill(file: FileIO, array: Array, offset: int) -> None:
    done = os.preadv(file.fileno(), [array.data], offset) // array.itemsize
    if 0 < done < len(array):  # One call reads at most 2 GB.
        _fill(file, array[done:], offset + done * array.itemsize)


def _stamp(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, int(status.st_mtime)
