"""Squared distance correlations, to two eigenfunctions: four matrix products, linear in the samples."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from grnbridge.core.dataset import Dataset
from grnbridge.measures.correlation import product_tile
from grnbridge.measures.tiles import Rows, Tiles, prepared
from grnbridge.methods.consensus.features import unit_tiles
from grnbridge.methods.consensus.matrices import number_type
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.rows import dot, mid_ranks, standardise

# The second eigenvalue of a normal variable's centred distances, as a share of the first.
_SECOND = 0.3


class Shapes(NamedTuple):
    """Close to the two leading eigenfunctions of a gene's centred distances, on its normal scores.

    Their squared lengths are the eigenvalues, as shares of the first.
    """

    rising: np.ndarray
    extreme: np.ndarray


@kernel
def _looked_up(ranks: np.ndarray, table: np.ndarray) -> np.ndarray:
    values = np.empty(ranks.shape)
    for gene in range(len(ranks)):
        for k in range(ranks.shape[1]):
            values[gene, k] = table[np.uint64(2 * ranks[gene, k] - 2)]
    return values


@kernel
def _orthogonal(rows: np.ndarray, to: np.ndarray) -> np.ndarray:
    """Unit rows, at right angles to the unit rows `to`, in place; 0 for a gene of two values, which has one shape."""
    for gene in range(len(rows)):
        row, other = rows[gene], to[gene]
        shared = dot(row, other)
        scale = 1 / np.sqrt(1 - shared * shared) if shared * shared < 1 - 1e-9 else 0.0
        for k in range(len(row)):
            row[k] = (row[k] - shared * other[k]) * scale
    return rows


def _distance_tile(left: Shapes, right: Shapes, diagonal: bool) -> np.ndarray:
    def squared(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        tile = product_tile(Rows(a), Rows(b), diagonal)
        tile *= tile
        return tile

    total = squared(left.rising, right.rising)
    for a, b in ((left.rising, right.extreme), (left.extreme, right.rising), (left.extreme, right.extreme)):
        total += squared(a, b)
    total /= 1 + _SECOND**2
    return total


def distance(data: Dataset) -> Tiles:
    scores = ndtri(np.arange(1, 2 * data.n_samples) / (2 * data.n_samples))
    tables = np.tanh(0.85 * scores), -np.exp(-0.3 * scores**2)

    # The ranks of low counts follow depth even when the counts are scaled.
    design = data.given_depth().design

    def prepare(block: np.ndarray) -> Shapes:
        ranks = mid_ranks(block)
        rising, extreme = (standardise(design.adjusted(_looked_up(ranks, table))) for table in tables)
        return Shapes(
            rising.astype(number_type(data)), (_orthogonal(extreme, rising) * _SECOND**0.5).astype(number_type(data))
        )

    tiles = unit_tiles(data, prepared(data, prepare))
    return replace(tiles, fill=_distance_tile, pair_seconds=4 * tiles.pair_seconds)
