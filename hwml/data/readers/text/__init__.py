"""Tables of text, delimited or aligned with spaces."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from hwml.core.types import Indices
from hwml.data.readers.grid import Grid, grid_of, sheet_of_grid
from hwml.data.readers.layout import HEAD_ROWS, Layout, find_layout
from hwml.data.readers.text.dialect import COMMENT, SPACES, Dialect, OpenQuoteError, find_dialect
from hwml.data.readers.text.source import line_blocks
from hwml.data.readers.text.stacking import stacked
from hwml.data.sheet import SAMPLE_MARK, Origin, Sheet
from hwml.errors import InputError, counted

HEAD_LINES = 20  # The fewest to judge a layout from, however long they are.
WORTH_POLARS = 2**18  # Bytes. A smaller block is parsed sooner than Polars is imported.


def read_text(path: Path, origin: Origin, transpose: bool) -> Sheet:
    blocks = line_blocks(path)
    start = next(blocks, b"")
    while start.count(b"\n") < HEAD_LINES and (more := next(blocks, None)) is not None:
        start += more
    lines = start.decode().split("\n", 10 * HEAD_ROWS)[:-1]
    dialect = find_dialect(lines, origin.name)
    head = dialect.head(lines)
    layout = find_layout(head, dialect.notation)
    above = lines[: layout.first_line - 1]
    sample = any(line.startswith(f"# {SAMPLE_MARK}:") for line in above)
    origin = replace(origin, sample=sample, notes=layout.notes)
    header = layout.header or _commented_header(above, dialect, layout)
    rows = _Rows(origin.name, dialect, layout)
    body = start.split(b"\n", layout.first_line - 1)[-1]
    grid, numbers = stacked(rows.parse(chain([body], blocks)), origin.name)
    if header is None and len(numbers) == 1:
        cells = layout.cells(head[-1], origin.name)
        return sheet_of_grid(grid_of([_in_a_line(cells)], dialect.notation), None, origin, False)
    if rows.skipped:
        note = f"Skipped {counted(rows.skipped, 'blank or comment line')} among the rows."
        origin = replace(origin, notes=(*origin.notes, note))
    return sheet_of_grid(grid, header, replace(origin, lines=numbers), transpose)


def _in_a_line(cells: list[str]) -> list[str]:
    """The values in a file of one line: its cells or, if nothing separates them, its symbols."""
    if len(cells) == 1 and re.fullmatch(r"[^\W\d_]+|\d{18,}", cells[0].strip()):
        return list(cells[0].strip())
    return cells


def _commented_header(above: list[str], dialect: Dialect, layout: Layout) -> list[str] | None:
    """The headings in a comment just above the rows, as `numpy.savetxt` writes them."""
    if not above or not (mark := COMMENT.match(above[-1])) or layout.width == 1:
        return None
    records = dialect.head([above[-1][mark.end() :]])
    cells = [cell.strip() for record in records for cell in record.cells]
    prose = dialect.separator == SPACES and re.search(r"[:,]|\.$", above[-1])
    if len(cells) != layout.width or prose or SAMPLE_MARK in above[-1]:
        return None
    return cells if all(dialect.notation.number(cell) is None for cell in cells[1:]) else None


class _Rows:
    """Turns blocks of lines into grids, with each row's line number."""

    def __init__(self, file: str, dialect: Dialect, layout: Layout) -> None:
        self.file, self.dialect, self.layout = file, dialect, layout
        self.line = layout.first_line
        self.wordy: set[int] = set()  # The columns in which a word has been seen.
        self.skipped = 0

    def parse(self, blocks: Iterator[bytes]) -> Iterator[tuple[Grid, Indices]]:
        for block in _trimmed(blocks):
            grid = None
            if len(block) > WORTH_POLARS:
                from hwml.data.readers.text.regular import regular_grid

                grid = regular_grid(block, self.dialect, self.layout.width, self.wordy)
            if grid is not None:
                lines = np.arange(self.line, self.line + grid.numbers.shape[0])
                self.line += len(lines)
                yield grid, lines
            else:
                yield from self._irregular(block)

    def _irregular(self, block: bytes) -> Iterator[tuple[Grid, Indices]]:
        lines, single = block.decode().split("\n")[:-1], self.layout.width == 1
        records = []
        try:
            records.extend(self.dialect.records(lines, self.line))
        except (OpenQuoteError, csv.Error):
            after = records[-1].line if records else self.line - 1
            raise InputError(
                f"{self.file}: a quote after line {after:,} is never closed."
            ) from None
        self.line += len(lines)
        # In a single column a blank line is an empty cell, unless the whole file is double-spaced.
        gaps = single and any(
            a.cells and b.cells for a, b in zip(records, records[1:], strict=False)
        )
        records = [record for record in records if record.cells or gaps]
        self.skipped += sum(
            bool(COMMENT.match(line)) or not (gaps or line.strip()) for line in lines
        )
        if records:
            cells = [self.layout.cells(record, self.file) for record in records]
            grid = grid_of(list(zip(*cells, strict=True)), self.dialect.notation)
            self.wordy |= grid.texts.keys()
            yield grid, np.array([record.line for record in records])


def _trimmed(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The blocks, without the blank lines that end the file."""
    last = next(blocks)
    for block in blocks:
        yield last
        last = block
    end = len(last.rstrip(b" \n\x1a"))
    yield last[:end] + b"\n"
