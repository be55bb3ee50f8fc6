"""Distance covariance and correlation of single genes, in O(n log n) time and O(n) memory per pair.

With a_ij = |x_i - x_j| and b_ij = |y_i - y_j|, only the sum of a_ij b_ij needs the pair; the centring
follows from each gene's row sums (Huo and Szekely 2016).
"""

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges
from grnbridge.measures.distance_matrices import distance_statistic
from grnbridge.measures.measure import EdgePValues, Measure, PairMeasure
from grnbridge.measures.rank_tree import ROOT, SIGN_COUNTS, SIGNS, add_at, clear, count_at, new_tree, tree_depth
from grnbridge.measures.significance import dcor_chi2_p, dcor_t
from grnbridge.measures.skewed import moments, unskewed
from grnbridge.measures.statistic import Statistic, one_by_one, single_columns
from grnbridge.measures.tiles import Tiles, largest_tile, prepared, to_matrix
from grnbridge.runtime import gpu
from grnbridge.runtime.jit import inlined, kernel, uncompiled
from grnbridge.runtime.lanes import WIDTH, aligned, load, maximum, splat, store
from grnbridge.runtime.rows import mid_ranks
from grnbridge.runtime.tasks import spans

# Centring cancels terms the size of the raw sum of squares; what is left below this share of it is rounding.
ROUNDING = 1e-14
# Up to here a matrix product over all sample pairs beats the tree.
_FEW_SAMPLES = 110
# A GPU always takes the matrix product, whose work grows with the square of the samples.
MOST_GPU_SAMPLES = 30_000
_CACHED_DISTANCES = 1100
_GPU_BAND_CELLS = 2**25
_MOST_STEPS = 2**20
_LARGEST_LEAF = 48
_GROUP = 4 * WIDTH


class Distances(NamedTuple):
    """Per gene, what the distances between its samples come to."""

    scaled: np.ndarray
    """The values, centred and rescaled."""
    order: np.ndarray
    """The samples in ascending order."""
    leaves: np.ndarray
    """Each sample's leaf in the tree."""
    row_sums: np.ndarray
    totals: np.ndarray
    factors: np.ndarray
    """What gives the centred distances a norm of 1."""
    norms: np.ndarray
    """Their norm in the original units."""


