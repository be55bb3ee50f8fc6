"""corpcor: shrinkage estimators and matrix tools. Attributes such as `lambda` are in the result's `attrs`."""

import warnings
from typing import Any, Literal

import numpy as np

from grnbridge.compat.docstrings import fill_docstrings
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
    """The best shrinkage intensity for correlations, as `corpcor::estimate.lambda`.

    $differences

    Parameters
    ----------
    $x
    $weights

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(20, 3))
    >>> estimate_lambda(x[:, :1], verbose=False)
    1.0
    """
    return _Fit(x, w, verbose).settle("lambda", None)


def estimate_lambda_var(x: Any, w: Any = None, verbose: bool = True) -> float:
    """The best shrinkage intensity for variances, as `corpcor::estimate.lambda.var`.

    $differences

    Parameters
    ----------
    $x
    $weights

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(20, 3))
    >>> round(estimate_lambda_var(x * [1, 2, 9], verbose=False), 2)
    0.14
    """
    return _Fit(x, w, verbose).settle("lambda.var", None)


def var_shrink(x: Any, lambda_var: float | None = None, w: Any = None, verbose: bool = True) -> Any:
    """Variances shrunk towards their median, as `corpcor::var.shrink`.

    $differences

    Parameters
    ----------
    $x
    $lambda_var
    $weights

    Returns
    -------
    Series or ndarray
        One for each variable, labelled if `x` is. Its `attrs` hold "lambda.var".

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(20, 3))
    >>> var_shrink(x, 0.5, verbose=False).round(2).tolist()
    [0.98, 0.6, 0.58]
    """
    fit = _Fit(x, w, verbose)
    return fit.result(fit.shrunk_variances(fit.settle("lambda.var", lambda_var)))


def cor_shrink(x: Any, lambda_: float | None = None, w: Any = None, verbose: bool = True) -> Any:
    """Correlations shrunk towards 0, as `corpcor::cor.shrink`.

    $differences

    Parameters
    ----------
    $x
    $lambda_
    $weights

    Returns
    -------
    DataFrame or ndarray
        Variables x variables, labelled if `x` is. Its `attrs` hold "lambda".

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(20, 3))
    >>> cor_shrink(x, 0.1, verbose=False)[0].round(2).tolist()
    [1.0, 0.16, 0.13]
    """
    fit = _Fit(x, w, verbose)
    return fit.result(fit.correlation(fit.settle("lambda", lambda_)))


def invcor_shrink(x: Any, lambda_: float | None = None, w: Any = None, verbose: bool = True) -> Any:
    """The inverse of the shrunk correlation matrix, as `corpcor::invcor.shrink`.

    $differences

    Parameters
    ----------
    $x
    $lambda_
    $weights

    Returns
    -------
    DataFrame or ndarray
        Variables x variables, labelled if `x` is. Its `attrs` hold "lambda".

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(20, 3))
    >>> np.allclose(invcor_shrink(x, 0.1, verbose=False) @ cor_shrink(x, 0.1, verbose=False), np.eye(3))
    True
    """
    fit = _Fit(x, w, verbose)
    return fit.result(fit.inverse_correlation(fit.settle("lambda", lambda_)))


def pcor_shrink(x: Any, lambda_: float | None = None, w: Any = None, verbose: bool = True) -> Any:
    """Partial correlations from the shrunk correlations, as `corpcor::pcor.shrink`.

    $differences

    Parameters
    ----------
    $x
    $lambda_
    $weights

    Returns
    -------
    DataFrame or ndarray
        Variables x variables, labelled if `x` is. Its `attrs` hold "lambda", and the standardised partial
        variances "spv".

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(20, 3))
    >>> partial = pcor_shrink(x, 0.1, verbose=False)
    >>> partial.shape, partial.attrs["lambda"]
    ((3, 3), 0.1)
    """
    fit = _Fit(x, w, verbose)
    inverse = fit.inverse_correlation(fit.settle("lambda", lambda_))
    fit.attributes["spv"] = 1 / inverse.diagonal()
    return fit.result(partial_from_precision(inverse))


