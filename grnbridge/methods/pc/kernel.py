"""The search for separating sets.

Subsets are walked depth first in lexicographic order. Each step sweeps one gene out of the covariances
of the candidates after it, so the last member of the set is tested for eight candidates at once.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from grnbridge.measures.edge_values import UnitRows, correlation_of
from grnbridge.runtime.jit import inlined, kernel
from grnbridge.runtime.lanes import WIDTH, greater, load, splat, store

# A gene with less of its variance left than this is a copy of the conditioning genes, and cannot be tested.
DETERMINED = 1e-12


class Test(NamedTuple):
    """Where the evidence comes from: a matrix, else a callback, else dot products of `unit` rows."""

    matrix: np.ndarray
    unit: UnitRows
    callback: int
    """The address of `double f(int64 *genes, int64 size)`: x, y, then the set. Small values separate."""


class Graph(NamedTuple):
    """Edges as sorted pairs, with the regulators beside each gene, ascending, and the edges that lead to them."""

    ends: np.ndarray
    n_regulators: int
    start: np.ndarray
    neighbour: np.ndarray
    edge: np.ndarray


class Walk(NamedTuple):
    genes: np.ndarray
    """x, y, then the chosen set."""
    candidates: np.ndarray
    chosen: np.ndarray
    gathered: np.ndarray
    local: np.ndarray
    residual: np.ndarray
    """Per depth, for each candidate: its variance, its covariances with x and y, and with that depth's pivot."""
    pair: np.ndarray
    """Per depth: the variances of x and y, their covariance, and the inverse variance of the pivot."""
    keys: np.ndarray
    remembered: np.ndarray


