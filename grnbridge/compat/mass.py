"""MASS: draws from a multivariate normal distribution."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import eigh, svd

from grnbridge.compat.stream import rnorm, whole
from grnbridge.compat.values import numbers, square, unsupported
from grnbridge.errors import InputError

__all__ = ["mvrnorm"]


def _whitened(normals: np.ndarray) -> np.ndarray:
    """The principal components, scaled to variance 1."""
    n, size = normals.shape
    if n <= size:
        raise InputError(f"empirical=True needs more draws than variables; got {n} draws of {size}.")
    return svd(normals - normals.mean(axis=0), full_matrices=False)[0] * np.sqrt(n - 1)


def mvrnorm(
    n: int = 1, mu: Any = None, Sigma: Any = None, tol: float = 1e-6, empirical: bool = False, EISPACK: bool = False
) -> Any:
    """Draw from a multivariate normal, as `MASS::mvrnorm` does after the same seed.

    The draws depend on the signs of the eigenvectors of `Sigma`, and on the basis where eigenvalues repeat. R's
    LAPACK routine is used, but rounding decides these, so another build or number of threads gives different, equally
    valid draws, in R too. `mvtnorm.rmvnorm` has no such dependence. Unlike in R, a `Sigma` that is not symmetric is an
    error.

    Parameters
    ----------
    n : int
        The number of draws.
    mu : vector
        The means.
    Sigma : matrix
        The covariance.
    tol : float
        How negative an eigenvalue may be, as a share of the largest.
    empirical : bool
        Make `mu` and `Sigma` the sample's own mean and covariance. This needs more draws than variables.
    EISPACK : False

    Returns
    -------
    ndarray, DataFrame or Series
        One row for each draw, or a vector if `n` is 1; labelled if `mu` or `Sigma` is.

    Examples
    --------
    >>> draws = mvrnorm(20, [0, 10], [[10, 3], [3, 2]], empirical=True)
    >>> np.cov(draws.T).round(8).tolist()
    [[10.0, 3.0], [3.0, 2.0]]
    """
    if EISPACK:
        raise unsupported("EISPACK", EISPACK)
    if mu is None or Sigma is None:
        raise InputError("Give mu and Sigma.")
    count, centre = whole("n", n, 1), numbers(mu, "mu").ravel()
    spread = square([[Sigma]] if np.isscalar(Sigma) else Sigma, "Sigma", symmetric=True)
    if len(centre) != len(spread):
        raise InputError(f"mu has {len(centre)} values, but Sigma is {len(spread)} x {len(spread)}.")
    # Another driver, or the upper triangle, would give other signs than R's.
    values, vectors = eigh(spread, lower=True, driver="evr")
    if values[0] < -tol * abs(values[-1]):
        raise InputError(f"Sigma is not a covariance matrix: it has the negative eigenvalue {values[0]:.3g}.")
    normals = rnorm(count * len(centre)).reshape(-1, count).T
    root = (vectors * np.sqrt(values.clip(min=0)))[:, ::-1]
    draws = (_whitened(normals) if empirical else normals) @ root.T + centre
    names = mu.index if isinstance(mu, pd.Series) else Sigma.index if isinstance(Sigma, pd.DataFrame) else None
    if names is None:
        return draws[0] if count == 1 else draws
    return pd.Series(draws[0], names) if count == 1 else pd.DataFrame(draws, columns=names, copy=False)