def cov_shrink(
    x: Any, lambda_: float | None = None, lambda_var: float | None = None, w: Any = None, verbose: bool = True
) -> Any:
    """Covariances from shrunk correlations and variances, as `corpcor::cov.shrink`.

    $differences

    Parameters
    ----------
    $x
    $lambda_
    $lambda_var
    $weights

    Returns
    -------
    DataFrame or ndarray
        Variables x variables, labelled if `x` is. Its `attrs` hold "lambda" and "lambda.var".

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(20, 3))
    >>> np.allclose(cov_shrink(x, 0, 0, verbose=False), np.cov(x.T))
    True
    """
    fit = _Fit(x, w, verbose)
    scale = fit.deviations(lambda_var)
    return fit.result(fit.correlation(fit.settle("lambda", lambda_)) * scale * scale[:, None])


def invcov_shrink(
    x: Any, lambda_: float | None = None, lambda_var: float | None = None, w: Any = None, verbose: bool = True
) -> Any:
    """The inverse of the shrunk covariance matrix, as `corpcor::invcov.shrink`.

    $differences

    Parameters
    ----------
    $x
    $lambda_
    $lambda_var
    $weights

    Returns
    -------
    DataFrame or ndarray
        Variables x variables, labelled if `x` is. Its `attrs` hold "lambda" and "lambda.var".

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(20, 3))
    >>> np.allclose(invcov_shrink(x, verbose=False) @ cov_shrink(x, verbose=False), np.eye(3))
    True
    """
    fit = _Fit(x, w, verbose)
    scale = fit.deviations(lambda_var)
    return fit.result(fit.inverse_correlation(fit.settle("lambda", lambda_)) / scale / scale[:, None])


def pvar_shrink(
    x: Any, lambda_: float | None = None, lambda_var: float | None = None, w: Any = None, verbose: bool = True
) -> Any:
    """The shrunk variance of each variable given all others, as `corpcor::pvar.shrink`.

    $differences

    Parameters
    ----------
    $x
    $lambda_
    $lambda_var
    $weights

    Returns
    -------
    Series or ndarray
        One for each variable, labelled if `x` is. Its `attrs` hold "lambda" and "lambda.var".

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(20, 3))
    >>> pvar_shrink(x, 0.1, 0.5, verbose=False).round(2).tolist()
    [0.94, 0.58, 0.57]
    """
    fit = _Fit(x, w, verbose)
    return fit.result(
        fit.deviations(lambda_var) ** 2 / fit.inverse_correlation(fit.settle("lambda", lambda_)).diagonal()
    )


def pseudoinverse(m: Any, tol: float | None = None) -> np.ndarray:
    """The Moore-Penrose inverse, as `corpcor::pseudoinverse`.

    Parameters
    ----------
    m : matrix
    tol : float, optional
        Singular values up to this count as 0; by default, those at rounding level.
        As in R, it applies to their squares if one side is more than twice the other.

    Returns
    -------
    ndarray
        Of the transposed shape.

    Examples
    --------
    >>> pseudoinverse([[2, 0], [0, 0]]).tolist()
    [[0.5, 0.0], [0.0, 0.0]]
    """
    matrix = variables(m, "m").T
    if max(matrix.shape) <= 2 * min(matrix.shape):
        return pseudo_inverse(matrix, max(matrix.shape) * EPSILON, tol)
    # For a long matrix, corpcor's cut-offs apply to the squared singular values.
    return pseudo_inverse(matrix, (min(matrix.shape) * EPSILON) ** 0.5, tol and tol**0.5)


