"""pcalg: the PC algorithm, Gaussian tests, random DAGs and causal effects. Positions count from 1."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np

from grnbridge.compat.docstrings import fill_docstrings
from grnbridge.compat.graph import Graph, PcAlgo, numbered
from grnbridge.compat.pcalg_effects import ida, idaFast, jointIda
from grnbridge.compat.pcalg_fci import fci, rfci
from grnbridge.compat.pcalg_ges import dag2essgraph, ges, gies
from grnbridge.compat.pcalg_graphs import (
    compareGraphs,
    dag2cpdag,
    randomDAG,
    rmvDAG,
    shd,
    trueCov,
    weights_of,
    wgtMatrix,
)
from grnbridge.compat.pcalg_independence import binCItest, disCItest, dsepTest
from grnbridge.compat.pcalg_lingam import lingam
from grnbridge.compat.pcalg_orientation import pdag2dag, retried, udag2pdag
from grnbridge.compat.pcalg_random import randDAG
from grnbridge.compat.pcalg_scores import GaussL0penIntScore, GaussL0penObsScore
from grnbridge.compat.pcalg_selection import pcSelect
from grnbridge.compat.stream import whole
from grnbridge.compat.values import position, positions, square
from grnbridge.core.graphs import Pdag
from grnbridge.errors import InputError, check_choice, check_range
from grnbridge.measures.fisher import fisher_z
from grnbridge.measures.partial import given_set
from grnbridge.measures.significance import two_sided
from grnbridge.methods.pc.evidence import z_threshold
from grnbridge.methods.pc.independence import FunctionTest, IndependenceTest, PartialCorrelationTest
from grnbridge.methods.pc.orientation import by_separating_sets, by_vote
from grnbridge.methods.pc.skeleton import Skeleton, prune
from grnbridge.runtime.tasks import execution

__all__ = [
    "GaussL0penIntScore",
    "GaussL0penObsScore",
    "Graph",
    "binCItest",
    "compareGraphs",
    "condIndFisherZ",
    "dag2cpdag",
    "dag2essgraph",
    "disCItest",
    "dsepTest",
    "fci",
    "gaussCItest",
    "ges",
    "gies",
    "ida",
    "idaFast",
    "jointIda",
    "lingam",
    "pc",
    "pcSelect",
    "pcorOrder",
    "pdag2dag",
    "randDAG",
    "randomDAG",
    "rfci",
    "rmvDAG",
    "shd",
    "skeleton",
    "trueCov",
    "udag2pdag",
    "wgtMatrix",
    "zStat",
]  # fmt: skip
_CUT = 0.9999999
TestFunction = Callable[[int, int, list[int], Any], float]
SkeletonMethod = Literal["stable", "original", "stable.fast"]


def pcorOrder(i: int, j: int, k: Any, C: Any, cut_at: float = _CUT) -> float:
    """The partial correlation of two variables given a set, as `pcalg::pcorOrder`.

    Unlike in R, a missing correlation is an error and not 0.

    Parameters
    ----------
    i, j : int
        Positions of the two variables, from 1.
    k : int, list of int or None
        Positions of the variables to condition on.
    C : matrix
        Correlations.
    cut_at : float
        The result is clipped to this size.

    Returns
    -------
    float

    Examples
    --------
    >>> C = [[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]]
    >>> round(pcorOrder(1, 2, [3], C), 4)
    -0.5625
    """
    matrix = np.asarray(C)
    size = len(matrix)
    r = given_set(matrix, position("i", i, size), position("j", j, size), positions("The set", k, size))
    if math.isnan(r):
        raise InputError("C has missing values; leave constant genes out before computing it.")
    return min(max(r, -cut_at), cut_at)


def zStat(x: int, y: int, S: Any, C: Any, n: int) -> float:
    """Fisher's z statistic of a partial correlation, as `pcalg::zStat`.

    Parameters
    ----------
    $positions
    $correlations

    Returns
    -------
    float
        Standard normal under independence; 0 if there are too few samples.

    Examples
    --------
    >>> C = [[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]]
    >>> round(zStat(1, 3, None, C, 103), 3)
    6.931
    """
    order = len(S) if hasattr(S, "__len__") else S is not None
    return float(fisher_z(pcorOrder(x, y, S, C), n, order))


def gaussCItest(x: int, y: int, S: Any, suffStat: Mapping[str, Any]) -> float:
    """Test conditional independence by Fisher's z, as `pcalg::gaussCItest`.

    Unlike in R, a missing correlation is an error and not a p-value of 1.

    Parameters
    ----------
    $positions
    suffStat : dict
        The correlations "C" and the number of samples "n".

    Returns
    -------
    float
        The two-sided p-value; 1 if there are too few samples.

    Examples
    --------
    >>> C = [[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]]
    >>> gaussCItest(1, 2, [], {"C": C, "n": 100})
    1.0
    """
    return float(two_sided(zStat(x, y, S, suffStat["C"], suffStat["n"])))


def condIndFisherZ(x: int, y: int, S: Any, C: Any, n: int, cutoff: float, verbose: bool = False) -> bool:
    """Decide conditional independence by Fisher's z, as `pcalg::condIndFisherZ`.

    Parameters
    ----------
    $positions
    $correlations
    cutoff : float
        A normal quantile, and not a significance level.
    verbose : bool
        Print the statistic.

    Returns
    -------
    bool
        True for independence: the size of z is at most `cutoff`.

    Examples
    --------
    >>> C = [[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]]
    >>> condIndFisherZ(1, 2, [], C, 100, 1.96), condIndFisherZ(1, 2, [3], C, 100, 1.96)
    (True, False)
    """
    z = zStat(x, y, S, C, n)
    if verbose:
        print(f"z = {z:.7g}")
    return abs(z) <= cutoff


class _GaussianTest(PartialCorrelationTest):
    def limit(self, order: int) -> float:
        """With too few samples pcalg's p-value is 1, so any set separates."""
        limit = super().limit(order)
        return 1.5 if limit is None else limit

    def p_value(self, least: np.ndarray, order: int) -> np.ndarray:
        return two_sided(self.strength(np.minimum(least, _CUT**2), order))


