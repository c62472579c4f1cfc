"""An array as a sheet."""

import numpy as np

from hwml.data.sheet import Origin, Sheet, numbered
from hwml.errors import InputError


def sheet_of_array(array: object, origin: Origin, transpose: bool) -> Sheet:
    """A matrix of any real type as float64. A vector is one column, however it is stored."""
    cells = np.asarray(array)
    if cells.ndim == 1 and cells.dtype.kind in "UO":
        return Sheet(origin, ("1",), False, np.empty((len(cells), 0)), {0: cells.astype(str)})
    if cells.dtype.kind not in "biuf" or cells.ndim not in (1, 2) or cells.size == 0:
        raise InputError(f"{origin.name} is not a matrix of real numbers.")
    if cells.ndim == 1:
        cells = cells.reshape(-1, 1)
    elif transpose:
        cells = cells.T
    return Sheet(origin, numbered(cells.shape[1]), False, cells.astype(np.float64, copy=False))
