"""pcalg's `randDAG`. `pcalg` exports it."""

import math
from typing import Any, Literal, get_args

import numpy as np
from scipy.spatial.distance import cdist

from grnbridge.compat.binomial import rbinom
from grnbridge.compat.graph import Graph, numbered
from grnbridge.compat.stream import runif, sample_positions, whole
from grnbridge.compat.values import unsupported
from grnbridge.errors import InputError, check_choice, check_range
from grnbridge.simulation import graph_models

Model = Literal["er", "regular", "watts", "power", "bipartite", "barabasi", "geometric", "interEr"]


def _closeness(size: int, d: float, dimensions: Any) -> np.ndarray:
    """For random points in the unit cube, 1 at no distance and 0 at the radius that holds d others."""
    check_choice("par1", dimensions, (2, 3, 4, 5))
    points = runif(size * int(dimensions)).reshape(size, -1)
    ball = math.pi ** (dimensions / 2) / math.gamma(dimensions / 2 + 1)
    return 1 - cdist(points, points) / (d / (size - 1) / ball) ** (1 / dimensions)


def _chance(edges: float, pairs: float, method: str) -> float:
    if edges > pairs:
        raise InputError(f'd is too large for the method "{method}": {edges:g} edges do not fit {pairs:g} pairs.')
    return edges / pairs


def _like_igraph(size: int, d: float, method: Model, par1: Any, par2: Any) -> np.ndarray:
    random = np.random.default_rng((runif(2) * 2**32).astype(np.int64))
    if method == "regular":
        if (linked := graph_models.with_degrees(np.full(size, int(d)), random)) is None:
            raise InputError(f"No graph has {size} nodes of degree {int(d)}: n times d must be even.")
        return linked
    if method == "power":
        return graph_models.power_law(size, d, random)
    if method == "barabasi":
        if d <= 1 or not (par1 is None or par1 >= 1):
            raise InputError('The method "barabasi" needs d above 1, and par1 of 1 or more.')
        return graph_models.preferential(size, round(d / 2), par1 or 1, random)
    if method == "interEr":
        count, share = whole("par1", 2 if par1 is None else par1, 2), 0.25 if par2 is None else par2
        check_range("par2", share)
        if size % count:
            raise InputError(f"{size} nodes do not make par1={count} islands of one size.")
        within = size * d / (2 + share)
        chance = _chance(within, count * math.comb(size // count, 2), method)
        bridges = round(within * share / (count * (count - 1)))
        return graph_models.islands(count, size // count, chance, bridges, random)
    share = 0.5 if par1 is None else par1
    check_range("par1", share)
    if method == "watts":
        return graph_models.small_world(size, max(round(d / 2), 1), share, random)
    first = math.ceil(share * size)
    return graph_models.bipartite(size, first, _chance(size * d / 2, first * (size - first), method), random)


def _edge_weights(wFUN: Any, count: int) -> np.ndarray:
    function, *arguments = wFUN if isinstance(wFUN, list | tuple) and wFUN else (wFUN,)
    if not callable(function):
        raise InputError("wFUN must be a function, or a list of a function and its further arguments.")
    values = np.asarray(function(count, *arguments), float)
    if values.shape != (count,) or not np.isfinite(values).all():
        raise InputError(f"wFUN must return {count} finite weights, one for each edge.")
    return values


def randDAG(
    n: int,
    d: float,
    method: Model = "er",
    par1: float | None = None,
    par2: float | str | None = None,
    DAG: bool = True,
    weighted: bool = True,
    wFUN: Any = (runif, 0.1, 1),
) -> Graph:
    """Draw a DAG from a model of random graphs, as `pcalg::randDAG`.

    "er" and "geometric" give R's graph after the same seed. For the other methods R draws inside igraph: here they
    follow the same models and obey `set_seed`, but the graph, and all later draws, differ from R's.

    Parameters
    ----------
    n : int
        The number of nodes.
    d : float
        The expected number of neighbours. As in R, "regular" rounds it down, and "watts" and "barabasi" round it to
        an even number.
    method : {"er", "regular", "watts", "power", "bipartite", "barabasi", "geometric", "interEr"}
        Independent edges, equal degrees, a small world, a power law of degrees, two groups, preferential attachment,
        near points, or islands.
    par1 : float, optional
        For "watts" the chance of rewiring (0.5), for "bipartite" the first group's share (0.5), for "barabasi" the
        power (1), for "geometric" the dimension (2), and for "interEr" the number of islands (2).
    par2 : float or "geo", optional
        For "interEr", how strongly the islands are joined (0.25). For "geometric", "geo" weights edges by nearness.
    DAG : bool
        If False, the graph is undirected.
    weighted : bool
        If False, all weights are 1.
    wFUN : callable, or list of a callable and further arguments
        Takes the number of edges, and returns their weights.

    Returns
    -------
    Graph
        Its nodes are not in causal order.

    Examples
    --------
    >>> randDAG(10, 4, "regular")
    Graph with 10 nodes and 20 edges
    """
    check_choice("method", method, get_args(Model))
    size = whole("n", n, 2)
    if not 0 < d <= size - 1:
        raise InputError(f"d must be above 0 and at most n - 1 = {size - 1}; got {d}.")
    later, earlier = np.tril_indices(size, -1)
    by_distance = None
    if method == "er":
        chosen = rbinom(len(later), 1, d / (size - 1)) == 1
    elif method == "geometric":
        if par2 not in (None, "geo"):
            raise unsupported("par2", par2)
        closeness = _closeness(size, d, 2 if par1 is None else par1)[later, earlier]
        chosen = closeness > 0
        by_distance = 0.1 + 0.9 * closeness[chosen] if par2 else None
    else:
        chosen = _like_igraph(size, d, method, par1, par2)[later, earlier]
    values = (_edge_weights(wFUN, int(chosen.sum())) if by_distance is None else by_distance) if weighted else 1
    place, weights = np.argsort(sample_positions(1, size, size)[0]), np.zeros((size, size))
    weights[place[earlier[chosen]], place[later[chosen]]] = values
    return Graph(weights if DAG else weights + weights.T, numbered(size))
