"""mvtnorm: draws from, and the density of, a multivariate normal distribution."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from grnbridge.compat.stream import rnorm, whole
from grnbridge.compat.values import numbers, square
from grnbridge.errors import InputError, check_choice
from grnbridge.runtime.linalg import normal_log_density, symmetric_root

__all__ = ["dmvnorm", "rmvnorm"]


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
    method: str = "eigen",
    pre0_9_9994: bool = False,
    checkSymmetry: bool = True,
) -> Any:
    """A DataFrame if `mean` is a Series, since R takes the column names from it; else an array."""
    check_choice("method", method, ("eigen", "svd", "chol"))
    centre, spread = _parameters(mean, sigma, None, checkSymmetry)
    if method == "chol":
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
    """One density per row of x, or a number for one point."""
    points = numbers(x, "x")
    rows = points.reshape(-1, points.shape[-1] if points.ndim else 1)
    centre, spread = _parameters(mean, sigma, rows.shape[1], checkSymmetry)
    values = normal_log_density(rows - centre, spread)
    values = values if log else np.exp(values)
    return values if points.ndim == 2 else values.item()
