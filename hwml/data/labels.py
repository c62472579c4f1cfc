"""A file that gives one value for each row of another."""

from functools import reduce

import numpy as np

from hwml.core.types import Array
from hwml.data.gaps import past_empty_rows
from hwml.data.sheet import Sheet, as_words
from hwml.errors import InputError


def one_for_each_row(labels: Sheet, sheet: Sheet, option: str) -> Array:
    """(n,) its values. Knowing their number and that there is one column settles the layout."""
    columns = [p for p in range(labels.counter, len(labels.names)) if p not in labels.naming]
    cells = labels.column(columns[0]) if len(columns) == 1 else _phrases(labels, columns)
    if cells is not None:
        heading = " ".join(labels.names[position] for position in columns)
        if labels.named and len(cells) == sheet.n_rows - 1 and heading in cells.tolist():
            return np.append(heading, cells)
        if heading == "0" and cells.dtype.kind == "f" and len(cells) == sheet.n_rows - 1:
            return np.insert(cells, 0, 0)  # Not pandas' heading after all.
        unheaded_text = labels.origin.lines is not None and not labels.named
        if unheaded_text and len(cells) == sheet.n_rows + 1 and as_words(cells[:1])[0] == "0":
            return cells[1:]  # The heading that pandas gives a Series with no name.
        if len(cells) != sheet.n_rows:
            cells = past_empty_rows(cells, sheet)
        if len(cells) == sheet.n_rows:
            return cells
    raise InputError(
        f"--{option} needs one value for each of the {sheet.n_rows:,} rows, but "
        f"{labels.origin.name} is {labels.n_rows:,} × {len(columns):,}"
        f"{', below its header' * labels.named}."
    )


def _phrases(labels: Sheet, columns: list[int]) -> Array | None:
    """Labels such as `very good` or `class 2`, put back together. Unlike names, they recur."""
    if not (labels.origin.spaced and columns and columns[0] in labels.words):
        return None
    phrases: Array = reduce(lambda left, right: left + " " + right, map(labels.text, columns))
    return phrases if len(np.unique(phrases)) < len(phrases) else None
