"""Bring raw counts to a log scale, by steps that depend on no gene's units or offset."""

from functools import partial

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.errors import check_choice
from grnbridge.runtime.rows import mid_ranks, standardise

TRANSFORMS = ("auto", "none", "log", "depth")
_SKEWED = 1.0
# Sequencing depth makes nearly all pairs of genes correlate positively. In a small panel, so can biology.
_POSITIVE_PAIRS = 0.85
_GENES_FOR_DEPTH = 50
_LOG_SCALE = 4


def _detect(data: Dataset) -> str:
    # These genes are dense at once, so there are fewer of them if the samples are many.
    count = int(np.clip(2**21 // data.n_samples, _GENES_FOR_DEPTH, 500))
    some = data.block(slice(0, None, -(-data.n_genes // count)))
    ranks = standardise(mid_ranks(some))
    if data.n_genes >= _GENES_FOR_DEPTH and (ranks @ ranks.T > 0).mean() >= _POSITIVE_PAIRS:
        return "depth"
    unit = standardise(some)
    skewness = (unit * unit * unit).sum(axis=1) * np.sqrt(data.n_samples)
    return "log" if np.median(skewness) > _SKEWED else "none"


def _relative(values: np.ndarray) -> np.ndarray:
    above = values - values.min(axis=1, keepdims=True)
    mean = above.mean(axis=1, keepdims=True)
    return above / np.where(mean > 0, mean, 1)


def _logged(values: np.ndarray, depth: np.ndarray) -> np.ndarray:
    logs = np.log1p(_LOG_SCALE * _relative(values))
    return logs - np.outer(logs @ depth, depth)


def on_log_scale(data: Dataset, transform: str) -> tuple[Dataset, str]:
    """The transformed data, and which transform that was.

    "log" takes each gene's excess x over its minimum, in units of its mean excess, to log(1 + 4x).
    "depth" then takes out of each gene its regression on the log of the sample's size, the mean of x over genes.
    """
    check_choice("transform", transform, TRANSFORMS)
    transform = _detect(data) if transform == "auto" else transform
    if transform == "none":
        return data, transform
    depth = np.zeros(data.n_samples)
    if transform == "depth":
        size = np.sum([_relative(data.block(genes)).sum(axis=0) for genes in data.blocks()], axis=0) / data.n_genes
        # An empty sample has no logarithm.
        (depth,) = standardise(np.log(np.maximum(size, 0.01))[None])
    return data.mapped(partial(_logged, depth=depth)), transform
