"""Checking the tags of an uncompressed MATLAB 5 file, on which SciPy relies without looking.

A damaged one can crash the whole process. Compressed variables have a checksum instead.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

MATRIX = 14
VALUE_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
CHARACTERS, SPARSE, LAST_NUMERIC = 4, 5, 15  # Classes. The others hold further matrices.
COMPLEX = 0x800


def check_tags(path: Path) -> None:
    """Raise ValueError unless each matrix has the elements that its class calls for."""
    with path.open("rb") as file:
        header = file.read(128)
        if 0 in header[:4]:  # Version 4 has no tags.
            return
        order = "<" if header[126:] == b"IM" else ">"
        start, end = 128, path.stat().st_size
        while start < end:
            kind, size = _two_words(file, order, start)
            if kind == MATRIX:
                _check_matrix(file, order, start + 8, start + 8 + size)
            start += 8 + size


def _check_matrix(file: BinaryIO, order: str, start: int, end: int) -> None:
    if start == end:
        return
    flags, _ = _two_words(file, order, start + 8)
    elements = list(_elements(file, order, start + 16, end))
    matlab_class, kinds = flags & 0xFF, {kind for kind, _, _ in elements}
    if CHARACTERS <= matlab_class <= LAST_NUMERIC:
        # The sizes, the name, a sparse matrix's two indices, and the real and imaginary parts.
        needed = 3 + 2 * (matlab_class == SPARSE) + bool(flags & COMPLEX)
        whole = len(elements) >= needed and kinds <= VALUE_TYPES
    else:
        whole = kinds <= {*VALUE_TYPES, MATRIX}
    if not whole:
        raise ValueError(f"a bad element near byte {start:,}")
    for kind, first, last in elements:
        if kind == MATRIX:
            _check_matrix(file, order, first, last)


def _elements(file: BinaryIO, order: str, start: int, end: int) -> Iterator[tuple[int, int, int]]:
    """Each element's type, and where its data begin and end. A small one lies inside its tag."""
    while start + 8 <= end:
        kind, size = _two_words(file, order, start)
        kind, size = (kind & 0xFFFF, 0) if kind >> 16 else (kind, size)
        yield kind, start + 8, start + 8 + size
        start += 8 + size + -size % 8


def _two_words(file: BinaryIO, order: str, offset: int) -> tuple[int, int]:
    file.seek(offset)
    first, second = struct.unpack(f"{order}II", file.read(8))
    return first, second
