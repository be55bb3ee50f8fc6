"""Decomposable scores of a Gaussian Bayesian network, and what each single change would gain."""

from math import lgamma

import numpy as np

from grnbridge.errors import check_choice

SCORES = ("bic", "aic", "loglik", "bge")
# Keeps the score of a gene with an exact copy finite.
_LEAST_VARIANCE = 1e-10


class GaussianScore:
    """The score of a gene given its parents, from the correlation matrix.

    "bge" is the Bayesian Gaussian score as corrected by Kuipers, Moffa and Heckerman (2014), on standardised
    data with the usual weak prior: one imaginary sample for the mean, and p + 2 degrees of freedom.
    """

    def __init__(self, correlation: np.ndarray, n_samples: int, name: str) -> None:
        check_choice("score", name, SCORES)
        self.n, self.bayesian = n_samples, name == "bge"
        self.penalty = {"bic": np.log(n_samples) / 2, "aic": 1.0}.get(name, 0.0)
        self.matrix = correlation * (n_samples - 1) if self.bayesian else correlation
        self.diagonal = np.full(correlation.shape[1], n_samples - 0.5 if self.bayesian else 1 + _LEAST_VARIANCE)

    def _value(self, n_parents: int, residual: np.ndarray, log_determinant: np.ndarray | float) -> np.ndarray:
        log_residual = np.log(np.maximum(residual, _LEAST_VARIANCE))
        if not self.bayesian:
            return -self.n / 2 * log_residual - self.penalty * n_parents
        prior = (n_parents + 3) / 2
        constant = lgamma(self.n / 2 + prior) - lgamma(prior) + (n_parents + 1.5) * np.log(0.5)
        return constant - (self.n / 2 + prior) * log_residual - log_determinant / 2

    def gains(self, child: int, parents: np.ndarray) -> np.ndarray:
        """For each regulator, the change in the child's score if it were added to or removed from the parents."""
        size, k = len(self.matrix), len(parents)
        rows, with_child = self.matrix[parents, :size], self.matrix[:, child]
        among = rows[:, parents]
        np.fill_diagonal(among, self.diagonal[parents])
        inverse = np.linalg.inv(among)
        slopes = inverse @ with_child[parents]
        residual = self.diagonal[child] - slopes @ with_child[parents]
        own = np.maximum(self.diagonal[:size] - np.einsum("ij,ij->j", rows, inverse @ rows), _LEAST_VARIANCE)
        gains = self._value(k + 1, residual - (with_child - slopes @ rows) ** 2 / own, np.log(own))
        # A copy of a parent adds only rounding noise.
        gains[own < 100 * _LEAST_VARIANCE] = -np.inf
        gains[parents] = self._value(k - 1, residual + slopes**2 / inverse.diagonal(), np.log(inverse.diagonal()))
        return gains - self._value(k, residual, 0.0)
