"""ppcor: partial and semi-partial correlations, with their tests (Kim 2015)."""

import warnings
from typing import Any, Literal

import numpy as np

from grnbridge.compat.docstrings import fill_docstrings
from grnbridge.compat.values import Fields, labelled, variables
from grnbridge.core.dataset import Dataset
from grnbridge.errors import DataWarning, InputError, check_choice
from grnbridge.measures.kendall import dense_ranks
from grnbridge.measures.partial import partial_from_precision
from grnbridge.measures.significance import correlation_p, two_sided
from grnbridge.measures.table import MEASURES
from grnbridge.measures.tiles import to_matrix
from grnbridge.runtime.linalg import EPSILON, invert_in_place, pseudo_inverse
from grnbridge.runtime.rows import mid_ranks

__all__ = ["pcor", "pcor_test", "spcor", "spcor_test"]
Correlation = Literal["pearson", "kendall", "spearman"]
# R inverts covariances, and a pseudoinverse depends on their scales.
_SPREADS = {
    "pearson": lambda values: values.std(axis=1),
    "kendall": lambda values: np.sqrt(dense_ranks(values).untied),
    "spearman": lambda values: mid_ranks(values).std(axis=1),
}


def _estimates(values: np.ndarray, method: Correlation, semi: bool) -> np.ndarray:
    check_choice("method", method, tuple(_SPREADS))
    count, n = values.shape
    if count < 2 or n < 3:
        raise InputError(f"Partial correlations need 2 variables and 3 samples; got {count} and {n}.")
    if semi and count >= n:
        raise InputError(f"Semi-partial correlations need more samples than variables; got {n} and {count}.")
    if len(constant := np.flatnonzero(np.ptp(values, axis=1) == 0)):
        raise InputError(f"Variable {constant[0] + 1} is constant.")
    inverse = to_matrix(MEASURES[method].tiles(Dataset.unlabelled(values)))
    if count >= n:
        warnings.warn("As in R, too few samples call for a pseudoinverse, and there are no tests.", DataWarning, 4)
        scale = _SPREADS[method](values)
        return partial_from_precision(pseudo_inverse(inverse * scale * scale[:, None], EPSILON**0.5))
    try:
        invert_in_place(inverse)
        singular = inverse.diagonal().max() * 100 * count * EPSILON > 1
    except np.linalg.LinAlgError:
        singular = True
    if singular:
        raise InputError("Some variables are collinear. Leave one of them out, or use corpcor.pcor_shrink.")
    inflation = inverse.diagonal().copy()
    estimates = partial_from_precision(inverse)
    if semi:
        np.fill_diagonal(estimates, 0)
        estimates /= np.sqrt(inflation[:, None] * (1 - estimates * estimates))
        np.fill_diagonal(estimates, 1)
    return estimates


def _tested(estimate: np.ndarray, n: int, given: int, method: Correlation) -> tuple[np.ndarray, np.ndarray]:
    """The statistics and their p-values."""
    left = n - given
    if left <= 2:
        return estimate * np.nan, estimate * np.nan
    if method == "kendall":
        statistic = estimate / np.sqrt(2 * (2 * left + 5) / (9 * left * (left - 1)))
        return statistic, two_sided(statistic)
    return estimate * np.sqrt((left - 2) / (1 - estimate * estimate)), correlation_p(estimate, n, given)


def _all_pairs(x: Any, method: Correlation, semi: bool) -> Fields:
    values = variables(x)
    estimate, (count, n) = _estimates(values, method, semi), values.shape
    pairs = ~np.eye(count, dtype=bool) if semi else np.tri(count, k=-1, dtype=bool)
    statistic, p = np.zeros((2, count, count))
    statistic[pairs], p[pairs] = _tested(estimate[pairs], n, count - 2, method)
    if not semi:
        statistic, p = statistic + statistic.T, p + p.T
    matrices = {"estimate": estimate, "p_value": p, "statistic": statistic}
    return Fields({name: labelled(matrix, x) for name, matrix in matrices.items()}, n=n, gp=count - 2, method=method)


def _one_pair(x: Any, y: Any, z: Any, method: Correlation, semi: bool) -> Fields:
    parts = variables(x), variables(y, "y"), variables(z, "z")
    n, given = parts[0].shape[1], len(parts[2])
    if parts[0].shape != (1, n) or parts[1].shape != (1, n) or parts[2].shape[1] != n:
        raise InputError("x and y must be vectors of one length, and z must have that many rows.")
    estimate = _estimates(np.vstack(parts), method, semi)[0, 1]
    statistic, p = _tested(estimate, n, given, method)
    return Fields(estimate=float(estimate), p_value=float(p), statistic=float(statistic), n=n, gp=given, Method=method)


def pcor(x: Any, method: Correlation = "pearson") -> Fields:
    """The partial correlation of each pair given all other variables, as `ppcor::pcor`.

    Parameters
    ----------
    $x
    $method

    Returns
    -------
    $matrices

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(50, 3)).cumsum(axis=1)
    >>> (pcor(x).p_value[0, 1:] < 0.01).tolist()
    [True, False]
    """
    return _all_pairs(x, method, semi=False)


def spcor(x: Any, method: Correlation = "pearson") -> Fields:
    """Semi-partial correlations, as `ppcor::spcor`: the other variables are taken out of the column's variable only.

    Parameters
    ----------
    $x
    $method

    Returns
    -------
    $matrices

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(50, 3)).cumsum(axis=1)
    >>> bool(spcor(x).estimate[0, 1] < pcor(x).estimate[0, 1])
    True
    """
    return _all_pairs(x, method, semi=True)


def pcor_test(x: Any, y: Any, z: Any, method: Correlation = "pearson") -> Fields:
    """The partial correlation of `x` and `y` given `z`, as `ppcor::pcor.test`.

    Parameters
    ----------
    $pair
    $method

    Returns
    -------
    $numbers

    Examples
    --------
    >>> a, b, c = np.random.default_rng(0).normal(size=(3, 50)).cumsum(axis=0)
    >>> pcor_test(a, b, c).p_value < 0.05
    True
    """
    return _one_pair(x, y, z, method, semi=False)


def spcor_test(x: Any, y: Any, z: Any, method: Correlation = "pearson") -> Fields:
    """The correlation of `x` with what `z` leaves of `y`, as `ppcor::spcor.test`.

    Parameters
    ----------
    $pair
    $method

    Returns
    -------
    $numbers

    Examples
    --------
    >>> a, b, c = np.random.default_rng(0).normal(size=(3, 50)).cumsum(axis=0)
    >>> spcor_test(a, b, c).gp
    1
    """
    return _one_pair(x, y, z, method, semi=True)


fill_docstrings(
    __name__,
    x="""
    x : samples x variables
        Unlike in R, collinear variables are an error. Only `pcor` takes as many variables as samples, or more.""",
    pair="""
    x, y : vector
    z : vector, or samples x variables""",
    method="""
    method : {"pearson", "kendall", "spearman"}""",
    matrices="""
    Fields
        The matrices estimate, p_value and statistic, labelled if `x` is; n; gp (how many are given); method.""",
    numbers="""
    Fields
        The columns of R's one-row table: estimate, p_value, statistic, n, gp and Method.""",
)
