"""energy: distance covariance, distance correlation, and their partial forms and tests."""

from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from grnbridge.compat.docstrings import fill_docstrings
from grnbridge.compat.stream import running_shuffles, sample_positions, supply, whole
from grnbridge.compat.values import Fields, is_symmetric, variables
from grnbridge.errors import InputError, check_choice, check_range
from grnbridge.measures.distance import vector_products
from grnbridge.measures.distance_matrices import centre, cosine, distances, permuted_products, project_out
from grnbridge.measures.significance import dcor_t, permutation_p

__all__ = [
    "bcdcor", "dcor", "dcor2d", "dcorT", "dcorT_test", "dcor_test", "dcov", "dcov2d", "dcovU", "dcov_test",
    "pdcor", "pdcor_test", "pdcov", "pdcov_test",
]  # fmt: skip
Statistic = Literal["V", "U"]
# As a share of the largest value that a statistic can take: on sparse counts its own is mostly cancellation.
_ROUNDING = 1e-12


class Dist(NamedTuple):
    """R's `dist` object: distances between samples, and not data."""

    matrix: np.ndarray


def dist(x: Any) -> Dist:
    """The Euclidean distances between samples, as `stats::dist`. R's other metrics are not supported.

    Parameters
    ----------
    x : vector, or samples x variables

    Returns
    -------
    Dist
        For the functions of `energy`; `matrix` holds the distances.

    Examples
    --------
    >>> dist([[0, 0], [3, 4]]).matrix.tolist()
    [[0.0, 5.0], [5.0, 0.0]]
    """
    return Dist(distances(variables(x)))


def _holds_distances(x: np.ndarray) -> bool:
    return len(x) == x.shape[1] and not x.diagonal().any() and x.min() >= 0 and is_symmetric(x)


def _check_samples(n: int, unbiased: bool) -> None:
    least = 4 if unbiased else 2
    if n < least:
        raise InputError(f"At least {least} samples are needed; got {n}.")


def _parse(arguments: tuple[Any, ...], matrix_is_data: bool = False) -> list[np.ndarray | Dist]:
    parsed: list[np.ndarray | Dist] = []
    for name, x in zip("xyz", arguments, strict=False):
        if isinstance(getattr(x, "dtype", None), pd.CategoricalDtype):
            codes = pd.Categorical(x).codes
            x = codes if x.dtype.ordered else Dist((codes != codes[:, None]).astype(float))
        if not isinstance(x, Dist):
            x = variables(x, name)
            if not matrix_is_data and _holds_distances(x):
                x = Dist(x)
        parsed.append(x)
    sizes = {(x.matrix if isinstance(x, Dist) else x).shape[1] for x in parsed}
    if len(sizes) > 1:
        raise InputError(f"The sample sizes must agree; got {sorted(sizes)}.")
    return parsed


def _centred(parsed: list[np.ndarray | Dist], unbiased: bool, index: float = 1) -> list[np.ndarray]:
    check_range("index", index, 1e-9, 2)
    matrices = [x.matrix.copy() if isinstance(x, Dist) else distances(x) for x in parsed]
    _check_samples(len(matrices[0]), unbiased)
    return [centre(matrix if index == 1 else matrix**index, unbiased) for matrix in matrices]


def _from_matrices(a: np.ndarray, b: np.ndarray, unbiased: bool) -> tuple[float, float, float]:
    cells = len(a) * (len(a) - 3 * unbiased)
    return float(np.vdot(a, b)) / cells, float(np.vdot(a, a)) / cells, float(np.vdot(b, b)) / cells


def _products(
    x: Any, y: Any, unbiased: bool, index: float = 1, matrix_is_data: bool = False
) -> tuple[float, float, float]:
    """The squared distance covariance, and the two squared variances."""
    parsed = _parse((x, y), matrix_is_data)
    vectors = [each[0] for each in parsed if isinstance(each, np.ndarray) and len(each) == 1]
    if len(vectors) == 2 and index == 1:
        # Two vectors need only sorting, and no distance matrices.
        _check_samples(len(vectors[0]), unbiased)
        return vector_products(vectors[0], vectors[1], unbiased)
    a, b = _centred(parsed, unbiased, index)
    return _from_matrices(a, b, unbiased)


def _normalised(xy: float, xx: float, yy: float) -> float:
    return min(xy / xx**0.5 / yy**0.5, 1.0) if xx and yy else 0.0


def dcov(x: Any, y: Any, index: float = 1.0) -> float:
    """Distance covariance, as `energy::dcov`.

    $differences

    Parameters
    ----------
    $xy
    $index

    Returns
    -------
    float
        The root, which is never negative.

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> round(dcov(x, x**2), 3)
    1.996
    """
    return max(_products(x, y, False, index)[0], 0) ** 0.5


