"""Each regulator's activity in each sample: ours, and the univariate linear model of Badia-i-Mompel et al. (2022)."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from grnbridge.analysis.set_test import Regulons
from grnbridge.core.dataset import Dataset
from grnbridge.runtime.linalg import multiply
from grnbridge.runtime.tasks import run_all, spans

_BLOCK_CELLS = 2**22
# What the samples share is learned from this many; and if that is not all of them, only its leading patterns.
_TEACHERS, _PATTERNS = 400, 16
# A gene's spread is raised by this many typical ones, since large changes are the surer ones.
_SPREAD_FLOOR = 3
# A pattern is cut to this many times a typical one.
_SHARED_RESPONSE = 2
# A target gains this share of its weight for each standard deviation by which it follows the regulator's others.
_COHERENCE = 0.3


def _stays_sparse(data: Dataset) -> bool:
    return not isinstance(data.values, np.ndarray) and not data.design.spent


def _sums(data: Dataset, weights: sparse.csc_array, more: np.ndarray, scale: np.ndarray, centre: np.ndarray) -> tuple:
    """Of scale x (x - centre): the products with `weights` and with the columns `more`, and the sums of squares."""

    def of_dense(genes: slice) -> tuple:
        rows = (data.block(genes) - centre[genes, None]) * scale[genes, None]
        return weights[:, genes] @ rows, more[genes].T @ rows, np.einsum("ij,ij->j", rows, rows)

    def of_sparse(genes: slice) -> tuple:
        rows, offset = sparse.csr_array(data.sparse_block(genes)), scale[genes] * centre[genes]
        rows.data *= np.repeat(scale[genes], np.diff(rows.indptr))
        part, dense = weights[:, genes].tocsr(), rows.T @ np.column_stack([more[genes], offset])
        squares = np.bincount(rows.indices, rows.data**2, data.n_samples) - 2 * dense[:, -1] + offset @ offset
        products = (part @ rows).toarray() - (part @ offset)[:, None]
        return products, (dense[:, :-1] - offset @ more[genes]).T, squares

    # Each block has a result as large as the whole, so there are few.
    stored = data.values.nnz if _stays_sparse(data) else data.n_genes * data.n_samples
    blocks = spans(0, data.n_genes, max(_BLOCK_CELLS * data.n_genes // stored, 1))
    totals, work = (0.0, 0.0, 0.0), of_sparse if _stays_sparse(data) else of_dense
    for first in range(0, len(blocks), 2):
        for part in run_all(partial(work, genes) for genes in blocks[first : first + 2]):
            totals = tuple(total + added for total, added in zip(totals, part, strict=True))
    return totals


def ulm(data: Dataset, weights: sparse.csr_array) -> np.ndarray:
    """Regulators x samples: the t of the slope of all genes' values on the regulator's weights."""
    regulons, ones = Regulons(weights), np.ones(data.n_genes)
    # A shift changes no slope, and keeps the digits of values far from zero.
    origin = 0.0 if _stays_sparse(data) else data.block(slice(1)).mean()
    products, means, squares = _sums(data, weights.tocsc(), regulons.basis, ones, origin * ones)
    return regulons.t_from(products - regulons.shared @ means, squares - means[0] ** 2)


class _Shared(NamedTuple):
    """What the samples have in common."""

    centre: np.ndarray
    scale: np.ndarray
    patterns: np.ndarray
    """Orthonormal, genes x patterns."""
    cuts: np.ndarray
    """The share of each pattern that is taken out."""
    zeros: float

    def own(self, deviations: np.ndarray) -> np.ndarray:
        return deviations - multiply(self.patterns, self.cuts[:, None] * multiply(self.patterns.T, deviations))


def _learn(data: Dataset) -> tuple[_Shared, np.ndarray]:
    """Also the samples that it was learned from, without it."""
    if not (everyone := data.n_samples <= _TEACHERS):
        # By name, so that the order of the samples changes nothing.
        order = np.argsort(data.design.names.astype(str), kind="stable")
        data = data.resampled(np.sort(order[np.linspace(0, len(order) - 1, _TEACHERS).astype(int)]))
    rows = data.block(slice(None))
    levels, spread = rows.mean(axis=1), rows.std(axis=1)
    floors = rows if not data.design.spent else data.as_measured().block(slice(None))
    zeros = float((floors == floors.min(axis=1, keepdims=True)).mean())
    scale = 1 / (spread + _SPREAD_FLOOR * np.median(spread) + 1e-9 * spread.max() + 1e-300)
    rows -= levels[:, None]
    rows *= scale[:, None]
    squares, by_sample = np.linalg.eigh(rows.T @ rows)
    real = squares > 1e-9 * squares[-1]
    squares, by_sample = squares[real][::-1], by_sample[:, real][:, ::-1]
    kept = (1 + squares / (_SHARED_RESPONSE**2 * np.median(squares))) ** -0.5
    count = len(squares) if everyone else min(_PATTERNS, len(squares))
    patterns = rows @ (by_sample[:, :count] / np.sqrt(squares[:count]))
    shared = _Shared(levels, scale, patterns, 1 - kept[:count] / kept[count - 1], zeros)
    return shared, shared.own(rows)


def _refitted(weights: sparse.csr_array, own: np.ndarray) -> sparse.csr_array:
    """Lists of targets are partly wrong, and the right ones move together."""
    units = (own / np.sqrt(np.einsum("ij,ij->i", own, own) + 1e-300)[:, None]).astype(np.float32)
    lengths = np.sqrt(weights.power(2).sum(axis=1))
    sums, refitted = (weights.astype(np.float32) @ units) / lengths[:, None].astype(np.float32), weights.copy()
    usual = np.sqrt(np.einsum("ij,ij->", sums @ (units.T @ units), sums, dtype=float) / len(sums) / len(units)) or 1.0
    for row in range(len(sums)):
        part = slice(*weights.indptr[row : row + 2])
        listed = weights.data[part]
        follows = (units[weights.indices[part]] @ sums[row] - listed / lengths[row]) * np.sign(listed) / usual
        refitted.data[part] *= np.maximum(1 + _COHERENCE * follows, 0.01)
    return refitted


def specific(data: Dataset, weights: sparse.csr_array) -> np.ndarray:
    """Regulators x samples: the same t, on what is each sample's own, and against genes of the same level."""
    shared, own = _learn(data)
    regulons = Regulons(_refitted(weights, own), shared.centre)
    # A few strongly moved targets tell more than many weakly moved ones, unless such values are single reads.
    if (power := 1.5 - min(shared.zeros, 0.5)) > 1:
        parts = []
        for samples in spans(0, data.n_samples, max(_TEACHERS, _BLOCK_CELLS // data.n_genes)):
            if data.n_samples > _TEACHERS:
                own = shared.own((_columns(data, samples) - shared.centre[:, None]) * shared.scale[:, None])
            parts.append(regulons.t_values(np.copysign(np.abs(own) ** power, own)))
        return np.hstack(parts)
    more, count = np.column_stack([shared.patterns, regulons.basis]), len(shared.cuts)
    products, along, squares = _sums(data, regulons.weights.tocsc(), more, shared.scale, shared.centre)
    cut = shared.cuts[:, None] * along[:count]
    trend = along[count:] - regulons.basis.T @ shared.patterns @ cut
    products -= np.column_stack([regulons.weights @ shared.patterns, regulons.shared]) @ np.vstack([cut, trend])
    return regulons.t_from(products, squares - (cut * (2 * along[:count] - cut)).sum(axis=0) - (trend**2).sum(axis=0))


def _columns(data: Dataset, samples: slice) -> np.ndarray:
    """All genes of some samples, adjusted for the covariates as in the whole."""
    if not data.design.spent:
        return data.resampled(np.arange(data.n_samples)[samples]).block(slice(None))
    return np.vstack([data.block(genes)[:, samples] for genes in data.blocks()])
