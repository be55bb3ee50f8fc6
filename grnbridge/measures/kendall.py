"""Kendall's tau-b, in O(n log n) per pair."""

from typing import NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.measures.measure import Measure
from grnbridge.measures.rank_tree import SIGN_COUNTS, clear, count_at, new_tree, tree_depth
from grnbridge.measures.tiles import Tiles, largest_tile, prepared
from grnbridge.runtime.jit import kernel


class Ranks(NamedTuple):
    order: np.ndarray
    """Per gene, the samples in ascending order."""
    ranks: np.ndarray
    """Each sample's place among the distinct values."""
    untied: np.ndarray
    """How many pairs of samples differ."""


@kernel
def _dense_ranks(values: np.ndarray, order: np.ndarray) -> Ranks:
    ranks, untied = np.zeros(values.shape, np.uint32), np.zeros(len(values))
    for gene in range(len(values)):
        rank = below = 0
        for step in range(1, values.shape[1]):
            if values[gene, order[gene, step]] != values[gene, order[gene, step - 1]]:
                rank, below = rank + 1, step
            ranks[gene, order[gene, step]] = rank
            untied[gene] += below
    return Ranks(order, ranks, untied)


def dense_ranks(values: np.ndarray) -> Ranks:
    return _dense_ranks(values, np.argsort(values, axis=1).astype(np.uint32))


@kernel
def _tau_tile(left: Ranks, right: Ranks, diagonal: bool) -> np.ndarray:
    n = left.order.shape[1]
    counts = new_tree(tree_depth(n), SIGN_COUNTS)
    tile = np.zeros((len(left.order), len(right.order)))
    for j in range(tile.shape[1]):
        y = right.ranks[j]
        distinct = y[right.order[j, n - 1]] + 1
        depth = tree_depth(distinct)
        for i in range(j + 1 if diagonal else tile.shape[0]):
            order, x = left.order[i], left.ranks[i]
            clear(counts, depth, distinct)
            balance = waiting = 0
            for step in range(n):
                # Samples tied in x are neither concordant nor discordant, so they enter the tree together.
                while x[order[np.uint64(waiting)]] != x[order[step]]:
                    position = (1 << 3 * depth) + y[order[np.uint64(waiting)]]
                    for _ in range(depth):
                        count_at(counts, position, SIGN_COUNTS)
                        position >>= 3
                    waiting += 1
                position = (1 << 3 * depth) + y[order[step]]
                for _ in range(depth):
                    balance += counts[np.uint64(position)]
                    position >>= 3
            if balance:
                tile[i, j] = balance / np.sqrt(left.untied[i] * right.untied[j])
    return tile


def kendall(data: Dataset) -> Tiles:
    return Tiles(
        data.n_genes, prepared(data.with_ties(), dense_ranks), _tau_tile, 7e-9 * data.n_samples, largest_tile(data)
    )


KENDALL = Measure(kendall, help="Kendall's tau-b, the balance of concordant and discordant samples.", signed=True)
