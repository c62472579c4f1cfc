"""From a network and the shape of a question to junction trees, with what is irrelevant pruned."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from math import inf

import numpy as np

from hwml.methods.bayesnet.exact.junction import Tree, junction_tree
from hwml.methods.bayesnet.network import MISSING, Evidence, Network

OVERHEAD = 40_000  # Cells that are multiplied in the time it takes to compile one variable.


@dataclass(frozen=True)
class Compiled:
    """A tree whose leaves are the tables of `variables`, then one for each of the `extras`."""

    variables: list[int]
    fixed: frozenset[int]  # Known in every case, and so absent from the tree
    # Leaves that hold a variable's evidence where only some cases have it, and otherwise ones.
    extras: list[tuple[int, ...]]
    tree: Tree | None  # None where it is too wide for any machine.

    def cost(self, uses: float) -> float:
        return inf if self.tree is None else uses * self.tree.work + OVERHEAD * len(self.variables)


def compile_tree(
    network: Network,
    evidence: Evidence,
    targets: Collection[int],
    joint: Sequence[int] = (),
    uses: float = 1,
) -> Compiled:
    """The tree for these targets and for the joint distribution of `joint`, its last leaf.

    Only ancestors of the targets and the evidence matter: every other table sums to 1.
    """
    variables = sorted(network.ancestors([*targets, *joint, *evidence]))
    partly = {v for v, s in evidence.items() if isinstance(s, np.ndarray) and s.min() == MISSING}
    certain = {v for v in variables if network.sizes[v] == 1}
    fixed = frozenset(evidence.keys() - partly | certain)
    scopes = [network.families[v] for v in variables]
    scopes = [s if fixed.isdisjoint(s) else tuple(u for u in s if u not in fixed) for s in scopes]
    holders = Counter(chain.from_iterable(scopes))
    extras: list[tuple[int, ...]] = [(v,) for v, n in holders.items() if n == 1 or v in partly]
    if joint:
        extras.append(tuple(v for v in joint if v not in fixed))
    return Compiled(variables, fixed, extras, junction_tree(scopes + extras, network.sizes, uses))


def compile_marginals(
    network: Network, evidence: Evidence, targets: Sequence[int], uses: float = 1
) -> list[tuple[Compiled, list[int]]]:
    """Trees, each with the targets that it answers: one for all, unless several cost less.

    An unobserved child ties its parents together, though only its own marginal needs that. So
    in a wide network it can pay to give each of the lowest targets a tree of its own.
    """
    whole = compile_tree(network, evidence, targets, uses=uses)
    one, budget = [(whole, list(targets))], whole.cost(uses)
    waiting = set(targets)
    below = waiting - network.ancestors(evidence)
    lowest = sorted(below - network.ancestors(p for v in below for p in network.parents[v]))
    if len(lowest) < 2 or budget < len(lowest) * OVERHEAD * (len(whole.variables) - len(below) + 9):
        return one
    several = []
    for v in lowest:
        part = compile_tree(network, evidence, [v], uses=uses)
        if part.tree is None or (budget := budget - part.cost(uses)) < 0:
            return one
        several.append((part, sorted(waiting.intersection(part.variables))))
        waiting.difference_update(part.variables)
    return several
