"""Partially directed graphs: colliders, Meek's rules and equivalence classes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

Verdict = Callable[[int, int, int], bool | None]
"""(x, y, z) -> whether y is a collider between x and z; None if that is ambiguous."""
Marks = list[dict[int, int]]
CONFLICT = 2


class Triple(NamedTuple):
    """x and z are linked through y."""

    x: int
    y: int
    z: int


class Directions(NamedTuple):
    """For each pair, the mark from source to target and the mark back."""

    forward: np.ndarray
    back: np.ndarray


class Pdag:
    """`marks[a][b]` is 1 if the edge may point from a to b and 0 if not; a conflict has 2 both ways.

    With `mark_conflicts`, opposing arrows make a conflict and no step depends on the order of the genes.
    Without it the later arrow wins.
    """

    def __init__(self, n_genes: int, pairs: Iterable[Iterable[int]], mark_conflicts: bool) -> None:
        self.marks: Marks = [{} for _ in range(n_genes)]
        for a, b in sorted(map(sorted, pairs)):
            self.marks[a][b] = self.marks[b][a] = 1
        self.mark_conflicts = mark_conflicts
        self._ambiguous: set[Triple] = set()

    def unshielded_triples(self) -> Iterator[Triple]:
        for y, around in enumerate(self.marks):
            yield from (Triple(x, y, z) for x, z in permutations(around, 2) if z not in self.marks[x])

    def point(self, a: int, b: int) -> None:
        if self.mark_conflicts and self.marks[a][b] != 1:
            self.marks[a][b] = self.marks[b][a] = CONFLICT
        else:
            self.marks[a][b], self.marks[b][a] = 1, 0

    def orient(self, is_collider: Verdict) -> "Pdag":
        for x, y, z in self.unshielded_triples():
            verdict = is_collider(x, y, z)
            if verdict is None:
                self._ambiguous.add(Triple(x, y, z))
            elif verdict:
                self.point(x, y)
                self.point(z, y)
        while True:
            before = self._copy()
            for rule in (self._no_new_collider, self._no_cycle, self._two_chains):
                start = self._copy()
                for b, around in enumerate(start):
                    for a, back in around.items():
                        if start[a][b] == 1:
                            rule(start if self.mark_conflicts else self.marks, a, b, back == 1)
            if self.marks == before:
                return self

    def _copy(self) -> Marks:
        return [around.copy() for around in self.marks]

    def _no_new_collider(self, seen: Marks, a: int, b: int, undirected: bool) -> None:
        for c in () if undirected else seen[b]:
            if seen[b][c] == seen[c][b] == 1 and c not in seen[a] and c != a and (a, b, c) not in self._ambiguous:
                self.point(b, c)

    def _no_cycle(self, seen: Marks, a: int, b: int, undirected: bool) -> None:
        if undirected and any(seen[c][a] == 0 and seen[b].get(c) == 0 for c in seen[a]):
            self.point(a, b)

    def _two_chains(self, seen: Marks, a: int, b: int, undirected: bool) -> None:
        between = [c for c in seen[a] if undirected and seen[a][c] == seen[c][a] == 1 and seen[b].get(c) == 0]
        if any(d not in seen[c] and (c, a, d) not in self._ambiguous for c, d in combinations(between, 2)):
            self.point(a, b)

    def directions(self, source: np.ndarray, target: np.ndarray) -> Directions:
        marks = [(self.marks[a][b], self.marks[b][a]) for a, b in zip(source.tolist(), target.tolist(), strict=True)]
        return Directions(*np.array(marks, np.int8).reshape(-1, 2).T)


def equivalence_class(n_genes: int, arcs: set[tuple[int, int]]) -> Pdag:
    """The CPDAG of a DAG: the edges that all DAGs with its independences direct the same way."""
    return Pdag(n_genes, arcs, False).orient(lambda x, y, z: (x, y) in arcs and (z, y) in arcs)
