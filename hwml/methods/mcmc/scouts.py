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
    d, log_density = len(target.names), target.log_density

    def climb(scout: tuple[Vector, Generator]) -> Walker | None:
        start, own = scout
        try:
            walker = Walker(start, log_density(start), np.eye(d))
            return approach(log_density, walker, ROUNDS * SWEEPS, own)[0]
        except InputError:  # The density need not be defined this far out.
            return None

    ways = np.array(DISTANCES)[:, None] * rng.choice([-1, 1], (len(DISTANCES), d))
    scouts = list(zip([*ways, *-ways], rng.spawn(2 * len(ways)), strict=True))
    low, high = sampled.draws.min(axis=(0, 1)), sampled.draws.max(axis=(0, 1))
    for scout in filter(None, list(target.across(climb, scouts))):
        point = bounded(scout.point, target.bounds)
        outside = (np.abs(point - (low + high) / 2) > high - low).any()
        if outside and _log_mass_ratio(scout, sampled.states) > -SLIGHT:
            return point
    return None


def _log_mass_ratio(scout: Walker, chains: Sequence[Walker]) -> float:
    """Height times volume, against the chains' own."""
    scale = best_scale(len(scout.point))
    volume = np.mean([np.linalg.slogdet(chain.factor / scale).logabsdet for chain in chains])
    wider = np.linalg.slogdet(scout.factor).logabsdet - volume
    return float(scout.height - np.mean([chain.height for chain in chains]) + min(wider, WIDER))