def dcor(x: Any, y: Any, index: float = 1.0) -> float:
    """Distance correlation, as `energy::dcor`.

    $differences

    Parameters
    ----------
    $xy
    $index

    Returns
    -------
    float
        The root, from 0 to 1.

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> round(dcor(x, x**2), 3)
    0.498
    """
    return max(_normalised(*_products(x, y, False, index)), 0) ** 0.5


def bcdcor(x: Any, y: Any) -> float:
    """Bias-corrected distance correlation, as `energy::bcdcor`.

    $differences

    Parameters
    ----------
    $xy

    Returns
    -------
    float
        On the squared scale; it can be negative.

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> round(bcdcor(x, x**2), 3)
    -0.022
    """
    return _normalised(*_products(x, y, True))


def dcovU(x: Any, y: Any) -> float:
    """Unbiased distance covariance, as `energy::dcovU`.

    Unlike in R, fewer than 4 samples are an error.

    Parameters
    ----------
    $plain_xy

    Returns
    -------
    float
        On the squared scale; it can be negative.

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> round(dcovU(x, x**2), 3)
    -0.343
    """
    return _products(x, y, True, matrix_is_data=True)[0]


def dcov2d(x: Any, y: Any, type: Statistic = "V", all_stats: bool = False) -> Any:
    """Squared distance covariance of two vectors, as `energy::dcov2d`.

    Unlike in R, small units and large offsets cost no accuracy.

    Parameters
    ----------
    x, y : vector
        One value for each sample.
    type : {"V", "U"}
        The biased statistic, or the unbiased one.
    all_stats : bool
        Give the squared distance variances of `x` and `y` too.

    Returns
    -------
    float or ndarray
        With `all_stats`, the covariance and the two variances.

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> round(dcov2d(x, x**2), 3)
    3.985
    """
    check_choice("type", type, get_args(Statistic))
    products = _products(x, y, type == "U", matrix_is_data=True)
    return np.array(products) if all_stats else products[0]


def dcor2d(x: Any, y: Any, type: Statistic = "V") -> float:
    """Squared distance correlation of two vectors, as `energy::dcor2d`.

    Unlike in R, small units and large offsets cost no accuracy.

    Parameters
    ----------
    x, y : vector
        One value for each sample.
    type : {"V", "U"}
        The biased statistic, or the unbiased one.

    Returns
    -------
    float
        The square of `dcor` for "V", and `bcdcor` for "U".

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> round(dcor2d(x, x**2), 3)
    0.248
    """
    return _normalised(*dcov2d(x, y, type, all_stats=True).tolist())


def _projections(x: Any, y: Any, z: Any) -> list[np.ndarray]:
    a, b, c = _centred(_parse((x, y, z)), True)
    return project_out([a, b], [c])


def pdcov(x: Any, y: Any, z: Any) -> float:
    """Partial distance covariance, as `energy::pdcov`.

    $differences

    Parameters
    ----------
    $xy
    $z

    Returns
    -------
    float
        On the squared scale; it can be negative.

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> round(pdcov(x, x**3, x**2), 3)
    53.564
    """
    a, b = _projections(x, y, z)
    return _from_matrices(a, b, True)[0]


def pdcor(x: Any, y: Any, z: Any) -> float:
    """Partial distance correlation, as `energy::pdcor`.

    $differences

    Parameters
    ----------
    $xy
    $z

    Returns
    -------
    float
        On the squared scale; it can be negative.

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> round(pdcor(x, x**3, x**2), 3)
    0.877
    """
    return cosine(*_projections(x, y, z))


def dcorT_test(x: Any, y: Any) -> Fields:
    """The distance correlation t-test of independence, as `energy::dcorT.test`.

    Unlike in R, p-values below 1e-16 are not rounded to 0.

    Parameters
    ----------
    $plain_xy

    Returns
    -------
    Fields
        `statistic`, `parameter` (the degrees of freedom), `p_value`, `estimate` (bcdcor) and `method`.

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> bool(dcorT_test(x, x**3).p_value < 0.001)
    True
    """
    estimate = _normalised(*_products(x, y, True, matrix_is_data=True))
    statistic, freedom, p_value = dcor_t(estimate, len(x.matrix if isinstance(x, Dist) else x))
    return Fields(statistic=statistic, parameter=freedom, p_value=p_value, estimate=estimate, method="dcor t-test")


def dcorT(x: Any, y: Any) -> float:
    """The statistic of the distance correlation t-test, as `energy::dcorT`.

    Parameters
    ----------
    $plain_xy

    Returns
    -------
    float

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> round(float(dcorT(x, x**3)), 3)
    11.068
    """
    return dcorT_test(x, y).statistic


