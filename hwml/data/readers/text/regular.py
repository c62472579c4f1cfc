"""Parsing a block of lines quickly, with Polars, where every line is a whole row."""

from collections.abc import Collection

import numpy as np
import polars as pl

from hwml.data.readers.cells import MISSING
from hwml.data.readers.grid import Grid, grid_of
from hwml.data.readers.text.dialect import NONE, SPACES, Dialect

LINE_FEED, SPACE, TAB = b"\n \t"


def regular_grid(block: bytes, dialect: Dialect, width: int, wordy: Collection[int]) -> Grid | None:
    """One row for each line; None if there may be a comment, a short row or a new word."""
    if wordy and (b"#" in block or b"%" in block):
        if any(block.startswith(mark) or b"\n" + mark in block for mark in (b"#", b"%")):
            return None
    frame = _frame(block, dialect, width, wordy)
    if frame is None and dialect.separator in (SPACES, NONE) and b'"' not in block:
        block = _single_spaced(block)
        frame = _frame(block, dialect, width, wordy)
    if frame is None:
        return None
    if not wordy:
        return Grid(frame.to_numpy(writable=True), {}, dialect.notation)
    columns = [
        each.fill_null("").to_list() if each.dtype == pl.String else each.to_numpy()
        for each in frame
    ]
    return grid_of(columns, dialect.notation)


def _frame(
    block: bytes, dialect: Dialect, width: int, wordy: Collection[int]
) -> pl.DataFrame | None:
    separator = dialect.separator.encode()
    spaced, comma = dialect.separator == SPACES, dialect.notation.decimal == ","
    first = block[: block.find(b"\n")]
    if spaced and (
        first != b" ".join(first.split()) or (wordy and (b"  " in block or b"\t" in block))
    ):
        return None
    if comma and (separator == b"," or (not wordy and b"." in block)):
        return None
    size = width + (first.endswith(separator) and first.count(separator) == width)
    kinds = {str(p): pl.String if p in wordy else pl.Float64 for p in range(size)}
    try:
        frame = pl.read_csv(
            block,
            has_header=False,
            separator=dialect.separator,
            schema=kinds,
            null_values=sorted(MISSING - {""}),
            decimal_comma=comma,
        )
    except pl.exceptions.PolarsError:
        return None
    if size > width and frame[:, -1].count():
        return None
    # Polars fills a short row with nulls, and joins the lines of a quoted cell.
    if wordy and frame.height != _count(block, LINE_FEED):
        return None
    if frame[:, width - 1].has_nulls() and width > 1:
        quoted = sum(
            each.str.count_matches(dialect.separator, literal=True).sum()
            for each in frame
            if each.dtype == pl.String
        )
        if _count(block, separator[0]) - quoted != frame.height * (size - 1):
            return None
    if (
        spaced
        and any(frame.null_count().row(0))
        and any(gap in block for gap in (b"  ", b" \n", b"\n "))
    ):
        return None
    return frame[:, :width] if size > width else frame


def _count(block: bytes, byte: int) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == byte))


def _single_spaced(block: bytes) -> bytes:
    """The lines with one space between cells, and none around them."""
    text = np.frombuffer(block.replace(b"\t", b" "), np.uint8)
    keep = text != SPACE
    keep[1:] |= text[:-1] > SPACE
    return text[keep].tobytes().replace(b" \n", b"\n")
