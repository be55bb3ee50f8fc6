"""pcalg's greedy equivalence searches, and the essential graph of a DAG."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np

from grnbridge.compat.docstrings import fill_docstrings
from grnbridge.compat.graph import as_graph
from grnbridge.compat.pcalg_scores import EssGraph, GaussL0penIntScore, GaussParDAG, target_mask
from grnbridge.compat.values import Fields, numbers, square, unsupported
from grnbridge.errors import InputError, check_choice, some
from grnbridge.methods.ges.essential import Essential, as_mask, complete, set_arrow, without_edges
from grnbridge.methods.ges.score import score_of
from grnbridge.methods.ges.search import PHASES, search


def _essential(graph: Essential, nodes: Sequence[str]) -> EssGraph:
    return EssGraph(as_mask(graph.children | graph.lines).astype(float), nodes)


def _degrees(maxDegree: Any, counts: np.ndarray) -> np.ndarray:
    if maxDegree is None or not np.size(maxDegree):
        return np.full(len(counts), len(counts))
    limits = numbers(maxDegree, "maxDegree").ravel()
    if len(limits) == 1 and 0 < limits[0] < 1:
        return np.floor(limits[0] * counts)
    if len(limits) not in (1, len(counts)) or (limits < 1).any() or (limits % 1).any():
        raise InputError("maxDegree must be a share below 1, a whole number from 1, or such a number for each node.")
    return np.broadcast_to(limits, len(counts))


def gies(
    score: GaussL0penIntScore,
    labels: Sequence[str] | None = None,
    targets: Sequence[Any] | None = None,
    fixedGaps: Any = None,
    adaptive: str = "none",
    phase: str | Sequence[str] = PHASES,
    iterate: bool | None = None,
    turning: None = None,
    maxDegree: Any = None,
    verbose: bool = False,
) -> Fields:
    """Greedy interventional equivalence search, as `pcalg::gies`.

    Parameters
    ----------
    $search
    targets : list of list of int, optional
        Those of the score.

    Returns
    -------
    $result

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(200, 2))
    >>> x[:100, 1] += x[:100, 0]
    >>> gies(GaussL0penIntScore(x, [[], [2]], [1] * 100 + [2] * 100)).essgraph.in_edges
    [[], [1]]
    """
    if not isinstance(score, GaussL0penIntScore):
        raise InputError("score must be a GaussL0penObsScore or a GaussL0penIntScore.")
    for name, value, usual in (("adaptive", adaptive, "none"), ("turning", turning, None), ("verbose", verbose, False)):
        if value != usual:
            raise unsupported(name, value)
    phases, size = [phase] if isinstance(phase, str) else list(phase), len(score.nodes)
    for each in phases:
        check_choice("phase", each, PHASES)
    nodes = score.nodes if labels is None else list(map(str, labels))
    gaps = np.zeros((size, size)) if fixedGaps is None else square(fixedGaps, "fixedGaps", True)
    if not len(gaps) == len(nodes) == size:
        raise InputError(f"labels and fixedGaps must be for the score's {size} variables.")
    mask = target_mask(score.targets, size)
    if targets is not None and not np.array_equal(target_mask(targets, size), mask):
        raise InputError("targets must be those of the score.")
    fit = score_of(score.data.T, score.perturbed, size, score.lambda_, score.intercept)

    def check() -> None:
        if fit.exact.any():
            raise InputError(
                f"The data are singular: other variables explain {some(np.array(nodes)[fit.exact])} exactly. Leave "
                "out copies and sums of variables; with few samples, lower maxDegree or raise lambda_."
            )

    graph, limits = without_edges(mask, size), _degrees(maxDegree, fit.counts)
    again = len(phases) > 1 if iterate is None else iterate
    search(fit, graph, np.where(gaps != 0, -np.inf, 0.0), limits, limits, "maxDegree", phases, again, check)
    dag = as_mask(graph.children).astype(float)
    return Fields(essgraph=_essential(graph, nodes), repr=GaussParDAG(dag, nodes, score.global_fit(dag)))


def ges(
    score: GaussL0penIntScore,
    labels: Sequence[str] | None = None,
    fixedGaps: Any = None,
    adaptive: str = "none",
    phase: str | Sequence[str] = PHASES,
    iterate: bool | None = None,
    turning: None = None,
    maxDegree: Any = None,
    verbose: bool = False,
) -> Fields:
    """Greedy equivalence search, as `pcalg::ges`.

    Parameters
    ----------
    $search

    Returns
    -------
    $result

    Examples
    --------
    >>> from grnbridge.compat.pcalg_scores import GaussL0penObsScore
    >>> x = np.random.default_rng(0).normal(size=(200, 3)).cumsum(axis=1)
    >>> ges(GaussL0penObsScore(x)).essgraph.in_edges
    [[2], [1, 3], [2]]
    """
    if isinstance(score, GaussL0penIntScore) and score.perturbed.any():
        raise InputError("This score has interventions; use gies.")
    return gies(score, labels, None, fixedGaps, adaptive, phase, iterate, turning, maxDegree, verbose)


def dag2essgraph(dag: Any, targets: Sequence[Any] = ((),)) -> EssGraph:
    """The essential graph of a DAG under interventions, as `pcalg::dag2essgraph`.

    Parameters
    ----------
    dag : Graph or matrix
        Without cycles.
    targets : list of list of int
        The variables of each kind of intervention, from 1; an empty list stands for no intervention.

    Returns
    -------
    Graph

    Examples
    --------
    >>> dag2essgraph([[0, 1, 0], [0, 0, 1], [0, 0, 0]], [[], [3]]).in_edges
    [[2], [1], [2]]
    """
    given = as_graph(dag)
    try:
        TopologicalSorter({k: np.flatnonzero(row).tolist() for k, row in enumerate(given.weights)}).prepare()
    except CycleError:
        raise InputError("dag has a cycle or an undirected edge.") from None
    size = len(given.nodes)
    graph = without_edges(target_mask(targets, size), size)
    for source, target in np.argwhere(given.weights).tolist():
        set_arrow(graph, source, target, 1)
    complete(graph)
    return _essential(graph, given.nodes)


fill_docstrings(
    __name__,
    search="""
    score : GaussL0penObsScore or GaussL0penIntScore
        Unlike in R, data in which some variables explain another exactly are an error.
    labels : list of str, optional
        The names of the nodes, if not those of the score.
    fixedGaps : symmetric logical matrix, optional
        Pairs that are never linked.
    adaptive, turning, verbose
        Only R's defaults are supported.
    phase : str or list of str
        Any of "forward", "backward" and "turning", in the order to run them.
    iterate : bool, optional
        Repeat the phases until none gains; by default, if there are several.
    maxDegree : number or list of int, optional
        The most edges of every node or of each; below 1, as a share of the samples that leave the node alone.""",
    result="""
    Fields
        `essgraph`, a `Graph`, and `repr`, one of its DAGs with `weight_mat()`, `err_var()` and `intercept()`.
        Which DAG that is can differ from R's choice; its score does not.""",
)
