"""Transition matrices, and points for the Gibbs sampler."""

import numpy as np

from hwml.data.synthetic import Generated, Sample


def two_classes(rng: np.random.Generator) -> Generated:
    tenths = np.array([[3, 0, 7, 0], [0, 4, 0, 6], [4, 0, 6, 0], [0, 7, 0, 3]])
    stationary = np.array([[4 / 11, 0, 7 / 11, 0], [0, 7 / 13, 0, 6 / 13]])
    return Generated(tenths / 10, {"stationary": stationary}, ("a", "b", "c", "d"))


def switching(rng: np.random.Generator) -> Generated:
    return Generated(1 - np.eye(2), {"stationary": np.full((1, 2), 0.5)}, ("off", "on"))


def three_groups(rng: np.random.Generator) -> Generated:
    centres, labels = np.array([[-4.0, 0.0], [4.0, 0.0], [0.0, 7.0]]), np.repeat(np.arange(3), 30)
    points = centres[labels] + rng.standard_normal((90, 2))
    return Generated(points, {"centers": centres, "labels": labels}, ("x", "y"))


SAMPLES = {
    "two-classes": Sample("two-classes.csv", "A chain with two closed classes.", two_classes),
    "switching": Sample("switching.csv", "A chain that always switches state.", switching),
    "three-groups": Sample("three-groups.csv", "30 points about each of 3 centres.", three_groups),
}
