"""The statistics of Heller, Heller and Gorfine (2013), in O(n^2 log n) time and O(n) memory per pair.

Around each centre, every other sample j sets a radius in x and one in y, and the remaining samples fall
into a 2 x 2 table by whether they lie within each.
"""

from functools import partial
from typing import Annotated, Literal, NamedTuple, get_args

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.options import About
from grnbridge.measures.distance_matrices import distances as euclidean
from grnbridge.measures.information import c_log_c
from grnbridge.measures.measure import Measure
from grnbridge.measures.rank_tree import LATER_COUNTS, clear, count_at, new_tree, tree_depth
from grnbridge.measures.statistic import Statistic
from grnbridge.measures.tiles import Tiles, largest_tile, prepared
from grnbridge.runtime.jit import inlined, kernel
from grnbridge.runtime.lanes import WIDTH, load, maximum, splat, store, where_greater
from grnbridge.runtime.linalg import EPSILON
from grnbridge.runtime.portable import gather
from grnbridge.runtime.tasks import run_all, spans

Summary = Literal["sum_chisq", "sum_lr", "max_chisq", "max_lr"]
STATISTICS = get_args(Summary)
# The maximum chi-square skips tables whose smallest expected count is not above this.
_LEAST_EXPECTED = 2.0
_OWN_AND_LATER = LATER_COUNTS + np.eye(WIDTH, dtype=np.int32)


class SortedGenes(NamedTuple):
    values: np.ndarray
    """Per gene, in ascending order."""
    order: np.ndarray
    """The sample at each place."""
    places: np.ndarray
    """The place of each sample."""
    tolerances: np.ndarray


def tie_tolerance(values: np.ndarray) -> np.ndarray:
    """Distances this close differ only by rounding, so that 0.3 - 0.2 ties with 0.2 - 0.1 in any units."""
    return 16 * EPSILON * np.abs(values).max(axis=-1)


@kernel
def _count_within(distances: np.ndarray, order: np.ndarray, tolerance: float, within: np.ndarray) -> None:
    """For each sample of `order`, how many others lie at most as far; `distances` ascend along `order`."""
    count = len(order) - 1
    for step in range(len(order) - 1, -1, -1):
        within[order[step]] = count
        if step and distances[step] - distances[step - 1] > tolerance:
            count = step - 1


@kernel
def _around(genes: SortedGenes, centre: int, orders: np.ndarray, within: np.ndarray) -> None:
    """Order each gene's samples by distance from the centre, by merging the two sides."""
    n = genes.values.shape[1]
    distances = np.empty(n - 1)
    for gene in range(len(orders)):
        x, by_size = genes.values[gene], genes.order[gene]
        middle = np.int64(genes.places[gene, centre])
        low, high = middle - 1, middle + 1
        for step in range(n - 1):
            down = x[middle] - x[low] if low >= 0 else np.inf
            up = x[high] - x[middle] if high < n else np.inf
            lower = down <= up
            distances[step], orders[gene, step] = min(down, up), by_size[low if lower else high]
            low, high = low - lower, high + 1 - lower
        _count_within(distances, orders[gene], genes.tolerances[gene], within[gene])


@inlined
def _count_tables(
    order: np.ndarray, x: np.ndarray, y: np.ndarray, tree: np.ndarray, depth: int, tables: np.ndarray
) -> None:
    """Per radius: the count within both, and the two margins."""
    clear(tree, depth, len(order))
    boths, rows, columns = tables[0], tables[1], tables[2]
    first_tied = 0
    for step in range(len(order)):
        row, column = x[order[step]], y[order[step]]
        position, both = (1 << 3 * depth) + column, 0
        for level in range(depth):
            both += tree[np.uint64(position)]
            count_at(tree, position, _OWN_AND_LATER if level == 0 else LATER_COUNTS)
            position >>= 3
        boths[step], rows[step], columns[step] = both, row, column
        if row == step:
            # Samples tied in x lie within each other's radius, so the earlier ones are counted again.
            for earlier in range(first_tied, step):
                position, both = (1 << 3 * depth) + y[order[earlier]], -1
                for _ in range(depth):
                    both += tree[np.uint64(position)]
                    position >>= 3
                boths[earlier] = both
            first_tied = step + 1


@inlined
def _likelihood_ratios(tables: np.ndarray, count: int, terms: np.ndarray) -> None:
    cell, margin = terms[0], terms[1]
    for k in range(count):
        both, row, column = np.int64(tables[0, k]), np.int64(tables[1, k]), np.int64(tables[2, k])
        cells = cell[np.uint64(both)] + cell[np.uint64(row - both)] + cell[np.uint64(column - both)]
        cells += cell[np.uint64(count - 1 - row - column + both)]
        tables[3, k] = cells - margin[np.uint64(row)] - margin[np.uint64(column)]


@inlined
def _add_centre(
    order: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    tree: np.ndarray,
    terms: np.ndarray,
    tables: np.ndarray,
    totals: np.ndarray,
) -> None:
    depth, width = tree_depth(len(order)), tables.shape[1]
    # A literal depth lets the compiler unroll the levels.
    if depth == 3:
        _count_tables(order, x, y, tree, 3, tables)
    elif depth == 4:
        _count_tables(order, x, y, tree, 4, tables)
    else:
        _count_tables(order, x, y, tree, depth, tables)
    if len(terms):
        _likelihood_ratios(tables, len(order), terms)
    rest, zero = splat(len(order) - 1.0), splat(0.0)
    sum_chisq, sum_lr, max_chisq, max_lr = zero, zero, zero, zero
    for k in range(0, len(order), WIDTH):
        row, column = load(tables, width + k), load(tables, 2 * width + k)
        excess = rest * load(tables, k) - row * column
        margins = row * (rest - row) * column * (rest - column)
        chisq = rest * excess * excess / maximum(margins, splat(1.0))
        lr = where_greater(excess * excess, zero, load(tables, 3 * width + k))
        smallest = (rest - maximum(row, rest - row)) * (rest - maximum(column, rest - column))
        sum_chisq, sum_lr, max_lr = sum_chisq + chisq, sum_lr + lr, maximum(max_lr, lr)
        max_chisq = maximum(max_chisq, where_greater(smallest, rest * splat(_LEAST_EXPECTED), chisq))
    store(tables, 4 * width, sum_chisq)
    store(tables, 5 * width, sum_lr)
    store(tables, 6 * width, max_chisq)
    store(tables, 7 * width, max_lr)
    for lane in range(WIDTH):
        totals[0], totals[1] = totals[0] + tables[4, lane], totals[1] + tables[5, lane]
        totals[2], totals[3] = max(totals[2], tables[6, lane]), max(totals[3], tables[7, lane])


