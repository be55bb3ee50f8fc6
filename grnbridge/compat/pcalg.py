"""pcalg: the PC algorithm, Gaussian tests, random DAGs and causal effects. Positions count from 1."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.analysis.effects import local_effects
from grnbridge.compat.binomial import rbinom
from grnbridge.compat.graph import Graph, PcAlgo, as_graph, numbered
from grnbridge.compat.stream import rnorm, runif, sample_positions, whole
from grnbridge.compat.values import Fields, labelled, numbers, position, positions, square, unsupported
from grnbridge.core.graphs import Pdag, equivalence_class
from grnbridge.errors import InputError, check_choice, check_range
from grnbridge.measures.partial import given_set
from grnbridge.measures.significance import two_sided
from grnbridge.methods.pc.evidence import z_threshold
from grnbridge.methods.pc.independence import FunctionTest, IndependenceTest, PartialCorrelationTest
from grnbridge.methods.pc.orientation import by_separating_sets, by_vote
from grnbridge.methods.pc.skeleton import Skeleton, prune
from grnbridge.runtime.tasks import execution
from grnbridge.simulation.data import structural_effects

__all__ = [
    "Graph", "compareGraphs", "condIndFisherZ", "dag2cpdag", "gaussCItest", "ida", "idaFast", "pc", "pcorOrder",
    "randomDAG", "rmvDAG", "shd", "skeleton", "trueCov", "wgtMatrix", "zStat",
]  # fmt: skip
_CUT = 0.9999999
TestFunction = Callable[[int, int, list[int], Any], float]


def pcorOrder(i: int, j: int, k: Any, C: Any, cut_at: float = _CUT) -> float:
    matrix = C if type(C) is np.ndarray else C.values if isinstance(C, pd.DataFrame) else np.asarray(C)
    size = len(matrix)
    r = given_set(matrix, position("i", i, size), position("j", j, size), positions("The set", k, size))
    if r != r:
        raise InputError("C has missing values; leave constant genes out before computing it.")
    return min(max(r, -cut_at), cut_at)


def zStat(x: int, y: int, S: Any, C: Any, n: int) -> float:
    order = len(S) if hasattr(S, "__len__") else S is not None
    return math.sqrt(max(n - order - 3, 0)) * math.atanh(pcorOrder(x, y, S, C))


def gaussCItest(x: int, y: int, S: Any, suffStat: Mapping[str, Any]) -> float:
    return math.erfc(abs(zStat(x, y, S, suffStat["C"], suffStat["n"])) / 2**0.5)


def condIndFisherZ(x: int, y: int, S: Any, C: Any, n: int, cutoff: float, verbose: bool = False) -> bool:
    if verbose:
        raise unsupported("verbose", verbose)
    return abs(zStat(x, y, S, C, n)) <= cutoff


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
        return float(na_delete) if p is None or p != p else p

    return FunctionTest(p_value, alpha), lambda least, _: -least


def _fit(
    suffStat: Any,
    indepTest: TestFunction,
    alpha: float,
    labels: Any,
    p: Any,
    method: str,
    m_max: float,
    gaps: Any,
    fixed: Any,
    na_delete: bool,
    verbose: bool,
) -> tuple[PcAlgo, IndependenceTest]:
    if verbose:
        raise unsupported("verbose", verbose)
    check_choice("method", method, ("stable", "original", "stable.fast"))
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
    method: str = "stable",
    m_max: float = math.inf,
    fixedGaps: Any = None,
    fixedEdges: Any = None,
    NAdelete: bool = True,
    numCores: int | None = None,
    verbose: bool = False,
) -> PcAlgo:
    """All cores are used unless `numCores` is given."""
    with execution(numCores and whole("numCores", numCores, 1)):
        return _fit(suffStat, indepTest, alpha, labels, p, method, m_max, fixedGaps, fixedEdges, NAdelete, verbose)[0]


def _weights_of(pdag: Pdag) -> np.ndarray:
    weights = np.zeros((len(pdag.marks),) * 2)
    for gene, marks in enumerate(pdag.marks):
        for other, mark in marks.items():
            weights[gene, other] = mark
    return weights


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
    u2pd: str = "relaxed",
    skel_method: str = "stable",
    conservative: bool = False,
    maj_rule: bool = False,
    solve_confl: bool = False,
    numCores: int | None = None,
    verbose: bool = False,
) -> PcAlgo:
    """Read the result with `fit.graph.as_matrix()` (from x to) or `fit.as_amat()` (to x from)."""
    if u2pd != "relaxed":
        raise unsupported("u2pd", u2pd)
    if conservative and maj_rule:
        raise InputError("Choose conservative or maj_rule, not both.")
    with execution(numCores and whole("numCores", numCores, 1)):
        fit, test = _fit(
            suffStat, indepTest, alpha, labels, p, skel_method, m_max, fixedGaps, fixedEdges, NAdelete, verbose
        )
        found = fit._skeleton
        pdag = Pdag(found.n_genes, found.ends[found.alive].tolist(), solve_confl)
        if conservative or maj_rule:
            verdict = by_vote(pdag, found.graph(), test, maj_rule, None)
            fit._votes = [(*triple, verdict(*triple)) for triple in pdag.unshielded_triples()]
        else:
            verdict = by_separating_sets(found.separating_sets(1))
        pdag.orient(verdict)
    fit.graph.weights = _weights_of(pdag)
    return fit


def randomDAG(n: int, prob: float, lB: float = 0.1, uB: float = 1, V: Sequence[str] | None = None) -> Graph:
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
    errDist: str = "normal",
    mix: float = 0.1,
    errMat: Any = None,
    back_compatible: bool = False,
    use_node_names: bool = True,
) -> Any:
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
    if back_compatible:
        raise unsupported("back_compatible", back_compatible)
    graph = as_graph(dag)
    effects = structural_effects(graph.weights)
    return pd.DataFrame(effects.T @ effects, graph.index, graph.index, copy=False)


def wgtMatrix(g: Graph, transpose: bool = True) -> pd.DataFrame:
    return as_graph(g).as_amat() if transpose else as_graph(g).as_matrix()


def dag2cpdag(g: Any) -> Any:
    """A graph for a graph, and a logical matrix (from x to) for a matrix."""
    graph = as_graph(g)
    source, target = np.nonzero(graph.weights)
    weights = _weights_of(equivalence_class(len(graph.nodes), set(zip(source.tolist(), target.tolist(), strict=True))))
    return Graph(weights, graph.nodes) if isinstance(g, Graph) else labelled(weights != 0, g)


def _arrows(first: Any, second: Any) -> tuple[np.ndarray, np.ndarray]:
    a, b = as_graph(first).weights != 0, as_graph(second).weights != 0
    if a.shape != b.shape:
        raise InputError(f"The graphs must have the same nodes; they have {len(a)} and {len(b)}.")
    return a, b


def shd(g1: Any, g2: Any) -> int:
    """As in R, nodes are matched by position; `grnbridge.shd` matches names."""
    differs = np.not_equal(*_arrows(g1, g2))
    return int(np.count_nonzero(differs | differs.T)) // 2


def compareGraphs(gl: Any, gt: Any) -> Fields:
    found, true = (arrows | arrows.T for arrows in _arrows(gl, gt))
    hits, n_found, n_true = (int(np.count_nonzero(linked)) for linked in (found & true, found, true))
    gaps = len(true) * (len(true) - 1) - n_true
    return Fields(
        tpr=hits / n_true if n_true else 0.0,
        fpr=(n_found - hits) / gaps if gaps else 1.0,
        tdr=hits / n_found if n_found else 1.0,
    )


def idaFast(x_pos: int, y_pos_set: Any, mcov: Any, graphEst: Graph) -> np.ndarray:
    covariance, arrows = square(mcov, "mcov"), as_graph(graphEst).weights != 0
    if covariance.shape != arrows.shape:
        raise InputError("mcov and graphEst must have the same variables.")
    return local_effects(
        covariance, arrows, position("x_pos", x_pos, len(arrows)), positions("y_pos", y_pos_set, len(arrows))
    )


def ida(
    x_pos: int,
    y_pos: int,
    mcov: Any,
    graphEst: Graph,
    method: str = "local",
    y_notparent: bool = False,
    verbose: bool = False,
    all_dags: None = None,
    type: str = "cpdag",
) -> np.ndarray:
    given = {
        "method": method != "local",
        "y_notparent": y_notparent,
        "verbose": verbose,
        "all_dags": all_dags is not None,
        "type": type != "cpdag",
    }
    for name in filter(given.get, given):
        raise unsupported(name, locals()[name])
    if np.ndim(x_pos) or np.ndim(y_pos):
        raise InputError("x_pos and y_pos must be single positions; idaFast takes several outcomes.")
    effects, weights = idaFast(x_pos, y_pos, mcov, graphEst)[0], as_graph(graphEst).weights
    cause, outcome = int(x_pos) - 1, int(y_pos) - 1
    return effects[:1] if weights[outcome, cause] and not weights[cause, outcome] else effects
