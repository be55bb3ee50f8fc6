"""pcalg's tests of independence for discrete data and in a known DAG. `pcalg` exports them."""

import math
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from grnbridge.compat.graph import as_graph
from grnbridge.compat.infotheo import joint_codes
from grnbridge.compat.values import numbers, position, positions
from grnbridge.errors import DataWarning, InputError


def _g_square(x: int, y: int, S: Any, dm: Any, nlev: Any, adapt: bool) -> float:
    from scipy.special import chdtrc

    data = np.asarray(dm)
    if data.ndim != 2 or (np.ndim(nlev) and len(nlev) != data.shape[1]):
        raise InputError("dm must be a matrix of samples x variables, and nlev must have a number for each variable.")
    size = data.shape[1]
    columns = [position("x", x, size), position("y", y, size), *positions("S", S, size)]
    values = numbers(data[:, columns], "dm").T
    codes = values.astype(np.int64)
    levels = codes.max(axis=1) + 1 if nlev is None else np.broadcast_to(nlev, size)[columns].astype(int)
    if (codes != values).any() or codes.min() < 0 or (codes >= levels[:, None]).any():
        raise InputError("The k levels of each variable in dm must be coded 0 to k - 1; for binCItest, k is 2.")
    n_x, n_y, *others = levels.tolist()
    if min(n_x, n_y) < 2:
        raise InputError("A tested variable needs at least 2 levels; leave constant ones out.")
    freedom = (n_x - 1) * (n_y - 1) * math.prod(others)
    if len(data) < 10 * freedom:
        warnings.warn("Too few samples for a G-square test; as in R, that counts as independence.", DataWarning, 3)
        return 1.0
    strata = joint_codes(codes[2:])
    cells = (strata * n_x + codes[0]) * n_y + codes[1]
    counts = np.bincount(cells, minlength=(strata.max() + 1) * n_x * n_y).reshape(-1, n_x, n_y)
    expected = counts.sum(1, keepdims=True) * counts.sum(2, keepdims=True) / counts.sum((1, 2), keepdims=True)
    seen = counts > 0
    statistic = 2 * (counts[seen] * np.log(counts[seen] / expected[seen])).sum()
    if adapt and others:
        freedom = max(freedom - (n_x * n_y * math.prod(others) - int(seen.sum())), 1)
    return float(chdtrc(freedom, max(statistic, 0)))


def disCItest(x: int, y: int, S: Any, suffStat: Mapping[str, Any]) -> float:
    """Test conditional independence of discrete variables by G-square, as `pcalg::disCItest`.

    "adaptDF" takes off one degree of freedom for each empty cell, as R's help says. R itself miscounts them when
    a variable in `S` has more than two levels.

    Parameters
    ----------
    x, y : int
        Positions of the two variables, from 1.
    S : int, list of int or None
        Positions of the variables to condition on.
    suffStat : dict
        "dm", samples x variables with levels from 0; "nlev", the number of levels of each, optional; and
        "adaptDF", whether empty cells lower the degrees of freedom.

    Returns
    -------
    float
        The p-value. As in R it is 1, with a warning, below 10 samples for each degree of freedom.

    Examples
    --------
    >>> dm = [[0, 0], [0, 1], [1, 0], [1, 1]] * 5
    >>> disCItest(1, 2, None, {"dm": dm, "nlev": [2, 2], "adaptDF": False})
    1.0
    """
    return _g_square(x, y, S, suffStat["dm"], suffStat.get("nlev"), suffStat.get("adaptDF", False))


def binCItest(x: int, y: int, S: Any, suffStat: Mapping[str, Any]) -> float:
    """Test conditional independence of binary variables by G-square, as `pcalg::binCItest`.

    Parameters
    ----------
    x, y : int
        Positions of the two variables, from 1.
    S : int, list of int or None
        Positions of the variables to condition on.
    suffStat : dict
        "dm", samples x variables of 0 and 1, and "adaptDF", whether empty cells lower the degrees of freedom.

    Returns
    -------
    float
        The p-value. As in R it is 1, with a warning, below 10 samples for each degree of freedom.

    Examples
    --------
    >>> dm = [[0, 0], [0, 1], [1, 0], [1, 1]] * 5
    >>> binCItest(1, 2, None, {"dm": dm, "adaptDF": False})
    1.0
    """
    return _g_square(x, y, S, suffStat["dm"], 2, suffStat.get("adaptDF", False))


def _reached(links: np.ndarray, start: list[int]) -> np.ndarray:
    reached = np.zeros(len(links), bool)
    reached[start] = True
    front = reached.copy()
    while front.any():
        front = links[front].any(axis=0) & ~reached
        reached |= front
    return reached


def dsepTest(x: int, y: int, S: Any, suffStat: Mapping[str, Any]) -> float:
    """Decide d-separation in a DAG, as `pcalg::dsepTest`.

    Parameters
    ----------
    x, y : int
        Positions of the two variables, from 1.
    S : int, list of int or None
        Positions of the variables to condition on.
    suffStat : dict
        The DAG "g". R's distances "jp" are not needed.

    Returns
    -------
    float
        1 if `S` separates the two and 0 if not: the p-value of a test that never errs.

    Examples
    --------
    >>> collider = {"g": [[0, 0, 1], [0, 0, 1], [0, 0, 0]]}
    >>> dsepTest(1, 2, None, collider), dsepTest(1, 2, 3, collider)
    (1.0, 0.0)
    """
    arrows = as_graph(suffStat["g"]).weights != 0
    size = len(arrows)
    first, second, given = position("x", x, size), position("y", y, size), positions("S", S, size)
    # Lauritzen's criterion: separation in the moral graph of the ancestors.
    ancestors = np.flatnonzero(_reached(arrows.T, [first, second, *given]))
    among = arrows[np.ix_(ancestors, ancestors)]
    if (among & among.T).any():
        raise InputError("g must be a DAG, but it has an undirected edge.")
    families = (among | np.eye(len(among), dtype=bool)).astype(np.float32)
    moral = (families @ families.T > 0) & ~np.isin(ancestors, given)
    start, end = np.searchsorted(ancestors, [first, second])
    return float(not _reached(moral, [start])[end])
