"""The default method: linear and distance regressions on the regulators, pooled over related pairs.

docs/consensus.md gives the steps with their reasons.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges
from grnbridge.core.prior import UNKNOWN
from grnbridge.measures import regression
from grnbridge.measures.correlation import pearson
from grnbridge.measures.distance import distance_tiles
from grnbridge.measures.neighbours import nearest
from grnbridge.measures.partial import intensity_of
from grnbridge.measures.tiles import to_matrix
from grnbridge.methods.method import Method, PriorOption, PriorWeight, Resampling
from grnbridge.methods.selection import Leaders, require_edges
from grnbridge.runtime.jit import kernel, summing_kernel
from grnbridge.runtime.memory import require_memory
from grnbridge.runtime.rows import mid_ranks
from grnbridge.runtime.tasks import run, run_all, spans

# The share of all pairs that counts as supported by the data.
_SUPPORTED = 0.05


class Tuning(NamedTuple):
    """The one set of constants for all data; validation/accuracy.py varies them to check for overfitting."""

    linear_ridge: float = 0.2
    distance_ridge: float = 5.0
    linear_share: float = 0.75
    neighbours: int = 5
    neighbour_weight: float = 0.25
    hub_slope: float = 4.0
    hub_offset: float = -0.5


TUNING = Tuning()


def _by_rows(work: Callable[[slice], object], matrix: np.ndarray) -> list:
    blocks = spans(0, len(matrix), 2**18 // matrix.shape[1])
    return run_all((partial(work, rows) for rows in blocks), quick=len(blocks) == 1)


@summing_kernel
def _fourth_powers(coefficients: np.ndarray) -> np.ndarray:
    positive = negative = 0.0
    for value in coefficients.ravel():
        positive += max(value, 0.0) ** 4
        negative += min(value, 0.0) ** 4
    return np.array([positive, negative])


def _strengths(matrix: np.ndarray) -> np.ndarray:
    """Coefficient sizes, in place. If the large ones are mostly positive, negative ones count that much less."""
    positive, negative = np.sum(_by_rows(lambda rows: _fourth_powers(matrix[rows]), matrix), axis=0)
    discount = negative / positive if negative < positive else 1.0
    _by_rows(lambda rows: np.maximum(matrix[rows], -discount * matrix[rows], out=matrix[rows]), matrix)
    return matrix


@kernel
def _target_scaling(matrix: np.ndarray, weight: float) -> np.ndarray:
    """Each target's mean over the regulators, and `weight` over its deviation."""
    scaling = np.zeros((2, matrix.shape[1]))
    mean, scale = scaling[0], scaling[1]
    # One or two regulators say nothing of a target's background, so some imagined ones with strength 0 join them.
    imagined = max(10 - len(matrix), 0)
    for row in matrix:
        for j in range(len(row)):
            mean[j] += row[j] / (len(matrix) + imagined)
    for row in matrix:
        for j in range(len(row)):
            scale[j] += (row[j] - mean[j]) ** 2
    typical = scale.sum() / matrix.size
    for j in range(len(scale)):
        variance = (scale[j] + imagined * typical) / (len(matrix) + imagined)
        scale[j] = weight / np.sqrt(variance) if variance > 1e-28 else 0.0
    return scaling


@kernel
def _pool_over_neighbours(
    strength: np.ndarray, first: int, genes: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(strength)):
        row = strength[i]
        row[first + i] = 0.0
        for target in range(len(row)):
            total, weight = row[target], 1.0
            for k in range(genes.shape[1]):
                total += weights[target, k] * row[np.uint64(genes[target, k])]
                weight += weights[target, k]
            out[i, target] = total / weight
        out[i, first + i] = 0.0


def data_scores(data: Dataset, tuning: Tuning) -> tuple[np.ndarray, dict]:
    """Regulators x genes, larger for likelier edges; and what was estimated."""
    size = data.n_regulators
    correlations = pearson(data)
    genes, weights, squares = nearest(correlations, tuning.neighbours)
    weights *= tuning.neighbour_weight
    # The shrinkage intensity is the share of the correlations that is sampling noise.
    noise = intensity_of(correlations, squares)
    quantiles = ndtri(np.arange(1, 2 * data.n_samples) / (2 * data.n_samples))
    normal_scores = data.mapped(lambda block: quantiles[(2 * mid_ranks(block)).astype(np.intp) - 2])
    cosines = to_matrix(distance_tiles(normal_scores, unbiased=False), size, resident=True)
    scores = regression.from_similarities(cosines, tuning.distance_ridge)
    linear = _strengths(regression.from_correlations(data, correlations, tuning.linear_ridge))
    share = tuning.linear_share * (1 - noise) ** 2
    (linear_mean, linear_scale), (mean, scale) = _target_scaling(linear, share), _target_scaling(scores, 1 - share)

    def finish(rows: slice) -> None:
        z = (linear[rows] - linear_mean) * linear_scale + (scores[rows] - mean) * scale
        # A smooth stand-in for max(z, 0) squared, which still ranks the weak pairs.
        strength = np.square(z + np.sqrt(z * z + 0.25)) / 4
        _pool_over_neighbours(strength, rows.start, genes, weights, scores[rows])
        scores[rows] *= scores[rows].mean(axis=1, keepdims=True) ** (tuning.hub_offset + tuning.hub_slope * noise)

    _by_rows(finish, scores)
    return scores, {"noise_share": noise}


def consensus(
    data: Dataset,
    top: int | None,
    *,
    prior: PriorOption = None,
    prior_weight: PriorWeight = "auto",
) -> Edges:
    size, n_genes = data.n_regulators, data.n_genes
    require_edges(size * (n_genes - 1), top)
    require_memory(
        8 * n_genes * (2 * size + (0 if data.stays_sparse else 4 * data.n_samples)),
        "consensus",
        "Give regulators, keep fewer genes, or use ggm or clr.",
    )
    scores, details = data_scores(data, TUNING)
    typical, weight = scores.mean(), float(prior_weight) if prior else 0.0
    span = np.log1p(scores.max() / typical)
    some = scores.ravel()[:: 1 + 2 * (scores.size // 2**21)]
    supported = np.log1p(np.quantile(some, 1 - _SUPPORTED) / typical) / span if prior else 0
    leaders = Leaders(data, top, -1.0)

    def pick(rows: slice) -> Edges:
        # From 0 to 1, so that at weight 0.5 a sure prior outranks any evidence from the data.
        scores[rows] = np.log1p(scores[rows] / typical) / span
        tile = scores[rows] * (1 - min(weight, 1 - 1e-9))
        if prior:
            listed = slice(*np.searchsorted(prior.source, [rows.start, rows.stop]))
            tile[prior.source[listed] - rows.start, prior.target[listed]] += (
                2 * weight * (prior.belief[listed] - UNKNOWN)
            )
        np.fill_diagonal(tile[:, rows.start :], -np.inf)
        return leaders.pick(tile, rows, slice(0, n_genes), upper=False)

    blocks = spans(0, size, 2**18 // n_genes)
    edges = leaders.gather(run((partial(pick, rows) for rows in blocks), len(blocks), quick=len(blocks) == 1))
    edges.columns["directed"] = np.ones(len(edges), bool)
    if prior:
        edges.columns["in_data"] = scores[edges.source, edges.target] > supported
    edges.details = details
    return edges


CONSENSUS = Method(
    consensus,
    "The default: linear and distance regressions on the regulators, pooled over related pairs.",
    resampling=lambda settings: Resampling(replace=False),
    ordered_pairs=True,
)
