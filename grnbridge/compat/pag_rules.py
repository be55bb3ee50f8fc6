"""The ten orientation rules of Zhang (2008). Where data conflict, the order of the sweeps gives pcalg's answer."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, pairwise, product

import numpy as np

from grnbridge.methods.pc.skeleton import Skeleton
from grnbridge.runtime.tasks import check_stop

CIRCLE, ARROW, TAIL = 1, 2, 3


class SeparatingSets(Mapping[int, Mapping[int, list[int] | None]]):
    """R's nested list, from 1, built row by row on demand: nearly all of its sets are empty."""

    def __init__(self, found: Skeleton, fast: bool) -> None:
        self.empty = np.zeros((found.n_genes,) * 2, bool)
        self.slots: list[dict[int, list[int]]] = [{} for _ in range(found.n_genes)]
        self._rows: dict[int, dict[int, list[int] | None]] = {}
        for level in found.levels[:1]:
            low, high = found.ends[level.removed].T
            flipped = (level.separators[:, 0] == 1) | fast
            self.empty[np.where(flipped, high, low), np.where(flipped, low, high)] = True
        for x, y, given in found.separating_sets(1):
            first, second = (max(x, y), min(x, y)) if fast else (x, y)
            self.slots[first][second] = given

    def between(self, x: int, y: int) -> list[int]:
        return list(dict.fromkeys([*self.slots[x].get(y, ()), *self.slots[y].get(x, ())]))

    def __getitem__(self, x: int) -> dict[int, list[int] | None]:
        if x not in range(1, len(self) + 1):
            raise KeyError(x)
        if x not in self._rows:
            row = self._rows[x] = defaultdict(type(None))
            row.update({y + 1: [] for y in np.flatnonzero(self.empty[x - 1]).tolist()})
            row.update({y + 1: [gene + 1 for gene in given] for y, given in self.slots[x - 1].items()})
        return self._rows[x]

    def __iter__(self) -> Iterator[int]:
        return iter(range(1, len(self) + 1))

    def __len__(self) -> int:
        return len(self.slots)


