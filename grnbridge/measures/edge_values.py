"""Correlations of single pairs, for when a whole tile would be wasted."""

from functools import partial
from typing import NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.measures.correlation import pearson
from grnbridge.measures.tiles import reduce_tiles
from grnbridge.runtime.jit import inlined, kernel
from grnbridge.runtime.rows import dot, standardise
from grnbridge.runtime.tasks import run_all, spans

# From this many samples, a matrix product is so much quicker that a list of many pairs is looked up in tiles.
_LONG_ROWS = 1000


class UnitRows(NamedTuple):
    """Standardised genes: `dense`, or else their stored values, ended by the value that all their zeros take."""

    dense: np.ndarray = np.zeros((0, 0))
    start: np.ndarray = np.zeros(0, np.int64)
    sample: np.ndarray = np.zeros(0, np.int32)
    value: np.ndarray = np.zeros(0)
    explained: np.ndarray = np.zeros((0, 0))
    """Each sparse gene's coordinates along the covariates. Taken out of the values, they would leave no zeros."""


def _stored_values(data: Dataset, genes: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    block = data.as_measured().block(genes)
    unit, stored = standardise(block), np.column_stack([block != 0, np.ones(len(block), bool)])
    if data.design.spent:
        # What the covariates leave of a gene gets length 1.
        left = np.vecdot(unit, standardise(data.design.adjusted(block)))[:, None]
        unit = np.divide(unit, left, out=np.zeros_like(unit), where=left > 0)
    at_zero = unit[np.arange(len(block)), stored.argmin(axis=1)]
    samples, values = np.nonzero(stored)[1].astype(np.int32), np.column_stack([unit, at_zero])[stored]
    return stored.sum(axis=1), samples, values, unit @ data.design.basis


def unit_rows(data: Dataset) -> UnitRows:
    if not data.stays_sparse:
        return UnitRows(pearson(data).genes(slice(None)).values)
    parts = run_all(partial(_stored_values, data, genes) for genes in data.blocks())
    counts, sample, value, explained = map(np.concatenate, zip(*parts, strict=True))
    return UnitRows(start=np.append(0, np.cumsum(counts)), sample=sample, value=value, explained=explained)


@kernel
def _sparse_dot(start: np.ndarray, sample: np.ndarray, value: np.ndarray, a: int, b: int) -> float:
    i, j, end_a, end_b = start[a], start[b], start[a + 1] - 1, start[b + 1] - 1
    zero_a, zero_b, both_zero, total = value[end_a], value[end_b], np.int64(sample[end_a]), 0.0
    while i < end_a or j < end_b:
        in_a, in_b = sample[i] <= sample[j], sample[j] <= sample[i]
        total += (value[i] if in_a else zero_a) * (value[j] if in_b else zero_b)
        i, j, both_zero = i + in_a, j + in_b, both_zero - 1
    return total + both_zero * zero_a * zero_b


@inlined
def correlation_of(rows: UnitRows, a: int, b: int) -> float:
    if len(rows.dense):
        return dot(rows.dense[a], rows.dense[b])
    return _sparse_dot(rows.start, rows.sample, rows.value, a, b) - dot(rows.explained[a], rows.explained[b])


@kernel
def row_products(rows: UnitRows, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    values = np.empty(len(source))
    for k in range(len(source)):
        values[k] = correlation_of(rows, np.int64(source[k]), np.int64(target[k]))
    return values


def _looked_up(data: Dataset, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    low, high = np.minimum(source, target), np.maximum(source, target)
    by_low = np.argsort(low)
    sorted_low, values = low[by_low], np.zeros(len(source))

    def look_up(tile: np.ndarray, rows: slice, columns: slice) -> None:
        pairs = by_low[slice(*np.searchsorted(sorted_low, [rows.start, rows.stop]))]
        pairs = pairs[(high[pairs] >= columns.start) & (high[pairs] < columns.stop)]
        values[pairs] = tile[low[pairs] - rows.start, high[pairs] - columns.start]

    list(reduce_tiles(pearson(data), int(sorted_low[-1]) + 1, look_up))
    return values


def pair_correlations(data: Dataset, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    if data.n_samples >= _LONG_ROWS and 20 * len(source) > data.n_regulators * data.n_genes:
        return _looked_up(data, source, target)
    rows, parts = unit_rows(data), spans(0, len(source), 2**23 // data.n_samples)
    tasks = (partial(row_products, rows, source[part], target[part]) for part in parts)
    return np.concatenate([np.zeros(0), *run_all(tasks, quick=len(parts) < 2)])
