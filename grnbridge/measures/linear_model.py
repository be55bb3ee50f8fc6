"""One linear model for all genes, with the moderated variances of Smyth (2004), as in limma."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from grnbridge.runtime.rows import centred_basis


class Fit(NamedTuple):
    effects: np.ndarray
    """Terms x genes."""
    variances: np.ndarray
    """Of each gene's residuals; 0 without a degree of freedom."""
    means: np.ndarray

    @classmethod
    def joined(cls, parts: list["Fit"]) -> "Fit":
        return cls(*(np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)))


class LinearModel:
    """Least squares on `terms` (terms x samples, dense or sparse), an intercept, and the orthonormal `covariates`."""

    def __init__(self, terms: Any, covariates: np.ndarray) -> None:
        n = terms.shape[1]
        self._terms, self._basis = terms, np.column_stack([np.full(n, n**-0.5), covariates])
        self._shared, gram = terms @ self._basis, terms @ terms.T
        gram = gram if isinstance(gram, np.ndarray) else gram.toarray()
        values, vectors = np.linalg.eigh(gram - self._shared @ self._shared.T)
        kept = values > 1e-9 * gram.diagonal().max(initial=0)
        self.covariance = (vectors[:, kept] / values[kept]) @ vectors[:, kept].T
        """Of the effects, for a residual variance of 1."""
        self.rank = int(kept.sum())
        self.freedom = n - self._basis.shape[1] - self.rank

    def fit(self, rows: np.ndarray) -> tuple[Fit, np.ndarray]:
        """Also the residuals."""
        means = rows.mean(axis=1)
        rest = rows - means[:, None]
        rest -= (rest @ self._basis) @ self._basis.T
        effects = self.covariance @ (self._terms @ rest.T)
        rest -= (self._terms.T @ effects - self._basis @ (self._shared.T @ effects)).T
        return Fit(effects, np.einsum("ij,ij->i", rest, rest) * (self.freedom > 0) / max(self.freedom, 1), means), rest

    def against_median(self, effects: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
        """With the median term as `share` of the baseline: the effects, and their errors for a variance of 1."""
        covariance = self.covariance
        variances = covariance.diagonal() - 2 * share * covariance.mean(axis=1) + share**2 * covariance.mean()
        errors = np.sqrt(np.where(covariance.diagonal() * variances > 1e-24, variances, np.inf))
        return effects - share * np.median(effects, axis=0), errors[:, None]


def knot_count(levels: np.ndarray) -> int:
    """Of the trend, at even quantiles of the levels."""
    return min(1 + sum(len(levels) >= least for least in (3, 6, 30)), len(np.unique(levels)))


def trend_basis(levels: np.ndarray) -> np.ndarray:
    """Orthonormal columns for a natural cubic spline in the genes' levels, without its constant."""
    from scipy.interpolate import BSpline

    if (count := knot_count(levels)) < 2:
        return np.zeros((len(levels), 0))
    scaled = (levels - levels.min()) / np.ptp(levels)
    knots = np.unique(np.quantile(scaled, np.linspace(0, 1, count)))
    # Plain powers would lose digits where the knots crowd together, as they do for counts.
    splines = BSpline(np.pad(knots, 3, "edge"), np.eye(len(knots) + 2), 3)
    straight_at_ends = np.linalg.qr(splines([0, 1], nu=2).T, "complete")[0][:, 2:]
    return centred_basis((splines(scaled) @ straight_at_ends).T)


def _inverse_trigamma(value: float) -> float:
    guess = 0.5 + 1 / value
    for _ in range(50):
        trigamma = special.polygamma(1, guess)
        step = trigamma * (1 - trigamma / value) / special.polygamma(2, guess)
        guess += step
        if abs(step) < 1e-12 * guess:
            break
    return float(guess)


def moderated(variances: np.ndarray, freedom: int, levels: np.ndarray | None = None) -> tuple[np.ndarray, float]:
    """Each variance drawn towards the others, or towards their trend with the levels; and the degrees of freedom."""
    trend = np.zeros((len(variances), 0)) if levels is None else trend_basis(levels)
    if len(variances) <= trend.shape[1] + 1:
        return variances, freedom
    # A variance of exactly 0 has no logarithm.
    floored = np.maximum(variances, 1e-5 * (np.median(variances) or 1))
    logs = np.log(floored) - special.digamma(freedom / 2) + np.log(freedom / 2)
    expected = logs.mean() + trend @ (logs @ trend)
    excess = np.square(logs - expected).sum() / (len(logs) - trend.shape[1] - 1) - special.polygamma(1, freedom / 2)
    pooled = float(freedom * len(variances))
    if excess <= 0:
        return (np.exp(expected) if trend.size else np.full(len(logs), floored.mean())), pooled
    weight = 2 * _inverse_trigamma(excess)
    prior = np.exp(expected + special.digamma(weight / 2) - np.log(weight / 2))
    return (weight * prior + freedom * variances) / (weight + freedom), min(weight + freedom, pooled)


def t_test(effects: np.ndarray, variances: np.ndarray, freedom: float) -> tuple[np.ndarray, np.ndarray]:
    """Student's t and its two-sided p-value, from the variances of the effects."""
    t = effects / np.sqrt(np.where(variances > 0, variances, np.inf))
    return t, 2 * special.stdtr(freedom, -np.abs(t))
