"""pcalg's causal effects from a CPDAG. `pcalg` exports them."""

from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import Any, Literal, get_args

import numpy as np

from grnbridge.analysis.effects import local_effects
from grnbridge.analysis.joint_effects import by_cholesky, by_recursion, single_effects, slopes
from grnbridge.compat.graph import Graph, as_graph
from grnbridge.compat.pcalg_classes import components, dags_of, local_dags, reach
from grnbridge.compat.values import numbers, position, positions, square
from grnbridge.errors import InputError, check_choice, some

Method = Literal["local", "optimal", "global"]


def _model(mcov: Any, graph: Any) -> tuple[np.ndarray, np.ndarray]:
    covariance, arrows = square(mcov, "mcov"), as_graph(graph).weights != 0
    if covariance.shape != arrows.shape:
        raise InputError("mcov and graphEst must have the same variables.")
    return covariance, arrows


def idaFast(x_pos: int, y_pos_set: Any, mcov: Any, graphEst: Graph) -> np.ndarray:
    """The possible total effects of one variable on several, as `pcalg::idaFast`.

    Parameters
    ----------
    x_pos : int
        The position of the cause, from 1.
    y_pos_set : int or list of int
        The positions of the outcomes.
    mcov : matrix
        Covariances; correlations give standardised effects.
    graphEst : Graph
        A CPDAG, such as `fit.graph`.

    Returns
    -------
    ndarray
        A row for each outcome and a column for each possible set of parents; unlike in R, without names.

    Examples
    --------
    >>> from grnbridge.compat.pcalg import dag2cpdag, trueCov
    >>> dag = Graph.from_matrix([[0, 2], [0, 0]])
    >>> idaFast(1, [2], trueCov(dag), dag2cpdag(dag)).round(6).tolist()
    [[2.0, 0.0]]
    """
    covariance, arrows = _model(mcov, graphEst)
    cause = position("x_pos", x_pos, len(arrows))
    return local_effects(covariance, arrows, cause, positions("y_pos", y_pos_set, len(arrows)))


def _optimal(
    covariance: np.ndarray, dag: np.ndarray, causes: list[int], outcome: int, outcomes: list[int]
) -> np.ndarray:
    """Adjust for the parents of the genes on the causal paths (Witte et al. 2020); NaN if no adjustment is valid.

    As in R, one set serves all the outcomes that have one.
    """
    proper = dag.copy()
    proper[:, causes] = False
    affected = reach(proper, causes)
    affected[causes] = False
    if not affected[outcome]:
        return np.zeros(len(causes))
    # A gene that lies on a causal path and also leads to a cause leaves a path that nothing may block.
    spoilt = reach(proper, np.flatnonzero(affected & reach(dag.T, causes)).tolist())
    if spoilt[outcome]:
        return np.full(len(causes), np.nan)
    on_paths = affected & reach(proper.T, [other for other in outcomes if not spoilt[other]])
    forbidden = reach(dag, np.flatnonzero(on_paths).tolist())
    forbidden[causes] = True
    adjusted = np.flatnonzero(dag[:, on_paths].any(axis=1) & ~forbidden).tolist()
    return slopes(covariance, [*causes, *adjusted])[: len(causes), outcome]


def _parents(dag: np.ndarray, genes: list[int]) -> list[list[int]]:
    return [np.flatnonzero(dag[:, gene]).tolist() for gene in genes]


def _class_parents(arrows: np.ndarray, causes: list[int]) -> list[list[list[int]]]:
    """The causes' parents in each DAG of the undirected parts that hold them."""
    parts, found = components(arrows, causes), []
    loose = arrows & arrows.T
    for choice in product(*(dags_of(loose[np.ix_(part, part)]) for part in reversed(parts))):
        dag = arrows & ~loose
        for part, directions in zip(reversed(parts), choice, strict=True):
            dag[np.ix_(part, part)] |= directions
        found.append(_parents(dag, causes))
    return found


def _some(possible: Iterable[Any]) -> list[Any]:
    if not (found := list(possible)):
        raise InputError("graphEst is no valid CPDAG or PDAG: every way to direct it makes a cycle or a new collider.")
    return found