class Pag:
    """`mark[a][b]` is the mark at b's end of the edge between a and b. Neighbours are kept ascending."""

    def __init__(self, found: Skeleton, fast: bool) -> None:
        self.mark: list[dict[int, int]] = [{} for _ in range(found.n_genes)]
        for a, b in found.ends[found.alive].tolist():
            self.mark[a][b] = self.mark[b][a] = CIRCLE
        self.sets = SeparatingSets(found, fast)
        self.ambiguous: set[tuple[int, int, int]] = set()
        self.fixed: set[tuple[int, int]] = set()
        self.cuts_path: Callable[[list[int]], bool] = lambda path: False
        """RFCI's tests of a discriminating path; true if they removed one of its edges."""

    def remove(self, a: int, b: int, given: list[int]) -> None:
        del self.mark[a][b], self.mark[b][a]
        self.sets.slots[a][b], self.sets.slots[b][a] = given, given.copy()

    def triples(self) -> list[tuple[int, int, int]]:
        """The unshielded triples a, b, c with a < c, ordered by b."""
        m = self.mark
        return [(a, b, c) for b, around in enumerate(m) for a, c in combinations(around, 2) if c not in m[a]]

    def clear_marks(self) -> None:
        self.mark[:] = [dict.fromkeys(around, CIRCLE) for around in self.mark]

    def orient_colliders(self) -> None:
        for a, b, c in self.triples():
            if (a, b, c) not in self.ambiguous and b not in self.sets.between(a, c):
                self.mark[a][b] = self.mark[c][b] = ARROW

    def orient(self, rules: Sequence[bool]) -> None:
        sweeps = (
            self._away_from_collider, self._away_from_cycle, self._double_triangle, self._discriminate,
            self._circle_path, self._beside_undirected, self._beside_tail, self._tail_by_chain, self._tail_by_path,
            self._tail_by_two_paths,
        )  # fmt: skip
        before = None
        while before != self.mark:
            before = [around.copy() for around in self.mark]
            for wanted, sweep in zip(rules, sweeps, strict=True):
                if wanted:
                    sweep()

    def matrix(self) -> np.ndarray:
        amat = np.zeros((len(self.mark),) * 2)
        for a, around in enumerate(self.mark):
            amat[a, list(around)] = list(around.values())
        return amat

    def _edges(self, at_a: int | None, at_b: int | None) -> list[tuple[int, int]]:
        """The pairs a, b that have these marks now, ordered by b and then a."""
        m = self.mark
        return [
            (a, b)
            for b, around in enumerate(m)
            for a, mark in around.items()
            if at_a in (None, mark) and at_b in (None, m[a][b])
        ]

    def _open(self, a: int, b: int, c: int) -> bool:
        """Whether the triple is unshielded, and known to be a collider or not."""
        return a != c and c not in self.mark[a] and (a, b, c) not in self.ambiguous

    def _directed(self, a: int, b: int) -> bool:
        return self.mark[a].get(b) == ARROW and self.mark[b][a] == TAIL

    def _circles(self, a: int, b: int) -> bool:
        return self.mark[a][b] == self.mark[b][a] == CIRCLE

    def _may_direct(self, a: int, b: int) -> bool:
        return self.mark[a][b] != TAIL and self.mark[b][a] != ARROW

    def _away_from_collider(self) -> None:
        m = self.mark
        for a, b in self._edges(None, ARROW):
            for c in m[b]:
                if m[c][b] == CIRCLE and self._open(a, b, c):
                    m[b][c], m[c][b] = ARROW, TAIL

    def _away_from_cycle(self) -> None:
        m = self.mark
        for a, c in self._edges(None, CIRCLE):
            if any(m[a][b] == m[b].get(c) == ARROW and TAIL in (m[b][a], m[c][b]) for b in m[a]):
                m[a][c] = ARROW

    def _double_triangle(self) -> None:
        m = self.mark
        for b, d in self._edges(CIRCLE, None):
            sides = [a for a in m[b] if m[a][b] == ARROW and m[a].get(d) == CIRCLE]
            if any(self._open(a, d, c) for a, c in combinations(sides, 2)):
                m[d][b] = ARROW

    def _discriminating_path(self, a: int, b: int, c: int) -> list[int] | None:
        """The shortest path d, ..., a, b, c on which all between d and b are colliders and parents of c."""
        m, seen, paths = self.mark, {a, b, c}, deque([[a, b, c]])
        while paths:
            path = paths.popleft()
            for d in m[path[0]]:
                if d not in seen and m[d][path[0]] == ARROW:
                    if c not in m[d]:
                        return [d, *path]
                    if self._directed(d, c) and m[path[0]][d] == ARROW:
                        seen.add(d)
                        paths.append([d, *path])
        return None

    def _discriminate(self) -> None:
        m = self.mark
        for b, c in self._edges(CIRCLE, None):
            for a in [a for a in m[b] if m[b][a] == ARROW and self._directed(a, c)]:
                if m[c].get(b) != CIRCLE:
                    break
                while b in m[a] and (path := self._discriminating_path(a, b, c)):
                    if self.cuts_path(path):
                        if c in m[b]:
                            continue
                    elif b in self.sets.between(path[0], c):
                        m[b][c], m[c][b] = ARROW, TAIL
                    else:
                        m[a][b] = m[b][c] = m[c][b] = ARROW
                    break

    def _path(self, start: list[int], end: list[int], step: Callable[[int, int], bool]) -> list[int] | None:
        """The shortest uncovered path that begins with `start`, ends with `end`, and has only edges fit to `step`."""
        # The shortest walk takes each edge once and is nearly always a path; only if not are all paths tried.
        for exhaustive in (False, True):
            seen, paths, found = set(), deque([start]), None
            while paths and not found:
                check_stop()
                path = paths.popleft()
                u, v = path[-2:]
                for w in self.mark[v]:
                    taken = w in path if exhaustive else w in start or (v, w) in seen
                    if taken or w in end[1:] or not step(v, w) or not self._open(u, v, w):
                        continue
                    if w != end[0]:
                        seen.add((v, w))
                        paths.append([*path, w])
                    elif len(end) == 1 or self._open(v, w, end[1]):
                        whole = path + end
                        # R also refuses a path if the triple that would close it is ambiguous.
                        found = None if (*whole[-2:], start[0]) in self.ambiguous else whole
            if not found or len(set(found)) == len(found):
                break
        return found

    def _circle_path(self) -> None:
        m = self.mark
        for a, b in self._edges(CIRCLE, CIRCLE):
            firsts = [c for c in m[a] if self._circles(a, c) and c != b and c not in m[b]]
            lasts = [d for d in m[b] if self._circles(b, d) and d != a and d not in m[a]]
            for c, d in product(firsts, lasts):
                if self._circles(a, b) and (path := self._path([a, c], [d, b], self._circles)):
                    for u, v in pairwise([*path, a]):
                        m[u][v] = m[v][u] = TAIL

    def _beside_undirected(self) -> None:
        m = self.mark
        for b, c in self._edges(CIRCLE, None):
            if any(m[a][b] == m[b][a] == TAIL for a in m[b]):
                m[c][b] = TAIL

    def _beside_tail(self) -> None:
        m = self.mark
        for b, c in self._edges(CIRCLE, None):
            if any(m[a][b] == CIRCLE and m[b][a] == TAIL and self._open(a, b, c) for a in m[b]):
                m[c][b] = TAIL

    def _tail_by_chain(self) -> None:
        m = self.mark
        for a, c in self._edges(CIRCLE, ARROW):
            if any(m[b][a] == TAIL != m[a][b] and self._directed(b, c) for b in m[a]):
                m[c][a] = TAIL

    def _tail_by_path(self) -> None:
        m = self.mark
        for a, c in self._edges(CIRCLE, ARROW):
            firsts = [b for b in m[a] if b != c and c not in m[b] and self._may_direct(a, b)]
            if any(self._path([a, b], [c], self._may_direct) for b in firsts):
                m[c][a] = TAIL

    def _tail_by_two_paths(self) -> None:
        m = self.mark
        for a, c in self._edges(CIRCLE, ARROW):
            parents = [b for b in m[c] if self._directed(b, c)]
            if len(parents) > 1:
                firsts = [u for u in m[a] if u != c and self._may_direct(a, u)]
                ways = [(u, b) for u in firsts for b in parents if u == b or self._path([a, u], [b], self._may_direct)]
                if any(b != d and self._open(u, a, v) for (u, b), (v, d) in combinations(ways, 2)):
                    m[c][a] = TAIL
