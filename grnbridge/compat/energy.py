"""energy: distance covariance, distance correlation, and their partial forms and tests."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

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
# Up to here whole distance matrices are quicker than sorting.
_FEW_SAMPLES = 120


class Dist(NamedTuple):
    """R's `dist` object: distances between samples, and not data."""

    matrix: np.ndarray


def dist(x: Any) -> Dist:
    """The Euclidean distances between the rows of x."""
    return Dist(distances(variables(x)))


def _parse(arguments: tuple[Any, ...], matrix_is_data: bool = False) -> list[np.ndarray | Dist]:
    parsed: list[np.ndarray | Dist] = []
    for name, x in zip("xyz", arguments, strict=False):
        if isinstance(getattr(x, "dtype", None), pd.CategoricalDtype):
            codes = pd.Categorical(x).codes
            x = codes if x.dtype.ordered else Dist((codes != codes[:, None]).astype(float))
        if not isinstance(x, Dist):
            x = variables(x, name)
            if (
                not matrix_is_data
                and len(x) == x.shape[1]
                and not x.diagonal().any()
                and x.min() >= 0
                and is_symmetric(x)
            ):
                x = Dist(x)
        parsed.append(x)
    sizes = {(x.matrix if isinstance(x, Dist) else x).shape[1] for x in parsed}
    if len(sizes) > 1:
        raise InputError(f"The sample sizes must agree; got {sorted(sizes)}.")
    return parsed


def _centred(parsed: list[np.ndarray | Dist], unbiased: bool, index: float = 1) -> list[np.ndarray]:
    if index != 1:
        check_range("index", index, 1e-9, 2)
    matrices = [x.matrix.copy() if isinstance(x, Dist) else distances(x) for x in parsed]
    if len(matrices[0]) < 2 + 2 * unbiased:
        raise InputError(f"At least {2 + 2 * unbiased} samples are needed; got {len(matrices[0])}.")
    return [centre(matrix if index == 1 else matrix**index, unbiased) for matrix in matrices]


def _from_matrices(a: np.ndarray, b: np.ndarray, unbiased: bool) -> tuple[float, float, float]:
    cells = len(a) * (len(a) - 3 * unbiased)
    return float(np.vdot(a, b)) / cells, float(np.vdot(a, a)) / cells, float(np.vdot(b, b)) / cells


def _products(
    x: Any, y: Any, unbiased: bool, index: float = 1, matrix_is_data: bool = False
) -> tuple[float, float, float]:
    """The squared distance covariance, and the two squared variances."""
    first, second = parsed = _parse((x, y), matrix_is_data)
    if (
        isinstance(first, np.ndarray)
        and isinstance(second, np.ndarray)
        and index == 1
        and len(first) == len(second) == 1 < first.size / _FEW_SAMPLES
    ):
        return vector_products(first[0], second[0], unbiased)
    a, b = _centred(parsed, unbiased, index)
    return _from_matrices(a, b, unbiased)


def _normalised(xy: float, xx: float, yy: float) -> float:
    return min(xy / xx**0.5 / yy**0.5, 1.0) if xx and yy else 0.0


def dcov(x: Any, y: Any, index: float = 1.0) -> float:
    return max(_products(x, y, False, index)[0], 0) ** 0.5


def dcor(x: Any, y: Any, index: float = 1.0) -> float:
    return max(_normalised(*_products(x, y, False, index)), 0) ** 0.5


def bcdcor(x: Any, y: Any) -> float:
    return _normalised(*_products(x, y, True))


def dcovU(x: Any, y: Any) -> float:
    return _products(x, y, True, matrix_is_data=True)[0]


def dcov2d(x: Any, y: Any, type: str = "V", all_stats: bool = False) -> Any:
    """On the squared scale."""
    check_choice("type", type, ("V", "U"))
    products = _products(x, y, type == "U", matrix_is_data=True)
    return np.array(products) if all_stats else products[0]


def dcor2d(x: Any, y: Any, type: str = "V") -> float:
    """On the squared scale."""
    return _normalised(*dcov2d(x, y, type, all_stats=True).tolist())


def _projections(x: Any, y: Any, z: Any) -> list[np.ndarray]:
    a, b, c = _centred(_parse((x, y, z)), True)
    return project_out([a, b], [c])


def pdcov(x: Any, y: Any, z: Any) -> float:
    a, b = _projections(x, y, z)
    return _from_matrices(a, b, True)[0]


def pdcor(x: Any, y: Any, z: Any) -> float:
    return cosine(*_projections(x, y, z))


def dcorT_test(x: Any, y: Any) -> Fields:
    estimate = _normalised(*_products(x, y, True, matrix_is_data=True))
    statistic, freedom, p_value = dcor_t(estimate, len(x.matrix if isinstance(x, Dist) else x))
    return Fields(statistic=statistic, parameter=freedom, p_value=p_value, estimate=estimate, method="dcor t-test")


def dcorT(x: Any, y: Any) -> float:
    return dcorT_test(x, y).statistic


def dcov_test(x: Any, y: Any, index: float = 1.0, R: int | None = None) -> Fields:
    a, b = _centred(_parse((x, y)), False, index)
    n, repeats = len(a), whole("R", R or 0)
    xy, xx, yy = _from_matrices(a, b, False)
    estimates = np.sqrt(np.maximum([xy, _normalised(xy, xx, yy), xx, yy], 0))
    replicates, p_value = np.zeros(max(repeats, 1)), 1.0 if repeats else np.nan
    if repeats and xx and yy:
        replicates = permuted_products(a, b, running_shuffles(supply.take(repeats * (n - 1)), repeats, n)) / n
        p_value = permutation_p(n * xy, replicates, 1e-13 * n * xy)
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
    replicates = permuted_products(b, a, sample_positions(whole("R", repeats, 1), n, n)) / scale
    # In these tests energy does not count a tie against the observed value.
    p_value = permutation_p(statistic, replicates, -1e-13 * abs(statistic)) if norms else np.nan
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
    return _partial_test(x, y, z, R, normalised=False)


def pdcor_test(x: Any, y: Any, z: Any, R: int) -> Fields:
    return _partial_test(x, y, z, R, normalised=True)