def _terms(n: int) -> np.ndarray:
    """What a cell adds to the likelihood ratio, and what a margin takes away."""
    cell = c_log_c(n - 2)
    return np.array([cell, cell + cell[::-1] - cell[-1] / 2])


@kernel
def _add_centres(
    orders: np.ndarray, xs: np.ndarray, ys: np.ndarray, diagonal: bool, terms: np.ndarray, totals: np.ndarray
) -> None:
    n = xs.shape[1]
    tree, tables = new_tree(tree_depth(n), LATER_COUNTS), np.zeros((8, n + WIDTH))
    for i in range(len(xs)):
        for j in range(i if diagonal else 0, len(ys)):
            _add_centre(orders[i], xs[i], ys[j], tree, terms, tables, totals[i, j])


@kernel
def _add_range(
    left: SortedGenes, right: SortedGenes, diagonal: bool, first: int, last: int, terms: np.ndarray, totals: np.ndarray
) -> None:
    (rows, n), columns = left.values.shape, len(right.values)
    x_orders, xs = np.empty((rows, n - 1), np.uint32), np.empty((rows, n), np.uint32)
    y_orders, ys = np.empty((columns, n - 1), np.uint32), np.empty((columns, n), np.uint32)
    for centre in range(first, last):
        _around(left, centre, x_orders, xs)
        if not diagonal:
            _around(right, centre, y_orders, ys)
        _add_centres(x_orders, xs, xs if diagonal else ys, diagonal, terms, totals)


def _tile(left: SortedGenes, right: SortedGenes, diagonal: bool, statistic: str) -> np.ndarray:
    (rows, n), columns = left.values.shape, len(right.values)
    totals = np.zeros((rows, columns, len(STATISTICS)))
    terms = _terms(n) if statistic.endswith("lr") else np.zeros((0, 0))
    parts = spans(0, n, 2**24 // (n * rows * columns))
    # With many samples even one pair is long, so it goes in steps that can be interrupted.
    run_all(
        (partial(_add_range, left, right, diagonal, part.start, part.stop, terms, totals) for part in parts), quick=True
    )
    return totals[..., STATISTICS.index(statistic)].copy()


def sort_genes(values: np.ndarray) -> SortedGenes:
    order = np.argsort(values, axis=1)
    places = np.argsort(order, axis=1).astype(np.uint32)
    return SortedGenes(
        np.take_along_axis(values, order, axis=1), order.astype(np.uint32), places, tie_tolerance(values)
    )


def hhg(
    data: Dataset,
    *,
    statistic: Annotated[
        Summary, About("The sum or the maximum, over all tables, of Pearson's chi-square or the likelihood ratio.")
    ] = "sum_chisq",
) -> Tiles:
    fill = partial(_tile, statistic=statistic)
    return Tiles(
        data.n_genes, prepared(data.with_ties(), sort_genes), fill, 5e-9 * data.n_samples**2, largest_tile(data)
    )


def rank_distances(distances: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """For variables of several columns: per centre, the order of the other samples and the counts within."""
    n = len(distances)
    orders = np.argsort(distances - np.eye(n), axis=1)[:, 1:].astype(np.uint32)
    within = np.zeros((n, n), np.uint32)
    for centre in range(n):
        _count_within(distances[centre, orders[centre]], orders[centre], tolerance, within[centre])
    return orders, within


def permuted_statistics(orders: np.ndarray, x: np.ndarray, y: np.ndarray, permutations: np.ndarray) -> np.ndarray:
    """The four statistics for each permutation of y, from `rank_distances`."""
    totals, terms = np.zeros((1, len(permutations), len(STATISTICS))), _terms(len(x))
    for centre in range(len(x)):
        ys = y[permutations[:, centre, None], permutations]
        _add_centres(orders[centre, None], x[centre, None], np.ascontiguousarray(ys), False, terms, totals)
    return totals[0]


def _pair(x: np.ndarray, y: np.ndarray, given: np.ndarray, *, statistic: Summary) -> Statistic:
    (order, x_within), (_, y_within) = (
        rank_distances(euclidean(part), float(np.linalg.norm(tie_tolerance(part)))) for part in (x, y)
    )

    def values(orders: np.ndarray | None) -> np.ndarray:
        orders = np.arange(x.shape[1])[None] if orders is None else orders
        parts = spans(0, len(orders), 2**24 // x_within.size)
        tasks = [partial(permuted_statistics, order, x_within, y_within, orders[part]) for part in parts]
        return np.concatenate(list(gather(tasks, "Permuting")))[:, STATISTICS.index(statistic)]

    return values


HHG = Measure(
    hhg,
    help="The statistic of Heller, Heller and Gorfine, from the ranks of the distances between samples.",
    unit_diagonal=False,
    hurt_by_repeats=True,
    pair=_pair,
    multivariate=True,
)
