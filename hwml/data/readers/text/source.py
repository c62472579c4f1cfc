"""A text file, gzipped or not, as blocks of whole lines of UTF-8."""

import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from webencodings import iter_decode

from hwml.core.memory import in_units
from hwml.errors import InputError

HEAD_BYTES = 2**15
BLOCK_BYTES = 2**22
LONGEST_LINE = 2**28
MOST_EXPANSION = 500  # Of a gzipped file, once it has given ALWAYS_EXPANDS bytes.
ALWAYS_EXPANDS = 2**26


def line_blocks(path: Path) -> Iterator[bytes]:
    """The file's lines, each ended by a line feed. The first block is small."""
    rest = b""
    texts, _ = iter_decode(_chunks(path), "utf-8", errors="backslashreplace")
    for text in texts:
        if "\0" in text:
            raise InputError(
                f"{path.name} has NUL bytes, so it is damaged or in no format that hwml reads: "
                "text, .mat, .npy, .npz, .h5, .xlsx and .wav. Save text as UTF-8."
            )
        chunk = rest + text.encode()
        # A carriage return at the very end may be the first half of a line's end.
        end = (chunk.rfind(b"\n") + 1) or (chunk.rstrip(b"\r").rfind(b"\r") + 1)
        block, rest = chunk[:end], chunk[end:]
        if len(rest) > LONGEST_LINE:
            raise InputError(f"{path.name} has a line longer than {in_units(LONGEST_LINE)}.")
        if block:
            yield _with_line_feeds(block)
    if rest:
        yield _with_line_feeds(rest + b"\n")


def _with_line_feeds(block: bytes) -> bytes:
    if b"\r" not in block:
        return block
    if b"\r\r\n" in block[:HEAD_BYTES]:  # As Python's csv module can write on Windows.
        block = block.replace(b"\r\r\n", b"\n")
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        chunk = stream.read(HEAD_BYTES) + stream.readline(HEAD_BYTES)
        while chunk:
            if stream.tell() > max(ALWAYS_EXPANDS, MOST_EXPANSION * file.tell()):
                raise InputError(
                    f"{path.name} expands more than {MOST_EXPANSION} times, to over "
                    f"{in_units(stream.tell())}. If that is right, unpack it first."
                )
            yield chunk
            chunk = stream.read(_to_a_line_end(file) if stream is file else BLOCK_BYTES)


def _to_a_line_end(file: BinaryIO) -> int:
    """About a block's bytes, such that they need not be copied to be cut at a line's end."""
    start = file.tell()
    file.seek(start + BLOCK_BYTES)
    size = BLOCK_BYTES + len(file.readline(HEAD_BYTES))
    file.seek(start)
    return size
