"""The levels of the PC algorithm, and the order in which each variant visits the edges."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from grnbridge.methods.pc.independence import IndependenceTest
from grnbridge.methods.pc.kernel import Graph, build_graph, sweep
from grnbridge.runtime.tasks import run_all, spans

Variant = Literal["stable", "stable.fast", "original", "ordered"]
# About a millisecond of tests.
QUICK_TESTS = 100_000


class Level(NamedTuple):
    order: int
    n_tests: int
    edges: np.ndarray
    """The edges present at its start, and the smallest statistic that each met."""
    least: np.ndarray
    removed: np.ndarray
    """The edges that it deleted; for each, the end that was conditioned on and then the separating set."""
    separators: np.ndarray


@dataclass
class Skeleton:
    n_genes: int
    n_regulators: int
    """Only the genes before this position are conditioned on."""
    ends: np.ndarray
    """The candidate edges as pairs u < v, sorted."""
    alive: np.ndarray
    levels: list[Level] = field(default_factory=list)

    @classmethod
    def of(cls, n_genes: int, ends: np.ndarray, n_regulators: int | None = None) -> "Skeleton":
        return cls(n_genes, n_regulators or n_genes, np.ascontiguousarray(ends, np.int32), np.ones(len(ends), bool))

    def graph(self) -> Graph:
        return build_graph(self.ends[self.alive], self.n_genes, self.n_regulators)

    def weakest(self, test: IndependenceTest, marginal: np.ndarray | None) -> np.ndarray:
        """The weakest result among the tests that each surviving edge passed, from its squared correlation on."""
        score = np.ones(len(self.ends)) if marginal is None else test.strength(marginal, 0)
        for level in self.levels:
            kept = self.alive[level.edges]
            edges = level.edges[kept]
            score[edges] = np.minimum(score[edges], test.strength(level.least[kept], level.order))
        return score

    def separating_sets(self, first_order: int = 0) -> Iterator[tuple[int, int, list[int]]]:
        """x, y and the subset of x's neighbours that separated them, for each deleted edge."""
        for level in (level for level in self.levels if level.order >= first_order):
            for pair, (side, *members) in zip(
                self.ends[level.removed].tolist(), level.separators.tolist(), strict=True
            ):
                yield pair[side], pair[1 - side], members


def worst_case_tests(graph: Graph, order: int) -> float:
    counts = np.bincount(np.diff(graph.start)).tolist()
    return sum(n * size * (size + math.comb(size - 1, order)) for size, n in enumerate(counts) if n and size)


def _visits(ends: np.ndarray, tested: np.ndarray, variant: str) -> np.ndarray:
    visits = (2 * tested[:, None] + np.arange(2)).ravel()
    if variant == "original":
        return visits[np.argsort(ends.ravel()[visits], kind="stable")]
    return visits


def run_level(
    skeleton: Skeleton, test: IndependenceTest, order: int, limit: float, queue: np.ndarray, variant: str
) -> int:
    """Test the surviving edges of `queue`, in its order. Returns the most conditioning candidates met."""
    present = np.flatnonzero(skeleton.alive)
    graph = skeleton.graph()
    tested = (np.cumsum(skeleton.alive) - 1)[queue[skeleton.alive[queue]]]
    visits = _visits(graph.ends, tested, variant)
    alive, least = np.ones(len(present), bool), np.full(len(present), np.inf)
    separators = np.empty((len(present), order + 1), np.int32)
    stable = variant.startswith("stable")
    usable = alive.copy() if stable else alive
    skip_shared = variant in ("stable.fast", "ordered")
    work = worst_case_tests(graph, order)

    def visit(part: slice) -> tuple[int, int]:
        chosen = visits[2 * part.start : 2 * part.stop]
        return sweep(
            test.compiled, graph, chosen, order, limit, usable, skip_shared, alive, least, separators, test.stop_flag()
        )

    n_parts = min(64, 2 + int(work // (40 * QUICK_TESTS))) if stable else 1
    parts = spans(0, len(tested), -(-len(tested) // n_parts))
    done = run_all((partial(visit, part) for part in parts), f"Order {order}", quick=test.serial or work < QUICK_TESTS)
    test.reraise()
    skeleton.alive[present] = alive
    skeleton.levels.append(Level(order, sum(n for n, _ in done), present, least, present[~alive], separators[~alive]))
    return max((widest for _, widest in done), default=0)


def prune(
    skeleton: Skeleton, test: IndependenceTest, queue: np.ndarray, variant: str, first_order: int, max_order: int | None
) -> None:
    """Run the levels from `first_order` on the edges of `queue`; the others only serve as neighbours."""
    for order in itertools.count(first_order):
        limit = test.limit(order)
        if limit is None or (max_order is not None and order > max_order):
            return
        widest = run_level(skeleton, test, order, limit, queue, variant)
        if variant == "stable.fast":
            widest = np.diff(skeleton.graph().start)[skeleton.ends[queue[skeleton.alive[queue]]]].max(initial=0) - 1
        if widest <= order or not skeleton.alive.any():
            return
