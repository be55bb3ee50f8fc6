"""Pearson's and Spearman's correlation."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from operator import iadd

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.measures.fisher import fisher_test
from grnbridge.measures.measure import EdgePValues, Measure
from grnbridge.measures.projection import project_out
from grnbridge.measures.skewed import linear_p, rank_p
from grnbridge.measures.statistic import Statistic, by_tiles
from grnbridge.measures.tiles import Rows, Tiles, largest_tile, prepared
from grnbridge.runtime.gpu import device_of
from grnbridge.runtime.rows import mid_ranks, standardise
from grnbridge.runtime.tasks import run, spans

# Longer rows are multiplied in stretches, which threads can share.
_STRETCH = 2048


def product_tile(left: Rows, right: Rows, diagonal: bool) -> np.ndarray:
    a, b = left.values, right.values
    if a.shape[1] <= _STRETCH or device_of(a) != "cpu":
        return a @ b.T
    parts = spans(0, a.shape[1], _STRETCH)
    return reduce(iadd, run((partial(np.matmul, a[:, part], b[:, part].T) for part in parts), len(parts)))


def gram_tile(left: Rows, right: Rows, diagonal: bool) -> np.ndarray:
    tile = product_tile(left, right, diagonal)
    return tile.clip(-1.0, 1.0, out=tile)


def product_tiles(count: int, length: int, rows: Callable[[slice], Rows], device: str) -> Tiles:
    """The dot products of `count` rows of the given length."""
    shared = length > 2 * _STRETCH
    return Tiles(count, rows, product_tile, 2e-9 + 5e-11 * length, 512, 128, threads_itself=shared, device=device)


def pearson(data: Dataset) -> Tiles:
    tiles = product_tiles(
        data.n_genes, data.n_samples, prepared(data, lambda block: Rows(standardise(block))), data.device
    )
    tiles.fill, tiles.largest_tile = gram_tile, largest_tile(data)
    return tiles


def spearman(data: Dataset) -> Tiles:
    return pearson(data.mapped(mid_ranks))


def linear_residuals(values: np.ndarray, given: np.ndarray) -> np.ndarray:
    return np.array(project_out(list(standardise(values)), list(standardise(given))))


def _linear_pair(x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Statistic:
    return by_tiles(pearson, linear_residuals(x, given), linear_residuals(y, given))


def _rank_pair(x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Statistic:
    return _linear_pair(mid_ranks(x), mid_ranks(y), mid_ranks(given))


def _edge_test(data: Dataset) -> EdgePValues:
    return lambda edges: linear_p(data, edges, pearson, 0)


def _rank_edge_test(data: Dataset) -> EdgePValues:
    return lambda edges: rank_p(data, edges, pearson)


PEARSON = Measure(
    pearson,
    help="Pearson's correlation, which finds linear dependence.",
    signed=True,
    on_gpu=True,
    edge_test=_edge_test,
    pair=_linear_pair,
    conditional=True,
    tests={"fisher_z": fisher_test},
    default_test="fisher_z",
)
SPEARMAN = replace(
    PEARSON,
    tiles=spearman,
    help="Spearman's rank correlation, which finds monotone dependence.",
    pair=_rank_pair,
    edge_test=_rank_edge_test,
)
