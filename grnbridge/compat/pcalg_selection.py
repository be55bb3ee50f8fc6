"""Variable selection by PC-simple (Buhlmann, Kalisch and Maathuis 2010). `pcalg` exports it."""

from itertools import combinations, islice
from typing import Any, Literal

import numpy as np

from grnbridge.compat.values import Fields, labelled, unsupported, variables
from grnbridge.errors import InputError, check_range, some
from grnbridge.measures.fisher import fisher_z
from grnbridge.methods.pc.evidence import z_threshold

_CUT = 0.9999999
_LARGEST_BATCH = 4096


def refuse_constant(rows: np.ndarray, name: str) -> None:
    if (constant := np.flatnonzero(np.ptp(rows, axis=1) == 0)).size:
        raise InputError(f"{name} is constant in column {some([str(gene + 1) for gene in constant])}.")


def _partials(correlation: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """For each row of genes, the correlation of its last two given the others; NaN if they are collinear."""
    parts = correlation[sets.T[:, None], sets.T]
    with np.errstate(all="ignore"):
        while len(parts) > 2:
            parts = parts[1:, 1:] - parts[1:, :1] * (parts[0, 1:] / parts[0, 0])
        return np.where(parts[0, 0] > 1e-13, parts[0, 1] / np.sqrt(parts[0, 0] * np.maximum(parts[1, 1], 0)), np.nan)


def _least_z(correlation: np.ndarray, gene: int, others: list[int], order: int, n: int, cutoff: float) -> float:
    """The least z of a gene with the last variable, up to the first set that separates them; NaN if one is singular."""
    least, batch, subsets = np.inf, 32, combinations(others, order)
    while least > cutoff and (sets := [(*given, gene, -1) for given in islice(subsets, batch)]):
        z = np.abs(fisher_z(_partials(correlation, np.array(sets)).clip(-_CUT, _CUT), n, order))
        stops = np.flatnonzero(~(z > cutoff))
        least = z[stops[0]] if stops.size else min(least, z.min())
        batch = min(4 * batch, _LARGEST_BATCH)
    return least


def pcSelect(
    y: Any,
    dm: Any,
    alpha: float,
    corMethod: Literal["standard"] = "standard",
    verbose: bool = False,
    directed: bool = False,
) -> Fields:
    """Select the variables that no set of others separates from a response, as `pcalg::pcSelect`.

    Unlike in R, a constant variable is an error, and so is a test among variables that are collinear.

    Parameters
    ----------
    y : vector
        The response.
    dm : samples x variables
        The candidates. As in R, the result can depend on their order.
    alpha : float
        A variable goes when a p-value reaches this level.
    corMethod : {"standard"}
        R's robust and shrunken estimates are not supported.
    verbose : bool
        Print how many variables are left after each order.
    directed : bool
        Only False is supported.

    Returns
    -------
    Fields
        `G`, whether each variable is selected, and `zMin`, the least size of Fisher's z in its tests.

    Examples
    --------
    >>> import numpy as np
    >>> x = np.random.default_rng(0).normal(size=(200, 4))
    >>> pcSelect(x[:, 1] + x[:, 3], x[:, :3], 0.001).G.tolist()
    [False, True, False]
    """
    if corMethod != "standard":
        raise unsupported("corMethod", corMethod)
    if directed:
        raise unsupported("directed", directed)
    check_range("alpha", alpha)
    response, candidates = variables(y, "y"), variables(dm, "dm")
    n, cutoff = candidates.shape[1], z_threshold(alpha)
    if response.shape != (1, n):
        raise InputError(f"y must be one vector with a value for each of the {n} rows of dm.")
    refuse_constant(response, "y")
    refuse_constant(candidates, "dm")
    units = np.vstack([candidates, response])
    units -= units.mean(axis=1, keepdims=True)
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    least = np.abs(fisher_z((units[:-1] @ units[-1]).clip(-_CUT, _CUT), n, 0))
    # Only the variables that pass the first order need correlations with each other.
    passed = np.flatnonzero(least > cutoff)
    units = units[[*passed, -1]]
    correlation, alive, order = units @ units.T, list(range(len(passed))), 1
    while len(alive) > order:
        if verbose:
            print(f"Order {order}: {len(alive):,} variables are left")
        for gene in alive.copy():
            z = _least_z(correlation, gene, [other for other in alive if other != gene], order, n, cutoff)
            if np.isnan(z):
                raise InputError(f"Column {passed[gene] + 1} of dm, or y, is a copy or a combination of other columns.")
            least[passed[gene]] = min(least[passed[gene]], z)
            if z <= cutoff:
                alive.remove(gene)
        order += 1
    return Fields(G=labelled(least > cutoff, dm), zMin=least)
