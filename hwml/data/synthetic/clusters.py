"""Points in clusters."""

import numpy as np

from hwml.core.types import Indices, Matrix
from hwml.data.synthetic import Generated, Sample

WEIGHTS = np.array([0.3, 0.25, 0.2, 0.15, 0.1])
MEANS = np.array([[-4.0, 0.5], [0.0, 2.5], [0.5, -2.0], [4.5, 1.0], [5.0, -2.5]])
FACTORS = np.array(  # Of the covariances: each is factor @ factor.T.
    [
        [[0.7, 0.0], [0.6, 1.0]],
        [[1.2, 0.0], [0.0, 0.4]],
        [[0.9, 0.0], [-0.5, 0.5]],
        [[0.5, 0.0], [0.1, 0.9]],
        [[0.6, 0.0], [0.2, 0.35]],
    ]
)


def _five_gaussians(rng: np.random.Generator) -> tuple[Matrix, Indices]:
    labels = rng.choice(len(WEIGHTS), 2000, p=WEIGHTS)
    noise = np.einsum("nij,nj->ni", FACTORS[labels], rng.standard_normal((len(labels), 2)))
    return MEANS[labels] + noise, labels


def mixture_in_the_plane(rng: np.random.Generator) -> Generated:
    points, labels = _five_gaussians(rng)
    truth = {"weights": WEIGHTS, "means": MEANS, "covariances": FACTORS @ FACTORS.mT}
    return Generated(np.column_stack([points.round(4), labels]), truth, ("x", "y", "component"))


def mixture_in_64(rng: np.random.Generator) -> Generated:
    """The same points as in the plane, since they are drawn first."""
    points, labels = _five_gaussians(rng)
    basis, noise = rng.standard_normal((64, 2)), 1.0
    values = basis @ points.T + noise * rng.standard_normal((64, len(points)))
    truth = {"points": points, "labels": labels, "basis": basis, "noise_sd": noise}
    # Rounded far below the noise, to binary fractions that compress well.
    return Generated(np.round(values * 64) / 64, truth)


def blobs(rng: np.random.Generator) -> Generated:
    centres = np.array([[0.0, 0.0], [8.0, 1.0], [3.0, 7.5], [11.0, 8.5]])
    labels = np.repeat(np.arange(4), [140, 120, 80, 60])
    points = centres[labels] + rng.standard_normal((len(labels), 2))
    angles, radii = rng.uniform(0, 2 * np.pi, 12), rng.uniform(12, 18, (12, 1))
    outliers = centres.mean(axis=0) + radii * np.column_stack([np.cos(angles), np.sin(angles)])
    truth = {"centres": centres, "labels": np.append(labels, np.full(len(outliers), -1))}
    return Generated(np.vstack([points, outliers]).round(4), truth, ("x", "y"))


def rings(rng: np.random.Generator) -> Generated:
    labels = np.repeat(np.arange(2), [200, 400])
    angles, radii = rng.uniform(0, 2 * np.pi, len(labels)), rng.normal(1 + 2 * labels, 0.15)
    points = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    return Generated(points.round(4), {"labels": labels}, ("x", "y"))


SAMPLES = {
    "mixture-64": Sample(
        "synthData.mat",
        "64 × 2000: a column for each point of five Gaussians, mapped to 64-D, plus noise.",
        mixture_in_64,
        variable="data",
    ),
    "mixture-2": Sample(
        "synthData2D.csv", "The 2000 points of mixture-64 before the map.", mixture_in_the_plane
    ),
    "blobs": Sample("blobs.csv", "400 points in four round clusters, and 12 outliers.", blobs),
    "rings": Sample("rings.csv", "600 points on two rings about one centre.", rings),
}
