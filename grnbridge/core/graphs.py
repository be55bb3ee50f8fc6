"""Partially directed graphs: colliders, Meek's rules and equivalence classes."""

from typing import NamedTuple

import numpy as np

from grnbridge.runtime.jit import inlined, kernel

CONFLICT = 2
_NO_EDGE = -1


class Verdicts(NamedTuple):
    """For each unshielded triple, whether its middle is a collider. An ambiguous triple is none."""

    collider: np.ndarray
    ambiguous: np.ndarray


class Directions(NamedTuple):
    """For each pair, the mark from source to target and the mark back."""

    forward: np.ndarray
    back: np.ndarray


class Links(NamedTuple):
    """Each edge as two links, one each way, sorted by tail and then head. A gene's links begin at its `start`."""

    start: np.ndarray
    tail: np.ndarray
    head: np.ndarray
    reverse: np.ndarray


class Pdag:
    """A link's mark is 1 if the edge may point that way and 0 if not; a conflict has 2 both ways.

    `triples` has a row x, y, z for each x and z that are linked through y but not directly, sorted by y, x and z.
    With `mark_conflicts`, opposing arrows make a conflict and no step depends on the order of the genes.
    Without it the later arrow wins.
    """

    def __init__(self, n_genes: int, source: np.ndarray, target: np.ndarray, mark_conflicts: bool) -> None:
        self.n_genes, self.mark_conflicts = n_genes, mark_conflicts
        self._keys = np.union1d(self._key(source, target), self._key(target, source))
        tail, head = np.divmod(self._keys, n_genes)
        self.links = Links(np.searchsorted(tail, np.arange(n_genes + 1)), tail, head, self.link(head, tail))
        self.marks = np.ones(len(tail), np.int8)
        self._arms = _unshielded_arms(self.links)
        to_x, to_z = self._arms.T
        self.triples = np.column_stack([head[to_x], tail[to_x], head[to_z]])

    def _key(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        return source.astype(np.int64) * self.n_genes + target

    def link(self, source: np.ndarray, target: np.ndarray) -> np.ndarray:
        return np.searchsorted(self._keys, self._key(source, target))

    def mirrored(self) -> np.ndarray:
        """For each triple x, y, z, the position of z, y, x."""
        return np.argsort(self._arms[:, 1] * len(self.marks) + self._arms[:, 0])

    def both_arms(self, chosen: np.ndarray) -> np.ndarray:
        """For each triple, whether the links x -> y and z -> y are both chosen."""
        return np.logical_and(*chosen[self.links.reverse[self._arms.T]])

    def orient(self, verdicts: Verdicts) -> "Pdag":
        unsure = self._arms[verdicts.ambiguous]
        ambiguous = unsure[:, 0] * len(self.marks) + unsure[:, 1]
        _orient(self.links, self.marks, self._arms[verdicts.collider], ambiguous, bool(self.mark_conflicts))
        return self

    def directions(self, source: np.ndarray, target: np.ndarray) -> Directions:
        forward = self.link(source, target)
        return Directions(self.marks[forward], self.marks[self.links.reverse[forward]])


@inlined
def _position(values: np.ndarray, low: int, end: int, wanted: int) -> int:
    """Where a sorted stretch holds `wanted`, or -1."""
    high = end
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if values[middle] < wanted else (low, middle)
    return low if low < end and values[low] == wanted else -1


@inlined
def _mark(links: Links, marks: np.ndarray, a: int, b: int) -> int:
    link = _position(links.head, links.start[a], links.start[a + 1], b)
    return _NO_EDGE if link < 0 else marks[link]


@kernel
def _unshielded_arms(links: Links) -> np.ndarray:
    """The links y -> x and y -> z of each unshielded triple."""
    start, tail, head, _ = links
    room = 0
    for y in tail:
        room += start[y + 1] - start[y] - 1
    arms, found = np.empty((room, 2), np.int64), 0
    for to_x in range(len(tail)):
        x, y = head[to_x], tail[to_x]
        for to_z in range(start[y], start[y + 1]):
            if to_z != to_x and _position(head, start[x], start[x + 1], head[to_z]) < 0:
                arms[found, 0], arms[found, 1] = to_x, to_z
                found += 1
    return arms[:found]


@inlined
def _point(links: Links, marks: np.ndarray, link: int, mark_conflicts: bool) -> None:
    opposed = mark_conflicts and marks[link] != 1
    marks[link], marks[links.reverse[link]] = (CONFLICT, CONFLICT) if opposed else (1, 0)


@inlined
def _undirected(links: Links, seen: np.ndarray, link: int) -> bool:
    return seen[link] == 1 and seen[links.reverse[link]] == 1


@inlined
def _no_collider(links: Links, seen: np.ndarray, ambiguous: np.ndarray, to_x: int, to_z: int) -> bool:
    """Whether two links from one gene, one of them undirected, form an unshielded triple that is not ambiguous."""
    if to_x == to_z or _mark(links, seen, links.head[to_x], links.head[to_z]) != _NO_EDGE:
        return False
    return _position(ambiguous, 0, len(ambiguous), to_x * len(seen) + to_z) < 0


@inlined
def _has_chain(links: Links, seen: np.ndarray, a: int, b: int) -> bool:
    """Whether there is a -> c -> b."""
    for to_c in range(links.start[a], links.start[a + 1]):
        if seen[links.reverse[to_c]] == 0 and _mark(links, seen, b, links.head[to_c]) == 0:
            return True
    return False


@inlined
def _has_two_chains(links: Links, seen: np.ndarray, ambiguous: np.ndarray, a: int, b: int) -> bool:
    """Whether there are a - c -> b and a - d -> b, with a no collider between c and d."""
    for to_c in range(links.start[a], links.start[a + 1]):
        if _undirected(links, seen, to_c) and _mark(links, seen, b, links.head[to_c]) == 0:
            for to_d in range(to_c + 1, links.start[a + 1]):
                chain = _undirected(links, seen, to_d) and _mark(links, seen, b, links.head[to_d]) == 0
                if chain and _no_collider(links, seen, ambiguous, to_c, to_d):
                    return True
    return False


@kernel
def _orient(
    links: Links, marks: np.ndarray, colliders: np.ndarray, ambiguous: np.ndarray, mark_conflicts: bool
) -> None:
    """Point the arms of the colliders inwards, then apply Meek's first three rules until nothing changes."""
    for arm in colliders.ravel():
        _point(links, marks, links.reverse[arm], mark_conflicts)
    changed = True
    while changed:
        before = marks.copy()
        for rule in range(1, 4):
            at_start = marks.copy()
            seen = at_start if mark_conflicts else marks
            for to_a in range(len(marks)):
                a, b, to_b = links.head[to_a], links.tail[to_a], links.reverse[to_a]
                if rule == 1 and at_start[to_b] == 1 and at_start[to_a] == 0:
                    for to_c in range(links.start[b], links.start[b + 1]):
                        if _undirected(links, seen, to_c) and _no_collider(links, seen, ambiguous, to_a, to_c):
                            _point(links, marks, to_c, mark_conflicts)
                elif rule > 1 and _undirected(links, at_start, to_b):
                    due = _has_chain(links, seen, a, b) if rule == 2 else _has_two_chains(links, seen, ambiguous, a, b)
                    if due:
                        _point(links, marks, to_b, mark_conflicts)
        changed = False
        for link in range(len(marks)):
            changed |= marks[link] != before[link]


def equivalence_class(n_genes: int, source: np.ndarray, target: np.ndarray) -> Pdag:
    """The CPDAG of a DAG: the edges that all DAGs with its independences direct the same way."""
    pdag = Pdag(n_genes, source, target, False)
    arcs = np.zeros(len(pdag.marks), bool)
    arcs[pdag.link(source, target)] = True
    collider = pdag.both_arms(arcs)
    return pdag.orient(Verdicts(collider, np.zeros_like(collider)))
