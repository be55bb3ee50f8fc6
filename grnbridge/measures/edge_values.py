"""Correlations of listed pairs, for when a whole tile would be wasted."""

from functools import partial

import numpy as np

from grnbridge.io.dataset import Dataset
from grnbridge.measures.correlation import dot, pearson
from grnbridge.measures.tiles import reduce_tiles
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.tasks import run_all, spans


@kernel
def row_products(left: np.ndarray, right: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    values = np.empty(len(source))
    for k in range(len(source)):
        values[k] = dot(left[source[k]], right[target[k]])
    return values


def pair_correlations(data: Dataset, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    tiles = pearson(data)
    if not data.stays_sparse:
        (unit,) = tiles.genes(slice(None))
        parts = spans(0, len(source), 2**23 // data.n_samples)
        tasks = (partial(row_products, unit, unit, source[part], target[part]) for part in parts)
        return np.concatenate([np.zeros(0), *run_all(tasks, quick=len(parts) < 2)])
    low, high = np.minimum(source, target), np.maximum(source, target)
    by_low = np.argsort(low)
    sorted_low, values = low[by_low], np.zeros(len(source))

    def look_up(tile: np.ndarray, rows: slice, columns: slice) -> None:
        pairs = by_low[slice(*np.searchsorted(sorted_low, [rows.start, rows.stop]))]
        pairs = pairs[(high[pairs] >= columns.start) & (high[pairs] < columns.stop)]
        values[pairs] = tile[low[pairs] - rows.start, high[pairs] - columns.start]

    list(reduce_tiles(tiles, data.n_regulators, look_up))
    return values
