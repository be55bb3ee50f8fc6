"""Groups of samples against their controls: the moderated t, with allowances for noise that is not normal.

Thousands of tests need p-values near a millionth, where counts and outliers are far from Student's curve.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from grnbridge.core.dataset import Dataset
from grnbridge.measures.linear_model import Fit, LinearModel, moderated
from grnbridge.measures.significance import normal_score, robust_spread
from grnbridge.measures.skewed import unskewed
from grnbridge.runtime.rows import standardise
from grnbridge.runtime.tasks import run_all

# Genes of like level are alike in shape, and in how depth makes them noisy. This many show both.
_STRATUM = 200


class Contrasts(NamedTuple):
    """Groups x genes."""

    model: LinearModel
    effects: np.ndarray
    z: np.ndarray
    """The sizes of their normal scores."""


def _moment(rows: np.ndarray, power: int) -> np.ndarray:
    units = standardise(rows) * rows.shape[1] ** 0.5
    squares = units * units
    return np.einsum("ij,ij->i", squares, units if power == 3 else squares) / rows.shape[1]


def contrasts(data: Dataset, doses: sparse.csr_array) -> Contrasts:
    """`doses` is groups x samples. Samples in no group are the controls; without any, the median group serves."""
    members, covariates = (doses != 0).astype(float), data.given_depth().design.basis
    sizes, controls = members.sum(axis=1), members.sum(axis=0) == 0
    model = noise_model = LinearModel(doses, covariates)
    if (single := sizes == 1).sum() > 1:
        # Most genes are left alone in most groups, so those without replicates stand in for each other's.
        pooled = sparse.vstack([doses[np.flatnonzero(~single)], sparse.csr_array((single @ doses)[None])], "csr")
        noise_model = LinearModel(pooled, covariates)
    n, m = sizes, controls.sum() or data.n_samples
    # Welch's variance of each effect, from each group's own residuals, as a multiple of what equal ones would give.
    welch = sparse.diags_array(1 / n / np.maximum(n - 1, 1)) @ members, controls / m / max(m - 1, 1)

    def fitted(genes: slice) -> tuple[Fit, np.ndarray]:
        rows = data.as_measured().block(genes)
        fit, residuals = model.fit(rows)
        noise, scatter = (fit, residuals) if noise_model is model else noise_model.fit(rows)
        own = sum(part @ np.square(residuals).T for part in welch) / (1 / n + 1 / m)[:, None]
        # A single sample's own effect is no part of the noise that it is tested against.
        alone = np.square(members[np.flatnonzero(single)] @ scatter.T) * (noise_model is not model)
        shape = _moment(data.design.adjusted(rows), 3), _moment(scatter, 4)
        return fit._replace(variances=noise.variances), np.vstack([*shape, own, alone])

    fits, extras = zip(*run_all(partial(fitted, genes) for genes in data.blocks()), strict=True)
    fit, extra = Fit.joined(list(fits)), np.hstack(extras)
    effects, errors = model.against_median(fit.effects, float(not controls.any()))
    z, varies = np.zeros(effects.shape), np.flatnonzero(np.abs(effects).sum(axis=0) + fit.variances > 0)
    if not noise_model.freedom or not len(varies):
        return Contrasts(model, effects, z)
    variances, freedom = moderated(fit.variances[varies], noise_model.freedom, fit.means[varies])
    # The skewness and excess kurtosis of a difference of two means, for values that have 1 of each.
    skewed, peaked = ((n**-2.0 - m**-2.0) / (1 / n + 1 / m) ** 1.5)[:, None], (n**-3.0 + m**-3.0) / (1 / n + 1 / m) ** 2
    for places in np.array_split(np.argsort(fit.means[varies], kind="stable"), -(-len(varies) // _STRATUM)):
        genes, variance = varies[places], variances[places] + 1e-300
        (skewness, kurtosis), own = np.median(extra[:2, genes], axis=1), extra[2 : 2 + len(n), genes] / variance
        factors = np.maximum(own, own.mean(axis=1, keepdims=True)).clip(1)
        factors[single] *= (1 - extra[2 + len(n) :, genes] / (freedom * variance)).clip(0.01)
        t = effects[:, genes] / errors / np.sqrt(variance * factors)
        # Student's curve with the same kurtosis. Residuals of a few replicates show only half of it.
        excess = 2 * max(kurtosis - 3, 0) * peaked[:, None]
        scores = normal_score(t, 1 / (1 / freedom + excess / (4 * excess + 6)))
        # Only its effects can show how noisy a single sample is.
        scores[single] /= robust_spread(scores[single])
        z[:, genes] = unskewed(np.abs(scores), skewed * skewness * np.sign(scores), 1.0)
    return Contrasts(model, effects, z)
