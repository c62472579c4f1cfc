"""Sequences whose hidden state changes now and then."""

import numpy as np

from hwml.core.types import Indices, Matrix
from hwml.data.synthetic import Generated, Sample


def striker(rng: np.random.Generator) -> Generated:
    goals = np.array([0, 0, 1, 0, 2, 3, 1, 3, 0, 0, 0, 2], float)
    return Generated(goals[:, None], {"games": len(goals)}, ("goals",))


def regimes(rng: np.random.Generator) -> Generated:
    transitions = np.array([[0.95, 0.04, 0.01], [0.04, 0.92, 0.04], [0.02, 0.08, 0.90]])
    means, sds = np.array([10.0, 14.0, 20.0]), np.array([1.0, 1.5, 2.5])
    path = _path(transitions, 500, rng)
    table = np.column_stack([np.arange(1, 501), rng.normal(means[path], sds[path]).round(3)])
    truth = {"path": path, "transitions": transitions, "means": means, "sds": sds}
    return Generated(table, truth, ("day", "level"))


def tracks(rng: np.random.Generator) -> Generated:
    transitions = np.array([[0.9, 0.1], [0.15, 0.85]])
    shape, rate = np.array([2.0, 6.0]), np.array([0.1, 0.04])
    turn, concentration = np.array([np.pi, 0.0]), np.array([0.5, 4.0])
    path = np.concatenate([_path(transitions, 150, rng) for _ in range(4)])
    animal, hour = np.divmod(np.arange(len(path)), 150)
    step = rng.gamma(shape[path], 1 / rate[path]).round(3)
    angle = rng.vonmises(turn[path], concentration[path]).round(3)
    truth = {"path": path, "transitions": transitions, "shape": shape, "rate": rate}
    truth |= {"mean": turn, "concentration": concentration}
    table = np.column_stack([animal + 1, hour, step, angle])
    return Generated(table, truth, ("animal", "hour", "step", "angle"))


def _path(transitions: Matrix, steps: int, rng: np.random.Generator) -> Indices:
    path = [int(rng.integers(len(transitions)))]
    while len(path) < steps:
        path.append(rng.choice(len(transitions), p=transitions[path[-1]]))
    return np.array(path)


SAMPLES = {
    "striker": Sample("striker.txt", "An example: made-up goals in 12 games.", striker),
    "regimes": Sample("regimes.csv", "A daily level that moves between three regimes.", regimes),
    "tracks": Sample("tracks.csv", "Four animals' steps and turns, in two behaviours.", tracks),
}
