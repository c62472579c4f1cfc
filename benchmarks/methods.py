"""Every method with its defaults: the whole command on a text file, beside `hwml.run` on that file.

The command also saves the run, draws its plots and exports CSV. These shapes are not the ones that
the other modules race, and the point is how each time grows from one size to the next.
"""

from functools import partial
from shutil import copytree

import numpy as np
import polars as pl

import hwml
from benchmarks.bayesnet import drawn
from benchmarks.harness import HWML, Race, process

ROWS, PAIRED_ROWS = 30_000, 1_500  # The second is for methods that compare rows in pairs.
DENSITY = """
def log_density(p, table):
    residuals = table[:, 0] - table[:, 1:] @ p
    return -residuals @ residuals / 2
"""


def race(folder, command, source, method, **options):
    size = ""
    if isinstance(source, np.ndarray):
        pl.DataFrame(source).write_csv(folder / "x.csv", float_precision=6)
        source, size = folder / "x.csv", ", {}×{}".format(*source.shape)
    flags = [f"--{key}={value}" for key, value in (options | {"method": method}).items()]
    line = [HWML, command, *filter(None, [source]), *flags, "--export=csv", "--out", folder / "run"]

    def in_python():
        hwml.run(command, source, method=method, **options)

    def whole():
        process(*line)

    return Race(f"`{command} {method}`{size}", whole, {"`hwml.run`": in_python}, None, False)


def subspace(rng, n):
    return rng.standard_normal((n, 4)) @ rng.standard_normal((4, 23)) + rng.normal(0, 0.3, (n, 23))


def groups(rng, n, centres):
    return centres[rng.choice(5, n, p=[0.4, 0.25, 0.2, 0.1, 0.05])]


def blobs(rng, n, width=11):
    return groups(rng, n, rng.normal(0, 4, (5, width))) + rng.standard_normal((n, width))


def reduce(rng, scale, folder):
    rows, run = subspace(rng, int(ROWS * scale)), partial(race, folder, "reduce")
    for method in ("pca", "buggy-pca", "normalized-pca", "asi", "fa", "ppca", "autoencoder"):
        yield run(rows, method)
    yield run(rows, "random-projection", dims=4)
    for method in ("l1-pca", "mds", "isomap"):
        yield run(rows[: int(PAIRED_ROWS * scale)], method, dims=4)


def cluster(rng, scale, folder):
    n, run = int(ROWS * scale), partial(race, folder, "cluster")
    for method in ("kmeans", "gmm"):
        yield run(blobs(rng, n), method)
    for method in ("kmedoids", "spectral", "meanshift"):
        yield run(blobs(rng, int(PAIRED_ROWS * scale)), method)
    yield run(rng.binomial(1, groups(rng, n, rng.beta(0.5, 0.5, (5, 23)))), "bernoulli")
    yield run(rng.poisson(groups(rng, n, rng.gamma(2, 4, (5, 11)))), "poisson")


def signals(rng, scale, folder):
    n = int(ROWS * scale)
    for method in ("fastica", "picard"):
        yield race(folder, "ica", rng.laplace(size=(n, 7)) @ rng.standard_normal((7, 7)), method)
    states = np.cumsum(rng.random(n) < 0.05) % 3
    series = rng.normal(0, 3, (3, 2))[states] + rng.standard_normal((n, 2))
    yield race(folder, "hmm", series, "fit")
    model = (folder / "run" / "model.yaml").rename(folder / "model.yaml")
    yield race(folder, "hmm", series, "decode", model=model)
    yield race(folder, "hmm", None, "sample", model=model, samples=n)


def networks(rng, scale, folder):
    n, run = int(ROWS * scale), partial(race, folder, "bayesnet")
    network = drawn(rng, folder, int(100 * scale), 6, 3, 3)
    yield run(network, "query", given="v9=s0")
    yield run(network, "independence", between="v1,v8", given="v4")
    yield run(network, "describe")
    network = drawn(rng, folder, 23, 6, 3, 3)
    yield run(network, "sample", samples=n)
    yield run(network, "fit", data=(folder / "run" / "samples.csv").rename(folder / "cases.csv"))
    inputs = rng.standard_normal((n, 11))
    target = np.sin(inputs[:, 0]) + inputs[:, 1] * inputs[:, 2] + rng.normal(0, 0.1, n)
    yield race(folder, "mlp", np.column_stack([inputs, target]), "regress")
    yield race(folder, "mlp", np.column_stack([inputs, target > 0]), "classify")


def chains(rng, scale, folder):
    n, run = int(PAIRED_ROWS * scale), partial(race, folder, "mcmc")
    (folder / "model.py").write_text(DENSITY)
    for method in ("mh", "tempering"):
        density = f"{folder / 'model.py'}:log_density"
        yield run(rng.standard_normal((n, 3)), method, density=density, names="a,b")
    yield run(blobs(rng, n, 2), "gibbs", k=5)
    yield run(rng.standard_normal((int(ROWS * scale), 7)), "diagnose")
    states = int(100 * scale**0.5)
    np.save(folder / "chain.npy", rng.dirichlet(np.ones(states), states))
    yield run(folder / "chain.npy", "chain")


def fit(rng, scale, folder):
    n, run = int(ROWS * scale), partial(race, folder, "fit")
    yield run(subspace(rng, n), "normal")
    for method in ("bernoulli", "bernoulli-evidence"):
        yield run(rng.binomial(1, 0.3, (n, 23)), method)
    yield run(rng.binomial(12, 0.3, (n, 3)), "binomial", trials=12)
    yield run(rng.multinomial(9, [0.5, 0.3, 0.2], n), "multinomial")
    for method in ("poisson", "poisson-exponential", "negative-binomial"):
        yield run(rng.negative_binomial(3, 0.4, (n, 1)), method)
    for method in ("beta", "gamma"):
        yield run(rng.beta(3, 5, (n, 3)), method)
    yield run(rng.dirichlet([3, 4, 5], n), "dirichlet")


def report(rng, scale, folder):
    result = hwml.run("cluster", blobs(rng, ROWS), k=5)
    result.save(folder / "0")
    for copy in range(1, count := int(30 * scale)):
        copytree(folder / "0", folder / str(copy))

    def whole():
        (folder / "report.html").unlink(missing_ok=True)
        process(HWML, "report", folder)

    yield Race(f"`report` of {count} runs", whole, {}, None, False)


RACES = [reduce, cluster, signals, networks, chains, fit, report]