def cor2pcor(m: Any, tol: float | None = None) -> np.ndarray:
    """Partial correlations from correlations, as `corpcor::cor2pcor`.

    Parameters
    ----------
    m : matrix
        Correlations or covariances. As in R, a singular matrix is accepted.
    $tol

    Returns
    -------
    ndarray
        As in R, without names.

    Examples
    --------
    >>> cor2pcor([[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]])[0].round(4).tolist()
    [1.0, -0.5625, 0.75]
    """
    matrix = square(m, "m")
    return partial_from_precision(pseudo_inverse(matrix, len(matrix) * EPSILON, tol))


def pcor2cor(m: Any, tol: float | None = None) -> np.ndarray:
    """Correlations from partial correlations, as `corpcor::pcor2cor`.

    Parameters
    ----------
    m : matrix
        Partial correlations.
    $tol

    Returns
    -------
    ndarray
        As in R, without names.

    Examples
    --------
    >>> m = [[1, 0, 0.6], [0, 1, 0.6], [0.6, 0.6, 1]]
    >>> np.allclose(pcor2cor(cor2pcor(m)), m)
    True
    """

    def negate_off_diagonal(matrix: np.ndarray) -> np.ndarray:
        negated = -matrix
        np.fill_diagonal(negated, matrix.diagonal())
        return negated

    return negate_off_diagonal(cor2pcor(negate_off_diagonal(square(m, "m")), tol))


def _eigenvalue_tolerance(values: np.ndarray, given: float | None) -> float:
    return len(values) * np.abs(values).max() * EPSILON if given is None else given


def is_positive_definite(m: Any, tol: float | None = None, method: Literal["eigen", "chol"] = "eigen") -> bool:
    """Whether all eigenvalues are positive, as `corpcor::is.positive.definite`.

    Unlike in R, a matrix that is not symmetric is an error, and the method "chol" works.

    Parameters
    ----------
    m : symmetric matrix
    tol : float, optional
        What every eigenvalue must exceed; by default, the rounding level. Only for "eigen".
    method : {"eigen", "chol"}
        Find the eigenvalues, or try a Cholesky factorisation.

    Returns
    -------
    bool

    Examples
    --------
    >>> is_positive_definite([[1, 2], [2, 1]])
    False
    """
    check_choice("method", method, ("eigen", "chol") if tol is None else ("eigen",))
    matrix = square(m, "m", symmetric=True)
    if method == "chol":
        try:
            np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            return False
        return True
    values = np.linalg.eigvalsh(matrix)
    return bool(values[0] > _eigenvalue_tolerance(values, tol))


def make_positive_definite(m: Any, tol: float | None = None) -> Any:
    """Lift the small eigenvalues of a matrix, as `corpcor::make.positive.definite`.

    Unlike in R, a matrix that is not symmetric is an error.

    Parameters
    ----------
    m : symmetric matrix
    tol : float, optional
        Eigenvalues rise to at least twice this. As in R, the default is at rounding level, so the result may
        still fail `is_positive_definite`.

    Returns
    -------
    DataFrame or ndarray
        Labelled if `m` is. A unit diagonal is not restored.

    Examples
    --------
    >>> is_positive_definite(make_positive_definite([[1, 2], [2, 1]], tol=1e-6))
    True
    """
    matrix = square(m, "m", symmetric=True)
    values, vectors = np.linalg.eigh(matrix)
    floor = 2 * _eigenvalue_tolerance(values, tol)
    return labelled(matrix + vectors * np.maximum(floor - values, 0) @ vectors.T, m)


fill_docstrings(
    __name__,
    x="""
    x : samples x variables
        At least 3 samples, and no missing values.""",
    lambda_="""
    lambda_ : float, optional
        How far correlations shrink towards 0, clipped to [0, 1]; estimated by default.""",
    lambda_var="""
    lambda_var : float, optional
        How far variances shrink towards their median, clipped to [0, 1]; estimated by default.""",
    weights="""
    w : vector, optional
        The weights of the samples; equal by default.
    verbose : bool
        Print each intensity.""",
    differences="""
    Unlike in R, data in small units do not count as constant, and large offsets cost no accuracy.""",
    tol="""
    tol : float, optional
        Singular values up to this count as 0; by default, those at rounding level.""",
)
