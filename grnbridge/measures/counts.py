"""Bring raw counts to a log scale, by steps that depend on no gene's units or offset."""

import numpy as np

from grnbridge.errors import check_choice
from grnbridge.measures.correlation import mid_ranks, standardise
from grnbridge.runtime.tasks import spans

TRANSFORMS = ("auto", "none", "log", "depth")
_SKEWED = 1.0
# Sequencing depth makes nearly all pairs of genes correlate positively. In a small panel, so can biology.
_POSITIVE_PAIRS = 0.85
_GENES_FOR_DEPTH = 50
_LOG_SCALE = 4


def _detect(values: np.ndarray) -> str:
    some = values[:: -(-len(values) // 500)]
    ranks = standardise(mid_ranks(some))
    if len(values) >= _GENES_FOR_DEPTH and (ranks @ ranks.T > 0).mean() >= _POSITIVE_PAIRS:
        return "depth"
    skewness = (standardise(some) ** 3).sum(axis=1) * np.sqrt(values.shape[1])
    return "log" if np.median(skewness) > _SKEWED else "none"


def on_log_scale(values: np.ndarray, transform: str) -> tuple[np.ndarray, str]:
    """The transformed genes x samples values, and which transform that was.

    "log" takes each gene's excess over its minimum, in units of its mean excess, to log(1 + 4x).
    "depth" then takes out of each gene its regression on the log of the sample's size, the mean of x over genes.
    """
    check_choice("transform", transform, TRANSFORMS)
    transform = _detect(values) if transform == "auto" else transform
    if transform == "none":
        return values, transform
    scaled = values - values.min(axis=1, keepdims=True)
    mean = scaled.mean(axis=1, keepdims=True)
    scaled *= _LOG_SCALE / np.where(mean > 0, mean, 1)
    size = scaled.mean(axis=0)
    np.log1p(scaled, out=scaled)
    if transform == "depth":
        # An empty sample has no logarithm.
        (depth,) = standardise(np.log(np.maximum(size, _LOG_SCALE / 100))[None])
        for rows in spans(0, len(scaled), 256):
            scaled[rows] -= np.outer(scaled[rows] @ depth, depth)
    return scaled, transform
