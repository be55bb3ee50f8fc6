"""Decomposable scores of a Gaussian Bayesian network, and what each single change would gain."""

from math import lgamma
from typing import Literal, NamedTuple, get_args

import numpy as np

from grnbridge.runtime.jit import inlined, kernel

ScoreName = Literal["bic", "aic", "loglik", "bge"]
SCORES = get_args(ScoreName)
# Keeps the score of a gene with an exact copy finite.
_LEAST_VARIANCE = 1e-10


class GaussianScore(NamedTuple):
    """The score of a gene given its parents.

    "bge" is the Bayesian Gaussian score as corrected by Kuipers, Moffa and Heckerman (2014), on standardised
    data with the usual weak prior: one imaginary sample for the mean, and p + 2 degrees of freedom.
    """

    matrix: np.ndarray
    """Genes x regulators; `diagonal` stands in for its diagonal."""
    diagonal: float
    n_samples: int
    penalty: float
    bayesian: bool


def gaussian_score(correlation: np.ndarray, n_samples: int, name: str) -> GaussianScore:
    if name == "bge":
        return GaussianScore(correlation * (n_samples - 1), n_samples - 0.5, n_samples, 0.0, True)
    penalty = {"bic": float(np.log(n_samples)) / 2, "aic": 1.0, "loglik": 0.0}[name]
    return GaussianScore(correlation, 1 + _LEAST_VARIANCE, n_samples, penalty, False)


@inlined
def _terms(score: GaussianScore, n_parents: int) -> tuple[float, float]:
    """The score is the first of these, less the second times the log of the residual variance."""
    if not score.bayesian:
        return -score.penalty * n_parents, score.n_samples / 2
    prior = (n_parents + 3) / 2
    weight = score.n_samples / 2 + prior
    return lgamma(weight) - lgamma(prior) + (n_parents + 1.5) * np.log(0.5), weight


@inlined
def _value(terms: tuple[float, float], residual: float, determinant: float, bayesian: bool) -> float:
    value = terms[0] - terms[1] * np.log(max(residual, _LEAST_VARIANCE))
    return value - np.log(determinant) / 2 if bayesian else value


@kernel
def change_gains(score: GaussianScore, child: int, parents: np.ndarray, gains: np.ndarray) -> None:
    """For each regulator, the change in the child's score if it were added to or removed from the parents."""
    matrix, bayesian, k, size = score.matrix, score.bayesian, len(parents), len(gains)
    # Row t is every regulator's covariance with what the earlier parents leave of parent t, at unit variance.
    whitened, inverse_root, with_child = np.empty((k, size)), np.zeros((k, k)), np.empty(k)
    own, shared, residual = np.full(size, score.diagonal), matrix[child].copy(), score.diagonal
    for t in range(k):
        parent, row = parents[t], whitened[t]
        scale = 1 / np.sqrt(max(own[parent], _LEAST_VARIANCE))
        with_child[t], inverse_root[t, t] = shared[parent] * scale, scale
        residual -= with_child[t] ** 2
        for j in range(size):
            row[j] = matrix[parent, j] * scale
        for earlier in range(t):
            slope, other = whitened[earlier, parent] * scale, whitened[earlier]
            for j in range(size):
                row[j] -= slope * other[j]
            for j in range(t):
                inverse_root[t, j] -= slope * inverse_root[earlier, j]
        slope = with_child[t]
        for j in range(size):
            own[j] -= row[j] * row[j]
            shared[j] -= slope * row[j]
    now, larger, smaller = _value(_terms(score, k), residual, 1.0, bayesian), _terms(score, k + 1), _terms(score, k - 1)
    for j in range(size):
        # A copy of a parent adds only rounding noise.
        is_copy = own[j] < 100 * _LEAST_VARIANCE
        gains[j] = -np.inf if is_copy else _value(larger, residual - shared[j] ** 2 / own[j], own[j], bayesian) - now
    for j in range(k):
        slope = precision = 0.0
        for t in range(j, k):
            slope += inverse_root[t, j] * with_child[t]
            precision += inverse_root[t, j] ** 2
        gains[parents[j]] = _value(smaller, residual + slope**2 / precision, precision, bayesian) - now
