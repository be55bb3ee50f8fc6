"""An equivalence class, held as one of its DAGs and the edges that other members turn round."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from grnbridge.methods.ges.bits import both, count, either, empty_sets, has, members, put, within, without
from grnbridge.runtime.jit import kernel


class Essential(NamedTuple):
    """The first three have one row of bits per gene."""

    parents: np.ndarray
    children: np.ndarray
    lines: np.ndarray
    """The neighbours by an undirected edge."""
    kinds: np.ndarray
    """An edge between genes of different kinds has a known direction: some sample perturbs just one of them."""
    touched: np.ndarray
    """Marks the genes whose edges may have changed."""


def without_edges(perturbed: np.ndarray, n_regulators: int) -> Essential:
    """`perturbed` is a mask of genes x samples, or of genes x kinds of intervention."""
    size, seen = len(perturbed), dict[bytes, int]()
    kinds = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in perturbed], np.int64)
    kinds[n_regulators:] = -1
    return Essential(empty_sets(size), empty_sets(size), empty_sets(size), kinds, np.zeros(size, np.bool_))


def as_mask(bits: np.ndarray) -> np.ndarray:
    return np.unpackbits(bits.view(np.uint8), axis=1, count=len(bits), bitorder="little").view(np.bool_)


@kernel
def set_arrow(graph: Essential, source: int, target: int, value: int) -> None:
    put(graph.parents[target], source, value)
    put(graph.children[source], target, value)
    if not value:
        put(graph.lines[source], target, value)
        put(graph.lines[target], source, value)
    graph.touched[source] = graph.touched[target] = True


@kernel
def _reversible(graph: Essential, gene: int) -> np.ndarray:
    """The parents whose edge is undirected, by Chickering's (1995) rule on the last parent."""
    parents, lines = graph.parents, graph.lines
    rest = parents[gene].copy()
    for last in members(rest):
        put(rest, last, np.int64(0))
        if within(rest, parents[last]):
            if graph.kinds[last] != graph.kinds[gene] or not within(without(parents[last], lines[last]), rest):
                break
            rest = both(rest, lines[last])
            put(rest, last, np.int64(1))
            return rest
        put(rest, last, np.int64(1))
    return without(rest, rest)


@kernel
def complete(graph: Essential) -> None:
    """Bring `lines` up to date, from the touched genes downwards."""
    parents, children, lines, touched = graph.parents, graph.children, graph.lines, graph.touched
    waiting = without(lines[0], lines[0])
    for gene in range(len(touched)):
        if touched[gene]:
            waiting = either(waiting, children[gene])
            put(waiting, gene, np.int64(1))
    while count(waiting):
        for gene in members(waiting):
            put(waiting, gene, np.int64(0))
            now, before = _reversible(graph, gene), both(lines[gene], parents[gene])
            for parent in members(without(either(now, before), both(now, before))):
                put(lines[gene], parent, np.int64(has(now, parent)))
                put(lines[parent], gene, np.int64(has(now, parent)))
                touched[gene] = touched[parent] = True
                waiting = either(waiting, children[gene])


@kernel
def lead_with(graph: Essential, clique: np.ndarray, first: int, second: int) -> None:
    """Change to the member in which the clique, `first` and, as soon as it can, `second` lead their component.

    This is a maximum cardinality search, which makes no new collider.
    """
    lines, size = graph.lines, len(graph.lines)
    weights, frontier = np.zeros(size, np.int64), np.empty(size, np.int64)
    length = 1
    frontier[0], weights[first] = first, 2 * size
    for gene in members(clique):
        frontier[length], weights[gene] = gene, 4 * size
        length += 1
    while length:
        best, highest = 0, 0
        for slot in range(length):
            weight = 2 * weights[frontier[slot]] + (1 if frontier[slot] == second else 0)
            if weight > highest:
                best, highest = slot, weight
        length -= 1
        gene = frontier[best]
        frontier[best], weights[gene] = frontier[length], -1
        for other in members(lines[gene]):
            if weights[other] < 0:
                continue
            if weights[other] == 0:
                frontier[length] = other
                length += 1
            weights[other] += 1
            for source, target, value in ((gene, other, 1), (other, gene, 0)):
                put(graph.parents[target], source, value)
                put(graph.children[source], target, value)


@kernel
def paths_from(graph: Essential, start: int, closed: np.ndarray, goal: int) -> np.ndarray:
    """For each gene, its predecessor on a partly directed path that avoids `closed`, or else -1.

    With a `goal` other than -1, the direct edge to it does not count, and the search ends there.
    """
    children, lines, seen = graph.children, graph.lines, closed.copy()
    before, queue, head, tail = np.full(len(lines), -1), np.empty(len(lines), np.int64), 0, 1
    queue[0] = start
    put(seen, start, np.int64(1))
    while head < tail and (goal < 0 or before[goal] < 0):
        gene, head = queue[head], head + 1
        for place in range(len(seen)):
            word = (children[gene, place] | lines[gene, place]) & ~seen[place]
            if head == 1 and place == goal >> 6:
                word &= ~(np.uint64(1) << np.uint64(goal & 63))
            seen[place] |= word
            while word:
                queue[tail] = other = 64 * place + np.int64(trailing_zeros(word))
                before[other], tail = gene, tail + 1
                word &= word - np.uint64(1)
    return before


@kernel
def adjacent(graph: Essential, gene: int) -> np.ndarray:
    return either(graph.parents[gene], graph.children[gene])


@kernel
def cliques(graph: Essential, core: np.ndarray, among: np.ndarray) -> list[np.ndarray]:
    """The cliques of `among` that hold all of `core`; none if `core` is no clique."""
    found, lines = [core.copy()], graph.lines
    for gene in members(core):
        if count(without(core, lines[gene])) > 1:
            found.pop()
            return found
    for gene in members(without(among, core)):
        for place in range(len(found)):
            if within(found[place], lines[gene]):
                found.append(found[place].copy())
                put(found[-1], gene, np.int64(1))
    return found
