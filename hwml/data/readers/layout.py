"""Where the table is among the first rows of a text file or a worksheet, and its header."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isnan
from typing import NamedTuple

from hwml.data.readers.cells import MISSING, Notation, is_decorated_number
from hwml.data.readers.headings import names_rows
from hwml.errors import InputError, counted, listed

HEAD_ROWS = 200  # The layout is judged from this many rows, and a title may take half of them.
TYPICAL_ROWS = 20
_UNITS = re.compile(r"[(\[].*[)\]]|[-=_+: ]*|%|°[CF]|[kcmµn]?[gmslLVAW](/\w+)?|k?Hz|k?Pa|deg|min")


class Record(NamedTuple):
    line: int  # Where it starts, from 1.
    cells: list[str]

    @property
    def filled(self) -> int:
        """The number of cells up to the last that is not empty."""
        count = len(self.cells)
        while count and not self.cells[count - 1].strip():
            count -= 1
        return count


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    first_line: int  # Of the rows.
    width: int
    notes: tuple[str, ...] = ()

    def cells(self, record: Record, file: str) -> list[str]:
        """A row's cells, which must be as many as the columns, but for empty ones at its end."""
        if len(record.cells) == self.width:
            return record.cells
        if record.filled == 0:
            return [""] * self.width
        if len(record.cells) < self.width or record.filled > self.width:
            count = max(record.filled, min(len(record.cells), self.width))
            fix = "Write NA for a missing cell" if count < self.width else "Check its separators"
            raise InputError(
                f"{file}, line {record.line:,}, column {min(count, self.width) + 1}: the row has "
                f"{counted(count, 'cell')}, but the table has {counted(self.width, 'column')}. "
                f"{fix}, or start the line with # if it is not a row."
            )
        return record.cells[: self.width]


