from pathlib import Path

import numpy as np
import pytest
from scipy.io import loadmat

from hwml.data.readers import read_sheet
from hwml.data.synthetic import samples
from tests.support import ROOT, cli


@pytest.mark.parametrize("name", samples())
def test_each_committed_sample_is_what_its_generator_makes_and_says_so(name):
    file = Path(samples()[name].file)
    assert cli("generate", name, file).status == 0
    made, committed = read_sheet(file), read_sheet(ROOT / "data" / file)
    assert committed.origin.sample
    np.testing.assert_allclose(committed.numbers, made.numbers, rtol=1e-8, atol=1e-10)
    truth = file if file.suffix == ".mat" else file.with_suffix(".truth.mat")
    assert loadmat(ROOT / "data" / truth)["truth"].dtype.names


def test_generate_and_init_keep_the_users_files():
    Path("data").mkdir()
    Path("data/data2D.mat").write_text("mine")
    assert cli("generate", "line", "data/data2D.mat").status == 2
    assert cli("init").status == 0
    assert Path("data/data2D.mat").read_text() == "mine"
    for folder in ("configs", "data"):
        assert {p.name for p in Path(folder).rglob("*")} == {
            p.name for p in (ROOT / folder).rglob("*")
        }
