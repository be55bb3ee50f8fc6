"""Keep the p-values of edges calibrated where genes are skewed, have outliers or are mostly 0."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges
from grnbridge.measures.significance import correlation_p
from grnbridge.measures.tiles import Tiles, to_matrix
from grnbridge.runtime.rows import mid_ranks, standardise
from grnbridge.runtime.tasks import run_all

# Jarque and Bera's statistic exceeds this for about one normal gene in ten.
_NOT_NORMAL = 4.0


@register_jitable(error_model="numpy")
def unskewed(size: Any, skew: Any, n_samples: float) -> Any:
    """The size of correlation that normal genes would need for the same p; for numbers and arrays alike.

    `skew` is the product of both genes' skewness and the correlation's sign. By chance, a correlation then nearly
    follows a gamma law, which Wilson and Hilferty's cube root makes normal.
    """
    heavy = np.maximum(skew, 1e-6)
    root = np.cbrt(1 + heavy * size / 2)
    # This is 6 (root - 1) / heavy, without its cancellation for genes of little skew.
    return np.minimum(size, 3 * size / (root * root + root + 1) + heavy / 6 / n_samples)


class Moments(NamedTuple):
    skewness: np.ndarray
    excess_kurtosis: np.ndarray


def _moments(data: Dataset, genes: slice) -> np.ndarray:
    z = standardise(data.block(genes)) * data.n_samples**0.5
    cubes = z * z * z
    return np.array([cubes.mean(axis=1), (cubes * z).mean(axis=1) - 3])


def moments(data: Dataset) -> Moments:
    return Moments(*np.hstack(run_all(partial(_moments, data, genes) for genes in data.blocks())))


def normal_scores(values: np.ndarray) -> np.ndarray:
    from scipy.special import ndtri

    return ndtri((mid_ranks(values) - 0.5) / values.shape[1])


def _ranked_p(ranked: Dataset, edges: Edges, measure: Callable[[Dataset], Tiles], order: int) -> np.ndarray:
    """For correlations of ranks or normal scores, whose only skew comes from ties."""
    correlations = to_matrix(measure(ranked), ranked.n_regulators, "Testing")[edges.source, edges.target]
    skewness, n = moments(ranked).skewness, ranked.n_effective
    skew = skewness[edges.source] * skewness[edges.target] * np.sign(correlations)
    return correlation_p(unskewed(np.abs(correlations), skew, n), n, order)


def rank_p(
    data: Dataset, edges: Edges, measure: Callable[[Dataset], Tiles], ranks: Callable[..., np.ndarray] = mid_ranks
) -> np.ndarray:
    """The larger of the p-values with and without depth: estimated from a few genes, depth ties them together."""
    views = [data] if (given := data.given_depth()) is data else [data, given]
    return np.max([_ranked_p(each.mapped(ranks), edges, measure, 0) for each in views], axis=0)


def both_not_normal(data: Dataset, edges: Edges) -> np.ndarray:
    skewness, kurtosis = moments(data)
    odd = (data.n_samples / 6 * (skewness**2 + kurtosis**2 / 4) > _NOT_NORMAL) | (data.depth is not None)
    return odd[edges.source] & odd[edges.target]


def linear_p(data: Dataset, edges: Edges, measure: Callable[[Dataset], Tiles], order: int) -> np.ndarray:
    """Student's test is exact if either gene is normal. Other pairs, and counts, are tested on their normal scores."""
    p_values = correlation_p(edges.score, data.n_effective, order)
    if (both := both_not_normal(data, edges)).any():
        skewed = edges.take(both)
        # Conditioning on all other genes takes depth out too.
        p_values[both] = (
            _ranked_p(data.mapped(normal_scores), skewed, measure, order)
            if order
            else rank_p(data, skewed, measure, normal_scores)
        )
    return p_values
