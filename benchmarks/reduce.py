"""Factor analysis with diagonal noise, L1 PCA and Isomap."""

import json
import sys
from dataclasses import replace

import numpy as np

import hwml
from benchmarks.harness import HWML, Race, process

ISOMAP_SCRIPT = """
import sys
import numpy as np
from sklearn.manifold import Isomap

scores = Isomap(n_neighbors=10, n_components=2).fit_transform(np.load(sys.argv[1]))
np.save("peer.npy", scores)
print(scores.var(axis=0, ddof=1).sum())
"""


def at_scale(scale, race):
    """A race whose peer would take minutes at the large size, where hwml runs alone."""
    return race if scale <= 1 else replace(race, peers={}, target=None)


def factor_race(rng, n, width, dims, target):
    """The objective is the log-likelihood. hwml also rotates, and tests the fit."""
    from sklearn.decomposition import FactorAnalysis

    data = rng.standard_normal((n, dims)) @ rng.standard_normal((dims, width))
    data += rng.standard_normal((n, width)) * rng.uniform(0.5, 3, width)

    def ours():
        result = hwml.run("reduce", data, method="fa", dims=dims, noise="diagonal")
        return result.metrics["log_likelihood"]

    def peer():
        model = FactorAnalysis(dims)
        model.fit_transform(data)
        return model.loglike_[-1]

    return Race(f"Diagonal FA {n}×{width}, d {dims}", ours, {"scikit-learn": peer}, target)


def factors_tall(rng, scale, folder):
    return at_scale(scale, factor_race(rng, int(100_000 * scale), 200, 20, 30))


def factors_other_shapes(rng, scale, folder):
    yield factor_race(rng, int(5000 * scale), 30, 5, 2)
    yield factor_race(rng, 500, int(3000 * scale), 10, 2)


def l1_race(rng, n, width, dims):
    """The objective is the mean absolute error of a row."""
    import cvxpy as cp

    data = rng.standard_normal((n, dims)) @ rng.normal(0, dims**-0.5, (dims, width))
    data += rng.laplace(0, 0.15, data.shape)

    def ours():
        return hwml.run("reduce", data, method="l1-pca", dims=dims).metrics["objective"]

    def best(design, targets):
        weights = cp.Variable((design.shape[1], targets.shape[1]))
        cp.Problem(cp.Minimize(cp.sum(cp.abs(targets - design @ weights)))).solve()
        return weights.value

    def peer():
        mean = data.mean(axis=0)
        basis = np.linalg.svd(data - mean, full_matrices=False).Vh[:dims]
        for _ in range(3):
            scores = best(basis.T, (data - mean).T).T
            both = best(np.column_stack([scores, np.ones(n)]), data)
            basis, mean = both[:-1], both[-1]
        return np.abs(data - mean - scores @ basis).sum() / n

    return Race(f"L1 PCA {n}×{width}, d {dims}", ours, {"CVXPY, 3 alternations": peer}, 20)


def l1_pca(rng, scale, folder):
    yield at_scale(scale, l1_race(rng, max(int(200 * scale), 40), 50, 10))
    yield at_scale(scale, l1_race(rng, int(1000 * scale), 12, 3))


def rolled_sheet(rng, n):
    angle = rng.uniform(1.5 * np.pi, 4.5 * np.pi, n)
    return np.column_stack([angle * np.cos(angle), rng.uniform(0, 21, n), angle * np.sin(angle)])


def isomap_race(label, data, dims):
    """The objective is the variance of the scores."""
    from sklearn.manifold import Isomap

    def ours():
        result = hwml.run("reduce", data, method="isomap", dims=dims, neighbors=10)
        return sum(result.metrics["explained_variance"])

    def peer():
        scores = Isomap(n_neighbors=10, n_components=dims, n_jobs=-1).fit_transform(data)
        return scores.var(axis=0, ddof=1).sum()

    return Race(f"Isomap {len(data)}×{data.shape[1]}, {label}", ours, {"scikit-learn": peer})


def isomap(rng, scale, folder):
    n = int(4000 * np.sqrt(scale))
    yield isomap_race("a rolled sheet", rolled_sheet(rng, n), 2)
    curved = np.sin(rng.uniform(-1, 1, (n // 2, 5)) @ rng.standard_normal((5, 64)))
    yield isomap_race("five curved dimensions", curved, 5)


def whole_process(rng, scale, folder):
    n = int(4000 * np.sqrt(scale))
    np.save(folder / "roll.npy", rolled_sheet(rng, n))

    def ours():
        flags = "--method", "isomap", "--dims", 2, "--no-plots", "--json"
        printed = process(HWML, "reduce", "roll.npy", *flags, cwd=folder)
        return sum(json.loads(printed)["explained_variance"])

    def script():
        return float(process(sys.executable, "-c", ISOMAP_SCRIPT, "roll.npy", cwd=folder))

    label = f"Isomap {n}×3, whole process"
    return at_scale(scale, Race(label, ours, {"scikit-learn script": script}))


RACES = [factors_tall, factors_other_shapes, l1_pca, isomap, whole_process]
