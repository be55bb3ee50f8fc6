"""Questions about causal graphs: d-separation, equivalence classes and structural distance."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from grnbridge.core.graphs import equivalence_class
from grnbridge.core.network import Network
from grnbridge.errors import InputError, some
from grnbridge.io.networks.reading import as_network


def _as_dag(network: Network) -> Any:
    import networkx as nx

    if not network.edges["directed"].all():
        raise InputError("Expected a directed acyclic graph, but this network has undirected edges.")
    graph = nx.DiGraph()
    graph.add_nodes_from(network.genes)
    graph.add_edges_from(zip(network.edges["source"], network.edges["target"], strict=True))
    if not nx.is_directed_acyclic_graph(graph):
        raise InputError(
            f"Expected a directed acyclic graph, but there is a cycle: {some(a for a, _ in nx.find_cycle(graph))}."
        )
    return graph


def d_separated(dag: object, x: str, y: str, given: Iterable[str] = ()) -> bool:
    """Whether some genes block every path between two others in a DAG.

    Parameters
    ----------
    dag : Network, DataFrame of edges, or (source, target) tuples
        Directed and without cycles.
    x, y : str
        The two genes.
    given : list of str
        The genes that are conditioned on.

    Returns
    -------
    bool

    Examples
    --------
    >>> import grnbridge as gb
    >>> gb.d_separated([("a", "b"), ("b", "c")], "a", "c", ["b"])
    True
    """
    import networkx as nx

    try:
        return nx.is_d_separator(_as_dag(as_network(dag)), x, y, {given} if isinstance(given, str) else set(given))
    except nx.NetworkXException as error:
        raise InputError(str(error)) from None


def to_cpdag(dag: object) -> Network:
    """The DAG's equivalence class: edges whose direction no data can show become undirected.

    Parameters
    ----------
    dag : Network, DataFrame of edges, or (source, target) tuples
        Directed and without cycles.

    Returns
    -------
    Network
        The same edges, with `directed` set anew.

    Examples
    --------
    >>> import grnbridge as gb
    >>> gb.to_cpdag([("a", "b"), ("b", "c")]).edges["directed"].tolist()
    [False, False]
    >>> gb.to_cpdag([("a", "b"), ("c", "b")]).edges["directed"].tolist()
    [True, True]
    """
    network = as_network(dag)
    _as_dag(network)
    source, target = (pd.Index(network.genes).get_indexer(network.edges[end]) for end in ("source", "target"))
    pdag = equivalence_class(len(network.genes), source, target)
    return Network(network.edges.assign(directed=pdag.directions(source, target).back == 0), network.genes)


def shd(first: object, second: object) -> int:
    """The structural Hamming distance between two graphs.

    Parameters
    ----------
    first, second : Network, DataFrame of edges, or (source, target) tuples
        Their genes are matched by name.

    Returns
    -------
    int
        How many pairs are linked or directed differently.

    Examples
    --------
    >>> import grnbridge as gb
    >>> gb.shd([("a", "b"), ("b", "c")], [("b", "a")])
    2
    """

    def arrows(graph: object) -> set[tuple[str, str]]:
        return set(map(tuple, as_network(graph).arrows()[["source", "target"]].to_numpy()))

    return len(set(map(frozenset, arrows(first) ^ arrows(second))))
