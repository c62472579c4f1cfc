"""Random tables in random dialects come back as they were written, by either way of parsing."""

import gzip
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import hwml
from hwml.data.readers import read_sheet
from hwml.data.readers.text import parsing, source

WORDS = ["oak", "elm tree", "ash, white", 'the "fir"', "é"]


def small_blocks():
    """Makes a small file take the way of a large one."""
    return patch.multiple(source, HEAD_BYTES=700, CHUNK_BYTES=301, BLOCK_BYTES=900), patch.object(
        parsing, "WORTH_POLARS", 150
    )


def random_file(rng):
    n, width = rng.integers(4, 120), rng.integers(2, 6)
    values = rng.standard_normal((n, width)) * 10.0 ** rng.integers(-6, 9, width)
    values[:, rng.random(width) < 0.3] //= 1
    values[2:, :][rng.random((n - 2, width)) < rng.choice([0, 0.05])] = np.nan
    separator = str(rng.choice([",", ";", "\t", "|", " ", "   ", ", "]))
    mark = "," if "," not in separator and rng.random() < 0.3 else "."
    gap = str(rng.choice(["NA", "NaN", "?"] + [""] * (separator in ",;|")))
    rows = [[gap if x != x else repr(x).replace(".", mark) for x in row] for row in values.tolist()]
    header, words = [f"x{j}" for j in range(width)], None
    if rng.random() < 0.4:
        place, words = rng.integers(width + 1), rng.choice(WORDS, n).tolist()
        header.insert(place, "tree")
        for row, word in zip(rows, words, strict=True):
            row.insert(place, word if word.isalpha() else '"' + word.replace('"', '""') + '"')
    named, end = rng.random() < 0.7, separator * (rng.random() < 0.2)
    lines = [separator.join(row) + end for row in [header] * named + rows]
    for _ in range(rng.choice([0, 0, 3])):
        lines.insert(
            rng.integers(len(lines)), rng.choice(["", "# a remark, with; signs", "% x y."])
        )
    lines = ["Measured in the spring of that year, twice."] * (named and rng.random() < 0.3) + lines
    lines += ["", "Source: the survey of that year"] * (rng.random() < 0.3)
    text = str(rng.choice(["\n", "\r\n", "\r"])).join([*lines, *[""] * rng.integers(3)])
    content = text.encode(str(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])))
    return gzip.compress(content) if rng.random() < 0.2 else content, values, words, named


def read_both_ways(path):
    outcomes, (blocks, polars) = [], small_blocks()
    for in_blocks in (False, True):
        try:
            if in_blocks:
                with blocks, polars:
                    outcomes.append(read_sheet(path))
            else:
                outcomes.append(read_sheet(path))
        except hwml.InputError as error:
            outcomes.append(str(error))
    return outcomes


@settings(max_examples=200)
@given(seed=st.integers(0, 2**32))
def test_random_dialects(tmp_path_factory, seed):
    content, values, words, named = random_file(np.random.default_rng(seed))
    path = tmp_path_factory.getbasetemp() / "random"
    path.write_bytes(content)
    one, other = read_both_ways(path)
    for sheet in (one, other):
        assert_array_equal(sheet.numbers, values)
        assert [column.tolist() for column in sheet.words.values()] == ([words] if words else [])
        assert sheet.named == named
    assert_array_equal(one.origin.lines, other.origin.lines)


@pytest.mark.parametrize("separator", [",", " ", "\t"])
@pytest.mark.parametrize("first", ["7", "oak"])
@pytest.mark.parametrize(
    "line",
    ["F,1", "F", "F,1,2,3", "F,1,2,", "F,,2", "F,1,", ",1,2", "F,1_0,2", "F,1x,2", "F, 1 ,2 ", "",
     "#F,1,2", " % F,1,2", "F,1,2 # ok", '"F\nF",1,2', ' "F",1,2', "F,NA,-", "F,1 2,3", 'F"F,1,2',
     "F,1e999,nan", "x^,1,2"],
)  # fmt: skip
def test_an_odd_line_means_the_same_in_a_large_file(line, first, separator):
    rows = [f"{first},{index},0.5" for index in range(200)]
    rows[150] = line.replace("F", first)
    Path("odd").write_text("\n".join(["a,b,c", *rows, ""]).replace(",", separator))
    one, other = read_both_ways("odd")
    if isinstance(one, str):
        assert "line 152" in one and one == other
        return
    assert one.faults == other.faults
    assert_array_equal(one.origin.lines, other.origin.lines)
    for position in range(3):
        assert_array_equal(one.text(position), other.text(position))


def test_regular_blocks_are_left_to_polars():
    Path("plain").write_text("a,b\n" + "1.5,\n2,3\n" * 500)
    blocks, polars = small_blocks()
    with blocks, polars, patch.object(parsing, "grid_of_records", side_effect=AssertionError):
        assert read_sheet("plain").numbers.shape == (1000, 2)
