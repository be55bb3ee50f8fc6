"""The score of one pair of variables, as a function of the order of y's samples."""

from collections.abc import Callable

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.measures.tiles import Tiles, to_matrix

Statistic = Callable[[np.ndarray | None], np.ndarray]
"""Permutations of y, one per row -> the value under each; None for the data as they are."""


def single_columns(x: np.ndarray, y: np.ndarray) -> bool:
    return len(x) == len(y) == 1


def one_by_one(value: Callable[[np.ndarray], float], y: np.ndarray) -> Statistic:
    return lambda orders: np.array([value(y)] if orders is None else [value(y[:, order]) for order in orders])


def by_tiles(tiles: Callable[[Dataset], Tiles], x: np.ndarray, y: np.ndarray) -> Statistic:
    """The all-pairs kernel, with x as the only regulator and the permuted copies of y as its targets."""

    def values(orders: np.ndarray | None) -> np.ndarray:
        if orders is None:
            return tiles(Dataset.unlabelled(np.concatenate([x, y]))).form(slice(0, 1), slice(1, 2))[0]
        return to_matrix(tiles(Dataset.unlabelled(np.concatenate([x, y[0][orders]]))), 1, "Permuting")[0, 1:]

    return values