@intrinsic
def _call(_: Any, address: Any, genes: Any, size: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        word = ir.IntType(64)
        function = builder.inttoptr(args[0], ir.FunctionType(ir.DoubleType(), [word, word]).as_pointer())
        return builder.call(function, args[1:])

    return types.float64(types.int64, types.int64, types.int64), generate


@kernel
def build_graph(ends: np.ndarray, n_genes: int, n_regulators: int) -> Graph:
    start = np.zeros(n_genes + 1, np.int64)
    for e in range(len(ends)):
        start[ends[e, 0] + 1] += ends[e, 1] < n_regulators
        start[ends[e, 1] + 1] += ends[e, 0] < n_regulators
    for gene in range(n_genes):
        start[gene + 1] += start[gene]
    free = start.copy()
    neighbour, edge = np.empty(start[-1], np.uint32), np.empty(start[-1], np.uint32)
    for e in range(len(ends)):
        for side in range(2):
            if ends[e, 1 - side] < n_regulators:
                slot = free[ends[e, side]]
                neighbour[slot], edge[slot] = ends[e, 1 - side], e
                free[ends[e, side]] += 1
    return Graph(ends, n_regulators, start, neighbour, edge)


@inlined
def _largest_degree(graph: Graph) -> int:
    largest = 0
    for gene in range(len(graph.start) - 1):
        largest = max(largest, graph.start[gene + 1] - graph.start[gene])
    return largest


@inlined
def new_walk(test: Test, most_candidates: int, order: int) -> Walk:
    width = most_candidates + WIDTH
    slots = 2**20 if order > 1 and not len(test.matrix) and not test.callback else 1
    return Walk(
        np.zeros(order + 2, np.int64),
        np.zeros(width, np.uint32),
        np.zeros(order + 1, np.int64),
        np.zeros(width, np.bool_),
        np.empty((width if order > 2 else 1, width)),
        np.zeros((order + 1, 4, width)),
        np.zeros((order + 1, 4)),
        np.zeros(slots, np.uint64),
        np.zeros(slots),
    )


@inlined
def _correlation(test: Test, walk: Walk, a: int, b: int) -> float:
    if len(test.matrix):
        return test.matrix[a, b]
    key = np.uint64(min(a, b) * 2**31 + max(a, b))
    slot = (key * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(40)) & np.uint64(len(walk.keys) - 1)
    if walk.keys[slot] != key:
        walk.keys[slot], walk.remembered[slot] = key, correlation_of(test.unit, a, b)
    return walk.remembered[slot]


@inlined
def _gather(test: Test, walk: Walk, gene: int, first: int, count: int, row: np.ndarray) -> None:
    if len(test.matrix):
        source = test.matrix[gene]
        for k in range(np.uint64(first), np.uint64(count)):
            row[k] = source[walk.candidates[k]]
    else:
        for k in range(first, count):
            row[k] = _correlation(test, walk, gene, np.int64(walk.candidates[k]))
    store(row, count, splat(0.0))


@inlined
def _condition(
    residual: np.ndarray, pair: np.ndarray, local: np.ndarray, row: int, depth: int, pivot: int, count: int
) -> None:
    """Sweep the candidate `pivot` out of the covariances at `depth`, giving those at the next depth."""
    width = residual.shape[2]
    here, d, s = 4 * width * depth, np.uint64(depth), np.uint64(pivot)
    inverse = 1 / residual[d, 0, s] if residual[d, 0, s] > DETERMINED else 0.0
    with_x, with_y = residual[d, 1, s], residual[d, 2, s]
    below = np.uint64(depth + 1)
    pair[d, 3] = inverse
    pair[below, 0] = pair[d, 0] - with_x * with_x * inverse
    pair[below, 1] = pair[d, 1] - with_y * with_y * inverse
    pair[below, 2] = pair[d, 2] - with_x * with_y * inverse
    for k in range(pivot + 1, count, WIDTH):
        shared = load(local, row * width + k)
        for earlier in range(d):
            slope = residual[earlier, 3, s] * pair[earlier, 3]
            shared = shared - load(residual, (4 * np.int64(earlier) + 3) * width + k) * splat(slope)
        store(residual, here + 3 * width + k, shared)
        slopes = shared * splat(inverse)
        store(residual, here + 4 * width + k, load(residual, here + k) - slopes * shared)
        store(residual, here + 5 * width + k, load(residual, here + width + k) - slopes * splat(with_x))
        store(residual, here + 6 * width + k, load(residual, here + 2 * width + k) - slopes * splat(with_y))


@inlined
def _next_below(
    residual: np.ndarray, pair: np.ndarray, depth: int, first: int, last: int, bar: float
) -> tuple[int, float]:
    """The first candidate that, as the last member, brings the squared partial correlation below `bar`."""
    width, d = residual.shape[2], np.uint64(depth)
    here = 4 * width * depth
    for k in range(first, last, WIDTH):
        own, with_x, with_y = (
            load(residual, here + k),
            load(residual, here + width + k),
            load(residual, here + 2 * width + k),
        )
        shared = splat(pair[d, 2]) * own - with_x * with_y
        spread = (splat(pair[d, 0]) * own - with_x * with_x) * (splat(pair[d, 1]) * own - with_y * with_y)
        lanes = greater(splat(bar) * spread, shared * shared) | greater(splat(DETERMINED), own)
        lanes &= (1 << min(last - k, WIDTH)) - 1
        candidate = k
        while lanes:
            v, a, b = residual[d, 0, candidate], residual[d, 1, candidate], residual[d, 2, candidate]
            if lanes & 1:
                # A member that the others determine adds nothing to the set, wherever it stands in it.
                v = v if v > DETERMINED else np.inf
                x_left, y_left = pair[d, 0] - a * a / v, pair[d, 1] - b * b / v
                if min(x_left, y_left) > DETERMINED:
                    return candidate, (pair[d, 2] - a * b / v) ** 2 / (x_left * y_left)
            lanes >>= 1
            candidate += 1
    return last, np.inf


# It allocates nothing, and counting references to its arrays would cost more than a small search.
@partial(kernel, _nrt=False)
def try_subsets(
    test: Test, walk: Walk, count: int, leaders: int, order: int, limit: float, votes: np.ndarray, stop: np.ndarray
) -> tuple[float, int]:
    """Try the subsets of the first `count` candidates that start among the first `leaders`.

    Returns the smallest statistic and the number of tests. It stops at a statistic within `limit`, with
    that set in `walk.genes`, unless there are `votes` to count: one per member, and in the last slot one per set.
    """
    genes, chosen, candidates, residual, pair = walk.genes, walk.chosen, walk.candidates, walk.residual, walk.pair
    local, gathered, callback = walk.local, walk.gathered, test.callback
    x, y = genes[0], genes[1]
    if order == 0:
        value = _call(callback, np.int64(genes.ctypes.data), 2) if callback else _correlation(test, walk, x, y) ** 2
        if len(votes) and value <= limit:
            votes[-1] += 1
        return value, 1
    if not callback:
        residual[0, 0, :count] = 1.0
        _gather(test, walk, x, 0, count, residual[0, 1])
        _gather(test, walk, y, 0, count, residual[0, 2])
        pair[0, 0], pair[0, 1], pair[0, 2] = 1.0, 1.0, _correlation(test, walk, x, y)
        gathered[:count] = False
    least, tests, depth, first = np.inf, 0, 0, 0
    while depth >= 0 and not stop[0]:
        last = min(count - order + depth + 1, leaders if depth == 0 else count)
        if depth < order - 1 and first < last:
            chosen[np.uint64(depth)] = first
            if not callback:
                row = first if order > 2 else 0
                if not gathered[np.uint64(first)]:
                    _gather(test, walk, np.int64(candidates[first]), first + 1, count, local[row])
                    gathered[first] = order > 2
                _condition(residual, pair, local, row, depth, first, count)
            depth, first = depth + 1, first + 1
            continue
        while depth == order - 1 and first < last and not stop[0]:
            found, value = first, np.inf
            if not callback:
                bar = min(limit * (1 + 1e-9) + 1e-300 if len(votes) else least, 2.0)
                found, value = _next_below(residual, pair, depth, first, last, bar)
            tests += min(found + 1, last) - first
            first = found + 1
            if found < last:
                chosen[depth] = found
                for member in range(order):
                    genes[2 + member] = candidates[chosen[member]]
                if callback:
                    value = _call(callback, np.int64(genes.ctypes.data), order + 2)
                least = min(least, value)
                if value <= limit:
                    if not len(votes):
                        return value, tests
                    votes[-1] += 1
                    for member in range(order):
                        votes[chosen[member]] += 1
        depth -= 1
        first = chosen[depth] + 1
    return least, tests


@kernel
def sweep(
    test: Test,
    graph: Graph,
    visits: np.ndarray,
    order: int,
    limit: float,
    usable: np.ndarray,
    skip_shared: bool,
    alive: np.ndarray,
    least: np.ndarray,
    separators: np.ndarray,
    stop: np.ndarray,
) -> tuple[int, int]:
    """Test edges at one order, and delete those that a set separates.

    A visit is 2 x edge + side, and conditions on the neighbours of that end along `usable` edges: `alive`
    itself for the original algorithm, a copy for the stable one. With `skip_shared`, side 1 leaves out the
    sets that side 0 has tried. A deleted edge's row of `separators` gets the side, then the set.
    Returns the number of tests and the most candidates met.
    """
    walk = new_walk(test, _largest_degree(graph), order)
    beside = np.full(len(graph.start), -1)
    no_votes, matrix = np.zeros(0, np.int64), test.matrix
    tests = widest = 0
    for visit in visits:
        edge, side = visit >> 1, visit & 1
        if not alive[edge] or stop[0]:
            continue
        x, y = graph.ends[edge, side], graph.ends[edge, 1 - side]
        if y >= graph.n_regulators:
            # y has no children, so its own parents separate it from any other regulator: side 1 is enough.
            continue
        skipping = skip_shared and side == 1 and x < graph.n_regulators
        count = leaders = graph.start[x + 1] - graph.start[x] - 1
        if order:
            if skipping:
                for slot in range(graph.start[y], graph.start[y + 1]):
                    if usable[graph.edge[slot]]:
                        beside[graph.neighbour[slot]] = edge
            count = 0
            for shared in range(1 + skipping):
                for slot in range(np.uint64(graph.start[x]), np.uint64(graph.start[x + 1])):
                    gene = graph.neighbour[slot]
                    walk.candidates[count] = gene
                    count += usable[graph.edge[slot]] & (gene != y) & (not skipping or (beside[gene] == edge) == shared)
                if not shared:
                    leaders = count
        elif skipping:
            continue
        widest = max(widest, count)
        if count < order:
            continue
        walk.genes[0], walk.genes[1] = x, y
        if order == 0 and len(matrix):
            # Too little work to be worth a call.
            value, done = matrix[x, y] ** 2, 1
        else:
            value, done = try_subsets(test, walk, count, leaders, order, limit, no_votes, stop)
        tests += done
        least[edge] = min(least[edge], value)
        if value <= limit:
            alive[edge] = False
            separators[edge, 0] = side
            for member in range(order):
                separators[edge, 1 + member] = walk.genes[2 + member]
    return tests, widest


@kernel
def count_votes(test: Test, graph: Graph, triples: np.ndarray, limits: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """For each x, y, z: how many subsets of x's neighbours separate x from z and hold y, and how many separate.

    Triples with the same x and z must be adjacent. `limits` has one entry per order to try.
    """
    walk = new_walk(test, _largest_degree(graph), len(limits) - 1)
    tallies = np.zeros((len(triples), 2), np.int64)
    votes = np.zeros(len(walk.candidates) + 1, np.int64)
    for k in range(len(triples)):
        x, y, z = triples[k, 0], triples[k, 1], triples[k, 2]
        around = graph.neighbour[graph.start[x] : graph.start[x + 1]]
        if k == 0 or x != triples[k - 1, 0] or z != triples[k - 1, 2]:
            votes[:] = 0
            walk.genes[0], walk.genes[1] = x, z
            for slot in range(len(around)):
                walk.candidates[slot] = around[slot]
            for order in range(min(len(limits), len(around) + 1)):
                try_subsets(test, walk, len(around), len(around), order, limits[order], votes, stop)
        tallies[k, 0], tallies[k, 1] = votes[np.searchsorted(around, y)], votes[-1]
    return tallies
