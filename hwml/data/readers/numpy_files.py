"""NumPy's .npy and .npz files. Pickled objects in them are never loaded."""

import zipfile
from functools import partial
from math import prod
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from hwml.data.readers.arrays import require_room, sheet_of_array, sheet_of_rows, table_shape
from hwml.data.readers.on_disk import contiguous_rows, stays_on_disk
from hwml.data.readers.variables import Contents, Variable, array_variable
from hwml.data.sheet import Origin, Sheet
from hwml.errors import InputError

SPARSE_PARTS = {"format", "shape", "data"}  # Of what `scipy.sparse.save_npz` writes.


def read_npy(path: Path, origin: Origin, transpose: bool) -> Sheet:
    with path.open("rb") as file:
        shape, by_column, dtype = _header(file)
        if dtype.kind not in "biuf" or not stays_on_disk(prod(shape)):
            return _loaded(file, origin, transpose)
        n, width = table_shape(shape, dtype, origin)
        stored = (width, n) if by_column else (n, width)
        turned = by_column != (transpose and len(shape) > 1)
        return sheet_of_rows(contiguous_rows(path, file.tell(), dtype, stored, turned), origin)


def npz_contents(path: Path) -> Contents:
    variables: list[Variable] = []
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            with archive.open(member) as file:
                shape, _, dtype = _header(file)
            read = partial(_read_member, path, member)
            variables.append(array_variable(member.removesuffix(".npy"), shape, dtype, read))
    if {variable.name for variable in variables} > SPARSE_PARTS:
        return Contents([_sparse(path)])
    return Contents(variables)


def _sparse(path: Path) -> Variable:
    from scipy.sparse import load_npz

    matrix = load_npz(path)
    return array_variable("sparse", matrix.shape, matrix.dtype, partial(sheet_of_array, matrix))


def _read_member(path: Path, member: str, origin: Origin, transpose: bool) -> Sheet:
    with zipfile.ZipFile(path) as archive, archive.open(member) as file:
        return _loaded(file, origin, transpose)


def _loaded(file: IO[bytes], origin: Origin, transpose: bool) -> Sheet:
    shape, _, dtype = _header(file)
    if dtype.hasobject:
        raise InputError(
            f"{origin.subject} holds pickled Python objects, which can run code when they are "
            "read. Save an array of numbers or of plain strings."
        )
    require_room(shape, origin)
    file.seek(0)
    return sheet_of_array(npy.read_array(file, allow_pickle=False), origin, transpose)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    """The shape, whether the array is stored column by column, and its type."""
    file.seek(0)
    first = npy.read_magic(file) == (1, 0)
    return (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(file)
