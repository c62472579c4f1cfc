"""Looking for a mode that every chain missed, which no diagnostic of the draws can see.

Four chains fall into the same one of two modes about one time in eight. A scout only climbs, so
it costs a small part of a chain, and can start much further out.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from hwml.core.types import Vector
from hwml.errors import InputError
from hwml.methods.mcmc.bounds import bounded
from hwml.methods.mcmc.metropolis import Walker
from hwml.methods.mcmc.sampling import Sampled
from hwml.methods.mcmc.target import Target
from hwml.methods.mcmc.tuning import SWEEPS, approach, best_scale

DISTANCES = (2.0, 6.0, 20.0, 60.0)  # From 0, in free numbers; two opposite scouts at each.
ROUNDS = 6
SLIGHT = 5.0  # A mode with a log mass this far below the sampled one's does not matter.
WIDER = 3.0  # The most that width adds to a log mass, as a plateau is no mode.


def missed_mode(target: Target, sampled: Sampled[Walker], rng: Generator) -> Vector | None:
    """A point well outside the draws, around which there seems to be as much mass."""
    low, high = sampled.draws.min(axis=(0, 1)), sampled.draws.max(axis=(0, 1))
    for mode in rival_modes(target, sampled.states, best_scale(len(low)), rng):
        point = bounded(mode, target.bounds)
        if (np.abs(point - (low + high) / 2) > high - low).any():
            return point
    return None


def rival_modes(
    target: Target, chains: Sequence[Walker], scale: float, rng: Generator
) -> list[Vector]:
    """Where scouts found as much mass as surrounds `chains`, whose steps are `scale` sds long."""
    d, log_density = len(target.names), target.log_density

    def climb(scout: tuple[Vector, Generator]) -> Walker | None:
        start, own = scout
        try:
            walker = Walker(start, log_density(start.copy()), np.eye(d))
            return approach(log_density, walker, ROUNDS * SWEEPS, own)[0]
        except InputError:  # The density need not be defined this far out.
            return None

    ways = np.array(DISTANCES)[:, None] * rng.choice([-1, 1], (len(DISTANCES), d))
    scouts = list(zip([*ways, *-ways], rng.spawn(2 * len(ways)), strict=True))
    ended = filter(None, list(target.across(climb, scouts)))
    return [scout.point for scout in ended if _log_mass_ratio(scout, chains, scale) > -SLIGHT]


def _log_mass_ratio(scout: Walker, chains: Sequence[Walker], scale: float) -> float:
    """Height times volume, against the chains' own."""
    volume = np.mean([np.linalg.slogdet(chain.factor / scale).logabsdet for chain in chains])
    wider = np.linalg.slogdet(scout.factor).logabsdet - volume
    return float(scout.height - np.mean([chain.height for chain in chains]) + min(wider, WIDER))
