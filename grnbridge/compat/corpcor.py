"""corpcor: shrinkage estimators and matrix tools. Attributes such as `lambda` are in the result's `attrs`."""

import warnings
from typing import Any

import numpy as np
from scipy.linalg import lapack

from grnbridge.compat.values import labelled, numbers, square, variables
from grnbridge.errors import DataWarning, InputError, check_choice
from grnbridge.measures.partial import partial_from_precision
from grnbridge.measures.shrinkage import WeightedMoments
from grnbridge.runtime.linalg import EPSILON, pseudo_inverse

__all__ = [
    "cor2pcor", "cor_shrink", "cov_shrink", "estimate_lambda", "estimate_lambda_var", "invcor_shrink", "invcov_shrink",
    "is_positive_definite", "make_positive_definite", "pcor2cor", "pcor_shrink", "pseudoinverse", "pvar_shrink",
    "var_shrink",
]  # fmt: skip


class _Fit(WeightedMoments):
    """Collects the attributes of a result as its intensities are settled."""

    def __init__(self, x: Any, w: Any, verbose: bool) -> None:
        values = variables(x)
        n = values.shape[1]
        weights = np.ones(n) if w is None else numbers(w, "w")
        if weights.shape != (n,) or weights.min() < 0 or np.count_nonzero(weights) < 3:
            raise InputError("x needs 3 or more samples, and w one weight for each that is not negative.")
        super().__init__(values, weights / weights.sum())
        self.x, self.verbose, self.attributes = x, verbose, dict[str, Any]()
        if not self.spread.all():
            warnings.warn(f"{(self.spread == 0).sum()} variables of x are constant.", DataWarning, 3)

    def settle(self, name: str, given: float | None) -> float:
        if given is None:
            value = self.correlation_intensity() if name == "lambda" else self.variance_intensity()
        else:
            value = min(max(float(given), 0.0), 1.0)
        if self.verbose:
            print(f"{'Estimated' if given is None else 'Given'} shrinkage intensity {name}: {value:.4f}")
        self.attributes.update({name: value, f"{name}.estimated": given is None})
        return value

    def deviations(self, lambda_var: float | None) -> np.ndarray:
        return np.sqrt(self.shrunk_variances(self.settle("lambda.var", lambda_var)))

    def result(self, values: np.ndarray) -> Any:
        return labelled(values, self.x, self.attributes)


def estimate_lambda(x: Any, w: Any = None, verbose: bool = True) -> float:
    return _Fit(x, w, verbose).settle("lambda", None)


def estimate_lambda_var(x: Any, w: Any = None, verbose: bool = True) -> float:
    return _Fit(x, w, verbose).settle("lambda.var", None)


def var_shrink(x: Any, lambda_var: float | None = None, w: Any = None, verbose: bool = True) -> Any:
    fit = _Fit(x, w, verbose)
    return fit.result(fit.shrunk_variances(fit.settle("lambda.var", lambda_var)))


def cor_shrink(x: Any, lambda_: float | None = None, w: Any = None, verbose: bool = True) -> Any:
    fit = _Fit(x, w, verbose)
    return fit.result(fit.correlation(fit.settle("lambda", lambda_)))


def invcor_shrink(x: Any, lambda_: float | None = None, w: Any = None, verbose: bool = True) -> Any:
    fit = _Fit(x, w, verbose)
    return fit.result(fit.inverse_correlation(fit.settle("lambda", lambda_)))


def pcor_shrink(x: Any, lambda_: float | None = None, w: Any = None, verbose: bool = True) -> Any:
    fit = _Fit(x, w, verbose)
    inverse = fit.inverse_correlation(fit.settle("lambda", lambda_))
    fit.attributes["spv"] = 1 / inverse.diagonal()
    return fit.result(partial_from_precision(inverse))


def cov_shrink(
    x: Any, lambda_: float | None = None, lambda_var: float | None = None, w: Any = None, verbose: bool = True
) -> Any:
    fit = _Fit(x, w, verbose)
    scale = fit.deviations(lambda_var)
    return fit.result(fit.correlation(fit.settle("lambda", lambda_)) * scale * scale[:, None])


def invcov_shrink(
    x: Any, lambda_: float | None = None, lambda_var: float | None = None, w: Any = None, verbose: bool = True
) -> Any:
    fit = _Fit(x, w, verbose)
    scale = fit.deviations(lambda_var)
    return fit.result(fit.inverse_correlation(fit.settle("lambda", lambda_)) / scale / scale[:, None])


def pvar_shrink(
    x: Any, lambda_: float | None = None, lambda_var: float | None = None, w: Any = None, verbose: bool = True
) -> Any:
    fit = _Fit(x, w, verbose)
    return fit.result(
        fit.deviations(lambda_var) ** 2 / fit.inverse_correlation(fit.settle("lambda", lambda_)).diagonal()
    )


def pseudoinverse(m: Any, tol: float | None = None) -> np.ndarray:
    matrix = variables(m, "m").T
    if max(matrix.shape) <= 2 * min(matrix.shape):
        return pseudo_inverse(matrix, max(matrix.shape) * EPSILON, tol)
    # For a long matrix, corpcor's cut-offs apply to the squared singular values.
    return pseudo_inverse(matrix, (min(matrix.shape) * EPSILON) ** 0.5, tol and tol**0.5)


def cor2pcor(m: Any, tol: float | None = None) -> np.ndarray:
    matrix = square(m, "m")
    return partial_from_precision(pseudo_inverse(matrix, len(matrix) * EPSILON, tol))


def pcor2cor(m: Any, tol: float | None = None) -> np.ndarray:
    def negate_off_diagonal(matrix: np.ndarray) -> np.ndarray:
        matrix.flat[:: len(matrix) + 1] *= -1
        return -matrix

    return negate_off_diagonal(cor2pcor(negate_off_diagonal(square(m, "m")), tol))


def is_positive_definite(m: Any, tol: float | None = None, method: str = "eigen") -> bool:
    check_choice("method", method, ("eigen", "chol") if tol is None else ("eigen",))
    matrix = square(m, "m", symmetric=True)
    if method == "chol":
        return lapack.dpotrf(matrix)[1] == 0
    values = lapack.dsyevd(matrix, compute_v=0)[0]
    return bool(values[0] > (len(values) * max(-values[0], values[-1]) * EPSILON if tol is None else tol))


def make_positive_definite(m: Any, tol: float | None = None) -> Any:
    matrix = square(m, "m", symmetric=True)
    values, vectors, _ = lapack.dsyevd(matrix)
    floor = 2 * (len(values) * max(-values[0], values[-1]) * EPSILON if tol is None else tol)
    return labelled(matrix + vectors * np.maximum(floor - values, 0) @ vectors.T, m)
