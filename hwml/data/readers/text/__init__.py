"""Tables of text, delimited or aligned with spaces."""

import re
from dataclasses import replace
from itertools import chain
from pathlib import Path

from hwml.data.readers.grid import grid_of
from hwml.data.readers.kinds import sheet_of_grid
from hwml.data.readers.layout import Layout, find_layout
from hwml.data.readers.records import COMMENT
from hwml.data.readers.text.dialect import SPACES, Dialect, find_dialect
from hwml.data.readers.text.parsing import Parser
from hwml.data.readers.text.source import line_blocks
from hwml.data.readers.text.stacking import stacked
from hwml.data.sheet import SAMPLE_MARK, Origin, Sheet
from hwml.errors import counted

FEWEST_LINES, MOST_LINES = 12, 5_000  # To judge the layout from, comments included.


def read_text(path: Path, origin: Origin, transpose: bool) -> Sheet:
    blocks = line_blocks(path)
    start = next(blocks, b"")
    while start.count(b"\n") < FEWEST_LINES and (more := next(blocks, None)) is not None:
        start += more
    lines = start.decode().split("\n", MOST_LINES)[:-1]
    dialect, head = find_dialect(lines, origin.name)
    layout = find_layout(head, dialect.notation)
    above = lines[: layout.first_line - 1]
    sample = any(line.startswith(f"# {SAMPLE_MARK}:") for line in above)
    origin = replace(origin, sample=sample, notes=layout.notes)
    header = layout.header or _commented_header(above, dialect, layout)
    if header is None and layout.first_line == head[-1].line and len(lines) < MOST_LINES:
        following = next(blocks, None)
        if following is None and not any(line.strip() for line in _rest(lines, layout)):
            values = _in_a_line(head[-1].row(layout.width, origin.name))
            return sheet_of_grid(grid_of([values], dialect.notation), None, origin, False)
        blocks = chain([following or b""], blocks)
    parser = Parser(origin.name, dialect, layout)
    body = start.split(b"\n", layout.first_line - 1)[-1]
    grid, line_numbers = stacked(parser.grids(chain([body], blocks)), origin.name)
    if skipped := int(line_numbers[-1] - line_numbers[0]) + 1 - len(line_numbers):
        note = f"Skipped {counted(skipped, 'line')} between rows, such as blanks and comments."
        origin = replace(origin, notes=(*origin.notes, note))
    return sheet_of_grid(grid, header, replace(origin, lines=line_numbers), transpose)


def _rest(lines: list[str], layout: Layout) -> list[str]:
    return [line for line in lines[layout.first_line :] if not COMMENT.match(line)]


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