def _test(
    suffStat: Any, indepTest: TestFunction, alpha: float, size: int, na_delete: bool
) -> tuple[IndependenceTest, Any]:
    if indepTest is gaussCItest:
        matrix = square(suffStat["C"], "C", symmetric=True)
        if len(matrix) < size or np.abs(matrix.diagonal() - 1).max() > 1e-8:
            raise InputError(f"C must be the correlation matrix of the {size} variables, not their covariance.")
        gaussian = _GaussianTest(matrix, whole("n", suffStat["n"], 1), z_threshold(alpha))
        return gaussian, gaussian.p_value

    def p_value(x: int, y: int, given: list[int]) -> float:
        p = indepTest(x + 1, y + 1, [gene + 1 for gene in given], suffStat)
        return float(na_delete) if p is None or math.isnan(p) else p

    return FunctionTest(p_value, alpha), lambda least, _: -least


def _print_search(found: Skeleton, nodes: list[str]) -> None:
    for level in found.levels:
        print(f"Order {level.order}: {level.n_tests:,} tests")
    for x, y, given in found.separating_sets():
        print(f"Deleted {nodes[x]} - {nodes[y]} given {{{', '.join(nodes[gene] for gene in given)}}}")


def _fit(
    suffStat: Any,
    indepTest: TestFunction,
    alpha: float,
    labels: Any,
    p: Any,
    method: SkeletonMethod,
    m_max: float,
    gaps: Any,
    fixed: Any,
    na_delete: bool,
    verbose: bool,
) -> tuple[PcAlgo, IndependenceTest]:
    check_choice("method", method, get_args(SkeletonMethod))
    check_range("alpha", alpha)
    if (labels is None and p is None) or (labels is not None and p not in (None, len(labels))):
        raise InputError("Give labels or p; if both, they must agree.")
    nodes = numbered(whole("p", p, 2)) if labels is None else list(map(str, labels))
    size, fast = len(nodes), method == "stable.fast"
    absent, kept = (
        np.zeros((size, size), bool) if given is None else square(given, name, True) != 0
        for name, given in (("fixedGaps", gaps), ("fixedEdges", fixed))
    )
    if not len(absent) == len(kept) == size:
        raise InputError(f"fixedGaps and fixedEdges must be {size} x {size}.")
    low, high = np.nonzero(np.triu(~absent | (kept & fast), 1))
    found = Skeleton.of(size, np.column_stack([low, high]))
    test, p_value = _test(suffStat, indepTest, alpha, size, na_delete)
    prune(
        found, test, np.flatnonzero(~kept[low, high]), method, 0, None if m_max == math.inf else whole("m_max", m_max)
    )
    if verbose:
        _print_search(found, nodes)
    weights = np.zeros((size, size))
    low, high = found.ends[found.alive].T
    weights[low, high] = weights[high, low] = 1
    return PcAlgo(Graph(weights, nodes), found, p_value, fast), test


def skeleton(
    suffStat: Any,
    indepTest: TestFunction,
    alpha: float,
    labels: Sequence[str] | None = None,
    p: int | None = None,
    method: SkeletonMethod = "stable",
    m_max: float = math.inf,
    fixedGaps: Any = None,
    fixedEdges: Any = None,
    NAdelete: bool = True,
    numCores: int | None = None,
    verbose: bool = False,
) -> PcAlgo:
    """The undirected graph of the PC algorithm, as `pcalg::skeleton`.

    $differences

    Parameters
    ----------
    $search
    method : {"stable", "original", "stable.fast"}
        With "original", the graph depends on the order of the variables.

    Returns
    -------
    PcAlgo
        With `graph`, `sepset`, `pMax`, `max_ord` and `n_edgetests`.

    Examples
    --------
    >>> C = [[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]]
    >>> skeleton({"C": C, "n": 500}, gaussCItest, 0.01, p=3).graph
    Graph with 3 nodes and 2 edges
    """
    with execution(numCores and whole("numCores", numCores, 1)):
        return _fit(suffStat, indepTest, alpha, labels, p, method, m_max, fixedGaps, fixedEdges, NAdelete, verbose)[0]


