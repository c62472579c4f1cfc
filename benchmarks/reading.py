"""Reading files, beside the bare call of the library that parses them; and rows left on disk."""

import h5py
import numpy as np
import polars as pl
from scipy.io import loadmat, savemat

import hwml
from benchmarks.harness import Race
from hwml.core.blocks import over_rows
from hwml.data.readers import on_disk


def reading(path, **options):
    return lambda: float(np.nansum(hwml.read(path, **options).values[-1:]))


def last_row(read):
    return lambda: float(np.nansum(read()[-1]))


def text(rng, scale, folder):
    n = int(200_000 * scale)
    frame = pl.DataFrame(rng.standard_normal((n, 50)).round(6))
    path = folder / "plain.csv"
    frame.write_csv(path)
    polars = last_row(lambda: pl.read_csv(path).to_numpy())
    yield Race(f"CSV {n}×50", reading(path), {"Polars": polars}, 1 / 1.3)

    gaps = pl.DataFrame(np.where(rng.random((n, 20)) < 0.02, np.nan, rng.random((n, 20))))
    kinds = pl.Series("kind", rng.choice(["oak", "elm", "ash"], n))
    gaps.fill_nan(None).with_columns(kinds).write_csv(path, null_value="NA")
    polars = last_row(lambda: pl.read_csv(path, null_values="NA").drop("kind").to_numpy())
    yield Race(f"CSV {n}×21 with words and gaps", reading(path), {"Polars": polars}, 1 / 1.3)

    np.savetxt(path, frame.to_numpy()[: n // 4], "%12.6f")
    loadtxt = last_row(lambda: np.loadtxt(path))
    yield Race(f"Aligned text {n // 4}×50", reading(path), {"numpy.loadtxt": loadtxt}, None)


def matlab(rng, scale, folder):
    path, n = folder / "x.mat", int(20_000 * scale)
    for label, compressed in (("version 6", False), ("version 7", True)):
        savemat(path, {"X": rng.standard_normal((n, 200))}, do_compression=compressed)
        scipy = last_row(lambda: loadmat(path)["X"])
        yield Race(f".mat {label}, {n}×200", reading(path), {"scipy.io": scipy}, 1 / 1.2)


def left_on_disk(rng, scale, folder):
    """One pass that makes the scatter matrix, over a file in the page cache and over an array."""
    data = rng.standard_normal((int(max(200_000 * scale, on_disk.MOST_IN_MEMORY / 1500)), 200))

    def scatter(rows):
        return lambda: float(np.trace(over_rows(rows, lambda block: (b := block - 1).T @ b)))

    def write_chunks(path):
        with h5py.File(path, "w") as file:
            file.create_dataset("X", data=data, chunks=True)

    for label, name, write in (
        ("row by row", "x.npy", lambda path: np.save(path, data)),
        ("column by column", "x.npy", lambda path: np.save(path, np.asfortranarray(data))),
        ("in chunks", "x.h5", write_chunks),
    ):
        write(folder / name)
        ours, job = scatter(hwml.read(folder / name).values), f"A pass over {len(data)}×200"
        yield Race(f"{job} on disk, {label}", ours, {"in memory": scatter(data)}, 1 / 1.5)
        (folder / name).unlink()


RACES = [text, matlab, left_on_disk]
