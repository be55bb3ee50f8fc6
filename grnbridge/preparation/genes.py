"""Find the genes that are detected too rarely to support an edge."""

from functools import partial

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.runtime.tasks import run_all

# Fewer leave a gene's level uncertain by a third, even with all samples pooled.
_LEAST_READS = 11


def least_detections(n_samples: int) -> int:
    """Genes seen in k of n samples meet by chance in k²/n; far below one, a single meeting looks like a link."""
    return min(max(round(n_samples**0.5 / 2), 4), n_samples // 2)


def _detections(data: Dataset, genes: slice) -> np.ndarray:
    block = data.block(genes)
    # Above the minimum, and not above 0, which scaling has moved.
    return np.count_nonzero(block > block.min(axis=1, keepdims=True), axis=1)


def rare(data: Dataset) -> np.ndarray:
    blocks = data.blocks()
    detected = run_all((partial(_detections, data, genes) for genes in blocks), quick=len(blocks) == 1)
    return (np.concatenate(detected) < least_detections(data.n_samples)) | (
        data.reads is not None and data.reads < _LEAST_READS
    )
