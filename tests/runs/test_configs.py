"""Configs mean what their author meant, and a bad one is refused before any work."""

import json
from pathlib import Path

import pytest

from tests.support import cli

BASE = "command: reduce\ninput: data2D.mat\nno_plots: true\n"


def config(text, name="c.yaml"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


def metrics(folder):
    return json.loads(Path(folder, "metrics.json").read_text())


def model(folder):
    return json.loads(Path(folder, "run.json").read_text())["model"]


def test_a_flag_beats_the_config_which_beats_the_default():
    name = config(BASE + "method: fa\ndims: 1\nmax-iter: 010\ntol: 1e-3\ncolumns: 1:2\n")
    assert cli("reduce", "--config", name, "--tol", "0.5", "--out", "results/c").status == 0
    options = model("results/c")
    assert (options["max_iter"], options["tol"], options["seed"]) == (10, 0.5, 0)
    assert options["columns"] == ["1:2"]


def test_a_flag_replaces_a_swept_option_and_a_swept_flag_a_fixed_one():
    name = config(BASE + "seed: 3\nsweep: {dims: [1, 2]}\n")
    found = cli("reduce", "--config", name, "--dims", 1, "--sweep", "seed=4,5", "--json").metrics
    assert [trial["options"] for trial in found["trials"]] == [{"seed": 4}, {"seed": 5}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dimz: 1", "line 4: dimz is not an option. Did you mean 'dims'?"),
        ("dims: 0", "line 4: dims: '0' is not allowed"),
        ("dims: 1\ndims: 2", "line 5: 'dims' is already given on line 4"),
        ("method: pcaa", "line 4: method: 'reduce' has no method 'pcaa'. Did you mean 'pca'?"),
        ("max_iter: 3", "line 4: max_iter is not an option of pca"),
        ("sweep:\n  dims: [1, many]", "line 5: dims: 'many' is not allowed"),
        ("sweep: [1, 2]", "line 4: sweep must list values by option"),
        ("sweep: {dims: []}", "list the values"),
        ("dims: 1\nsweep: {dims: [1, 2]}", "given twice"),
        ("sweep: {dims: [1]}\nselect: lowest", "line 5: select"),
        ("select: min:dims", "nothing is swept"),
        ("steps:\n  a: {dims: 1}\n  b: {input: gone.mat}", "line 6: input: There is no file gone"),
        ("steps:\n  ../up: {dims: 1}", "line 5: '../up' cannot name a step's folder"),
        ("restarts_: 2\nsteps:\n  a: {dims: 1}", "line 4: restarts_ is not an option of any step"),
        ("steps:\n  a: {command: compare, runs: [b, c]}", "there is no run b"),
        ("dims: [1", "is not valid YAML"),
    ],
)
def test_a_bad_config_is_refused_before_any_work(text, message):
    ended = cli("run", config(BASE + "dims: 1\n", "good.yaml"), config(BASE + text))
    assert ended.status == 2
    assert message in ended.err
    assert len(ended.err.splitlines()) == 1
    assert not Path("results").exists()


def test_steps_share_what_they_can_take_and_each_makes_a_step_of_every_value():
    steps = "steps:\n  fit:\n    each: {method: [pca, fa]}\n"
    steps += "  both: {command: compare, runs: [fit-pca, fit-fa]}"
    assert cli("run", config(BASE + "dims: 1\nmax_iter: 7\n" + steps)).status == 0
    assert model("results/c/fit-fa")["max_iter"] == 7
    assert "max_iter" not in model("results/c/fit-pca")
    assert metrics("results/c/both")["options"]["method"] == ["pca", "fa"]


def test_a_step_that_fails_leaves_the_others_and_sets_the_status():
    ended = cli("run", config(BASE + "steps:\n  bad: {dims: 9}\n  good: {dims: 1}"))
    assert ended.status == 2
    assert "bad" in ended.err
    assert metrics("results/c/good")["dims"] == 1


def test_an_input_is_first_looked_for_beside_its_config():
    name = config("command: reduce\ninput: x.csv\ndims: 1\n", "work/c.yaml")
    Path("work/x.csv").write_text("1,2\n3,5\n4,9\n")
    Path("x.csv").write_text("1,2\n3,5\n")
    assert cli("run", name, "--json", "--no-plots").metrics["n_rows"] == 3


def test_two_configs_cannot_share_a_folder():
    ended = cli("run", config(BASE, "a/c.yaml"), config(BASE, "b/c.yaml"))
    assert ended.status == 2
    assert "Two of the configs" in ended.err


def test_a_run_repeats_byte_for_byte_after_the_project_moves(tmp_path, monkeypatch):
    Path("project").mkdir()
    monkeypatch.chdir("project")
    cli("generate", "line", "data/own.csv")
    sweep = ["--method", "pca,fa", "--sweep", "holdout=0.2,0.4", "--dims", 1, "--no-plots"]
    assert cli("reduce", "own.csv", *sweep, "--out", "first").status == 0
    monkeypatch.chdir(tmp_path)
    Path("project").rename("moved")
    assert cli("run", "moved/first/config.yaml", "--out", "second").status == 0
    assert Path("second/metrics.json").read_bytes() == Path("moved/first/metrics.json").read_bytes()
    assert str(tmp_path) not in Path("moved/first/run.json").read_text()


def test_a_flag_that_varies_a_config_leaves_its_own_result():
    name = config(BASE + "dims: 1\n")
    assert cli("run", name).status == cli("reduce", "--config", name, "--dims", 2).status == 0
    (varied,) = Path("results/runs").glob("c-*")
    assert (metrics("results/c")["dims"], metrics(varied)["dims"]) == (1, 2)


def test_a_step_that_repeats_the_command_keeps_the_shared_method():
    text = "method: asi\njobs:\nout: there\nsteps:\n  a: {command: reduce}"
    assert cli("run", config(BASE + text), "--out", "here").status == 0
    assert metrics("here/a")["method"] == "asi"


def test_a_step_is_not_up_to_date_when_one_that_it_needs_fails():
    steps = "steps:\n  a: {dims: 1}\n  b: {dims: %d}\n  c: {command: compare, runs: [a, b]}"
    assert cli("run", config(BASE + steps % 2)).status == 0
    assert "needs the step b, which failed" in cli("run", config(BASE + steps % 7)).err


def test_steps_that_a_config_no_longer_has_leave_its_report():
    cli("run", config(BASE + "each: {columns: ['1,2', '2,1']}"))
    cli("run", config(BASE + "each: {columns: ['2,1']}"))
    assert "(1 run)" in cli("report", "results").out
    assert Path("results/c/columns-1-2").exists()
    assert "holds other runs" in cli("run", config(BASE)).err


def test_a_repeat_on_changed_input_says_so():
    Path("x.csv").write_text("1,2\n3,5\n4,9\n")
    cli("reduce", "x.csv", "--no-plots", "--out", "first")
    assert cli("run", "first").err == ""
    Path("x.csv").write_text("1,2\n3,5\n4,8\n")
    assert "its content differs" in cli("run", "first").err
