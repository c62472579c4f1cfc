"""HDF5 files, and MATLAB 7.3 files, which are HDF5 with every array transposed."""

from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from hwml.core.memory import in_units
from hwml.data.readers.arrays import (
    require_room,
    sheet_of_array,
    sheet_of_matlab_array,
    sheet_of_rows,
    table_shape,
)
from hwml.data.readers.chunked import ChunkedRows
from hwml.data.readers.on_disk import Source, contiguous_rows, stays_on_disk
from hwml.data.readers.variables import (
    CELLS,
    NUMBERS,
    OBJECT,
    STRUCT,
    WORDS,
    Contents,
    Variable,
    array_variable,
    struct,
)
from hwml.data.sheet import Origin, Sheet
from hwml.errors import InputError

MOST_EXPANSION = 10_000  # A large dataset's bytes for each byte of the file.
MATLAB_NUMBERS = ("double", "single", "logical", "int", "uint")


def hdf5_contents(path: Path) -> Contents:
    """Every dataset, named by its path."""
    variables = []

    def add(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset):
            read = partial(_read_dataset, path, name)
            variables.append(array_variable(name, item.shape or (), item.dtype, read))

    with h5py.File(path) as file:
        file.visititems(add)
    return Contents(variables)


def mat73_contents(path: Path) -> Contents:
    return Contents(_matlab_members(path, "/"))


def _read_dataset(path: Path, name: str, origin: Origin, transpose: bool) -> Sheet:
    with h5py.File(path) as file:
        dataset = file[name]
        if _is_large(dataset):
            return _left_on_disk(path, dataset, origin, transpose and dataset.ndim == 2)
        require_room(dataset.shape, origin)
        return sheet_of_array(np.asarray(dataset[()]), origin, transpose)


def _is_large(item: Any) -> bool:
    plain = isinstance(item, h5py.Dataset) and item.dtype.kind in "biuf" and item.ndim <= 2
    return plain and stays_on_disk(item.size or 0)


def _left_on_disk(path: Path, dataset: Any, origin: Origin, transposed: bool) -> Sheet:
    stored, dtype = table_shape(dataset.shape, dataset.dtype, origin), dataset.dtype
    size = prod(stored) * dtype.itemsize
    if size > MOST_EXPANSION * path.stat().st_size and not (dataset.is_virtual or dataset.external):
        raise InputError(
            f"{origin.subject} would expand to {in_units(size)}, over {MOST_EXPANSION:,} times "
            "the file's size. Its values were probably never written."
        )
    offset, own_type = dataset.id.get_offset(), dataset.id.get_type()
    if offset and dataset.id.get_storage_size() and own_type == h5py.h5t.py_create(dtype):
        return sheet_of_rows(contiguous_rows(path, offset, dtype, stored, transposed), origin)
    chunk = dataset.chunks or (1, stored[1])
    high, wide = chunk[0], prod(chunk[1:])
    shape, chunk = (stored[::-1], (wide, high)) if transposed else (stored, (high, wide))
    rows = ChunkedRows(Source.of(path), dataset.name, dtype, shape, chunk, transposed)
    return sheet_of_rows(rows, origin)


def _matlab_members(path: Path, group: str) -> list[Variable]:
    with h5py.File(path) as file:
        members = file[group].items()
        return [_matlab_variable(path, name, item) for name, item in members if name[0] != "#"]


def _matlab_class(item: Any) -> str:
    given = item.attrs.get("MATLAB_class", b"double" if isinstance(item, h5py.Dataset) else b"")
    return given.decode() if isinstance(given, bytes) else str(given)


def _matlab_shape(item: Any) -> tuple[int, ...]:
    if "MATLAB_sparse" in item.attrs:
        return int(item.attrs["MATLAB_sparse"]), len(item["jc"]) - 1
    return (0, 0) if item.attrs.get("MATLAB_empty") else item.shape[::-1]


def _matlab_variable(path: Path, name: str, item: Any) -> Variable:
    matlab_class = _matlab_class(item)
    if matlab_class == STRUCT and isinstance(item, h5py.Group):
        # The fields of a struct array are references that have no class of their own.
        if any(
            getattr(field, "dtype", None) == "O" and "MATLAB_class" not in field.attrs
            for field in item.values()
        ):
            return Variable(name, (), "struct array")
        return struct(name, partial(_matlab_members, path, item.name))
    kind = {"char": WORDS, "cell": CELLS}.get(matlab_class, NUMBERS)
    if kind == NUMBERS and not matlab_class.startswith(MATLAB_NUMBERS):
        return Variable(name, (), OBJECT)
    return Variable(name, _matlab_shape(item), kind, partial(_read_matlab, path, item.name))


def _read_matlab(path: Path, name: str, origin: Origin, transpose: bool) -> Sheet:
    with h5py.File(path) as file:
        item = file[name]
        if _is_large(item) and _matlab_class(item) != "char":
            turned = item.shape[0] == 1 if 1 in item.shape else not transpose
            return _left_on_disk(path, item, origin, turned and item.ndim == 2)
        require_room(_matlab_shape(item), origin)
        return sheet_of_matlab_array(_matlab_array(item), origin, transpose)


def _matlab_array(item: Any, inside_cell: bool = False) -> Any:
    """The array as `scipy.io.loadmat` gives it from an older file."""
    if "MATLAB_sparse" in item.attrs:
        from scipy.sparse import csc_array

        values, rows = (
            item[part][()] if part in item else np.empty(0, int) for part in ("data", "ir")
        )
        return csc_array((values, rows, item["jc"][()]), shape=_matlab_shape(item))
    if item.attrs.get("MATLAB_empty"):
        return np.empty((0, 0))
    if isinstance(item, h5py.Group) or (inside_cell and item.dtype == object):
        return np.empty(2, object)
    array = item[()].T
    if _matlab_class(item) == "char":
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in array])
    if array.dtype == object:
        for index in np.ndindex(array.shape):
            array[index] = _matlab_array(item.file[array[index]], inside_cell=True)
    return array