def dcov_test(x: Any, y: Any, index: float = 1.0, R: int | None = None) -> Fields:
    """A permutation test of independence by distance covariance, as `energy::dcov.test`.

    $ties

    Parameters
    ----------
    $xy
    $index
    $R
        Without it the p-value is NaN.

    Returns
    -------
    Fields
        `statistic` (n times dcov squared), `estimate` (dcov), `estimates` (dcov, dcor and the two distance
        standard deviations), `p_value`, `replicates`, `n` and `method`.

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> bool(dcov_test(x, x**3, R=199).p_value < 0.05)
    True
    """
    a, b = _centred(_parse((x, y)), False, index)
    n, repeats = len(a), whole("R", R or 0)
    xy, xx, yy = _from_matrices(a, b, False)
    estimates = np.sqrt(np.maximum([xy, _normalised(xy, xx, yy), xx, yy], 0))
    replicates, p_value = np.zeros(max(repeats, 1)), 1.0 if repeats else np.nan
    if repeats and xx and yy:
        replicates = permuted_products(a, b, running_shuffles(supply.take(repeats * (n - 1)), repeats, n)) / n
        p_value = permutation_p(n * xy, replicates, _ROUNDING * n * xx**0.5 * yy**0.5)
    return Fields(
        statistic=n * xy,
        estimate=estimates[0],
        estimates=estimates,
        p_value=p_value,
        replicates=replicates,
        n=n,
        method="dCov test",
    )


def dcor_test(x: Any, y: Any, index: float = 1.0, R: int | None = None) -> Fields:
    """A permutation test of independence by distance correlation, as `energy::dcor.test`.

    $ties

    Parameters
    ----------
    $xy
    $index
    $R
        Without it the p-value is NaN.

    Returns
    -------
    Fields
        As from `dcov_test`, with `statistic` and `replicates` as dcor, and no `estimate`.

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> bool(dcor_test(x, x**3, R=199).p_value < 0.05)
    True
    """
    test = dcov_test(x, y, index, R)
    del test["estimate"]
    scale = test.n * test.estimates[2] * test.estimates[3]
    replicates = np.sqrt(np.maximum(test.replicates, 0) / (scale or np.nan))
    return Fields(
        test,
        statistic=test.estimates[1],
        replicates=replicates,
        p_value=test.p_value if scale else np.nan,
        method="dCor test",
    )


def _partial_test(x: Any, y: Any, z: Any, repeats: int, normalised: bool) -> Fields:
    a, b = _projections(x, y, z)
    n, norms = len(a), np.linalg.norm(a) * np.linalg.norm(b)
    scale = (norms or np.inf) if normalised else n - 3
    statistic = float(np.vdot(a, b) / scale)
    repeats, replicates, p_value = whole("R", repeats, 1), np.array([np.nan]), np.nan
    if norms:
        replicates = permuted_products(b, a, sample_positions(repeats, n, n)) / scale
        # In these tests energy does not count a tie against the observed value.
        p_value = permutation_p(statistic, replicates, -_ROUNDING * norms / scale)
    method = "pdcor test" if normalised else "pdcov test"
    return Fields(
        statistic=statistic,
        estimate=cosine(a, b),
        p_value=p_value,
        n=n,
        replicates=replicates,
        condition=bool(norms),
        method=method,
    )


def pdcov_test(x: Any, y: Any, z: Any, R: int) -> Fields:
    """A permutation test of partial distance covariance, as `energy::pdcov.test`.

    $ties

    Parameters
    ----------
    $xy
    $z
    $R

    Returns
    -------
    Fields
        `statistic` (n times pdcov), `estimate` (pdcor), `p_value`, `replicates`, `n`, `method`, and
        `condition`, which is False if `z` leaves nothing of `x` or `y`.

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> bool(pdcov_test(x, x**3, x**2, R=199).p_value < 0.05)
    True
    """
    return _partial_test(x, y, z, R, normalised=False)


def pdcor_test(x: Any, y: Any, z: Any, R: int) -> Fields:
    """A permutation test of partial distance correlation, as `energy::pdcor.test`.

    $ties

    Parameters
    ----------
    $xy
    $z
    $R

    Returns
    -------
    Fields
        `statistic` (pdcor), `estimate` (pdcor), `p_value`, `replicates`, `n`, `method`, and
        `condition`, which is False if `z` leaves nothing of `x` or `y`.

    Examples
    --------
    >>> x = np.arange(-5, 6)
    >>> bool(pdcor_test(x, x**3, x**2, R=199).p_value < 0.05)
    True
    """
    return _partial_test(x, y, z, R, normalised=True)


fill_docstrings(
    __name__,
    xy="""
    x, y : vector, samples x variables, or the result of `dist`
        A symmetric matrix with a zero diagonal and no negative value counts as distances.""",
    plain_xy="""
    x, y : vector, samples x variables, or the result of `dist`
        A plain matrix always counts as data.""",
    z="""
    z : like x
        What to control for.""",
    index="""
    index : float
        The power of the distances. Unlike in R, it must be in (0, 2].""",
    R="""
    R : int
        The number of permutations, which are R's after the same `set_seed`.""",
    differences="""
    Unlike in R, data in small units do not give 0, missing values are always an error, and a matrix
    that is not symmetric never counts as distances.""",
    ties="""
    Unlike in R, a permuted value within rounding of the observed one is a tie, so on heavily tied data
    the p-value can differ.""",
)
