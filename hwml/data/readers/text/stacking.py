"""Joining the grids of a text file's blocks."""

from collections.abc import Iterable

import numpy as np

from hwml.core.types import Indices
from hwml.data.readers.grid import Grid
from hwml.data.sheet import as_words
from hwml.errors import InputError


def stacked(parts: Iterable[tuple[Grid, Indices]], file: str) -> tuple[Grid, Indices]:
    parts = list(parts)
    if not parts:
        raise InputError(f"{file} has no rows.")
    grids, lines = zip(*parts, strict=True)
    texts = {
        p: np.concatenate(
            [g.texts[p] if p in g.texts else as_words(g.numbers[:, p]) for g in grids]
        )
        for p in set().union(*(grid.texts for grid in grids))
    }
    numbers = np.concatenate([grid.numbers for grid in grids])
    return Grid(numbers, texts, grids[0].notation), np.concatenate(lines)
