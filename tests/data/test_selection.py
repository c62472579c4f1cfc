"""Choosing columns and rows, and labels from a column or a file."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hwml
from hwml.data.readers import read_sheet
from hwml.data.selection import as_fitted


@pytest.fixture
def path():
    Path("x.csv").write_text(
        "id,A1,A2,kind,ok,B1\n1,1,2,u,TRUE,3\n2,4,,v,false,6\n3,7,8,u,True,9\n"
    )
    return "x.csv"


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ({}, "A1 A2 B1"),
        ({"columns": "2-3"}, "A1 A2"),
        ({"columns": "b1,A1:A2"}, "B1 A1 A2"),
        ({"columns": "1,6"}, "id B1"),
        ({"drop": "A2"}, "A1 B1"),
        ({"labels": "B1"}, "A1 A2"),
    ],
)
def test_columns(path, options, columns):
    assert hwml.read(path, **options).columns == tuple(columns.split())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": "knid"}, "Did you mean 'kind'"),
        ({"columns": "3-2"}, "runs backwards"),
        ({"columns": "kind"}, "'kind' holds words"),
        ({"variable": "X"}, "no variable 'X'"),
        ({"labels": [1, 2]}, "each of the 3 rows"),
    ],
)
def test_refusals(path, options, message):
    with pytest.raises(hwml.InputError, match=message):
        hwml.read(path, **options)


def test_true_and_false_are_numbers_when_asked_for_or_alone(path):
    assert_array_equal(hwml.read(path, columns="ok,B1"), [[1, 3], [0, 6], [1, 9]])
    assert_array_equal(hwml.read(path, drop="A1,A2,B1"), [[1], [0], [1]])


def test_incomplete_rows(path):
    table = hwml.read(path, missing="drop", labels="kind")
    assert (table.row_names.tolist(), table.labels.tolist()) == (["1", "3"], ["u", "u"])
    with pytest.raises(hwml.InputError, match=r"line 3, column 'A2' is missing.*--missing drop"):
        hwml.run("reduce", path)


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("u\nv\nu\n", "uvu"),
        ("kind\nu\nv\nu\n", "uvu"),
        ("class\n2\n1\n2\n", "212"),
        ("2\n1\n\n2\n", "212"),
        ("2 1 2\n", "212"),
        ("id,kind\n1,u\n2,v\n3,u\n", "uvu"),
    ],
)
def test_a_file_of_labels(path, content, labels):
    Path("labels").write_text(content)
    assert hwml.read(path, labels=Path("labels")).labels.tolist() == list(labels)


def test_labels_pass_over_empty_rows():
    table = hwml.read([[1, 2], [None, None], [3, 4]], labels=["u", "v"])
    assert table.labels.tolist() == ["u", "v"]


def test_one_line_is_one_row_for_a_model_of_that_width():
    fitted = hwml.read(np.eye(3)).layout
    assert as_fitted(read_sheet([1, 2, 3]), fitted).numbers.tolist() == [[1, 2, 3]]
    assert as_fitted(read_sheet([1, 2]), fitted).numbers.shape == (2, 1)
