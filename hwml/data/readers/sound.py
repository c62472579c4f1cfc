"""WAV files: a column for each channel."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from hwml.data.readers.arrays import require_room, sheet_of_array
from hwml.data.sheet import Origin, Sheet


def read_wav(path: Path, origin: Origin, transpose: bool) -> Sheet:
    """Full scale is 1, so that a recording reads alike at every bit depth."""
    with warnings.catch_warnings(action="ignore"):
        warnings.filterwarnings("error", "Reached EOF prematurely")
        rate, samples = wavfile.read(path)
    require_room(samples.shape, origin)
    if samples.dtype.kind in "iu":
        # SciPy shifts 24 bits to the top of 32, and 8-bit samples are unsigned.
        half = 2.0 ** (8 * samples.dtype.itemsize - 1)
        samples = np.divide(samples, half) - (samples.dtype.kind == "u")
    return sheet_of_array(samples, replace(origin, sample_rate=int(rate)), transpose)