@inlined
def _tree_shape(n: int) -> tuple[int, int]:
    """The depth of the tree, and how many samples of neighbouring rank share a leaf."""
    depth = tree_depth(-(-n // _LARGEST_LEAF))
    return depth, -(-n // WIDTH**depth)


@inlined
def _centring(n: int, unbiased: bool) -> tuple[float, float]:
    """The weights of the row-sum product and of the total product in the centred sum."""
    if unbiased:
        return 2 / (n - 2), 1 / ((n - 1) * (n - 2))
    return 2 / n, 1 / (n * n)


@inlined
def _grid_step(values: np.ndarray, by_size: np.ndarray, spread: float) -> float:
    """The step of the even grid that the values lie on, as counts do in any units; 0 if there is none."""
    step = spread
    for rank in range(1, len(values)):
        gap = values[by_size[rank]] - values[by_size[rank - 1]]
        step = gap if 0 < gap < step else step
    if not step > spread / _MOST_STEPS:
        return 0.0
    step = spread / np.rint(spread / step)
    for value in values:
        if abs(value - np.rint(value / step) * step) > ROUNDING * spread:
            return 0.0
    return step


@kernel
def _describe(values: np.ndarray, order: np.ndarray, unbiased: bool) -> Distances:
    n_genes, n = values.shape
    scaled, row_sums, leaves = np.empty((n_genes, n)), np.empty((n_genes, n)), np.empty((n_genes, n), np.uint32)
    totals, factors, norms = np.empty(n_genes), np.empty(n_genes), np.empty(n_genes)
    row_weight, total_weight = _centring(n, unbiased)
    _, leaf_size = _tree_shape(n)
    for gene in range(n_genes):
        x, sums, by_size = scaled[gene], row_sums[gene], order[gene]
        # U-centring ignores how far the two extremes lie beyond their neighbours, and an outlier would cancel.
        low, high = values[gene, by_size[np.int64(unbiased)]], values[gene, by_size[n - 1 - unbiased]]
        # Uncentred values would cancel at large offsets; the median keeps a bulk of zeros exact.
        median = values[gene, by_size[n // 2]]
        for k in range(n):
            x[k] = min(max(values[gene, k], low), high) - median
        # Whole numbers add up exactly in any order. Counts need that: their dcor can be 0, and a root magnifies noise.
        step = _grid_step(x, by_size, high - low)
        unit, total = step if step else high - low if high > low else 1.0, 0.0
        for k in range(n):
            x[k] = np.rint(x[k] / unit) if step else x[k] / unit
            total += x[k]
        raw = row_squares = grand_total = below = 0.0
        for rank in range(n):
            k = by_size[rank]
            leaves[gene, k] = rank // leaf_size
            sums[k] = (2 * rank - n) * x[k] + total - 2 * below
            below += x[k]
            raw += 2 * n * (x[k] - total / n) * (x[k] - total / n)
            row_squares += sums[k] * sums[k]
            grand_total += sums[k]
        squared_norm = raw - row_weight * row_squares + total_weight * grand_total * grand_total
        factor = 1 / np.sqrt(squared_norm) if squared_norm > 10 * ROUNDING * raw else 0.0
        totals[gene], factors[gene], norms[gene] = grand_total, factor, unit / factor if factor else 0.0
    return Distances(scaled, order, leaves, row_sums, totals, factors, norms)


def describe(values: np.ndarray, unbiased: bool) -> Distances:
    return _describe(values, np.argsort(values, axis=1).astype(np.uint32), unbiased)


@inlined
def _across_leaves(
    sorted_x: np.ndarray,
    order: np.ndarray,
    y: np.ndarray,
    leaves: np.ndarray,
    sums: np.ndarray,
    counts: np.ndarray,
    depth: int,
) -> float:
    """The sum of max(x_i, x_j) |y_i - y_j| over the pairs in different leaves of y, by inserting in x's order."""
    clear(sums, depth, 1 << 3 * depth)
    clear(counts, depth, 1 << 3 * depth)
    # Every insertion changes the root, so it stays in registers.
    root_sums, root_counts = load(sums, ROOT), load(counts, ROOT)
    total = 0.0
    for step in range(len(y)):
        sample = order[step]
        value = y[sample]
        position = (1 << 3 * depth) + leaves[sample]
        count, signed_sum = 0, -0.0
        for _ in range(depth - 1):
            count += counts[np.uint64(position)]
            signed_sum += sums[np.uint64(position)]
            count_at(counts, position, SIGN_COUNTS)
            add_at(sums, position, value)
            position >>= 3
        count += counts[np.uint64(position)]
        signed_sum += sums[np.uint64(position)]
        root_counts = root_counts + load(SIGN_COUNTS, (position - ROOT) * WIDTH)
        root_sums = root_sums + load(SIGNS, (position - ROOT) * WIDTH) * splat(value)
        store(counts, ROOT, root_counts)
        store(sums, ROOT, root_sums)
        total += sorted_x[step] * (count * value - signed_sum)
    return total


@inlined
def _within_leaves(xs: np.ndarray, y: np.ndarray, order: np.ndarray, leaf_size: int, out: np.ndarray) -> None:
    """The same sum over the pairs inside each leaf, directly, for the genes in the columns of `xs` at once."""
    zero = splat(0.0)
    first, second, third, fourth = zero, zero, zero, zero
    for start in range(0, len(order), leaf_size):
        for j in range(np.uint64(start + 1), np.uint64(min(start + leaf_size, len(order)))):
            row, upper = np.int64(order[j]) * _GROUP, y[order[j]]
            a, b, c, d = load(xs, row), load(xs, row + WIDTH), load(xs, row + 2 * WIDTH), load(xs, row + 3 * WIDTH)
            for i in range(np.uint64(start), j):
                gap, other = splat(upper - y[order[i]]), np.int64(order[i]) * _GROUP
                first = first + gap * maximum(a, load(xs, other))
                second = second + gap * maximum(b, load(xs, other + WIDTH))
                third = third + gap * maximum(c, load(xs, other + 2 * WIDTH))
                fourth = fourth + gap * maximum(d, load(xs, other + 3 * WIDTH))
    store(out, 0, first)
    store(out, WIDTH, second)
    store(out, 2 * WIDTH, third)
    store(out, 3 * WIDTH, fourth)


@kernel
def _maximum_sums(left: Distances, right: Distances, diagonal: bool) -> np.ndarray:
    """For each pair of genes, the sum over i < j of max(x_i, x_j) |y_i - y_j|."""
    xs, x_orders, ys, y_orders, leaves = left.scaled, left.order, right.scaled, right.order, right.leaves
    n = xs.shape[1]
    depth, leaf_size = _tree_shape(n)
    sums, counts = new_tree(depth, SIGNS), new_tree(depth, SIGN_COUNTS)
    out, within = np.zeros((len(xs), len(ys))), np.empty(_GROUP)
    group, sorted_xs = aligned(n * _GROUP, SIGNS), np.empty((_GROUP, n))
    for first in range(0, len(xs), _GROUP):
        size = min(_GROUP, len(xs) - first)
        for k in range(size):
            for sample in range(n):
                group[sample * _GROUP + k] = xs[first + k, sample]
                sorted_xs[k, sample] = xs[first + k, x_orders[first + k, sample]]
        for j in range(first if diagonal else 0, len(ys)):
            y = ys[j]
            _within_leaves(group, y, y_orders[j], leaf_size, within)
            for k in range(min(size, j + 1 - first) if diagonal else size):
                x, order = sorted_xs[k], x_orders[first + k]
                # A literal depth lets the compiler unroll the levels.
                if depth == 1:
                    across = _across_leaves(x, order, y, leaves[j], sums, counts, 1)
                elif depth == 2:
                    across = _across_leaves(x, order, y, leaves[j], sums, counts, 2)
                else:
                    across = _across_leaves(x, order, y, leaves[j], sums, counts, depth)
                out[first + k, j] = within[k] + across
    return out


@kernel
def _distances(values: np.ndarray, first: int, last: int) -> np.ndarray:
    """Per gene and for each shift in first..last, the distance from every sample to the one that far on in a ring."""
    n = values.shape[1]
    out = np.empty((len(values), (last - first) * n))
    for gene in range(len(values)):
        x = values[gene]
        for shift in range(first, last):
            part, onward = out[gene, (shift - first) * n :], x[shift:]
            for i in range(n - shift):
                part[i] = abs(onward[i] - x[i])
            part, behind = part[n - shift :], x[n - shift :]
            for i in range(shift):
                part[i] = abs(x[i] - behind[i])
    return out


def _band(values: np.ndarray, shifts: slice) -> np.ndarray:
    """Distances between samples. Over the shifts from 1 to n / 2, every pair of samples counts once."""
    n = values.shape[1]
    if gpu.device_of(values) == "cpu":
        band = _distances(values, shifts.start, shifts.stop)
    else:
        ring = np.concatenate([values[:, shifts.start :], values[:, : shifts.stop - 1]], axis=1)
        band = gpu.gaps(gpu.windows(ring, n), values[:, None]).reshape(len(values), -1)
    if 2 * (shifts.stop - 1) == n:
        # Half way round the ring, each pair meets twice.
        band[:, -n // 2 :] = 0
    return band


def _distance_products(left: Distances, right: Distances, diagonal: bool) -> np.ndarray:
    xs, ys = left.scaled, right.scaled
    n, on_host = xs.shape[1], gpu.device_of(xs) == "cpu"
    if on_host and (n > _FEW_SAMPLES or len(xs) < _GROUP):
        # |a - b| = 2 max(a, b) - a - b
        return 4 * _maximum_sums(left, right, diagonal) - 2 * (xs @ right.row_sums.T)
    products = np.zeros_like(xs, shape=(len(xs), len(ys)), order="C")
    per_gene = _CACHED_DISTANCES if on_host else _GPU_BAND_CELLS // max(len(xs), len(ys))
    for shifts in spans(1, n // 2 + 1, per_gene // n):
        band = _band(xs, shifts)
        products += band @ (band if diagonal else _band(ys, shifts)).T
    return 2 * products


@inlined
def _cosine(
    raw: Any, row_product: Any, total_product: Any, factor: Any, weights: tuple[float, float], root: bool
) -> Any:
    """Written for numbers and arrays alike."""
    centred = raw - weights[0] * row_product + weights[1] * total_product
    # Adding 0 turns -0 into 0.
    cosine = np.minimum(centred * factor, 1.0) * (np.abs(centred) > ROUNDING * raw) + 0.0
    return np.sqrt(np.maximum(cosine, 0.0)) if root else cosine


@kernel
def _finish(
    products: np.ndarray, row_products: np.ndarray, left: Distances, right: Distances, unbiased: bool, root: bool
) -> np.ndarray:
    weights = _centring(left.scaled.shape[1], unbiased)
    left_totals, right_totals, left_factors, right_factors = left.totals, right.totals, left.factors, right.factors
    for i in range(len(left_totals)):
        for j in range(len(right_totals)):
            total_product, factor = left_totals[i] * right_totals[j], left_factors[i] * right_factors[j]
            products[i, j] = _cosine(products[i, j], row_products[i, j], total_product, factor, weights, root)
    return products


def cosine_tile(left: Distances, right: Distances, diagonal: bool, *, unbiased: bool, root: bool = False) -> np.ndarray:
    """Cosines of centred distance matrices: dcor squared, or the bias-corrected dcor if `unbiased`."""
    products, row_products = _distance_products(left, right, diagonal), left.row_sums @ right.row_sums.T
    if gpu.device_of(products) == "cpu":
        return _finish(products, row_products, left, right, unbiased, root)
    weights = uncompiled(_centring)(left.scaled.shape[1], unbiased)
    total_products, factors = left.totals[:, None] * right.totals, left.factors[:, None] * right.factors
    return uncompiled(_cosine)(products, row_products, total_products, factors, weights, root)


def distance_tiles(data: Dataset, *, unbiased: bool, root: bool = False) -> Tiles:
    genes = prepared(data.with_ties(), partial(describe, unbiased=unbiased))
    fill = partial(cosine_tile, unbiased=unbiased, root=root)
    n = data.n_samples
    device = data.device if n <= MOST_GPU_SAMPLES else "cpu"
    return Tiles(data.n_genes, genes, fill, n * min(6e-9, 2.5e-11 * n), largest_tile(data), device=device)


def dcor(data: Dataset) -> Tiles:
    return distance_tiles(data, unbiased=False, root=True)


def bcdcor(data: Dataset) -> Tiles:
    return distance_tiles(data, unbiased=True)


def vector_products(x: np.ndarray, y: np.ndarray, unbiased: bool) -> tuple[float, float, float]:
    """The squared distance covariance of two vectors and their squared variances, or the unbiased estimates."""
    first, second = describe(x[None], unbiased), describe(y[None], unbiased)
    a, b = (genes.norms.item() / (len(x) * (len(x) - 3 * unbiased)) ** 0.5 for genes in (first, second))
    return cosine_tile(first, second, False, unbiased=unbiased).item() * a * b, a * a, b * b


def _dcov_pair(x: np.ndarray, y: np.ndarray, given: np.ndarray) -> Statistic:
    if single_columns(x, y):
        return one_by_one(lambda moved: max(vector_products(x[0], moved[0], unbiased=False)[0], 0) ** 0.5, y)
    return distance_statistic(x, y, given, unbiased=False, normalised=False, root=True)


def _t_test(estimate: float, n_samples: int, _: int) -> tuple[float, float]:
    statistic, _freedom, p_value = dcor_t(estimate, n_samples)
    return statistic, p_value


def _chi2_test(estimate: float, n_samples: int, _: int) -> tuple[float, float]:
    return n_samples * estimate + 1, float(dcor_chi2_p(estimate, n_samples))


def _edge_p(data: Dataset, edges: Edges, unbiased: np.ndarray) -> np.ndarray:
    """For genes that are mostly 0 the statistic is a squared correlation, with the same long tail."""
    n, skewness = data.n_effective, np.abs(moments(data.mapped(mid_ranks)).skewness)
    size = unskewed(np.sqrt(np.maximum(unbiased + 1 / n, 0)), skewness[edges.source] * skewness[edges.target], n)
    return dcor_chi2_p(size**2 - 1 / n, n)


def _bcdcor_edge_test(data: Dataset) -> EdgePValues:
    return lambda edges: _edge_p(data, edges, edges.score)


def _dcor_edge_test(data: Dataset) -> EdgePValues:
    return lambda edges: _edge_p(data, edges, to_matrix(bcdcor(data), data.n_regulators)[edges.source, edges.target])


BCDCOR = Measure(
    bcdcor,
    help="The bias-corrected squared distance correlation, which is 0 on average under independence.",
    hurt_by_repeats=True,
    on_gpu=True,
    edge_test=_bcdcor_edge_test,
    pair=partial(distance_statistic, unbiased=True),
    multivariate=True,
    tests={"dcor_t": _t_test, "dcor_chi2": _chi2_test},
)
DCOR = replace(
    BCDCOR,
    tiles=dcor,
    help="Distance correlation, which finds dependence of any shape.",
    edge_test=_dcor_edge_test,
    pair=partial(distance_statistic, unbiased=False, root=True),
    tested_as=BCDCOR,
)
DCOV = PairMeasure(help="Distance covariance.", pair=_dcov_pair, multivariate=True)
