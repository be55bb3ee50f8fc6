"""Which triples of a skeleton are colliders: by their separating sets, or by a vote."""

from collections.abc import Iterable
from functools import partial
from itertools import count, takewhile

import numpy as np

from grnbridge.core.graphs import Pdag, Verdict
from grnbridge.methods.pc.independence import IndependenceTest
from grnbridge.methods.pc.kernel import Graph, count_votes
from grnbridge.methods.pc.skeleton import QUICK_TESTS, worst_case_tests
from grnbridge.runtime.tasks import run_all


def by_separating_sets(sets: Iterable[tuple[int, int, list[int]]]) -> Verdict:
    """A collider unless y is in the set that separated x and z; an unlisted pair has the empty set."""
    members = {(x, z): given for x, z, given in sets}
    return lambda x, y, z: y not in (members.get((x, z)) or members.get((z, x), []))


def by_vote(pdag: Pdag, graph: Graph, test: IndependenceTest, majority: bool, max_order: int | None) -> Verdict:
    """Decide from all the subsets of x's or z's neighbours that separate them (Colombo and Maathuis 2014)."""
    triples = np.array(list(pdag.unshielded_triples()), np.int64).reshape(-1, 3)
    triples = triples[np.lexsort((triples[:, 2], triples[:, 0]))]
    highest = min(np.diff(graph.start).max(), np.inf if max_order is None else max_order)
    orders = takewhile(lambda order: order <= highest and test.limit(order) is not None, count())
    limits = np.array([test.limit(order) for order in orders], float)
    work = sum(worst_case_tests(graph, order) for order in range(len(limits)))
    parts = np.array_split(triples, min(64, 1 + int(work // QUICK_TESTS)))

    def vote(part: np.ndarray) -> np.ndarray:
        return count_votes(test.compiled, graph, part, limits, test.stop_flag())

    tallies = run_all((partial(vote, part) for part in parts), "Orienting", quick=test.serial or len(parts) == 1)
    test.reraise()
    votes = dict(zip(map(tuple, triples.tolist()), np.concatenate(tallies).tolist(), strict=True))

    def verdict(x: int, y: int, z: int) -> bool | None:
        (with_y, total), (other_with_y, other_total) = votes[x, y, z], votes[z, y, x]
        with_y, total = with_y + other_with_y, total + other_total
        undecided = 2 * with_y == total if majority else 0 < with_y < total or total == 0
        return None if undecided else 2 * with_y < total

    return verdict
