"""Holding out, preprocessing, applying, comparing and exporting."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat, savemat
from scipy.stats import multivariate_normal

import hwml
from tests.support import cli


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    return rng.standard_normal((80, 4)) @ rng.standard_normal((4, 4)) * [1, 10, 100, 1000] + 50


@pytest.fixture
def frame(data):
    return pd.DataFrame(data, columns=list("abcd")).assign(kind=["x", "y"] * 40)


def test_heldout_rows_influence_nothing(data):
    options = {"dims": 2, "holdout": 0.25, "standardize": True, "pca": 3}
    first = hwml.run("reduce", data, **options)
    held = first.arrays["heldout"]
    second = hwml.run("reduce", np.where(held[:, None], 7 * data, data), **options)
    assert held.sum() == first.metrics["heldout_n_rows"] == 20
    np.testing.assert_array_equal(first.arrays["scores"][~held], second.arrays["scores"][~held])
    applied = first.apply(data[held])
    np.testing.assert_allclose(applied.arrays["scores"], first.arrays["scores"][held], atol=1e-12)
    error = np.mean(np.sum((applied.arrays["reconstructions"] - data[held]) ** 2, axis=1))
    assert first.metrics["heldout_reconstruction_error"] == pytest.approx(error)


def test_a_likelihood_is_in_the_inputs_own_units_after_standardising(data):
    result = hwml.run("reduce", data, method="ppca", dims=3, standardize=True)
    full = multivariate_normal(data.mean(axis=0), np.cov(data.T, bias=True))
    assert result.metrics["log_likelihood"] == pytest.approx(full.logpdf(data).sum(), rel=1e-10)


def test_apply_matches_columns_by_name(frame):
    frame.to_csv("train.csv", index=False)
    cli("reduce", "train.csv", "--columns", "a,c,d", "--dims", 2, "--no-plots", "--out", "run")
    frame[["kind", "d", "b", "a", "c"]].rename(columns=str.upper).to_csv("new.csv", index=False)
    assert cli("apply", "run", "new.csv", "--out", "applied").status == 0
    scores = pd.read_csv("applied/scores.csv").to_numpy()
    np.testing.assert_allclose(scores, hwml.load("run").arrays["scores"], atol=1e-9)
    assert list(pd.read_csv("applied/reconstructions.csv")) == ["a", "c", "d"]
    assert cli("run", "applied/config.yaml", "--json").metrics == hwml.load("applied").metrics

    frame.drop(columns="c").to_csv("short.csv", index=False)
    ended = cli("apply", "run", "short.csv")
    assert ended.status == 2
    assert "lacks 1 column that the model was fitted on: c" in ended.err


def test_apply_reads_a_file_as_the_run_read_its_own(data):
    savemat("x.mat", {"wanted": data.T, "other": data})
    result = hwml.run("reduce", "x.mat", variable="wanted", transpose=True, drop=2, dims=2)
    for rows in ("x.mat", data, data[:, [0, 2, 3]]):
        np.testing.assert_allclose(result.apply(rows).arrays["scores"], result.arrays["scores"])
    with pytest.raises(hwml.InputError, match="fitted on 3 columns"):
        result.apply(data[:, :2])


def test_as_many_new_rows_as_columns_are_not_transposed(data):
    savemat("x.mat", {"X": data.T})
    result = hwml.run("reduce", "x.mat", transpose=True, dims=2)
    np.testing.assert_allclose(result.apply(data[:4]).arrays["scores"], result.arrays["scores"][:4])


def test_labels_stay_out_of_the_fit_and_follow_dropped_rows(frame):
    frame.loc[3, "a"] = np.nan
    result = hwml.run("reduce", frame, labels="kind", missing="drop", dims=1)
    assert result.metrics["n_columns"] == 4
    assert result.arrays["row_numbers"][:4].tolist() == [1, 2, 3, 5]
    assert result.arrays["classes"][:4].tolist() == ["x", "y", "x", "x"]


def test_compare_shows_what_differs_and_aligns_signs(data):
    hwml.run("reduce", data, dims=2).save("a", no_plots=True)
    hwml.run("reduce", -data, dims=2, seed=1).save("b", no_plots=True)
    found = cli("compare", "a", "b", "--array", "scores", "--json").metrics
    assert found["options"] == {"seed": [0, 1]}
    assert found["metrics"]["dims"] == [2, 2]
    assert found["distances"][0]["distance"] < 1e-8
    assert "Did you mean 'scores'" in cli("compare", "a", "b", "--array", "score").err


def test_a_mat_export_holds_the_arrays(data):
    result = hwml.run("reduce", data, dims=4)
    result.save("run", no_plots=True, export="mat")
    exported = loadmat("run/arrays.mat")
    np.testing.assert_array_equal(exported["scores"], result.arrays["scores"])
    np.testing.assert_allclose(exported["reconstructions"], data)


@pytest.mark.parametrize("suffix", ["pdf", "svg"])
def test_plots_come_in_formats_for_papers(data, suffix):
    hwml.run("reduce", data, dims=2).save("run", plots="scores", plot_format=suffix)
    assert Path(f"run/scores.{suffix}").read_bytes()[:4] in (b"%PDF", b"<?xm")
    assert cli("report", "run").status == 0
    assert Path("run/report.html").read_text().count("<img") == 1


def test_users_text_stays_text(frame):
    names = ["<b>x</b>", "=1+1", "[red]", "$a_$"]
    frame.columns = [*names, "kind"]
    frame["kind"] = ["@cmd", "$\\bad{$"] * 40
    frame.to_csv("x.csv", index=False)
    title = "[bold]<script>\x1b[2J"
    flags = ["--labels", "kind", "--export", "csv", "--plot-format", "svg", "--title", title]
    ended = cli("reduce", "x.csv", "--columns", "4,2,1,3", "--dims", 2, *flags, "--out", "run")
    assert ended.status == 0, ended.err
    assert "[bold]<script>\\x1b[2J" in ended.out
    assert all(name in ended.out for name in names)
    with Path("run/reconstructions.csv").open() as file:
        header, first, *_ = csv.reader(file)
    assert header == ["class", "$a_$", "'=1+1", "<b>x</b>", "[red]"]
    assert first[0] == "'@cmd"
    assert "$\\bad{$" in Path("run/scores.svg").read_text()

    assert cli("report", "run").status == 0
    page, index = Path("run/report.html").read_text(), Path("run/index.md").read_text()
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "<script>" not in page + index
    assert "\\<b\\>x\\</b\\>" in index
    assert "\\$a\\_\\$" in index


def test_python_writes_nothing_until_asked(data):
    result = hwml.run("reduce", data, dims=1)
    assert set(result.figures()) >= {"spectrum", "scores"}
    assert not list(Path().iterdir())
    with pytest.raises(hwml.InputError, match=r"Result\.save"):
        hwml.run("reduce", data, out="here")
