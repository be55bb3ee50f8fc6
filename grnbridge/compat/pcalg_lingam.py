"""LiNGAM (Shimizu, Hoyer, Hyvarinen and Kerminen 2006). `pcalg` exports it."""

import warnings
from functools import cache
from typing import Any

import numpy as np

from grnbridge.compat.pcalg_selection import refuse_constant
from grnbridge.compat.stream import rnorm
from grnbridge.compat.values import Fields, variables
from grnbridge.errors import DataWarning, InputError

_PIECES = 10
# R's numbers are those of covariances with this added to the diagonal.
_RIDGE = 1e-10
_MOST_FOR_EXACT_ORDER = 8
_STEPS, _TOLERANCE = 200, 1e-14


def _orthogonal(matrix: np.ndarray) -> np.ndarray:
    left, _, right = np.linalg.svd(matrix)
    return left @ right


def _unmixing(rows: np.ndarray) -> tuple[np.ndarray, bool]:
    """Symmetric FastICA with the log cosh contrast (Hyvarinen 1999), and whether it converged."""
    size, n = rows.shape
    centred = rows - rows.mean(axis=1, keepdims=True)
    axes, variances, _ = np.linalg.svd(centred @ centred.T / n)
    whitening = (axes / np.sqrt(variances)).T
    white = whitening @ centred
    rotation = _orthogonal(rnorm(size * size).reshape(size, size).T)
    for _ in range(_STEPS - 1):
        before, bent = rotation, np.tanh(rotation @ white)
        rotation = _orthogonal(bent @ white.T / n - (1 - bent**2).mean(axis=1, keepdims=True) * before)
        if converged := bool(np.abs(np.abs((rotation * before).sum(axis=1)) - 1).max() <= _TOLERANCE):
            break
    return rotation @ whitening, converged


def _best_order(cost: np.ndarray) -> list[int]:
    """The order with the least cost of later genes acting on earlier ones."""

    @cache
    def best(left: frozenset[int]) -> tuple[float, list[int]]:
        options = [(best(left - {gene}), cost[gene, list(left)].sum(), gene) for gene in left]
        return min(((total + own, [gene, *rest]) for (total, rest), own, gene in options), default=(0.0, []))

    return best(frozenset(range(len(cost))))[1]


def _pruned_order(strength: np.ndarray) -> list[int]:
    """The paper's algorithm C: drop the weakest coefficients until the rest have no cycle."""
    size = len(strength)
    # No cut below the largest of these steps leaves a gene without causes at every step.
    rest, cut = strength.copy(), np.sort(strength, axis=None)[size * (size + 1) // 2 - 1]
    for _ in range(size):
        largest = rest.max(axis=1)
        gene = largest.argmin()
        cut, rest[:, gene], rest[gene] = max(cut, largest[gene]), 0, np.inf
    kept, order = strength > cut, []
    for _ in range(size):
        order.append(first := int(kept.any(axis=1).argmin()))
        kept[:, first], kept[first] = False, True
    return order


def causal_order(unmixing: np.ndarray) -> list[int]:
    from scipy.optimize import linear_sum_assignment

    matched = unmixing[linear_sum_assignment(1 / np.maximum(np.abs(unmixing.T), 1e-300))[1]]
    strength = np.abs(np.eye(len(matched)) - matched / matched.diagonal()[:, None])
    return _best_order(strength**2) if len(strength) <= _MOST_FOR_EXACT_ORDER else _pruned_order(strength)


def fit_in_order(rows: np.ndarray, order: list[int]) -> Fields:
    """Regress each gene on the earlier ones in each piece of the samples; keep the means that exceed their spread."""
    size, length = len(rows), rows.shape[1] // _PIECES
    pieces = rows[order, : length * _PIECES].reshape(size, _PIECES, length).transpose(1, 2, 0)
    means = pieces.mean(axis=1, keepdims=True)
    ridge = np.broadcast_to(np.sqrt(_RIDGE * length) * np.eye(size), (_PIECES, size, size))
    roots = np.asarray(np.linalg.qr(np.concatenate([pieces - means, ridge], axis=1), mode="r")).transpose(0, 2, 1)
    noise = roots.diagonal(axis1=1, axis2=2)
    filters = np.tril(np.linalg.inv(roots / noise[:, None]))
    slopes, back = np.tril(-filters, -1), np.argsort(order)
    mean = slopes.mean(axis=0)
    return Fields(
        Bpruned=np.where(np.abs(mean) < slopes.std(axis=0, ddof=1), 0, mean)[np.ix_(back, back)],
        stde=np.abs(noise).mean(axis=0)[back] / np.sqrt(length),
        ci=(filters * means).sum(axis=2).mean(axis=0)[back],
    )


def lingam(X: Any, verbose: bool = False) -> Fields:
    """Fit a linear acyclic model with noise that is not Gaussian, as `pcalg::lingam`.

    The independent components start from R's random stream, so call `set_seed` first. If they do not converge, as
    with Gaussian noise, the causal order hangs on rounding and can differ from R's. Unlike in R, that gives a warning.

    Parameters
    ----------
    X : samples x variables
        Each tenth of the rows is fitted by itself, so it needs more samples than there are variables. As in R,
        1e-10 is added to each variance, so rescale data of a tiny scale.
    verbose : bool
        Print the causal order.

    Returns
    -------
    Fields
        `Bpruned`, with the coefficient of j -> i in row i and column j; the standard deviations of the noise,
        `stde`; and the intercepts, `ci`. R's `as(fit, "amat")` is `fit.Bpruned.T != 0`.

    Examples
    --------
    >>> import numpy as np
    >>> cause, noise = np.random.default_rng(0).uniform(size=(2, 1000))
    >>> lingam(np.column_stack([2 * cause + noise, cause])).Bpruned.round().tolist()
    [[0.0, 2.0], [0.0, 0.0]]
    """
    rows = variables(X, "X")
    size, n = rows.shape
    if size < 2 or n < _PIECES * (size + 1):
        raise InputError(
            f"lingam needs two or more variables, and {_PIECES * (size + 1)} samples for {size}; X is {n} x {size}."
        )
    refuse_constant(rows, "X")
    if np.linalg.matrix_rank(np.corrcoef(rows), 1e-13, hermitian=True) < size:
        raise InputError("X is singular: a column is a copy or a combination of others. Leave it out.")
    unmixing, converged = _unmixing(rows)
    order = causal_order(unmixing)
    fit = fit_in_order(rows, order)
    if not converged:
        warnings.warn("The independent components did not converge, so the causal order is unsure.", DataWarning, 2)
    if verbose:
        print("Causal order:", *(gene + 1 for gene in order))
    return fit
