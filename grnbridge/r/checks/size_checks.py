"""The cross-check of size factors, against DESeq2's median of ratios.

Ours are a weighted mean of the same ratios, so on noisy counts the two differ by design. They must be equal where most
genes follow depth exactly, whatever the others do; the totals are wrong there. The check makes such counts.
"""

import numpy as np

import grnbridge as gb
from grnbridge.r.checks.check import Check


def _ranks(values: np.ndarray) -> np.ndarray:
    return values.argsort(axis=0, kind="stable").argsort(axis=0, kind="stable")


def _counts(x: np.ndarray) -> np.ndarray:
    """Depths and levels in the order of the data's. Every fourth gene also rises up to fourfold, as it does there."""
    depths = 20 + 60 * _ranks(x.sum(axis=1)) // len(x)
    counts = np.outer(depths, 10 + _ranks(x.mean(axis=0))).astype(float)
    counts[:, ::4] = np.round(counts[:, ::4] * 4 ** (_ranks(x[:, ::4]) / len(x)))
    return counts


def log_sizes(counts: np.ndarray) -> np.ndarray:
    """What preparation divides each sample by, as logarithms with mean 0."""
    factors = gb.prepare(counts, values="counts").data.log_factors
    assert factors is not None
    return np.log(factors).mean() - np.log(factors)


CHECKS: list[Check] = [
    Check(
        "size factors, most genes unchanged",
        "DESeq2::estimateSizeFactorsForMatrix",
        "sizes <- log(DESeq2::estimateSizeFactorsForMatrix(t(given))); sizes - mean(sizes)",
        lambda x: log_sizes(_counts(x)),
        genes=2000,
        unfit=lambda x: "sizes take five genes" if x.shape[1] < 5 else None,
        given=_counts,
    )
]
