"""MATLAB files."""

from pathlib import Path

import numpy as np
from scipy.io import loadmat

from hwml.data.readers.arrays import sheet_of_array
from hwml.data.sheet import SAMPLE_MARK, Origin, Sheet
from hwml.errors import InputError, listed


def read_mat(path: Path, variable: str | None, transpose: bool) -> Sheet:
    content = loadmat(path, simplify_cells=True)
    if variable is None:
        matrices = [name for name, value in content.items() if np.ndim(value) == 2]
        if len(matrices) != 1:
            raise InputError(f"{path.name} holds {listed(matrices)}. Choose with --variable.")
        variable = matrices[0]
    value = content
    for part in variable.split("."):
        value = value[part]
    return sheet_of_array(value, Origin(path.name, variable, SAMPLE_MARK in content), transpose)
