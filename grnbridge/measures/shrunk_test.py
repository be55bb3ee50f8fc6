"""P-values of shrunk partial correlations, whose null distribution must be fitted to the pairs themselves."""

from collections.abc import Callable

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges
from grnbridge.errors import InputError
from grnbridge.measures.empirical_null import CORRELATION, fit_null
from grnbridge.measures.skewed import both_not_normal, moments, normal_scores, unskewed
from grnbridge.measures.tiles import Tiles, to_matrix

# With fewer, the null's scale is so uncertain that false discoveries exceed their rate.
_LEAST_PAIRS = 1000


def _fitted_p(values: np.ndarray, n_samples: int, skew: np.ndarray | None = None) -> np.ndarray:
    if not values.any():
        return np.ones(len(values))
    sizes = np.abs(values)
    rate, _ = fit_null(values, np.sort(sizes), CORRELATION)
    if skew is not None:
        # The allowance for skew is made for plain correlations, whose null is this much wider.
        wider = np.sqrt((2 * rate + 3) / (n_samples - 1))
        sizes = unskewed(sizes * wider, skew, n_samples) / wider
    return CORRELATION.tail(sizes, rate)


def shrunk_p(data: Dataset, edges: Edges, measure: Callable[[Dataset], Tiles]) -> np.ndarray:
    """`edges` are all pairs. As in `linear_p`, those without a normal gene are tested on their normal scores."""
    if len(edges) < _LEAST_PAIRS:
        raise InputError(
            f"A calibrated test of shrunk partial correlations needs {_LEAST_PAIRS:,} or more pairs of genes; got "
            f"{len(edges)}. With more samples than genes, use shrinkage=0."
        )
    p_values = _fitted_p(edges.score * edges.columns["sign"], data.n_effective)
    if (both := both_not_normal(data, edges)).any():
        ranked = data.mapped(normal_scores)
        values = to_matrix(measure(ranked), ranked.n_regulators, "Testing")[edges.source, edges.target]
        skewness = moments(ranked).skewness
        skew = skewness[edges.source] * skewness[edges.target] * np.sign(values)
        p_values[both] = _fitted_p(values, data.n_effective, skew)[both]
    return p_values
