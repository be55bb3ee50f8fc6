"""pcalg's causal effects from a CPDAG. `pcalg` exports them."""

from typing import Any, Literal

import numpy as np

from grnbridge.analysis.effects import local_effects
from grnbridge.compat.graph import Graph, as_graph
from grnbridge.compat.values import position, positions, square, unsupported
from grnbridge.errors import InputError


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
    covariance, arrows = square(mcov, "mcov"), as_graph(graphEst).weights != 0
    if covariance.shape != arrows.shape:
        raise InputError("mcov and graphEst must have the same variables.")
    cause = position("x_pos", x_pos, len(arrows))
    return local_effects(covariance, arrows, cause, positions("y_pos", y_pos_set, len(arrows)))


def ida(
    x_pos: int,
    y_pos: int,
    mcov: Any,
    graphEst: Graph,
    method: Literal["local"] = "local",
    y_notparent: bool = False,
    verbose: bool = False,
    all_dags: None = None,
    type: Literal["cpdag"] = "cpdag",
) -> np.ndarray:
    """The possible total effects of one variable on another, as `pcalg::ida`.

    Parameters
    ----------
    x_pos, y_pos : int
        The positions of the cause and the outcome, from 1.
    mcov : matrix
        Covariances; correlations give standardised effects.
    graphEst : Graph
        A CPDAG, such as `fit.graph`.
    verbose : bool
        Print the effects.
    method, y_notparent, all_dags, type
        Unlike in R, only the defaults are supported.

    Returns
    -------
    ndarray
        One effect for each possible set of parents of the cause; a single 0 if the outcome is its parent, and a
        single NaN if the graph is no CPDAG and allows no set.

    Examples
    --------
    >>> from grnbridge.compat.pcalg import dag2cpdag, trueCov
    >>> dag = Graph.from_matrix([[0, 2], [0, 0]])
    >>> ida(1, 2, trueCov(dag), dag2cpdag(dag)).round(6).tolist()
    [2.0, 0.0]
    """
    for name, value, supported in (
        ("method", method, "local"),
        ("y_notparent", y_notparent, False),
        ("type", type, "cpdag"),
    ):
        if value != supported:
            raise unsupported(name, value)
    if all_dags is not None:
        raise unsupported("all_dags", all_dags)
    if np.ndim(x_pos) or np.ndim(y_pos):
        raise InputError("x_pos and y_pos must be single positions; idaFast takes several outcomes.")
    effects, weights = idaFast(x_pos, y_pos, mcov, graphEst)[0], as_graph(graphEst).weights
    cause, outcome = int(x_pos) - 1, int(y_pos) - 1
    if weights[outcome, cause] and not weights[cause, outcome]:
        effects = np.zeros(1)
    if verbose:
        print(f"Possible effects of {x_pos} on {y_pos}: {effects}")
    return effects
