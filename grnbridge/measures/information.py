"""Mutual information in nats: from bins, or assuming a Gaussian."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal, NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.options import About
from grnbridge.errors import InputError
from grnbridge.measures.correlation import gram_tile, linear_residuals, pearson
from grnbridge.measures.measure import Measure
from grnbridge.measures.statistic import Statistic, one_by_one
from grnbridge.measures.tiles import Rows, Tiles, largest_tile, prepared, sliced
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.rows import mid_ranks

Estimator = Literal["equal_frequency", "equal_width", "gaussian"]
MAX_BINS = 1024
# Identical genes would have infinite Gaussian information. minet caps at the same place.
_LARGEST_R2 = 0.999999


class Binned(NamedTuple):
    labels: np.ndarray
    """Per gene, each sample's bin."""
    marginals: np.ndarray
    """What the gene alone contributes: the sum of its cells' terms, or its shrunk entropy."""


def gaussian_information(correlation: np.ndarray) -> np.ndarray:
    return -0.5 * np.log1p(-np.minimum(np.square(correlation), _LARGEST_R2))


def _gaussian_tile(left: Rows, right: Rows, diagonal: bool) -> np.ndarray:
    return gaussian_information(gram_tile(left, right, diagonal))


def bin_count(bins: int | None, n_samples: int) -> int:
    if bins is None:
        return max(2, round(n_samples ** (1 / 3)))
    if bins > min(n_samples, MAX_BINS):
        raise InputError(f"bins must be at most {MAX_BINS:,} and at most the {n_samples:,} samples; got {bins:,}.")
    return bins


def discretise(values: np.ndarray, estimator: str, bins: int) -> np.ndarray:
    """Bin numbers from 0 for each row. Equal values always share a bin."""
    if estimator == "equal_frequency":
        share = (mid_ranks(values) - 0.5) / values.shape[1]
    else:
        above = values - values.min(axis=1, keepdims=True)
        share = above / np.maximum(above.max(axis=1, keepdims=True), np.finfo(float).tiny)
    # A value on a bin's edge goes up, whichever way its units round it.
    return np.minimum(share * bins + 1e-9, bins - 1).astype(np.uint16)


def c_log_c(n: int) -> np.ndarray:
    counts = np.arange(n + 1.0)
    return counts * np.log(np.maximum(counts, 1))


def cell_terms(n: int, correction: str) -> tuple[np.ndarray, float]:
    """What a cell of each count adds to n (log n - entropy), in fixed point, and the unit of that.

    Integer sums are exact, so equal tables score the same whatever their order, and ties stay ties.
    """
    counts = np.arange(n + 1)
    if correction == "digamma":
        from scipy.special import digamma

        terms = counts * digamma(counts + 1)
    else:
        terms = c_log_c(n) - (correction == "miller_madow") * (counts > 0) / 2
    unit = 2.0 ** (np.ceil(np.log2(n * np.log(n + 1) + n)) - 60)
    return np.rint(terms / unit).astype(np.int64), unit


@kernel
def _marginal_terms(labels: np.ndarray, terms: np.ndarray, bins: int) -> np.ndarray:
    totals = np.zeros(len(labels), np.int64)
    for gene in range(len(labels)):
        counts = np.zeros(bins, np.uint32)
        for label in labels[gene]:
            counts[label] += 1
        for count in counts:
            totals[gene] += terms[count]
    return totals


@kernel
def _binned_tile(left: Binned, right: Binned, diagonal: bool, terms: np.ndarray, unit: float, bins: int) -> np.ndarray:
    xs, ys = left.labels, right.labels
    n = xs.shape[1]
    tile = np.zeros((len(xs), len(ys)))
    # Two tables at a time, so that repeated cells do not wait on each other's stores.
    table, row = np.zeros(2 * bins * bins, np.uint32), np.empty(n, np.uint32)
    first, second = table[: bins * bins], table[bins * bins :]
    for i in range(len(xs)):
        for k in range(n):
            row[k] = xs[i, k] * bins
        for j in range(i if diagonal else 0, len(ys), 2):
            after = min(j + 1, len(ys) - 1)
            y, z = ys[j], ys[after]
            for k in range(n):
                first[np.uint64(row[k] + y[k])] += 1
                second[np.uint64(row[k] + z[k])] += 1
            with_y = with_z = terms[n] - left.marginals[i]
            for cell in range(len(first)):
                with_y += terms[first[cell]]
                with_z += terms[second[cell]]
            for cell in range(len(table)):
                table[cell] = 0
            tile[i, j] = max(with_y - right.marginals[j], 0) * unit / n
            tile[i, after] = max(with_z - right.marginals[after], 0) * unit / n
    return tile


