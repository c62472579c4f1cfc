"""Random-walk Metropolis-Hastings (docs/theory/chains.md), and the built-in target.

One loop serves every density. Its point is an array or a number, and it is compiled for the
built-in density.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator

from hwml.core.compiled import inlined, kernel
from hwml.core.types import Array, Matrix, Vector

LogDensity: TypeAlias = Callable[[Vector], float]
"""It may overwrite its argument, as users' functions do: pass a point that is not used again."""
Ended: TypeAlias = tuple[float, int, int]  # The last height; proposals accepted, and NaN.


@dataclass(frozen=True)
class Walker:
    """A chain at a point. It proposes `point + factor @ z`, with z ~ N(0, I)."""

    point: Vector  # (d,)
    height: float  # The log density there.
    factor: Matrix  # (d, d)
    accepted: int = 0
    undefined: int = 0  # Proposals at which the density was NaN.


def advance(
    log_density: LogDensity, walker: Walker, steps: int, rng: Generator
) -> tuple[Walker, Matrix]:
    path = np.empty((steps, len(walker.point)))
    if log_density is two_modes:
        loop = _walk_two_modes.sized(5 * steps)
        ended = loop(walker.point.item(), walker.height, walker.factor.item(), rng, path[:, 0])
    else:
        ended = _walk_in_python(log_density, walker, rng, path)
    height, accepted, undefined = ended
    counts = walker.accepted + accepted, walker.undefined + undefined
    return Walker(path[-1].copy(), height, walker.factor, *counts), path


def burn_in(
    log_density: LogDensity, walker: Walker, steps: int, rng: Generator
) -> tuple[Walker, Matrix]:
    """The same walk, left out of the counts."""
    walker, path = advance(log_density, walker, steps, rng)
    return replace(walker, accepted=0, undefined=0), path


def _walk_in_python(log_density: LogDensity, walker: Walker, rng: Generator, path: Matrix) -> Ended:
    """A lone parameter walks as a number, as adding two arrays costs as much as a plain density."""
    moves = rng.standard_normal(path.shape) @ walker.factor.T
    slack = rng.standard_exponential(len(path)).tolist()
    if len(walker.point) > 1:
        return _walk(log_density, walker.point, walker.height, moves, slack, path)

    def of_number(x: float) -> float:
        point = np.empty(1)
        point[0] = x
        return log_density(point)

    start = walker.point.item()
    return _walk(of_number, start, walker.height, moves[:, 0].tolist(), slack, path[:, 0])


@inlined
def _walk(
    log_density: Callable[[Any], float],
    point: Any,
    height: float,
    moves: Array | list[float],
    slack: Vector | list[float],
    path: Array,
) -> Ended:
    """Accept each move with probability min(1, p(proposal) / p(point)), and none to a NaN.

    The slack is -log u for u uniform, which is a standard exponential.
    """
    accepted = undefined = 0
    for t, move in enumerate(moves):
        proposed = log_density(point + move)
        if height - proposed < slack[t]:
            point, height = point + move, proposed
            accepted += 1
        elif proposed != proposed:
            undefined += 1
        path[t] = point
    return height, accepted, undefined


def two_modes(point: Vector) -> float:
    """The log density of an equal mixture of N(-5, 1) and N(5, 1), up to a constant."""
    return _two_modes(point.item())


@inlined
def _two_modes(x: float) -> float:
    size = abs(x)
    nearer = -0.5 * (size - 5) * (size - 5)
    # From 4 on, the farther mode adds less than rounding error.
    return nearer if size > 4 else nearer + math.log(1 + math.exp(-10 * size))


@kernel
def _walk_two_modes(x: float, height: float, step: float, rng: Generator, path: Vector) -> Ended:
    moves = step * rng.standard_normal(len(path))
    return _walk(_two_modes, x, height, moves, rng.standard_exponential(len(path)), path)
