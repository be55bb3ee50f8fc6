"""P-values and false discovery rates. SciPy's special functions load on first use, as most runs need none."""

from typing import Any

import numpy as np


def two_sided(z: Any) -> Any:
    from scipy import special

    return 2 * special.ndtr(-np.abs(z))


def normal_score(t: np.ndarray, freedom: Any) -> np.ndarray:
    """Of Student's t, by Wallace's (1959) bound, which errs on the safe side."""
    return np.copysign(np.sqrt((freedom - 0.5) * np.log1p(t * t / freedom)), t)


def robust_spread(z: np.ndarray) -> np.ndarray:
    """For each row of normal scores, by how much its bulk is wider than theory says and chance explains; at least 1."""
    spread = 1.4826 * np.median(np.abs(z), axis=1, keepdims=True)
    return np.maximum(spread * z.shape[1] / (z.shape[1] + 10), 1)


def correlation_p(correlation: np.ndarray, n_samples: float, order: int) -> np.ndarray:
    """Student's test, which for Gaussian data stays exact in the far tail that many edges need."""
    from scipy import special

    half_freedom, squares = (n_samples - order - 2) / 2, np.square(correlation)
    p = np.asarray(special.betainc(half_freedom, 0.5, np.maximum(1 - squares, 0)))
    # 1 - r^2 rounds away the digits of a tiny correlation.
    return special.betaincc(0.5, half_freedom, squares, out=p, where=squares < 1e-8)


def dcor_t(bcdcor: float, n_samples: int) -> tuple[float, float, float]:
    """The statistic, degrees of freedom and p-value of Szekely and Rizzo's (2013) test."""
    from scipy import special

    freedom = n_samples * (n_samples - 3) / 2 - 1
    statistic = bcdcor * (freedom / (1 - bcdcor**2)) ** 0.5 if abs(bcdcor) < 1 else bcdcor * np.inf
    return statistic, freedom, float(special.stdtr(freedom, -statistic))


def dcor_chi2_p(bcdcor: Any, n_samples: int) -> Any:
    """The chi-square test of Shen, Panda and Vogelstein (2022), which holds its level for single genes."""
    from scipy import special

    return special.erfc(np.sqrt(np.maximum(n_samples * bcdcor + 1, 0) / 2))


def permutation_p(observed: float, replicates: np.ndarray, tolerance: float) -> float:
    """Replicates within `tolerance` of the observed value count as ties, and ties count against it."""
    return (1 + int((replicates >= observed - tolerance).sum())) / (1 + len(replicates))


def q_values(p_values: np.ndarray, n_tests: int | None = None, repeats: np.ndarray | None = None) -> np.ndarray:
    """Benjamini and Hochberg's adjusted p-values. Of `n_tests`, those that are not given count as p = 1."""
    order = np.argsort(p_values)
    ranks = np.arange(1, len(order) + 1) if repeats is None else np.cumsum(repeats[order])
    adjusted, count = np.empty(len(order)), n_tests or ranks.max(initial=0)
    adjusted[order] = np.minimum.accumulate((p_values[order] * count / ranks)[::-1])[::-1]
    return np.minimum(adjusted, 1, out=adjusted)
