"""pcalg's graphs and fits, with both of R's adjacency conventions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grnbridge.compat.values import square
from grnbridge.core.network import Network
from grnbridge.methods.pc.skeleton import Level, Skeleton

Sepset = dict[int, dict[int, list[int] | None]]


@dataclass(eq=False)
class Graph:
    """R's graphNEL. `weights[i, j]` is not 0 for i -> j, and an undirected edge sets both cells."""

    weights: np.ndarray
    nodes: Sequence[str]

    @classmethod
    def from_matrix(cls, matrix: Any) -> "Graph":
        """`as(m, "graphNEL")`: rows are sources, unless the matrix came from `as_amat`."""
        weights = square(matrix, "The adjacency matrix")
        if not isinstance(matrix, pd.DataFrame):
            return cls(weights, numbered(len(weights)))
        return cls(weights.T.copy() if matrix.index.name == "to" else weights, list(map(str, matrix.columns)))

    @cached_property
    def index(self) -> pd.Index:
        return pd.Index(self.nodes)

    def as_matrix(self) -> pd.DataFrame:
        """`as(g, "matrix")`: i -> j is in row i, column j. The axes are named "from" and "to"."""
        return pd.DataFrame(self.weights, self.index.rename("from"), self.index.rename("to"), copy=True)

    def as_amat(self) -> pd.DataFrame:
        """`as(fit, "amat")` and `wgtMatrix(g)`: the transpose, with i -> j in row j, column i."""
        return self.as_matrix().T

    def to_network(self) -> Network:
        source, target = np.nonzero(self.weights)
        names = self.index
        return Network.from_arrows(
            pd.DataFrame({"source": names[source], "target": names[target], "weight": self.weights[source, target]}),
            names,
        )

    def __repr__(self) -> str:
        linked = (self.weights != 0) | (self.weights.T != 0)
        return f"Graph with {len(self.nodes)} nodes and {linked.sum() // 2} edges"


def numbered(count: int) -> list[str]:
    return [str(k + 1) for k in range(count)]


def as_graph(graph: Any) -> Graph:
    return graph if isinstance(graph, Graph) else graph.graph if isinstance(graph, PcAlgo) else Graph.from_matrix(graph)


class StoredSlots(NamedTuple):
    """What R recorded of a search."""

    sepset: Sepset
    pMax: np.ndarray
    max_ord: int
    n_edgetests: np.ndarray


def _skeleton_of(graph: Graph, sepset: Sepset) -> Skeleton:
    """As much of the search as orienting needs. A pair's set is the union of its two slots."""
    sets: dict[tuple[int, int], set[int]] = defaultdict(set)
    for x, row in sepset.items():
        for y, given in row.items():
            if given is not None:
                sets[min(x, y) - 1, max(x, y) - 1].update(gene - 1 for gene in given)
    linked = (graph.weights != 0) | (graph.weights.T != 0)
    low, high = np.triu_indices(len(linked), 1)
    found = Skeleton.of(len(linked), np.column_stack([low, high]))
    found.alive = linked[low, high]
    by_order = defaultdict(list)
    for edge, pair in enumerate(zip(low.tolist(), high.tolist(), strict=True)):
        if pair in sets and not found.alive[edge]:
            by_order[len(sets[pair])].append([edge, 0, *sorted(sets[pair])])
    for order in sorted(by_order):
        rows = np.array(by_order[order])
        found.levels.append(Level(order, 0, np.zeros(0, int), np.zeros(0), rows[:, 0], rows[:, 1:]))
    return found


@dataclass(eq=False, repr=False)
class PcAlgo:
    """The result of `skeleton` and `pc`, with R's slots."""

    graph: Graph
    _skeleton: Skeleton
    _p_value: Any
    _fast: bool
    _votes: Sequence[tuple[int, int, int, bool | None]] = ()
    _stored: StoredSlots | None = None

    @classmethod
    def _from_r(cls, graph: Graph, slots: StoredSlots) -> "PcAlgo":
        return cls(graph, _skeleton_of(graph, slots.sepset), None, False, _stored=slots)

    def to_network(self) -> Network:
        return self.graph.to_network()

    def as_amat(self) -> pd.DataFrame:
        """`as(fit, "amat")`; for `as(fit@graph, "matrix")`, its transpose, use `fit.graph.as_matrix()`."""
        return self.graph.as_amat()

    @property
    def n_edgetests(self) -> np.ndarray:
        if self._stored:
            return self._stored.n_edgetests
        return np.array([level.n_tests for level in self._skeleton.levels])

    @property
    def max_ord(self) -> int:
        return self._stored.max_ord if self._stored else len(self._skeleton.levels) - 1 - self._fast

    @cached_property
    def sepset(self) -> Sepset:
        """`sepset[x][y]`, all counted from 1. As in R only one of the two slots is set; the other is None."""
        if self._stored:
            return self._stored.sepset
        slots: dict[int, Any] = {k + 1: defaultdict(type(None)) for k in range(self._skeleton.n_genes)}
        for x, y, given in self._skeleton.separating_sets():
            first, second = (max(x, y), min(x, y)) if self._fast else (x, y)
            slots[first + 1][second + 1] = [gene + 1 for gene in given]
        # pcalg writes the outcome of each vote into the sets.
        for x, y, z, is_collider in self._votes:
            given = slots[x + 1][z + 1] or []
            others = [gene for gene in given if gene != y + 1]
            slots[x + 1][z + 1] = (
                others if is_collider else given if is_collider is None or y + 1 in given else [*given, y + 1]
            )
        return slots

    @cached_property
    def pMax(self) -> np.ndarray:
        if self._stored:
            return self._stored.pMax
        largest = np.full(len(self._skeleton.ends), -1.0 if self._fast else -np.inf)
        for level in self._skeleton.levels:
            tested = np.isfinite(level.least)
            edges = level.edges[tested]
            largest[edges] = np.maximum(largest[edges], self._p_value(level.least[tested], level.order))
        matrix = np.full((self._skeleton.n_genes,) * 2, -1.0 if self._fast else -np.inf)
        low, high = self._skeleton.ends.T
        matrix[low, high] = largest
        if not self._fast:
            matrix[high, low] = largest
            np.fill_diagonal(matrix, 1)
        return matrix

    def __repr__(self) -> str:
        return f"pcAlgo: {self.graph}; tests per order: {self.n_edgetests.tolist()}"
