"""The maximal information coefficient and its relatives (Reshef et al. 2011, 2016).

One axis is cut into bins of equal count; a dynamic programme then finds the best cuts of the other.
Entropy terms are looked up by count, and the programme advances eight bin counts at a time.
"""

from functools import partial
from typing import Annotated, Any, Literal, NamedTuple, get_args

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.options import About
from grnbridge.errors import InputError
from grnbridge.measures.information import c_log_c
from grnbridge.measures.kendall import Ranks, dense_ranks
from grnbridge.measures.measure import Measure
from grnbridge.measures.tiles import Tiles, largest_tile, prepared
from grnbridge.runtime.jit import inlined, kernel
from grnbridge.runtime.lanes import WIDTH, load, maximum, splat, store

Summary = Literal["mic", "mas", "mev", "mcn", "tic", "gmic"]
STATISTICS = get_args(Summary)


class Grid(NamedTuple):
    bound: float
    """The most cells that a grid may have."""
    clumps: float
    """The most clumps per bin that the programme considers."""
    equicharacteristic: bool
    symmetric: bool = True
    """For MICe's square grids, take the better of both directions; by the paper, x alone is cut evenly."""
    eps: float = np.nan
    """MCN's allowance; NaN stands for 1 - MIC."""


@inlined
def _equipartition(ends: np.ndarray, n_groups: int, n_bins: int, merged: np.ndarray) -> int:
    """Join consecutive groups into bins of near-equal size. Groups and bins are given by where they end."""
    n = ends[n_groups - 1]
    closed = start = position = 0
    wanted = n / n_bins
    for group in range(n_groups):
        end = ends[group]
        if position > start and abs(end - start - wanted) >= abs(position - start - wanted):
            merged[closed], start, closed = position, position, closed + 1
            wanted = (n - start) / (n_bins - closed)
        position = end
    merged[closed] = n
    return closed + 1