def binned_tiles(data: Dataset, label: Callable[[np.ndarray], np.ndarray], bins: int, correction: str) -> Tiles:
    terms, unit = cell_terms(data.n_samples, correction)

    def prepare(block: np.ndarray) -> Binned:
        labels = label(block)
        return Binned(labels, _marginal_terms(labels, terms, bins))

    fill = partial(_binned_tile, terms=terms, unit=unit, bins=bins)
    return Tiles(
        data.n_genes,
        prepared(data.with_ties(), prepare),
        fill,
        7e-10 * (data.n_samples + bins * bins),
        largest_tile(data),
    )


def _shrunk_entropies(cells: np.ndarray, n_cells: int) -> np.ndarray:
    """For each row of cell numbers, the entropy under a Dirichlet prior as strong as James-Stein shrinkage asks."""
    from scipy.special import digamma

    rows, n = cells.shape
    counts = np.bincount((cells + n_cells * np.arange(rows)[:, None]).ravel(), minlength=rows * n_cells).reshape(
        rows, -1
    )
    occupied, squares = np.count_nonzero(counts, axis=1), np.square(counts).sum(axis=1)
    needed, allowed = occupied * (n * n - squares), (n - 1) * (occupied * squares - n * n)
    uniform = needed >= allowed
    prior = np.where(uniform, 0, needed / np.maximum(allowed - needed, 1) * n / occupied)
    row, cell = np.nonzero(counts)
    weights, total = counts[row, cell] + prior[row], n + occupied * prior
    return np.where(
        uniform, np.log(occupied), digamma(total + 1) - np.bincount(row, weights * digamma(weights + 1)) / total
    )


def _shrunk_tile(left: Binned, right: Binned, diagonal: bool, bins: int) -> np.ndarray:
    joint = _shrunk_entropies(
        (left.labels[:, None] * bins + right.labels).reshape(-1, left.labels.shape[1]), bins * bins
    )
    return np.maximum(left.marginals[:, None] + right.marginals - joint.reshape(len(left.labels), -1), 0)


def shrunk_tiles(labels: np.ndarray, bins: int) -> Tiles:
    """infotheo's "shrink" estimator, whose prior depends on each table, so that nothing can be looked up."""
    size = labels.shape[1] + bins * bins
    genes = sliced(Binned(labels.astype(np.int64), _shrunk_entropies(labels, bins)))
    return Tiles(len(labels), genes, partial(_shrunk_tile, bins=bins), 3e-8 * size, int((2**20 / size) ** 0.5) + 1)


def mi(
    data: Dataset,
    *,
    estimator: Annotated[
        Estimator, About("How to bin the values; gaussian takes the correlation instead.")
    ] = "equal_frequency",
    bins: Annotated[int | None, About("Bins per gene; by default the cube root of the samples.", low=2)] = None,
    miller_madow: Annotated[bool, About("Correct the bias of the binned estimate.")] = True,
) -> Tiles:
    if estimator == "gaussian":
        tiles = pearson(data)
        tiles.fill = _gaussian_tile
        return tiles
    bins = bin_count(bins, data.n_samples)
    label = partial(discretise, estimator=estimator, bins=bins)
    return binned_tiles(data, label, bins, "miller_madow" if miller_madow else "none")


def binned_conditional(x: np.ndarray, y: np.ndarray, given: np.ndarray, miller_madow: bool) -> float:
    """I(x; y | given) from bin numbers, each with one row per variable."""
    terms, unit = cell_terms(x.shape[1], "miller_madow" if miller_madow else "none")

    def total(*parts: np.ndarray) -> int:
        cell = np.zeros(x.shape[1], np.int64)
        for labels in np.vstack(parts):
            cell = np.unique(cell * MAX_BINS + labels, return_inverse=True)[1]
        return int(terms[np.bincount(cell)].sum())

    return max(total(x, y, given) + total(given) - total(x, given) - total(y, given), 0) * unit / x.shape[1]


def _gaussian_pair(x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Statistic:
    from scipy.linalg import orth, svdvals

    left, right = (orth(linear_residuals(part, given).T).T for part in (x, y))
    return one_by_one(lambda moved: gaussian_information(svdvals(left @ moved.T)).sum(), right)


def _pair(
    x: np.ndarray, y: np.ndarray, given: np.ndarray, *, estimator: Estimator, bins: int | None, miller_madow: bool
) -> Statistic:
    if estimator == "gaussian":
        return _gaussian_pair(x, y, given)
    count = bin_count(bins, x.shape[1])
    x, y, given = (discretise(part, estimator, count) for part in (x, y, given))
    binned = one_by_one(lambda moved: binned_conditional(x, moved, given, miller_madow), y)

    def values(orders: np.ndarray | None) -> np.ndarray:
        if orders is not None and len(given):
            raise InputError(
                "Permuting y is no test of conditional independence for binned mi; use pdcor, mpdc or pcor."
            )
        return binned(orders)

    return values


MI = Measure(
    mi, help="Mutual information in nats.", unit_diagonal=False, pair=_pair, conditional=True, multivariate=True
)
