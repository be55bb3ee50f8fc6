"""GeneNet: shrunk partial correlations, tested against a null that is fitted to them."""

import warnings
from typing import Any, Literal

import numpy as np
import pandas as pd

from grnbridge.compat.corpcor import pcor_shrink
from grnbridge.compat.graph import Graph
from grnbridge.compat.longitudinal import dyn_weights
from grnbridge.compat.values import numbers, positions, square, unsupported
from grnbridge.errors import DataWarning, InputError, check_choice
from grnbridge.measures.empirical_null import CORRELATION, NORMAL, Family, empirical_rates
from grnbridge.runtime.linalg import invert_in_place

__all__ = ["extract_network", "ggm_estimate_pcor", "network_make_graph", "network_test_edges"]
_RELIABLE_COUNT = 200
Criterion = Literal["prob", "qval", "number"]


def ggm_estimate_pcor(
    x: Any,
    method: Literal["static", "dynamic"] = "static",
    lambda_: float | None = None,
    w: Any = None,
    verbose: bool = True,
) -> Any:
    """Shrunk partial correlations, as `GeneNet::ggm.estimate.pcor`.

    Parameters
    ----------
    x : samples x genes
    method : {"static", "dynamic"}
        "dynamic" weights the samples of `longitudinal.as_longitudinal` by their spacing in time, and takes no `w`.
    lambda_, w, verbose
        As in `corpcor.pcor_shrink`.

    Returns
    -------
    DataFrame or ndarray
        Genes x genes, labelled if `x` is. Its `attrs` hold "lambda" and "spv".

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(40, 30)).cumsum(axis=1)
    >>> ggm_estimate_pcor(x, verbose=False).shape
    (30, 30)
    """
    check_choice("method", method, ("static", "dynamic"))
    if method == "dynamic" and w is not None:
        raise InputError('The method "dynamic" takes its weights from the times, so w cannot be given.')
    return pcor_shrink(x, lambda_, dyn_weights(x) if method == "dynamic" else w, verbose)


def _log_partial_variances(partial: np.ndarray) -> np.ndarray:
    """Of the standardised genes. The partial correlations, negated, are their precision matrix up to scale."""
    covariance = -partial
    np.fill_diagonal(covariance, 1)
    try:
        invert_in_place(covariance)
    except np.linalg.LinAlgError:
        raise InputError("direct=True needs the partial correlations of a positive definite covariance.") from None
    return -np.log(covariance.diagonal())


def _tests(values: np.ndarray, family: Family, fdr: bool, suffix: str = "") -> dict[str, np.ndarray]:
    p, q, local = empirical_rates(values, family) if fdr else np.full((3, len(values)), np.nan)
    return {f"pval{suffix}": p, f"qval{suffix}": q, f"prob{suffix}": 1 - local}


def network_test_edges(
    r_mat: Any,
    fdr: bool = True,
    direct: bool = False,
    plot: bool = True,
    verbose: bool = True,
    cutoff_method: Literal["fndr"] = "fndr",
) -> pd.DataFrame:
    """Test every pair against fdrtool's empirical null, as `GeneNet::network.test.edges`.

    R stops its search for the null's scale early, and here it is solved in full, so the tests differ slightly.

    Parameters
    ----------
    r_mat : symmetric matrix
        Partial correlations.
    fdr : bool
        Without it, the columns of the tests are NaN.
    direct : bool
        Also test directions, by the log ratio of the two genes' standardised partial variances.
    plot, verbose : bool
        Accepted, but nothing is drawn or printed.
    cutoff_method : "fndr"
        R's other methods are refused.

    Returns
    -------
    DataFrame
        Strongest first: pcor, node1 and node2 (positions from 1), pval, qval, and prob, which is 1 minus the local
        false discovery rate. With `direct`, also log_spvar, pval_dir, qval_dir and prob_dir.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(40, 30)).cumsum(axis=1)
    >>> list(network_test_edges(ggm_estimate_pcor(x, verbose=False)))
    ['pcor', 'node1', 'node2', 'pval', 'qval', 'prob']
    """
    if cutoff_method != "fndr":
        raise unsupported("cutoff_method", cutoff_method)
    partial = square(r_mat, "r_mat", symmetric=True)
    first, second = np.triu_indices(len(partial), 1)
    values = partial[first, second]
    if np.abs(values).max(initial=0) > 1:
        raise InputError("r_mat must hold partial correlations, from -1 to 1.")
    if fdr and len(values) < _RELIABLE_COUNT:
        warnings.warn(f"{len(values)} pairs are too few for reliable false discovery rates.", DataWarning, 2)
    # A stable sort is several times slower, and only ties need it.
    order = np.argsort(-np.abs(values))
    if not np.diff(np.abs(values[order])).all():
        order = np.argsort(-np.abs(values), kind="stable")
    values, first, second = values[order], first[order], second[order]
    columns = {"pcor": values, "node1": first + 1, "node2": second + 1, **_tests(values, CORRELATION, fdr)}
    if direct:
        logs = _log_partial_variances(partial)
        ratios = logs[first] - logs[second]
        columns |= {"log_spvar": ratios, **_tests(ratios, NORMAL, fdr, "_dir")}
    return pd.DataFrame(columns, copy=False)


