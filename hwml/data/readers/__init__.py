"""Reading a file, an array or a frame as a sheet. A reader is imported only when it is needed."""

import os
from pathlib import Path

from hwml.core.rows import in_memory
from hwml.core.types import Matrix
from hwml.data.locate import split_part
from hwml.data.readers.arrays import sheet_of_array
from hwml.data.sheet import Origin, Sheet


def read_sheet(source: object, variable: str | None = None, transpose: bool = False) -> Sheet:
    """The table in a file that has been located, or in an object from Python."""
    if not isinstance(source, str | os.PathLike):
        return sheet_of_array(source, Origin("the array"), transpose)
    path = Path(source)
    if path.suffix.lower() == ".mat":
        from hwml.data.readers.matlab import read_mat

        return read_mat(path, variable, transpose)
    from hwml.data.readers.text import read_text

    return read_text(path, transpose)


def read_named(given: object) -> Sheet:
    """The sheet that a file option names: `FILE`, `FILE:VARIABLE`, or an array from Python."""
    return read_sheet(*split_part(given)) if isinstance(given, str) else read_sheet(given)


def read_matrix(given: object) -> Matrix:
    """The complete columns of numbers that a file option names."""
    from hwml.data.selection import select
    from hwml.options import ReadOptions

    return in_memory(select(read_named(given), ReadOptions()).values)
