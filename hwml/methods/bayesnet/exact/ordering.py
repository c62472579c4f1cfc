"""Choosing the order in which to sum variables out: greedily, as the best is NP-hard to find."""

from collections.abc import Callable, Iterable, Sequence
from heapq import heapify, heappop, heappush
from math import inf, prod
from random import Random

MOST_IN_CLIQUE = 47  # Variables of two states or more; a table over more would pass a petabyte.
CELLS_PER_TRY = 30_000  # Cells that are multiplied in the time it takes to order one variable.
MOST_TRIES = 16

Graph = dict[int, set[int]]
Score = Callable[[Graph, int], float]


def elimination_order(
    scopes: Iterable[Sequence[int]], sizes: Sequence[int], uses: float = 1
) -> list[int] | None:
    """The cheapest of some greedy orders, or None if each meets a clique that is too large.

    The search goes on only while it costs less than the `uses` of the best order so far.
    """
    moral: Graph = {}
    for scope in scopes:
        for v in scope:
            moral.setdefault(v, set()).update(scope)
    for v, around in moral.items():
        around.discard(v)
    cells, order = _eliminate(moral, sizes, _by_cells(sizes), looks_at_fill=False)
    for attempt in range(MOST_TRIES):
        if cells * uses < CELLS_PER_TRY * len(moral) * (attempt + 1) ** 2 / 8:
            break
        if order is None and attempt == 2:
            break
        other = _eliminate(moral, sizes, _by_fill(sizes, attempt), looks_at_fill=True)
        if other[0] < cells:
            cells, order = other
    return order


def _eliminate(
    moral: Graph, sizes: Sequence[int], score: Score, *, looks_at_fill: bool
) -> tuple[float, list[int] | None]:
    """The cliques' total cells, and the order. Removing a variable joins all its neighbours."""
    graph = {v: set(around) for v, around in moral.items()}
    scores = {v: score(graph, v) for v in graph}
    heap = [(value, v) for v, value in scores.items()]
    heapify(heap)
    cells, order = 0, []
    while graph:
        value, v = heappop(heap)
        if v not in graph or scores[v] != value:
            continue
        if value == inf:
            return inf, None
        around = graph.pop(v)
        order.append(v)
        cells += sizes[v] * prod([sizes[u] for u in around])
        changed = set(around)
        for u in around:
            own = graph[u]
            if looks_at_fill:  # A new edge is one less to fill for whatever touches both its ends.
                changed.update(*[own & graph[w] for w in around - own if w < u])
            own |= around
            own.discard(u)
            own.discard(v)
        changed.discard(v)
        for u in changed:
            scores[u] = value = score(graph, u)
            heappush(heap, (value, u))
    return cells, order


def _by_cells(sizes: Sequence[int]) -> Score:
    """The cells of the message that a variable's removal would make."""

    def score(graph: Graph, v: int) -> float:
        return prod([sizes[u] for u in graph[v]]) if len(graph[v]) < MOST_IN_CLIQUE else inf

    return score


def _by_fill(sizes: Sequence[int], attempt: int) -> Score:
    """The edges that it would add; in odd attempts weighted by their ends' sizes.

    After the first two attempts the scores are jittered, with a fixed seed.
    """
    random, size = Random(attempt).random, sizes.__getitem__
    jitter = 0.5 if attempt > 1 else 0.0

    def score(graph: Graph, v: int) -> float:
        around = graph[v]
        if len(around) >= MOST_IN_CLIQUE:
            return inf
        if attempt % 2:
            fill = sum([size(u) * (sum(map(size, around - graph[u])) - size(u)) for u in around])
        else:
            fill = sum([len(around - graph[u]) for u in around]) - len(around)
        return fill * (1 + jitter * random()) + len(around) / MOST_IN_CLIQUE

    return score
