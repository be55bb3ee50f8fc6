"""Models of undirected random graphs. Each gives a symmetric logical matrix."""

from itertools import combinations

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from grnbridge.errors import InputError
from grnbridge.runtime.jit import inlined, kernel

_SWAPS_PER_EDGE = 10


@inlined
def _reaches(linked: np.ndarray, start: int, goal: int) -> bool:
    seen, queue, done, found = np.zeros(len(linked), np.bool_), np.empty(len(linked), np.int64), 0, 1
    seen[start], queue[0] = True, start
    while done < found and not seen[goal]:
        for node in range(len(linked)):
            if linked[queue[done], node] and not seen[node]:
                seen[node], queue[found] = True, node
                found += 1
        done += 1
    return seen[goal]


@inlined
def _exchange(linked: np.ndarray, a: int, b: int, c: int, d: int) -> None:
    linked[a, b] = linked[b, a] = linked[c, d] = linked[d, c] = False
    linked[a, d] = linked[d, a] = linked[c, b] = linked[b, c] = True


@kernel
def _swap(linked: np.ndarray, ends: np.ndarray, picks: np.ndarray, connected: bool) -> None:
    for k in range(len(picks)):
        first, second = picks[k, 0], picks[k, 1]
        a, b, c, d = ends[first], ends[first ^ 1], ends[second], ends[second ^ 1]
        if a == d or c == b or linked[a, d] or linked[c, b]:
            continue
        _exchange(linked, a, b, c, d)
        if connected and not _reaches(linked, a, b):
            _exchange(linked, a, d, c, b)
        else:
            ends[first ^ 1], ends[second ^ 1] = d, b


def with_degrees(degrees: np.ndarray, random: np.random.Generator, connected: bool = False) -> np.ndarray | None:
    """Havel and Hakimi's graph, mixed by swaps of edges; None if no graph has these degrees."""
    linked, left = np.zeros((len(degrees),) * 2, bool), degrees.copy()
    if connected and degrees.sum() < 2 * (len(degrees) - 1):
        return None
    while len(waiting := np.flatnonzero(left)):
        # Starting from the smallest degree keeps the graph connected (Horvat and Modes 2021).
        node, *others = waiting[np.argsort(left[waiting], kind="stable")]
        if left[node] > len(others):
            return None
        partners = others[-left[node] :]
        linked[node, partners] = linked[partners, node] = True
        left[partners] -= 1
        left[node] = 0
    if len(ends := np.argwhere(np.triu(linked)).ravel()):
        _swap(linked, ends, random.integers(len(ends), size=(_SWAPS_PER_EDGE * len(ends) // 2, 2)), connected)
    return linked


def power_law(size: int, degree: float, random: np.random.Generator) -> np.ndarray:
    """A connected graph whose degrees are drawn from the power law on 1 to size - 1 with this mean."""
    if not 1 < degree < size / 2:
        raise InputError(f"A power law on {size} nodes needs a mean degree between 1 and {size / 2:g}; got {degree}.")
    values = np.arange(1, size)
    exponent = brentq(lambda power: softmax(-power * np.log(values)) @ values - degree, 0, 100)
    chances = softmax(-exponent * np.log(values))
    for _ in range(1000):
        degrees = random.choice(values, size, p=chances)
        if degrees.sum() % 2 == 0 and (linked := with_degrees(degrees, random, connected=True)) is not None:
            return linked
    raise InputError(f"No connected graph was found with a power law of mean degree {degree}; choose one nearer 3.")


def small_world(size: int, reach: int, chance: float, random: np.random.Generator) -> np.ndarray:
    """A ring with `reach` neighbours to each side, where each end of an edge moves by chance (Watts and Strogatz)."""
    gaps = np.abs(np.subtract.outer(*[np.arange(size)] * 2))
    linked = (np.minimum(gaps, size - gaps) <= reach) & (gaps > 0)
    edges = np.argwhere(np.triu(linked))
    for edge, side in np.argwhere(random.random(edges.shape) < chance).tolist():
        moved, kept = edges[edge, side], edges[edge, 1 - side]
        linked[kept, moved] = linked[moved, kept] = False
        free = np.flatnonzero(~linked[kept] & (np.arange(size) != kept))
        edges[edge, side] = moved = free[random.integers(len(free))]
        linked[kept, moved] = linked[moved, kept] = True
    return linked


def preferential(size: int, each: int, power: float, random: np.random.Generator) -> np.ndarray:
    """Nodes join in turn, and prefer partners of high degree (Barabasi and Albert)."""
    linked, degrees = np.zeros((size, size), bool), np.zeros(size)
    # The first nodes lack partners, and later ones make up for it.
    extra = random.random(size) < each * (each + 1) / 2 / max(size - each - 1, 1)
    for node in range(1, size):
        waits = random.exponential(size=node) / (degrees[:node] ** power + 1)
        partners = np.argsort(waits)[: each + extra[node]]
        linked[node, partners] = True
        degrees[partners] += 1
        degrees[node] = len(partners)
    return linked | linked.T


def bipartite(size: int, first: int, chance: float, random: np.random.Generator) -> np.ndarray:
    linked = np.zeros((size, size), bool)
    linked[:first, first:] = random.random((first, size - first)) < chance
    return linked | linked.T


def islands(count: int, width: int, chance: float, bridges: int, random: np.random.Generator) -> np.ndarray:
    """Edges by chance within each island, and up to `bridges` between each two."""
    linked = np.zeros((count * width,) * 2, bool)
    starts = range(0, len(linked), width)
    for start in starts:
        linked[start : start + width, start : start + width] = np.triu(random.random((width, width)) < chance, 1)
    for one, other in combinations(starts, 2):
        linked[one + random.integers(width, size=bridges), other + random.integers(width, size=bridges)] = True
    return linked | linked.T
