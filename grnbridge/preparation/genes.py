"""Find the genes that cannot support an edge: rare ones, and those that the covariates explain."""

import warnings
from functools import partial

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.errors import DataWarning, InputError, some
from grnbridge.preparation.covariates import named
from grnbridge.runtime.tasks import run_all

# Fewer leave a gene's level uncertain by a third, even with all samples pooled.
_LEAST_READS = 11


def least_detections(n_samples: int) -> int:
    """Genes seen in k of n samples meet by chance in k²/n; far below one, a single meeting looks like a link."""
    return min(max(round(n_samples**0.5 / 2), 4), n_samples // 2)


def _are_rare(data: Dataset, unit: float, genes: slice) -> np.ndarray:
    block = data.block(genes)
    # Above the minimum, and not above 0, which scaling has moved.
    detected = np.count_nonzero(block > block.min(axis=1, keepdims=True), axis=1)
    return (detected < least_detections(data.n_samples)) | (
        bool(unit) & (block.sum(axis=1) < (_LEAST_READS - 0.5) * unit)
    )


def _are_flat(data: Dataset, genes: slice) -> np.ndarray:
    return np.ptp(data.block(genes), axis=1) == 0


def _marked(test: partial, data: Dataset) -> np.ndarray:
    blocks = data.blocks()
    return np.concatenate(run_all((partial(test, genes) for genes in blocks), quick=len(blocks) == 1))


def without_rare(data: Dataset, unit: float) -> tuple[Dataset, tuple[str, ...]]:
    """`unit` is what a read amounts to, if the values were counted."""
    rare = _marked(partial(_are_rare, data.as_stored(), unit), data)
    rare &= ~data.genes.isin(data.design.perturbations().genes)
    names = tuple(data.genes[rare].tolist())
    if (~rare).sum() < 2:
        raise InputError(
            f"Nearly every gene is detected too rarely to support an edge: {some(names)}. "
            'Set transform (--transform) to "none" to use them anyway.'
        )
    if names:
        warnings.warn(f"Left out genes that are detected too rarely to support an edge: {some(names)}.", DataWarning, 5)
    return data.with_genes(np.flatnonzero(~rare)), names


def without_flat(data: Dataset) -> tuple[Dataset, tuple[str, ...]]:
    flat = _marked(partial(_are_flat, data), data)
    names = tuple(data.genes[flat].tolist())
    if (~flat).sum() < 2:
        cause = f"{named(data.design)} explain every gene" if data.design.spent else "Nearly every gene is constant"
        raise InputError(f"{cause} ({some(names)}), which leaves nothing to fit.")
    if names:
        which = "Genes that the covariates explain fully" if data.design.spent else "Constant genes"
        warnings.warn(f"{which} get no edges: {some(names)}.", DataWarning, 5)
    return data.with_genes(np.flatnonzero(~flat)), names
