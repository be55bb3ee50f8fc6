"""pcalg's functions that direct the edges of a skeleton or a partly directed graph. `pcalg` exports them."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from grnbridge.compat.graph import Graph, PcAlgo, as_graph
from grnbridge.compat.pcalg_graphs import dag2cpdag, weights_of
from grnbridge.compat.stream import sample_positions
from grnbridge.compat.values import Fields
from grnbridge.core.graphs import Pdag, Verdicts
from grnbridge.errors import DataWarning, InputError
from grnbridge.methods.pc.orientation import by_separating_sets

_MAX_RETRIES = 100


def _extension(arrows: np.ndarray, keep_colliders: bool = True) -> np.ndarray | None:
    """Dor and Tarsi (1992): take away the first sink that makes no new collider, until nothing is left."""
    linked, loose, directed = arrows | arrows.T, arrows & arrows.T, arrows & ~arrows.T
    np.fill_diagonal(linked, True)
    dag, left, n_children = directed.copy(), np.ones(len(arrows), bool), directed.sum(axis=1)
    for _ in range(len(arrows)):
        for sink in np.flatnonzero(left & (n_children == 0)):
            neighbours = loose[sink] & left
            if not keep_colliders or linked[neighbours][:, linked[sink] & left].all():
                break
        else:
            return None
        dag[neighbours, sink], left[sink] = True, False
        n_children -= directed[:, sink]
    return dag


def _random_dag(arrows: np.ndarray) -> np.ndarray:
    rank = np.argsort(sample_positions(1, len(arrows), len(arrows))[0])
    return (arrows | arrows.T) & (rank[:, None] < rank)


def pdag2dag(g: Any, keepVstruct: bool = True) -> Fields:
    """Direct the undirected edges without a cycle or a new collider, as `pcalg::pdag2dag`.

    Unlike in R, an edge of any weight counts as an edge.

    Parameters
    ----------
    g : Graph, PcAlgo or matrix
    keepVstruct : bool
        If False, new colliders are allowed.

    Returns
    -------
    Fields
        `graph` and `success`. Without success the graph is a random DAG on the skeleton, as in R.

    Examples
    --------
    >>> pdag2dag([[0, 1], [1, 0]]).graph.weights.tolist()
    [[0.0, 0.0], [1.0, 0.0]]
    """
    graph = as_graph(g)
    arrows = graph.weights != 0
    dag = _extension(arrows, keepVstruct)
    if dag is None:
        warnings.warn("No DAG extends the graph; as in R, its edges are directed at random.", DataWarning, 2)
    weights = (_random_dag(arrows) if dag is None else dag).astype(float)
    return Fields(graph=Graph(weights, graph.nodes), success=dag is not None)


def _colliders(fit: PcAlgo, verbose: bool = False) -> tuple[Pdag, np.ndarray, np.ndarray]:
    """The skeleton, every arrow that a collider asks for, and the graph in which the later arrow wins."""
    found, nodes = fit._skeleton, fit.graph.nodes
    pdag = Pdag(found.n_genes, found.ends[found.alive, 0], found.ends[found.alive, 1], False)
    arrows = weights_of(pdag) != 0
    pointed = np.zeros_like(arrows)
    for x, y, z in pdag.triples[by_separating_sets(pdag, found).collider].tolist():
        arrows[x, y] = arrows[z, y] = pointed[x, y] = pointed[z, y] = True
        arrows[y, x] = arrows[y, z] = False
        if verbose and x < z:
            print(f"{nodes[x]} -> {nodes[y]} <- {nodes[z]}")
    return pdag, pointed, arrows


def _completed(fit: PcAlgo, pdag: Pdag, arrows: np.ndarray) -> PcAlgo:
    """The arrows, and what follows from them by Meek's rules."""
    pdag.marks[:] = arrows[pdag.links.tail, pdag.links.head]
    nothing = np.zeros(len(pdag.triples), bool)
    return replace(fit, graph=Graph(weights_of(pdag.orient(Verdicts(nothing, nothing))), fit.graph.nodes))


def udag2pdag(gInput: PcAlgo, verbose: bool = False) -> PcAlgo:
    """Direct a skeleton by its colliders and Meek's rules, as `pcalg::udag2pdag`.

    Parameters
    ----------
    gInput : PcAlgo
        The result of `skeleton`.
    verbose : bool
        Print the colliders.

    Returns
    -------
    PcAlgo
        If no DAG has these colliders, the graph is the class of a random DAG on the skeleton, as in R.

    Examples
    --------
    >>> from grnbridge.compat.pcalg import gaussCItest, skeleton
    >>> C = [[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]]
    >>> udag2pdag(skeleton({"C": C, "n": 500}, gaussCItest, 0.01, p=3)).graph.weights[2].tolist()
    [0.0, 0.0, 0.0]
    """
    if not isinstance(gInput, PcAlgo):
        raise InputError("gInput must be the result of skeleton, which holds the separating sets.")
    pdag, _, arrows = _colliders(gInput, verbose)
    if (extended := pdag2dag(arrows)).success:
        return _completed(gInput, pdag, arrows)
    return replace(gInput, graph=dag2cpdag(Graph(extended.graph.weights, gInput.graph.nodes)))


def retried(fit: PcAlgo) -> PcAlgo:
    """`u2pd="retry"`: reverse edges that colliders point both ways, counting in binary, until a DAG extends them."""
    pdag, pointed, first = _colliders(fit)
    low, high = np.nonzero(np.triu(pointed & pointed.T))
    for choice in range(min(2 ** len(low), _MAX_RETRIES + 1)):
        chosen = [k for k in range(choice.bit_length()) if choice >> k & 1]
        arrows, cells = first.copy(), (np.r_[low[chosen], high[chosen]], np.r_[high[chosen], low[chosen]])
        arrows[cells] = ~first[cells]
        if _extension(arrows) is not None:
            return _completed(fit, pdag, arrows)
        # R draws an order of the nodes at each failure, and the stream must stay in step.
        sample_positions(1, len(arrows), len(arrows))
    warnings.warn("No DAG has the colliders in any of the tries; as in R, others are allowed.", DataWarning, 3)
    dag = pdag2dag(arrows, keepVstruct=False).graph
    return replace(fit, graph=dag2cpdag(Graph(dag.weights, fit.graph.nodes)))