def _causes(x_pos: Any, size: int) -> list[int]:
    causes = positions("x_pos", x_pos, size)
    if not causes or len(set(causes)) < len(causes):
        raise InputError("x_pos must hold one or more positions, each once.")
    return causes


def _given_dags(all_dags: Any, size: int) -> list[np.ndarray]:
    rows = np.atleast_2d(numbers(all_dags, "all_dags"))
    if rows.shape[1] != size * size:
        raise InputError(f"all_dags must have a row of {size * size} cells for each DAG.")
    return [row.reshape(size, size).T != 0 for row in rows]


def ida(
    x_pos: Any,
    y_pos: Any,
    mcov: Any,
    graphEst: Graph,
    method: Method = "local",
    y_notparent: bool = False,
    verbose: bool = False,
    all_dags: Any = None,
    type: Literal["cpdag", "pdag"] = "cpdag",
) -> Any:
    """The possible total effects of one variable on another, as `pcalg::ida`.

    Except for the local method on a CPDAG, a graph that no DAG extends is an error.

    Parameters
    ----------
    x_pos, y_pos : int or list of int
        The positions of the cause and the outcome, from 1. Only "optimal" takes several causes.
    mcov : matrix
        Covariances; correlations give standardised effects.
    graphEst : Graph
        A CPDAG, such as `fit.graph`, or a PDAG.
    method : {"local", "optimal", "global"}
        One effect for each possible set of parents of the cause, adjusted for these or for the set with the least
        variance; or one effect for each DAG.
    y_notparent : bool
        Take an edge between the two as x -> y. Not for "optimal".
    verbose : bool
        Print the effects.
    all_dags : matrix, optional
        For "global", the DAGs to use: each row is a matrix of to x from, row after row.
    type : {"cpdag", "pdag"}
        With "pdag", the graph may hold background knowledge.

    Returns
    -------
    ndarray or list of ndarray
        The effects, in a list if there are several outcomes. "local" gives a single 0 if the outcome is a parent of
        the cause, and a single NaN if the graph is no CPDAG and allows no set. "optimal" gives a row for each cause,
        and NaN where no adjustment is valid; it adjusts all outcomes for one set.

    Examples
    --------
    >>> from grnbridge.compat.pcalg import dag2cpdag, trueCov
    >>> dag = Graph.from_matrix([[0, 2], [0, 0]])
    >>> ida(1, 2, trueCov(dag), dag2cpdag(dag)).round(6).tolist()
    [2.0, 0.0]
    """
    check_choice("method", method, get_args(Method))
    check_choice("type", type, ("cpdag", "pdag"))
    covariance, arrows = _model(mcov, graphEst)
    causes, outcomes = _causes(x_pos, len(arrows)), positions("y_pos", y_pos, len(arrows))
    if method != "optimal" and len(causes) > 1:
        raise InputError('Several causes in x_pos need method="optimal", or jointIda.')
    if method == "optimal" and y_notparent:
        raise InputError('y_notparent is not defined for method="optimal".')

    @cache
    def graph_and_dags(child: int | None) -> tuple[np.ndarray, list[np.ndarray]]:
        graph = arrows.copy()
        # For "global", R keeps the DAGs in which y is a parent for certain, and does not adjust for y.
        if child is not None and graph[child, causes[0]] and (method == "local" or graph[causes[0], child]):
            graph[child, causes[0]], graph[causes[0], child] = False, True
        if method == "global":
            return graph, _some(dags_of(graph)) if all_dags is None else _given_dags(all_dags, len(graph))
        return graph, [] if (method, type) == ("local", "cpdag") else _some(local_dags(graph, causes))

    @cache
    def adjusted(*parents: int) -> np.ndarray:
        return single_effects(covariance, causes[0], list(parents))

    def effects_on(outcome: int) -> np.ndarray:
        graph, dags = graph_and_dags(outcome if y_notparent else None)
        if method == "optimal":
            return np.column_stack([_optimal(covariance, dag, causes, outcome, outcomes) for dag in dags])
        if method == "local" and graph[outcome, causes[0]] and not graph[causes[0], outcome]:
            return np.zeros(1)
        if not dags:
            return local_effects(covariance, graph, causes[0], [outcome])[0]
        sets = ([p for p in _parents(dag, causes)[0] if p != outcome or not y_notparent] for dag in dags)
        return np.array([adjusted(*parents)[outcome] for parents in sets])

    effects = [effects_on(outcome) for outcome in outcomes]
    result = effects[0] if len(effects) == 1 else effects
    if verbose:
        print(f"Possible effects of {x_pos} on {y_pos}: {result}")
    return result