def typical(records: Sequence[Record]) -> Sequence[Record]:
    """The last of a file's first records, which are the least likely to be titles."""
    return records[len(records) // 2 if len(records) < 8 else len(records) // 3 :][-TYPICAL_ROWS:]


def commonest(values: Iterable[int]) -> int:
    """Of equally common values, the largest."""
    return max(Counter(values).items(), key=lambda item: item[::-1])[0]


def find_layout(head: Sequence[Record], notation: Notation) -> Layout:
    """The layout of a table from its first records, of which at least one is not empty."""
    records = [Record(line, [cell.strip() for cell in cells]) for line, cells in head]
    records = [record for record in records if record.filled]
    judge = _Judge(records, notation)
    above = records[: judge.first_row() + 1]
    candidates = [index for index in range(len(above)) if judge.is_header(index)]
    if not candidates:
        start = next((index for index in range(len(above)) if not judge.is_title(index)), 0)
        width = judge.width(records[start:])
        return Layout(None, records[start].line, width, _skipped(records[:start]))
    index = max(reversed(candidates), key=lambda each: _headings(records[each]))
    start = index + 1
    while start < len(above) - 1 and _headings(records[start]) == 0:
        start += 1
    header, width = judge.header(index), judge.width(records[start:])
    width = max(width, Record(0, header).filled)
    header = (header + [""] * width)[:width]
    notes = _skipped(records[:index] + records[index + 1 : start])
    if width == 1 and not judge.numeric:
        notes += (f"Took '{header[0][:40]}' as a heading, since no other row has that word.",)
    return Layout(header, records[start - 1].line + 1, width, notes)


def _skipped(records: Sequence[Record]) -> tuple[str, ...]:
    lines = [record.line for record in records]
    plural = "s" * (len(lines) > 1)
    return (f"Skipped line{plural} {listed(lines)}, above the table.",) * bool(lines)


def _headings(record: Record) -> int:
    """How many different cells could be headings, unlike units or a rule."""
    return len({cell for cell in record.cells if not _UNITS.fullmatch(cell)})


class _Judge:
    """Compares the first records with the typical rows below them."""

    def __init__(self, records: list[Record], notation: Notation) -> None:
        self.records, self.notation = records, notation
        self.size = commonest(len(record.cells) for record in typical(records))
        rows = [record for record in typical(records) if len(record.cells) == self.size]
        self.filled = max(record.filled for record in rows)
        self.numeric = {
            position
            for position, cells in enumerate(zip(*(row.cells for row in rows), strict=True))
            if 0 < sum(map(self.is_number, cells)) >= sum(map(self.is_word, cells))
        }

    def is_word(self, cell: str) -> bool:
        return self.notation.number(cell) is None and not is_decorated_number(cell)

    def is_number(self, cell: str) -> bool:
        value = self.notation.number(cell)
        return is_decorated_number(cell) if value is None else not isnan(value)

    def over_numbers(self, cells: list[str]) -> tuple[list[str], list[float]]:
        """The words and the numbers that these cells have in the columns of numbers."""
        cells = [cell for position, cell in enumerate(cells) if position in self.numeric]
        values = (self.notation.number(cell) for cell in cells)
        numbers = [value for value in values if value is not None and not isnan(value)]
        return list(filter(self.is_word, cells)), numbers

    def width(self, rows: Sequence[Record]) -> int:
        """Without the empty columns that separators at the ends of lines make."""
        return max([self.filled, *(row.filled for row in rows if row.filled <= self.size)])

    def first_row(self) -> int:
        """The first record that is surely not above the table."""
        for index, record in enumerate(self.records):
            words, numbers = self.over_numbers(record.cells)
            full = self.fits(record) and 2 * record.filled > self.filled
            if full and not words and (numbers or not self.numeric):
                return index
        return 0

    def fits(self, record: Record) -> bool:
        return self.filled <= len(record.cells) and record.filled <= self.size

    def is_title(self, index: int) -> bool:
        record = self.records[index]
        if self.fits(record) and (record.filled > 1 or self.filled == 1):
            return False
        if self.numeric:
            return bool(self.over_numbers(record.cells)[0]) or (
                record.filled == 1 and self.is_word(record.cells[0])
            )
        return True

    def header(self, index: int) -> list[str]:
        """A record's cells over their columns. R writes no heading above the row names."""
        cells = self.records[index].cells
        if 2 <= len(cells) == self.filled - 1 and all(cells):
            names = [row.cells[0] for row in self.records[index + 1 :]]
            counting = all(map(str.isdecimal, names)) and names[0] in "01"
            if len(set(names)) == len(names) and (counting or 0 not in self.numeric):
                return ["", *cells]
        return cells

    def is_header(self, index: int) -> bool:
        record, below = Record(0, self.header(index)), self.records[index + 1 :]
        if not below or not self.fits(record) or record.filled == 1 < self.filled - 1:
            return False
        words, numbers = self.over_numbers(record.cells)
        if record.filled == 1 < self.filled and " " in record.cells[0]:
            return False
        if not self.numeric:
            return self.heads_words(record.cells, below)
        if not words:
            return self.heads_with_numbers(record.cells, numbers, below)
        if all(re.fullmatch(r"[-+.,\d]+[^\d\s]?[-+.,\d]*", word) for word in words):
            return not numbers and len(words) > 1  # Otherwise a row with a typo.
        whole = all(number.is_integer() for number in numbers)
        leading = self.is_word(record.cells[0]) or self.is_word(record.cells[-1])
        return (
            len(words) > len(numbers)
            or (
                leading and _ordered(numbers) and (len(numbers) > 4 or (whole and len(numbers) > 1))
            )
            or (len(words) == len(numbers) and all(1800 < number < 2200 for number in numbers))
        )

    def heads_words(self, cells: list[str], below: Sequence[Record]) -> bool:
        """Above words alone, headings differ from each other and seldom recur in their column."""
        columns = [
            {row.cells[position].casefold() for row in below if position < len(row.cells)}
            for position in range(len(cells))
        ]
        headings = [cell.casefold() for cell in cells if cell]
        recurring = sum(
            bool(cell) and cell.casefold() in column
            for cell, column in zip(cells, columns, strict=True)
        )
        if len(cells) == 1:
            alike = {len(word) for word in columns[0] if word} == {len(cells[0])}
            if cells[0] in MISSING or (alike and len(below) < 30):
                return False
        return 2 * recurring < len(headings) <= 2 * len(set(headings)) - 1 + (len(cells) == 1)

    def heads_with_numbers(
        self, cells: list[str], numbers: list[float], below: Sequence[Record]
    ) -> bool:
        """Numbers are headings if they count the columns, or are years or a scale beside a word."""
        following = self.over_numbers(below[0].cells)[1]
        if len(numbers) < 2 or not _ordered(numbers):
            return False
        counts = [cell for cell in cells if cell.isdecimal()]
        if len(counts) == len(numbers) > 2 and counts == list(map(str, range(len(counts)))):
            fractions = sum(not number.is_integer() for number in following)
            unlike = len(counts) >= 8 and not _ordered(following)
            return 2 * fractions > len(following) or unlike or cells[0] == ""
        if cells[0] == "":
            return 0 not in self.numeric or (numbers[0] == 0 and below[0].cells[0] == "0")
        unique = all(row.cells[0] != cells[0] for row in below)
        years = all(n.is_integer() and 1800 < n < 2200 for n in numbers) and not any(
            1800 < number < 2200 for number in following
        )
        scale = len(numbers) >= 8 and not _ordered(following)
        named = self.is_word(cells[0]) and unique
        return named and (years or scale or names_rows(cells[0], 0) is not False)


def _ordered(numbers: Sequence[float]) -> bool:
    """Whether they strictly rise or strictly fall."""
    return len({(a < b) - (a > b) for a, b in pairwise(numbers)}) < 2 and len(set(numbers)) == len(
        numbers
    )
