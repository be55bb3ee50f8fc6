"""pcalg's functions of graphs: simulation and comparison. `pcalg` exports them."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from grnbridge.compat.binomial import rbinom
from grnbridge.compat.graph import Graph, as_graph, numbered
from grnbridge.compat.stream import rnorm, runif, sample_positions, whole
from grnbridge.compat.values import Fields, labelled, numbers, unsupported
from grnbridge.core.graphs import Pdag, equivalence_class
from grnbridge.errors import InputError
from grnbridge.simulation.data import structural_effects


def weights_of(pdag: Pdag) -> np.ndarray:
    weights = np.zeros((pdag.n_genes, pdag.n_genes))
    weights[pdag.links.tail, pdag.links.head] = pdag.marks
    return weights


def randomDAG(n: int, prob: float, lB: float = 0.1, uB: float = 1, V: Sequence[str] | None = None) -> Graph:
    """Draw a weighted DAG, as `pcalg::randomDAG` does after the same seed.

    Parameters
    ----------
    n : int
        The number of nodes.
    prob : float
        The chance of an edge from a node to each later one.
    lB, uB : float
        The bounds of the uniform weights.
    V : list of str, optional
        The names of the nodes; by default "1", "2" and so on.

    Returns
    -------
    Graph
        Its nodes are in causal order.

    Examples
    --------
    >>> randomDAG(4, prob=1)
    Graph with 4 nodes and 6 edges
    """
    size = whole("n", n, 2)
    if V is not None and len(V) != size:
        raise InputError(f"V must name the {size} nodes.")
    weights = np.zeros((size, size))
    for gene in range(size - 1):
        later = size - 1 - gene
        if count := int(rbinom(1, later, prob)[0]):
            children = sample_positions(1, later, count)[0] if later > 1 else 0
            weights[gene, gene + 1 + children] = runif(count, lB, uB) if later > 1 else runif(1, lB, uB)[0]
    return Graph(weights, numbered(size) if V is None else list(map(str, V)))


def rmvDAG(
    n: int,
    dag: Graph,
    errDist: Literal["normal"] = "normal",
    mix: float = 0.1,
    errMat: Any = None,
    back_compatible: bool = False,
    use_node_names: bool = True,
) -> Any:
    """Draw data from a linear DAG, as `pcalg::rmvDAG` does after the same seed.

    Parameters
    ----------
    n : int
        The number of samples.
    dag : Graph
        Weighted, with its nodes in causal order.
    errDist, mix, back_compatible
        Unlike in R, only the defaults are supported; give other noise as `errMat`.
    errMat : samples x nodes, optional
        The noise, in place of standard normal draws.
    use_node_names : bool
        Whether to label the columns.

    Returns
    -------
    DataFrame or ndarray
        Samples x nodes; an array without `use_node_names`.

    Examples
    --------
    >>> dag = Graph.from_matrix([[0, 2], [0, 0]])
    >>> rmvDAG(100, dag).shape
    (100, 2)
    """
    for name, value, supported in (
        ("errDist", errDist, "normal"),
        ("mix", mix, 0.1),
        ("back_compatible", back_compatible, False),
    ):
        if value != supported:
            raise unsupported(name, value)
    graph, rows = as_graph(dag), whole("n", n, 1)
    size = len(graph.nodes)
    if np.tril(graph.weights).any():
        raise InputError("The nodes of dag must be in topological order.")
    noise = rnorm(rows * size).reshape(size, rows).T if errMat is None else numbers(errMat, "errMat")
    if noise.shape != (rows, size):
        raise InputError(f"errMat must be {rows} x {size}.")
    data = noise @ structural_effects(graph.weights)
    return pd.DataFrame(data, columns=graph.index, copy=False) if use_node_names else data


def trueCov(dag: Graph, back_compatible: bool = False) -> pd.DataFrame:
    """The covariance that a linear DAG with unit noise implies, as `pcalg::trueCov`.

    Parameters
    ----------
    dag : Graph
        Weighted, with its nodes in any order.
    back_compatible : bool
        Unlike in R, only False is supported.

    Returns
    -------
    DataFrame
        Nodes x nodes.

    Examples
    --------
    >>> dag = Graph.from_matrix([[0, 2], [0, 0]])
    >>> trueCov(dag).to_numpy().tolist()
    [[1.0, 2.0], [2.0, 5.0]]
    """
    if back_compatible:
        raise unsupported("back_compatible", back_compatible)
    graph = as_graph(dag)
    effects = structural_effects(graph.weights)
    return pd.DataFrame(effects.T @ effects, graph.index, graph.index, copy=False)


def wgtMatrix(g: Graph, transpose: bool = True) -> pd.DataFrame:
    """The weights of a graph, as `pcalg::wgtMatrix`.

    Parameters
    ----------
    g : Graph
    transpose : bool
        If True, i -> j is in row j and column i.

    Returns
    -------
    DataFrame
        Unlike in R, its axes are named "to" and "from".

    Examples
    --------
    >>> dag = Graph.from_matrix([[0, 2], [0, 0]])
    >>> float(wgtMatrix(dag).loc["2", "1"])
    2.0
    """
    return as_graph(g).as_amat() if transpose else as_graph(g).as_matrix()


def dag2cpdag(g: Any) -> Any:
    """The equivalence class of a DAG, as `pcalg::dag2cpdag`.

    Parameters
    ----------
    g : Graph or matrix
        In a matrix, i -> j is in row i.

    Returns
    -------
    Graph or logical matrix
        Of the same kind as `g`, without weights. An undirected edge sets both cells.

    Examples
    --------
    >>> dag2cpdag([[0, 1], [0, 0]]).tolist()
    [[False, True], [True, False]]
    """
    graph = as_graph(g)
    source, target = np.nonzero(graph.weights)
    weights = weights_of(equivalence_class(len(graph.nodes), source, target))
    return Graph(weights, graph.nodes) if isinstance(g, Graph) else labelled(weights != 0, g)


def _arrows(first: Any, second: Any) -> tuple[np.ndarray, np.ndarray]:
    a, b = as_graph(first).weights != 0, as_graph(second).weights != 0
    if a.shape != b.shape:
        raise InputError(f"The graphs must have the same nodes; they have {len(a)} and {len(b)}.")
    return a, b


def shd(g1: Any, g2: Any) -> int:
    """The structural Hamming distance, as `pcalg::shd`.

    As in R, nodes are matched by position; `grnbridge.shd` matches names. Unlike R, it takes matrices too.

    Parameters
    ----------
    g1, g2 : Graph, PcAlgo or matrix

    Returns
    -------
    int
        The number of pairs that are linked differently. A reversed edge counts once.

    Examples
    --------
    >>> forward, backward = Graph.from_matrix([[0, 1], [0, 0]]), Graph.from_matrix([[0, 0], [1, 0]])
    >>> shd(forward, backward)
    1
    """
    differs = np.not_equal(*_arrows(g1, g2))
    return int(np.count_nonzero(differs | differs.T)) // 2


def compareGraphs(gl: Any, gt: Any) -> Fields:
    """Compare two skeletons, as `pcalg::compareGraphs`.

    Parameters
    ----------
    gl, gt : Graph, PcAlgo or matrix
        The estimate and the truth. Nodes are matched by position, and directions are ignored.

    Returns
    -------
    Fields
        The rates of true positives (`tpr`), false positives (`fpr`) and true discoveries (`tdr`).

    Examples
    --------
    >>> forward, backward = Graph.from_matrix([[0, 1], [0, 0]]), Graph.from_matrix([[0, 0], [1, 0]])
    >>> compareGraphs(forward, backward).tpr
    1.0
    """
    found, true = (arrows | arrows.T for arrows in _arrows(gl, gt))
    hits, n_found, n_true = (int(np.count_nonzero(linked)) for linked in (found & true, found, true))
    gaps = len(true) * (len(true) - 1) - n_true
    return Fields(
        tpr=hits / n_true if n_true else 0.0,
        fpr=(n_found - hits) / gaps if gaps else 1.0,
        tdr=hits / n_found if n_found else 1.0,
    )
