"""mvtnorm: draws from, and the density of, a multivariate normal distribution."""

from typing import Any, Literal, get_args

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from grnbridge.compat.stream import rnorm, whole
from grnbridge.compat.values import numbers, square
from grnbridge.errors import InputError, check_choice
from grnbridge.runtime.linalg import normal_log_density, symmetric_root

__all__ = ["dmvnorm", "rmvnorm"]
Root = Literal["eigen", "svd", "chol"]


def _parameters(mean: Any, sigma: Any, size: int | None, check_symmetry: bool) -> tuple[np.ndarray, np.ndarray]:
    centre = None if mean is None else numbers(mean, "mean").ravel()
    if sigma is None and centre is None and size is None:
        raise InputError("Give mean or sigma.")
    spread = np.eye(size or len(mean)) if sigma is None else square(sigma, "sigma", check_symmetry)
    centre = np.zeros(len(spread)) if centre is None else centre
    if not len(centre) == len(spread) == (size or len(spread)):
        raise InputError("mean, sigma and the points must have the same number of dimensions.")
    return centre, spread


def rmvnorm(
    n: int,
    mean: Any = None,
    sigma: Any = None,
    method: Root = "eigen",
    pre0_9_9994: bool = False,
    checkSymmetry: bool = True,
) -> Any:
    """Draw from a multivariate normal, as `mvtnorm::rmvnorm` does after the same seed.

    Unlike in R, a `sigma` that is not positive semidefinite is an error.

    Parameters
    ----------
    n : int
        The number of draws.
    mean : vector, optional
        Zeros by default.
    sigma : matrix, optional
        The covariance; the identity by default.
    method : {"eigen", "svd", "chol"}
        How to take the root of `sigma`.
    pre0_9_9994 : bool
        Use the normal draws by column, as early versions of mvtnorm did.
    checkSymmetry : bool
        Refuse a `sigma` that is not symmetric.

    Returns
    -------
    ndarray or DataFrame
        One row for each draw; a DataFrame if `mean` is a Series, since R takes the column names from it.

    Examples
    --------
    >>> from grnbridge.compat import set_seed
    >>> set_seed(42)
    >>> rmvnorm(1, mean=[0, 10]).round(3).tolist()
    [[1.371, 9.435]]
    """
    check_choice("method", method, get_args(Root))
    centre, spread = _parameters(mean, sigma, None, checkSymmetry)
    if method == "chol":
        # R pivots, and NumPy's Cholesky factor would give other draws.
        factor, pivots, rank, _ = lapack.dpstrf(spread)
        factor[rank:] = 0
        root = np.triu(factor)[:, np.argsort(pivots)]
    else:
        root = symmetric_root(spread)
    if np.abs(root.T @ root - spread).max() > 1.5e-8 * np.abs(spread).max():
        raise InputError("sigma is not a covariance matrix: it is not positive semidefinite.")
    normals = rnorm(whole("n", n) * len(root)).reshape((-1, len(root)), order="F" if pre0_9_9994 else "C")
    draws = normals @ root + centre
    return pd.DataFrame(draws, columns=mean.index, copy=False) if isinstance(mean, pd.Series) else draws


def dmvnorm(x: Any, mean: Any = None, sigma: Any = None, log: bool = False, checkSymmetry: bool = True) -> Any:
    """The density of a multivariate normal, as `mvtnorm::dmvnorm`.

    Unlike in R, missing values are an error.

    Parameters
    ----------
    x : vector, or points x dimensions
    mean : vector, optional
        Zeros by default.
    sigma : matrix, optional
        The covariance; the identity by default.
    log : bool
        Give the logarithm.
    checkSymmetry : bool
        Refuse a `sigma` that is not symmetric.

    Returns
    -------
    float or ndarray
        A number for one point, or one for each row of `x`.

    Examples
    --------
    >>> round(dmvnorm([0, 0]), 4)
    0.1592
    """
    points = numbers(x, "x")
    rows = points.reshape(-1, points.shape[-1] if points.ndim else 1)
    centre, spread = _parameters(mean, sigma, rows.shape[1], checkSymmetry)
    values = normal_log_density(rows - centre, spread)
    values = values if log else np.exp(values)
    return values if points.ndim == 2 else values.item()