@kernel
def _tie_ends(order: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    ends = np.empty(ranks[order[-1]] + 1, np.int64)
    for step in range(len(order)):
        ends[ranks[order[step]]] = step + 1
    return ends


@kernel
def _even_bins(order: np.ndarray, ranks: np.ndarray, most: int) -> np.ndarray:
    """Row r holds each sample's bin when the axis is cut into r."""
    ends, merged = _tie_ends(order, ranks), np.empty(len(order), np.int64)
    labels = np.empty((most + 1, len(order)), np.uint16)
    for n_bins in range(2, most + 1):
        _equipartition(ends, len(ends), n_bins, merged)
        label = 0
        for step in range(len(order)):
            label += step == merged[label]
            labels[n_bins, order[step]] = label
    return labels


@inlined
def _clump_ends(labels: np.ndarray, tie_ends: np.ndarray, ends: np.ndarray) -> int:
    """Runs of one label; a group of ties with several labels is a clump by itself."""
    count, start, previous = 0, 0, -1
    for end in tie_ends:
        label: Any = np.int64(labels[start])
        for k in range(start + 1, end):
            label = label if labels[k] == label else -1
        count += (label != previous) | (label < 0)
        ends[np.uint64(count - 1)], start, previous = end, end, label
    return count


@inlined
def _run_cost(counts: np.ndarray, s: int, t: int, terms: np.ndarray) -> float:
    cost = -terms[counts[0, t] - counts[0, s]]
    for label in range(1, len(counts)):
        cost += terms[counts[label, t] - counts[label, s]]
    return cost


@kernel
def _best_cuts(counts: np.ndarray, most: int, terms: np.ndarray) -> np.ndarray:
    """Entry l - 1 is -n H(labels | runs) for the best cut of the clumps into at most l runs.

    `counts` is cumulative over the clumps: first of all samples, then of each label.
    """
    k = counts.shape[1] - 1
    width = (most + 2 * WIDTH) // WIDTH * WIDTH
    best, cost = np.zeros((k + 1, width)), np.empty(k + 1)
    for t in range(1, k + 1):
        best[t, 0] = _run_cost(counts, 0, t, terms)
        # Only the full range needs the last level.
        levels = most if t == k else most - 1
        if levels < 2:
            continue
        for s in range(t):
            cost[s] = -terms[np.uint32(counts[0, t] - counts[0, s])]
        for label in range(1, len(counts)):
            row, top = counts[label], counts[label, t]
            for s in range(t):
                cost[s] += terms[np.uint32(top - row[s])]
        cost[t] = -np.inf
        for level in range(0, levels - 1, WIDTH):
            even = odd = splat(-np.inf)
            for s in range(0, t, 2):
                even = maximum(even, load(best, s * width + level) + splat(cost[np.uint64(s)]))
                odd = maximum(odd, load(best, (s + 1) * width + level) + splat(cost[np.uint64(s + 1)]))
            store(best, t * width + level + 1, maximum(even, odd))
    return best[k]


@kernel
def _optimise_axis(
    order: np.ndarray, tie_ends: np.ndarray, bins: np.ndarray, grid: Grid, terms: np.ndarray, scores: np.ndarray
) -> None:
    """Set scores[r, l] for r even bins on the other axis and up to l free ones on this."""
    n = len(order)
    labels, ends = np.empty(n, np.uint16), np.empty(n, np.int64)
    for r in range(2, len(bins)):
        reach = int(grid.bound / r)
        most = min(reach, r) if grid.equicharacteristic else reach
        n_labels = 0
        for step in range(n):
            labels[step] = bins[r, order[step]]
            n_labels = max(n_labels, labels[step] + 1)
        k = _clump_ends(labels, tie_ends, ends)
        if k > max(int(grid.clumps * reach), 1):
            k = _equipartition(ends, k, max(int(grid.clumps * reach), 1), ends)
        if k == 1 or n_labels == 1:
            continue
        counts = np.zeros((n_labels + 1, k + 1), np.uint32)
        for t in range(k):
            for label in range(1, n_labels + 1):
                counts[label, t + 1] = counts[label, t]
            for step in range(counts[0, t], ends[t]):
                counts[labels[step] + 1, t + 1] += 1
            counts[0, t + 1] = ends[t]
        best = _best_cuts(counts, most, terms)
        for free in range(2, most + 1):
            scores[r, free] = (best[free - 1] - best[0]) / n / np.log(min(free, n_labels))


@kernel
def _summarise(even_x: np.ndarray, even_y: np.ndarray, grid: Grid, out: np.ndarray) -> None:
    """The statistics of the characteristic matrix."""
    matrix, by_size = np.zeros(even_x.shape), np.zeros(int(grid.bound) + 1)
    cells = [(a, b) for a in range(2, len(matrix)) for b in range(2, int(grid.bound / a) + 1)]
    for a, b in cells:
        one_way = a == b and grid.equicharacteristic and not grid.symmetric
        matrix[a, b] = min(even_x[a, b] if one_way else max(even_x[a, b], even_y[b, a]), 1.0)
        by_size[a * b] = max(by_size[a * b], matrix[a, b])
    for size in range(1, len(by_size)):
        by_size[size] = max(by_size[size], by_size[size - 1])
    mic = by_size[-1]
    share = mic if np.isnan(grid.eps) else 1 - grid.eps
    mas, mev, mcn, tic, inverses = 0.0, 0.0, np.inf, 0.0, 0.0
    for a, b in cells:
        mas = max(mas, abs(matrix[a, b] - matrix[b, a]))
        mev = max(mev, matrix[a, b] * (min(a, b) == 2))
        mcn = min(mcn, np.log2(a * b)) if matrix[a, b] + 1e-4 >= share * mic else mcn
        tic += matrix[a, b]
        inverses += 1 / by_size[a * b]
    out[0], out[1], out[2], out[3], out[4], out[5] = mic, mas, mev, mcn, tic, len(cells) / inverses


@kernel
def all_statistics(left: Ranks, right: Ranks, diagonal: bool, grid: Grid, terms: np.ndarray) -> np.ndarray:
    """Row genes x column genes x `STATISTICS`."""
    most = int(grid.bound / 2)
    out = np.zeros((len(left.order), len(right.order), 6))
    y_bins = [_even_bins(right.order[j], right.ranks[j], most) for j in range(len(right.order))]
    for i in range(len(left.order)):
        x_bins, x_ends = _even_bins(left.order[i], left.ranks[i], most), _tie_ends(left.order[i], left.ranks[i])
        for j in range(i if diagonal else 0, len(right.order)):
            even_x, even_y = np.zeros((most + 1, most + 1)), np.zeros((most + 1, most + 1))
            _optimise_axis(right.order[j], _tie_ends(right.order[j], right.ranks[j]), x_bins, grid, terms, even_x)
            _optimise_axis(left.order[i], x_ends, y_bins[j], grid, terms, even_y)
            _summarise(even_x, even_y, grid, out[i, j])
    return out


def _chosen(left: Ranks, right: Ranks, diagonal: bool, grid: Grid, terms: np.ndarray, index: int | slice) -> np.ndarray:
    return all_statistics(left, right, diagonal, grid, terms)[..., index].copy()


def grid_tiles(data: Dataset, grid: Grid, index: int | slice) -> Tiles:
    fill = partial(_chosen, grid=grid, terms=c_log_c(data.n_samples), index=index)
    cost = 2e-9 * grid.clumps**2 * grid.bound**2 + 1e-8 * grid.bound * data.n_samples
    return Tiles(data.n_genes, prepared(data.with_ties(), dense_ranks), fill, cost, largest_tile(data))


def mic(
    data: Dataset,
    *,
    statistic: Annotated[Summary, About("Which summary of the grids' scores to give.")] = "mic",
    estimator: Annotated[Literal["approx", "e"], About("The original estimate of 2011, or MICe of 2016.")] = "approx",
    exponent: Annotated[float, About("A grid has at most samples ** exponent cells.", 0.01, 1)] = 0.6,
    clumps: Annotated[float, About("The most clumps per bin that the search considers.", 0.01, 1e6)] = 15,
) -> Tiles:
    # In floating point 32 ** 0.6 falls just short of 8.
    bound = max(data.n_samples**exponent + 1e-9, 4.0)
    if bound > 4096:
        raise InputError(f"MIC allows grids of 4,096 cells, and this needs {bound:,.0f}: lower exponent.")
    return grid_tiles(data, Grid(bound, float(clumps), estimator == "e"), STATISTICS.index(statistic))


MIC = Measure(
    mic, help="The maximal information coefficient, or one of its relatives.", unit_diagonal=False, hurt_by_repeats=True
)
