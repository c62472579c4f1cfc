"""HDF5 files, and MATLAB 7.3 files, which are HDF5 with every array transposed."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from hwml.data.readers.arrays import require_room, sheet_of_array, sheet_of_matlab_array
from hwml.data.readers.variables import (
    CELLS,
    NUMBERS,
    OBJECT,
    STRUCT,
    WORDS,
    Contents,
    Variable,
    struct,
)
from hwml.data.sheet import Origin, Sheet

MATLAB_NUMBERS = ("double", "single", "logical", "int", "uint")


def hdf5_contents(path: Path) -> Contents:
    """Every dataset, named by its path."""
    variables = []

    def add(name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset):
            numeric = item.dtype.kind in "biufc" or item.dtype.names
            shape = (*(item.shape or ()), *[len(item.dtype)] * bool(item.dtype.names))
            read = partial(_read_dataset, path, name)
            variables.append(Variable(name, shape, NUMBERS if numeric else WORDS, read))

    with h5py.File(path) as file:
        file.visititems(add)
    return Contents(variables)


def mat73_contents(path: Path) -> Contents:
    return Contents(_matlab_members(path, "/"))


def _read_dataset(path: Path, name: str, origin: Origin, transpose: bool) -> Sheet:
    with h5py.File(path) as file:
        dataset = file[name]
        require_room(dataset.shape, origin)
        return sheet_of_array(np.asarray(dataset[()]), origin, transpose)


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
            getattr(field, "dtype", None) == object and "MATLAB_class" not in field.attrs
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
        require_room(_matlab_shape(item), origin)
        return sheet_of_matlab_array(_matlab_array(item), origin, transpose)


def _matlab_array(item: Any, inside_cell: bool = False) -> Any:
    """The array as `scipy.io.loadmat` gives it from an older file."""
    if "MATLAB_sparse" in item.attrs:
        from scipy.sparse import csc_array

        values, rows = (item[part][()] if part in item else [] for part in ("data", "ir"))
        matrix = csc_array((values, rows, item["jc"][()]), shape=_matlab_shape(item))
        matrix.check_format()
        return matrix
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
