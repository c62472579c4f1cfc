"""Arrays, lists and frames from Python."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import hwml
from hwml.data.readers import read_sheet

NAN = np.nan
COLUMNS = {"id": [7, 8, 9], "a": [1.5, None, 3.0], "kind": ["u", None, "v"], "b": [4, 5, None]}
VALUES = [[1.5, 4], [NAN, 5], [3, NAN]]


@pytest.mark.parametrize(
    "make", [pd.DataFrame, pl.DataFrame, dict, lambda data: pd.DataFrame(data).convert_dtypes()]
)
def test_frames_keep_their_names(make):
    table = hwml.read(make(COLUMNS), labels="kind")
    assert_array_equal(table, VALUES)
    assert (table.columns, table.row_names.tolist()) == (("a", "b"), ["7", "8", "9"])
    assert table.labels.tolist() == ["u", "", "v"]
    again = hwml.read(table)
    assert (again.columns, again.row_names.tolist()) == (("a", "b"), ["7", "8", "9"])


@pytest.mark.parametrize(
    "source",
    [
        [[1.5, 4], [None, 5], [3, None]],
        np.ma.masked_equal([[1.5, 4], [0, 5], [3, 0]], 0),
        sparse.coo_array(np.array(VALUES)),
        np.array([["1.5", "4"], ["NA", "5"], ["3", ""]]),
        pd.DataFrame(VALUES),
    ],
)
def test_arrays_without_names(source):
    table = hwml.read(source)
    assert_array_equal(table, VALUES)
    assert not table.named
    assert_array_equal(hwml.read(source, transpose=True), np.transpose(VALUES))


@pytest.mark.parametrize("make", [list, tuple, np.array, pd.Series, pl.Series, pd.Categorical])
def test_a_series_is_one_column(make):
    assert_array_equal(hwml.read(make([3, 1, 2])), [[3], [1], [2]])
    assert read_sheet(make(["b", "None", "b"])).text(0).tolist() == ["b", "None", "b"]


def test_an_index_of_words_names_the_rows():
    frame = pd.DataFrame([[1.0, 2], [3, 4]], index=["p", "q"], columns=["x", "y"])
    table = hwml.read(frame, columns="2")
    assert (table.columns, table.row_names.tolist()) == (("y",), ["p", "q"])
    table = hwml.read(frame, transpose=True)
    assert (table.columns, table.row_names.tolist()) == (("p", "q"), ["x", "y"])


def test_an_array_of_floats_is_not_copied():
    array = np.ones((5, 3))
    assert np.shares_memory(hwml.read(array).values, array)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([[1, 2], [3]], "differ in length"),
        ({"a": [1, 2], "b": [3]}, "equally long"),
        (np.ones((2, 3, 4)), "2×3×4"),
        (np.ones((2, 2), complex), "complex"),
        (pd.DataFrame({"z": [1j]}), "complex"),
        ([], "empty"),
        (pd.DataFrame(), "empty"),
        (3.5, "type float is not a table"),
    ],
)
def test_refusals(source, message):
    with pytest.raises(hwml.InputError, match=message):
        hwml.read(source)