def jointIda(
    x_pos: Any,
    y_pos: Any,
    mcov: Any,
    graphEst: Graph | None = None,
    all_pasets: Any = None,
    technique: Literal["RRC", "MCD"] = "RRC",
    type: Literal["pdag", "cpdag", "dag"] = "pdag",
) -> Any:
    """The possible total effects of setting several variables at once, as `pcalg::jointIda`.

    A graph that no DAG extends is an error.

    Parameters
    ----------
    x_pos, y_pos : int or list of int
        The positions of the causes and the outcomes, from 1.
    mcov : matrix
        Covariances; correlations give standardised effects.
    graphEst : Graph, optional
        A CPDAG, such as `fit.graph`, a PDAG or a DAG.
    all_pasets : list, optional
        In place of the graph: for each possibility, a list with the positions of each cause's parents.
    technique : {"RRC", "MCD"}
        Recursive regressions, or a modified Cholesky decomposition.
    type : {"pdag", "cpdag", "dag"}
        With "pdag" each choice of parents comes once; with "cpdag", in proportion to the DAGs that have it.

    Returns
    -------
    ndarray or list of ndarray
        A row for each cause and a column for each choice of parents; in a list if there are several outcomes.

    Examples
    --------
    >>> from grnbridge.compat.pcalg import trueCov
    >>> dag = Graph.from_matrix([[0, 2, 1], [0, 0, 3], [0, 0, 0]])
    >>> jointIda([1, 2], 3, trueCov(dag), dag, type="dag").round(6).tolist()
    [[1.0], [3.0]]
    """
    check_choice("technique", technique, ("RRC", "MCD"))
    check_choice("type", type, ("pdag", "cpdag", "dag"))
    covariance = square(mcov, "mcov", symmetric=True)
    size = len(covariance)
    causes, outcomes = _causes(x_pos, size), positions("y_pos", y_pos, size)
    if all_pasets is not None:
        choices = [[positions("all_pasets", own, size) for own in choice] for choice in all_pasets]
        if not choices or any(len(choice) != len(causes) for choice in choices):
            raise InputError(f"Each item of all_pasets must hold {len(causes)} sets of parents, one for each cause.")
    elif graphEst is None:
        raise InputError("Give graphEst or all_pasets.")
    else:
        arrows = _model(covariance, graphEst)[1]
        if type == "dag" and (arrows & arrows.T).any():
            raise InputError('graphEst has undirected edges, so its type is not "dag".')
        choices = _some(
            _class_parents(arrows, causes)
            if type == "cpdag"
            else (_parents(dag, causes) for dag in local_dags(arrows, causes))
        )
    estimate = by_recursion if technique == "RRC" else by_cholesky

    @cache
    def effects_given(*parents: tuple[int, ...]) -> np.ndarray:
        genes = sorted({*causes, *outcomes}.union(*parents))
        place = {gene: i for i, gene in enumerate(genes)}
        inner_causes, inner_outcomes, *inner = ([place[g] for g in part] for part in (causes, outcomes, *parents))
        try:
            return estimate(covariance[np.ix_(genes, genes)], inner_causes, inner)[:, inner_outcomes]
        except InputError:
            where = some([str(gene + 1) for gene in genes])
            raise InputError(f"mcov is singular among {where}: a gene is constant or follows from others.") from None

    effects = np.array([effects_given(*map(tuple, choice)) for choice in choices]).T
    effects[np.isin(outcomes, causes)] = 0
    return effects[0] if len(outcomes) == 1 else list(effects)
