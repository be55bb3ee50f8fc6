"""Which triples of a skeleton are colliders: by their separating sets, or by a vote."""

from functools import partial
from itertools import count, takewhile

import numpy as np

from grnbridge.core.graphs import Pdag, Verdicts
from grnbridge.methods.pc.independence import IndependenceTest
from grnbridge.methods.pc.kernel import Graph, count_votes
from grnbridge.methods.pc.skeleton import QUICK_TESTS, Skeleton, worst_case_tests
from grnbridge.runtime.tasks import run_all


def by_separating_sets(pdag: Pdag, skeleton: Skeleton, untested: np.ndarray | tuple[()] = ()) -> Verdicts:
    """A collider unless y is in the set that separated x and z; ambiguous if their key is among the `untested`."""
    x, y, z = pdag.triples.T
    n_genes = skeleton.n_genes
    pairs = np.minimum(x, z) * n_genes + np.maximum(x, z)
    ambiguous = np.isin(pairs, untested)
    collider = ~ambiguous
    for level in skeleton.levels:
        if level.order and len(level.removed):
            separated = skeleton.ends[level.removed] @ np.array([n_genes, 1], np.int64)
            row = np.searchsorted(separated, pairs).clip(max=len(separated) - 1)
            collider &= (separated[row] != pairs) | (level.separators[row, 1:] != y[:, None]).all(axis=1)
    return Verdicts(collider, ambiguous)


def tally(pdag: Pdag, graph: Graph, test: IndependenceTest, max_order: int | None) -> np.ndarray:
    """For each triple, how many subsets of x's or z's neighbours separate them and hold y, and how many separate."""
    by_ends = np.argsort(pdag.triples[:, 0] * pdag.n_genes + pdag.triples[:, 2])
    highest = min(np.diff(graph.start).max(), np.inf if max_order is None else max_order)
    orders = takewhile(lambda order: order <= highest and test.limit(order) is not None, count())
    limits = np.array([test.limit(order) for order in orders], float)
    work = sum(worst_case_tests(graph, order) for order in range(len(limits)))
    parts = np.array_split(pdag.triples[by_ends], min(64, 1 + int(work // QUICK_TESTS)))

    def vote(part: np.ndarray) -> np.ndarray:
        return count_votes(test.compiled, graph, part, limits, test.stop_flag())

    tallies = run_all((partial(vote, part) for part in parts), "Orienting", quick=test.serial or len(parts) == 1)
    test.reraise()
    from_x = np.empty((len(by_ends), 2), np.int64)
    from_x[by_ends] = np.concatenate(tallies)
    return from_x + from_x[pdag.mirrored()]


def by_vote(pdag: Pdag, graph: Graph, test: IndependenceTest, majority: bool, max_order: int | None) -> Verdicts:
    """Decide from all the subsets of x's or z's neighbours that separate them (Colombo and Maathuis 2014)."""
    with_y, total = tally(pdag, graph, test, max_order).T
    ambiguous = 2 * with_y == total if majority else (with_y > 0) & (with_y < total) | (total == 0)
    return Verdicts((2 * with_y < total) & ~ambiguous, ambiguous)
