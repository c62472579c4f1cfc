"""Tables of text."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from hwml.data.readers.arrays import sheet_of_array
from hwml.data.sheet import Origin, Sheet


def read_text(path: Path, transpose: bool) -> Sheet:
    origin = Origin(path.name)
    if path.suffix.lower() != ".csv":
        return sheet_of_array(np.loadtxt(path), origin, transpose)
    frame = pl.read_csv(path, null_values=["NA"], comment_prefix="#", infer_schema_length=None)
    words = {
        position: column.fill_null("").to_numpy().astype(str)
        for position, column in enumerate(frame)
        if not column.dtype.is_numeric()
    }
    numbers = frame.select(pl.selectors.numeric().cast(pl.Float64)).to_numpy()
    sheet = Sheet(origin, tuple(frame.columns), True, numbers, words)
    return replace(sheet, row_names=0 if frame.columns[0] in ("rownames", "id") else None)