def _passes(table: pd.DataFrame, method: str, cutoff: float, size: str, suffix: str = "") -> np.ndarray:
    if method == "number":
        if cutoff < 0 or cutoff % 1:
            raise InputError(f'With the method "number", the cutoff is a count; got {cutoff}.')
        chosen = np.zeros(len(table), bool)
        chosen[np.argsort(-np.abs(table[size].to_numpy()), kind="stable")[: int(cutoff)]] = True
        return chosen
    values = table[method + suffix].to_numpy()
    if np.isnan(values).any():
        raise InputError(f'The method "{method}" needs a table made with fdr=True.')
    return values > cutoff if method == "prob" else values < cutoff


def extract_network(
    network_all: pd.DataFrame,
    method_ggm: Criterion = "prob",
    cutoff_ggm: float = 0.8,
    method_dir: Criterion | Literal["all"] = "prob",
    cutoff_dir: float = 0.8,
    verbose: bool = True,
) -> pd.DataFrame:
    """The significant edges and directions, as `GeneNet::extract.network`.

    Unlike in R, `method_dir="number"` directs the edges with the largest log ratios, and a count of 0 gives no edge.

    Parameters
    ----------
    network_all : DataFrame
        From `network_test_edges`.
    method_ggm, cutoff_ggm
        Keep the edges with "prob" above the cutoff, with "qval" below it, or that "number" of the strongest.
    method_dir, cutoff_dir
        The same for the directions of the kept edges; "all" directs every one.
    verbose : bool
        Print the counts.

    Returns
    -------
    DataFrame
        The kept rows. If directions were tested, the column directions holds "1to2", "2to1" or "undirected".

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(40, 30)).cumsum(axis=1)
    >>> tests = network_test_edges(ggm_estimate_pcor(x, verbose=False))
    >>> len(extract_network(tests, "number", 5, verbose=False))
    5
    """
    check_choice("method_ggm", method_ggm, ("prob", "qval", "number"))
    check_choice("method_dir", method_dir, ("prob", "qval", "number", "all"))
    if not isinstance(network_all, pd.DataFrame) or not {"pcor", "qval", "prob"} <= set(network_all):
        raise InputError("network_all must be the table that network_test_edges returns.")
    # A table that comes from R has dots in its names.
    table = network_all.rename(columns=lambda name: str(name).replace(".", "_"))
    network = table[_passes(table, method_ggm, cutoff_ggm, "pcor")]
    if verbose:
        print(f"Significant edges: {len(network):,} of {len(table):,}")
    if "log_spvar" not in network:
        return network
    ratios = network["log_spvar"].to_numpy()
    directed = ratios != 0
    if method_dir != "all":
        directed &= _passes(network, method_dir, cutoff_dir, "log_spvar", "_dir")
    if verbose:
        print(f"Significant directions in the network: {directed.sum():,}")
    return network.assign(directions=np.where(directed, np.where(ratios > 0, "1to2", "2to1"), "undirected"))


def network_make_graph(edge_list: pd.DataFrame, node_labels: Any, drop_singles: bool = False) -> Graph:
    """The graph of a table of edges, as `GeneNet::network.make.graph`.

    Unlike in R, the directions are read by the column's name, and not only from a table of 11 columns.

    Parameters
    ----------
    edge_list : DataFrame
        From `extract_network`, or rows from `network_test_edges`.
    node_labels : list
        The names of all genes, in the order of the data.
    drop_singles : bool
        Leave out the genes without an edge.

    Returns
    -------
    Graph
        As in R, its weights are the partial correlations to five decimals; a weight of 0 is no edge.

    Examples
    --------
    >>> edges = pd.DataFrame({"pcor": [0.5], "node1": [1], "node2": [3]})
    >>> network_make_graph(edges, ["a", "b", "c"], drop_singles=True).nodes
    ['a', 'c']
    """
    if not isinstance(edge_list, pd.DataFrame) or not {"pcor", "node1", "node2"} <= set(edge_list):
        raise InputError("edge_list must be a table with the columns pcor, node1 and node2.")
    names = list(map(str, node_labels))
    if len(set(names)) < len(names):
        raise InputError("node_labels has repeated names.")
    first, second = (np.array(positions(end, edge_list[end], len(names)), int) for end in ("node1", "node2"))
    directions = np.asarray(edge_list.get("directions", np.full(len(first), "undirected")), str)
    if not np.isin(directions, ["1to2", "2to1", "undirected"]).all():
        raise InputError('directions must be "1to2", "2to1" or "undirected".')
    values = numbers(edge_list["pcor"], "pcor").round(5) if len(first) else np.zeros(0)
    kept = np.union1d(first, second) if drop_singles else np.arange(len(names))
    first, second, weights = kept.searchsorted(first), kept.searchsorted(second), np.zeros((len(kept),) * 2)
    for source, target, wanted in ((first, second, directions != "2to1"), (second, first, directions != "1to2")):
        weights[source[wanted], target[wanted]] = values[wanted]
    return Graph(weights, [names[gene] for gene in kept])
