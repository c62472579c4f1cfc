"""From blocks of lines to grids: quickly where the lines are regular, and otherwise one by one."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from hwml.core.progress import progress
from hwml.core.types import Indices
from hwml.data.readers.grid import Grid
from hwml.data.readers.layout import Layout
from hwml.data.readers.records import COMMENT, grid_of_records
from hwml.data.readers.text.dialect import Dialect, OpenQuoteError
from hwml.errors import InputError

WORTH_POLARS = 2**18  # Bytes. A smaller block is parsed sooner than Polars is imported.
LONGEST_QUOTE = 2**20
AHEAD = 3  # Blocks being parsed while the next is read.

Part = tuple[Grid, Indices | range]
"""Some rows, and each one's line."""


class Parser:
    def __init__(self, file: str, dialect: Dialect, layout: Layout) -> None:
        self.file, self.dialect, self.width = file, dialect, layout.width
        self.line = layout.first_line
        self.wordy: frozenset[int] = frozenset()  # The columns in which a word has been seen.
        self.unfinished = b""  # The lines of a record whose quote is open at a block's end.

    def grids(self, blocks: Iterator[bytes]) -> Iterator[Part]:
        with progress(f"Reading {self.file}", None) as advance:
            yield from self._parts(next(blocks))  # It shows which columns have words.
            for block, grid in self._ahead(blocks):
                if grid is None or self.unfinished:
                    block, self.unfinished = self.unfinished + block, b""
                    yield from self._halves(block)
                else:
                    yield self._numbered(grid)
                advance(1)
                if len(self.unfinished) > LONGEST_QUOTE:
                    break
        if self.unfinished:
            raise InputError(f"{self.file}, line {self.line:,}: a quote is never closed.")

    def _ahead(self, blocks: Iterator[bytes]) -> Iterator[tuple[bytes, Grid | None]]:
        """Each block, and its grid if it is regular."""
        pending: deque[tuple[bytes, Future[Grid | None]]] = deque()
        with ThreadPoolExecutor(AHEAD) as pool:
            for block in blocks:
                pending.append((block, pool.submit(self._regular, block, self.wordy)))
                if len(pending) > AHEAD:
                    block, grid = pending.popleft()
                    yield block, grid.result()
            yield from ((block, grid.result()) for block, grid in pending)

    def _regular(self, block: bytes, wordy: frozenset[int]) -> Grid | None:
        if len(block) <= WORTH_POLARS:
            return None
        from hwml.data.readers.text.regular import regular_grid

        return regular_grid(block, self.dialect, self.width, wordy)

    def _numbered(self, grid: Grid) -> Part:
        self.line += grid.numbers.shape[0]
        return grid, range(self.line - grid.numbers.shape[0], self.line)

    def _parts(self, block: bytes) -> Iterator[Part]:
        grid = self._regular(block, self.wordy)
        yield from self._halves(block) if grid is None else [self._numbered(grid)]

    def _halves(self, block: bytes) -> Iterator[Part]:
        """A block that is not regular is cut in two, so that few lines take the slow way."""
        middle = block.find(b"\n", len(block) // 2) + 1
        if len(block) <= WORTH_POLARS or middle == len(block):
            yield self._line_by_line(block)
            return
        yield from self._parts(block[:middle])
        block, self.unfinished = self.unfinished + block[middle:], b""
        yield from self._parts(block) if b'"' not in block else [self._line_by_line(block)]

    def _line_by_line(self, block: bytes) -> Part:
        lines, records = block.decode().split("\n")[:-1], []
        end = self.line + len(lines)
        try:
            for record in self.dialect.records(lines, self.line):
                records.append(record)
        except OpenQuoteError as error:
            self.unfinished, end = block.split(b"\n", error.line - self.line)[-1], error.line
        first, self.line = self.line, end
        grid, numbers = grid_of_records(records, self.width, self.dialect.notation, self.file)
        self.wordy = self.wordy.union(grid.texts)
        if 0 in self.wordy and (b"#" in block or b"%" in block):
            for line in sorted({*range(first, end)} - {*numbers.tolist()}):
                self._refuse_if_a_row(lines[line - first], line)
        return grid, numbers

    def _refuse_if_a_row(self, text: str, line: int) -> None:
        """Below names, `#ff0000,1,2` is as likely a row as one that was commented out."""
        if not COMMENT.match(text) or not text[1:2].isalnum():
            return
        with suppress(OpenQuoteError):
            row = next(self.dialect.records([text[1:]]))
            cells = [cell.strip() for p, cell in enumerate(row.cells) if p not in self.wordy]
            numeric = cells and None not in map(self.dialect.notation.number, cells)
            if numeric and len(row.cells) == self.width:
                raise InputError(
                    f"{self.file}, line {line:,}: '{text[:40]}' may be a row or a comment. For a "
                    f"row, put its first cell in quotes; for a comment, a space after {text[0]}."
                )
