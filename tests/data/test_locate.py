from pathlib import Path

import pytest

from hwml import InputError
from hwml.data.locate import locate, split_part


def test_a_name_is_looked_for_as_given_then_in_hwml_data_then_in_data(monkeypatch):
    monkeypatch.setenv("HWML_DATA", "elsewhere")
    with pytest.raises(
        InputError, match=r"There is no file x\.csv \(looked in \./, elsewhere/, data/"
    ):
        locate("x.csv")
    for folder in ("data", "elsewhere", "."):
        Path(folder).mkdir(exist_ok=True)
        Path(folder, "x.csv").touch()
        assert locate("x.csv") == Path(folder, "x.csv")
    with pytest.raises(InputError, match="is a folder"):
        locate("elsewhere")


def test_a_part_follows_a_files_name():
    assert split_part("x.mat:truth.basis") == ("x.mat", "truth.basis")
    assert split_part("A1:O5") == ("A1:O5", None)
    assert split_part("C:\\x.mat") == ("C:\\x.mat", None)