def pc(
    suffStat: Any,
    indepTest: TestFunction,
    alpha: float,
    labels: Sequence[str] | None = None,
    p: int | None = None,
    fixedGaps: Any = None,
    fixedEdges: Any = None,
    NAdelete: bool = True,
    m_max: float = math.inf,
    u2pd: Literal["relaxed", "rand", "retry"] = "relaxed",
    skel_method: SkeletonMethod = "stable",
    conservative: bool = False,
    maj_rule: bool = False,
    solve_confl: bool = False,
    numCores: int | None = None,
    verbose: bool = False,
) -> PcAlgo:
    """The partly directed graph of the PC algorithm, as `pcalg::pc`.

    $differences

    Parameters
    ----------
    $search
    u2pd : {"relaxed", "rand", "retry"}
        What to do if no DAG has the colliders: keep them, take the class of a random DAG on the skeleton, or try up
        to 100 reversals of the edges that they dispute. Only "relaxed" goes with the three options below.
    skel_method : {"stable", "original", "stable.fast"}
        The `method` of `skeleton`.
    conservative, maj_rule : bool
        Decide each collider by all of its separating sets, or by their majority, and not by the first one found.
    solve_confl : bool
        Mark opposing arrows with 2 in both cells; otherwise the later arrow wins.

    Returns
    -------
    PcAlgo
        As from `skeleton`. Read it with `fit.graph.as_matrix()` (from x to) or `fit.as_amat()` (to x from).

    Examples
    --------
    >>> C = [[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]]
    >>> fit = pc({"C": C, "n": 500}, gaussCItest, 0.01, labels=["a", "b", "c"])
    >>> fit.graph.as_matrix()["c"].to_dict()
    {'a': 1.0, 'b': 1.0, 'c': 0.0}
    """
    check_choice("u2pd", u2pd, ("relaxed", "rand", "retry"))
    if u2pd != "relaxed" and (conservative or maj_rule or solve_confl):
        raise InputError('conservative, maj_rule and solve_confl need u2pd="relaxed".')
    if conservative and maj_rule:
        raise InputError("Choose conservative or maj_rule, not both.")
    with execution(numCores and whole("numCores", numCores, 1)):
        fit, test = _fit(
            suffStat, indepTest, alpha, labels, p, skel_method, m_max, fixedGaps, fixedEdges, NAdelete, verbose
        )
        if u2pd != "relaxed":
            return udag2pdag(fit) if u2pd == "rand" else retried(fit)
        found = fit._skeleton
        pdag = Pdag(found.n_genes, found.ends[found.alive, 0], found.ends[found.alive, 1], solve_confl)
        if conservative or maj_rule:
            verdicts = by_vote(pdag, found.graph(), test, maj_rule, None)
            outcomes = np.where(verdicts.ambiguous, np.array(None), verdicts.collider).tolist()
            fit._votes = [(*triple, outcome) for triple, outcome in zip(pdag.triples.tolist(), outcomes, strict=True)]
        else:
            verdicts = by_separating_sets(pdag, found)
        pdag.orient(verdicts)
    fit.graph.weights = weights_of(pdag)
    return fit


fill_docstrings(
    __name__,
    positions="""
    x, y : int
        Positions of the two variables, from 1.
    S : int, list of int or None
        Positions of the variables to condition on.""",
    correlations="""
    C : matrix
        Correlations. Unlike in R, a missing value that the test needs is an error.
    n : int
        The number of samples.""",
    differences="""
    Unlike in R, a covariance or a missing value in `C` is an error, a variable's exact copy does not
    delete its edges, and all cores are used by default.""",
    search="""
    suffStat : dict or any
        What `indepTest` needs; for `gaussCItest`, the correlations "C" and the number of samples "n".
    indepTest : callable
        `gaussCItest`, `disCItest`, `binCItest`, `dsepTest`, or your own `f(x, y, S, suffStat)`, which takes
        positions from 1 and returns a p-value.
    alpha : float
        An edge goes when a p-value reaches this level.
    labels, p : list of str, int
        The names of the variables, or their number.
    m_max : int
        The size of the largest conditioning set.
    fixedGaps, fixedEdges : symmetric logical matrix, optional
        Pairs that are never linked, and edges that are never tested.
    NAdelete : bool
        Whether a missing p-value removes the edge.
    numCores : int, optional
        The number of threads.
    verbose : bool
        Print the tests of each order and each deleted edge, after the search and not in R's words.""",
)
