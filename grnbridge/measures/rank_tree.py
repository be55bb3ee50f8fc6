"""An eight-way tree over ranks that totals what lies below a rank, without a branch.

An insertion adds one row of a table of weights to one node per level, and a query reads one slot per
level. Leaf r is at position 8**depth + r, a parent at position // 8, and the root node starts at `ROOT`.
"""

import numpy as np

from grnbridge.runtime.jit import inlined
from grnbridge.runtime.lanes import WIDTH, aligned, load, splat, store

ROOT = WIDTH
# With these weights a query gives what lies below, minus what lies above.
SIGNS = np.sign(np.arange(WIDTH) - np.arange(WIDTH)[:, None]).astype(np.float64)
SIGN_COUNTS = SIGNS.astype(np.int32)
# With these it gives only what lies below.
LATER_COUNTS = np.maximum(SIGN_COUNTS, 0)


@inlined
def tree_depth(n_leaves: int) -> int:
    depth = 1
    while WIDTH**depth < n_leaves:
        depth += 1
    return depth


@inlined
def new_tree(depth: int, weights: np.ndarray) -> np.ndarray:
    return aligned(2 * WIDTH**depth, weights)


@inlined
def clear(tree: np.ndarray, depth: int, n_leaves: int) -> None:
    empty = splat(tree[0])
    for level in range(depth):
        first = 1 << 3 * (depth - level)
        for node in range(first, first + ((n_leaves - 1) >> 3 * level) + 1, WIDTH):
            store(tree, node, empty)


@inlined
def count_at(counts: np.ndarray, position: int, weights: np.ndarray) -> None:
    node = position & ~7
    store(counts, node, load(counts, node) + load(weights, (position & 7) * WIDTH))


@inlined
def add_at(sums: np.ndarray, position: int, value: float) -> None:
    node = position & ~7
    store(sums, node, load(sums, node) + load(SIGNS, (position & 7) * WIDTH) * splat(value))
