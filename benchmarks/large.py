"""A 4 GB file that stays on disk, and what a Dask cluster costs for each task."""

import sys
from functools import partial

import numpy as np

import hwml
from benchmarks.harness import HWML, Race, process

WIDTH, CLUSTERS, CHUNK = 32, 8, 500_000
# A child's peak starts at its parent's size, so a small process stands between them.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)
"""


def write_blobs(rng, n, path):
    centres = 2 * rng.standard_normal((CLUSTERS, WIDTH))
    rows = rng.standard_normal((n, WIDTH))
    for start in range(0, n, CHUNK):
        part = rows[start : start + CHUNK]
        part += centres[rng.integers(CLUSTERS, size=len(part))]
    np.save(path, rows)
    return rows


def past_memory(rng, scale, folder):
    if scale > 1:  # It would not fit in memory, to compare with.
        return
    path = folder / "x.npy"
    loaded = write_blobs(rng, int(15_625_000 * scale), path)
    mapped, size = np.load(path, mmap_mode="r"), f"{loaded.nbytes / 1e9:.1f} GB"
    jobs = {
        "PCA": ("reduce", {"dims": 7}, "reconstruction_error", pca_peers(mapped)),
        "k-means": ("cluster", {"k": CLUSTERS}, "inertia", kmeans_peers(mapped)),
        "GMM": ("cluster", {"method": "gmm", "k": CLUSTERS}, "log_likelihood", {}),
    }
    for name, (command, options, metric, peers) in jobs.items():
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in options.items()]
        whole = [HWML, command, path, *flags, "--out", folder / "run"]
        peak = int(process(sys.executable, "-c", PEAK, *whole))

        def run(source, command=command, options=options, metric=metric):
            return hwml.run(command, source, **options).metrics[metric]

        label = f"{name} of a {size} file (the whole command peaks at {peak} MB resident)"
        in_memory = {"hwml, in memory": partial(run, loaded)}
        yield Race(label, partial(run, path), in_memory, 1 / 1.5, traced=False)
        if peers:
            yield Race(f"{name} of a {size} file", partial(run, path), peers, 2, traced=False)


def pca_peers(mapped):
    import dask.array as da
    from dask_ml.decomposition import PCA
    from sklearn.decomposition import IncrementalPCA

    def incremental():
        model = IncrementalPCA(7)
        parts = [mapped[start : start + 50_000] for start in range(0, len(mapped), 50_000)]
        for part in parts:
            model.partial_fit(part)
        for part in parts:
            model.transform(part)

    def with_dask():
        rows = da.from_array(mapped, (CHUNK // 10, WIDTH), name=False)
        PCA(7, svd_solver="tsqr").fit(rows).transform(rows).compute()

    return {"scikit-learn, IncrementalPCA": incremental, "dask-ml": with_dask}


def kmeans_peers(mapped):
    import dask.array as da
    from dask_ml.cluster import KMeans

    def with_dask():
        rows = da.from_array(mapped, (CHUNK, WIDTH), name=False)
        KMeans(CLUSTERS, random_state=0, init_max_iter=2).fit(rows)

    return {"dask-ml": with_dask}


def cluster_costs(rng, scale, folder):
    from distributed import LocalCluster

    if scale != 1:
        return
    write_blobs(rng, 2_000_000, folder / "x.npy")
    tiny, trials = rng.standard_normal((50, 4)), {"seed": range(200)}

    def sweep(**where):
        hwml.run("reduce", tiny, dims=2, sweep=trials, **where)

    def blocks(**where):
        return hwml.run("reduce", folder / "x.npy", dims=7, **where).metrics["reconstruction_error"]

    def statistics(**where):
        return hwml.run("fit", folder / "x.npy", method="normal", **where).metrics["log_likelihood"]

    jobs = {
        "200 tiny trials": sweep,
        "PCA of a 0.5 GB file": blocks,
        "A normal fitted to a 0.5 GB file": statistics,
    }
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **local) as cluster:
        for label, job in jobs.items():
            remote = partial(job, scheduler=cluster.scheduler_address)
            yield Race(f"{label} on two Dask workers", remote, {"no cluster": job}, None, False)


RACES = [past_memory, cluster_costs]
