"""What each column of a grid holds: numbers, words, row names, or numbers with a typo."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hwml.core.rows import in_memory
from hwml.core.types import Array, Matrix, Vector
from hwml.data.readers.cells import Notation, is_decorated_number
from hwml.data.readers.grid import JUDGED, Grid, grid_of, plainly_words
from hwml.data.readers.names import column_names, names_rows
from hwml.data.sheet import Origin, Sheet, as_words, some_columns
from hwml.errors import counted

_TOTAL = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)


def sheet_of_grid(
    grid: Grid, header: Sequence[str] | None, origin: Origin, transpose: bool
) -> Sheet:
    """A column is of numbers if it has no word. One that is mostly numbers has a fault."""
    if transpose:
        grid, header = _transposed(grid, header)
        origin = replace(origin, lines=None)
    grid, origin = _without_totals(grid, origin)
    width = grid.numbers.shape[1]
    names, notes = column_names(header, width)
    origin = replace(origin, notes=origin.notes + notes)
    row_names = _row_names(grid, header)
    words, faults = {}, {}
    for position, text in sorted(grid.texts.items()):
        strays = _strays(text, grid.notation)
        if strays is None and position != row_names:
            continue
        words[position] = text
        if strays and position != row_names:
            place = origin.row(int(np.argmax(np.isin(text, strays))))
            column = repr(names[position]) if header else names[position]
            faults[position] = _fault(text, strays, f"{place}, column {column}")
    numbers = some_columns(grid.numbers, [p for p in range(width) if p not in words])
    return Sheet(origin, names, header is not None, numbers, words, row_names, faults)


def _without_totals(grid: Grid, origin: Origin) -> tuple[Grid, Origin]:
    """Leave out a last row that is labelled as the sum or the mean of the others, and is."""
    numbers = grid.numbers
    labels = [str(text[-1]) for text in grid.texts.values() if _TOTAL.fullmatch(str(text[-1]))]
    if not labels or not isinstance(numbers, np.ndarray) or len(numbers) < 3:
        return grid, origin
    sums, counts = np.nansum(numbers[:-1], axis=0), (~np.isnan(numbers[:-1])).sum(axis=0)
    if not np.isclose([sums, sums / np.maximum(counts, 1)], numbers[-1], rtol=0.01, atol=0).any():
        return grid, origin
    texts = {position: text[:-1] for position, text in grid.texts.items()}
    note = f"Left out the last row, '{labels[0]}', which sums up the others."
    lines = None if origin.lines is None else origin.lines[:-1]
    origin = replace(origin, notes=(*origin.notes, note), lines=lines)
    return Grid(numbers[:-1], texts, grid.notation), origin


def _strays(text: Array, notation: Notation) -> list[str] | None:
    """The words in a column of numbers; none in a column of words; None if there are no words."""
    if plainly_words(text[: 2 * JUDGED].tolist(), notation):
        return []
    distinct, counts = np.unique(text[text != ""], return_counts=True)
    values = [notation.number(cell) for cell in distinct.tolist()]
    is_word = np.array([value is None for value in values], dtype=bool)
    is_number = ~np.isnan(np.array(values, dtype=np.float64))
    if not is_word.any():
        return None if is_number.any() else []
    words: list[str] = distinct[is_word].tolist()
    numeric = (
        counts[is_number].sum() >= counts[is_word].sum()
        or is_number.sum() > 3 * len(words)
        or all(map(is_decorated_number, words))
    )
    return words if numeric else []


def _fault(text: Array, strays: list[str], place: str) -> str:
    cells = text[np.isin(text, strays)]
    others = f" (nor are {counted(len(cells) - 1, 'other')} in the column)" * (len(cells) > 1)
    fix = "Correct it"
    if is_decorated_number(str(cells[0])):
        fix = "Write numbers with one decimal mark and no unit or thousands separator"
    return (
        f"{place}: {str(cells[0])[:40]!r} is not a number{others}. {fix}, leave the cell empty to "
        "mark it as missing, or leave the column out with --drop."
    )


def _row_names(grid: Grid, header: Sequence[str] | None) -> int | None:
    """The column that only names the rows, by its heading and by whether its cells all differ."""
    n, width = grid.numbers.shape
    if width == 1:
        return None
    for position, heading in enumerate(header or ()):
        sure = names_rows(heading, position)
        if sure or (sure is None and _all_differ(_column_text(grid, position, 20 * JUDGED))):
            return position
    for position, heading in enumerate(header or ()):
        if heading.strip().casefold() == "date" and position not in grid.texts:
            return position  # A spreadsheet's day numbers, or 20210301.
    first = grid.texts.get(0)
    if first is None or n < 5 or len(grid.texts) == width or not _all_differ(first[: 20 * JUDGED]):
        return None
    return 0 if _strays(first, grid.notation) == [] else None


def _all_differ(text: Array) -> bool:
    measured = any(re.fullmatch(r"-?\d*\.\d+", cell) for cell in text[:20].tolist())
    filled = text[text != ""]
    return not measured and 0 < len(filled) == len(np.unique(filled))


def _column_text(grid: Grid, position: int, most: int) -> Array:
    if position in grid.texts:
        return grid.texts[position][:most]
    return as_words(grid.numbers[:most][:, position])


def _transposed(grid: Grid, header: Sequence[str] | None) -> tuple[Grid, list[str] | None]:
    """The header becomes the first column, and a first column of names the header."""
    numbers: Matrix = in_memory(grid.numbers, "Transposing a text table")
    named = 0 in grid.texts or _row_names(grid, header) == 0
    named = named and numbers.shape[1] > 1
    columns: list[Sequence[str] | Vector] = list(numbers[:, named:])
    texts = {position: text for position, text in grid.texts.items() if position >= named}
    wordy = [(text != "") & np.isnan(numbers[:, position]) for position, text in texts.items()]
    for row in np.flatnonzero(np.any(wordy, axis=0)):
        cells = as_words(numbers[row]).tolist()
        cells = [str(texts[p][row]) if p in texts else cell for p, cell in enumerate(cells)]
        columns[row] = cells[named:]
    headings = _column_text(grid, 0, len(numbers)).tolist() if named else None
    if header is not None:
        columns.insert(0, list(header[named:]))
        headings = [header[0], *headings] if headings else None
    return grid_of(columns, grid.notation), headings
