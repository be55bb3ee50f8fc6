"""The best insertion, deletion or turn at one gene, by the conditions of Hauser and Bühlmann (2012).

A move is a gene v, another gene u, and the clique of v's undirected neighbours that become its parents.
"""

from typing import NamedTuple

import numpy as np

from grnbridge.methods.ges.bits import both, count, either, has, members, put, within, without
from grnbridge.methods.ges.essential import Essential, adjacent, cliques, paths_from
from grnbridge.methods.ges.score import Score, gains_of
from grnbridge.runtime.jit import kernel

LEAST_GAIN = 1.5e-8
# Equivalent moves gain the same but for rounding; the earlier one stands.
TIE = 1e-9


class Moves(NamedTuple):
    """Each array has one row or item per gene."""

    log_odds: np.ndarray
    """Genes x regulators: what an edge adds to the score in either direction, and -inf if it is not allowed."""
    max_parents: np.ndarray
    room: np.ndarray
    """How many more edges the gene may have."""
    toggles: np.ndarray
    """The gain from adding or dropping each regulator, given the parents in `scored_for`."""
    scored_for: np.ndarray
    is_scored: np.ndarray
    gain: np.ndarray
    """No move at the gene gains more; infinite if the gene has to be looked at again."""
    other: np.ndarray
    clique: np.ndarray
    hindered: np.ndarray
    """Bits of the genes on the paths that ruled out better moves."""


@kernel
def _toggles(score: Score, graph: Essential, moves: Moves, v: int) -> np.ndarray:
    bits, row = without(graph.parents[v], graph.lines[v]), moves.toggles[v]
    if not (moves.is_scored[v] and within(bits, moves.scored_for[v]) and within(moves.scored_for[v], bits)):
        parents = members(bits)
        gains = gains_of(score, v, parents, np.arange(len(row)))
        for u in range(len(row)):
            row[u] = gains[len(parents) + u]
        for slot, u in enumerate(parents):
            row[u] = gains[slot]
        for place in range(len(bits)):
            moves.scored_for[v, place] = bits[place]
        moves.is_scored[v] = True
    return row


@kernel
def _added(score: Score, graph: Essential, moves: Moves, v: int, clique: np.ndarray, u: int) -> float:
    """What u is worth to v, beside v's other parents and the clique."""
    parents = either(without(graph.parents[v], graph.lines[v]), clique)
    is_parent = has(parents, u)
    if not count(clique):
        toggle = _toggles(score, graph, moves, v)[u]
        return -toggle if is_parent else toggle
    put(parents, u, np.int64(0))
    return gains_of(score, v, members(parents), np.full(1, u))[-1]


@kernel
def _offer(moves: Moves, v: int, u: int, clique: np.ndarray, gain: float, before: np.ndarray) -> None:
    """Keep the move, unless `before` holds a path to u, with which it would close a cycle."""
    if len(before) and before[u] >= 0:
        while u >= 0:
            put(moves.hindered[v], u, np.int64(1))
            u = before[u]
        return
    moves.gain[v], moves.other[v] = gain, u
    for place in range(len(clique)):
        moves.clique[v, place] = clique[place]


@kernel
def best_insertion(score: Score, graph: Essential, moves: Moves, v: int) -> None:
    lines, linked, log_odds, room = graph.lines[v], adjacent(graph, v), moves.log_odds[v], moves.room
    if room[v] <= 0:
        return
    for clique in cliques(graph, without(lines, lines), lines):
        parents = members(either(without(graph.parents[v], lines), clique))
        if len(parents) >= moves.max_parents[v]:
            continue
        if count(clique):
            gains = gains_of(score, v, parents, np.arange(len(log_odds)))[len(parents) :]
        else:
            gains = _toggles(score, graph, moves, v)
        # Every neighbour that u and v share has to be in the clique.
        barred, before = linked, parents[:0]
        for neighbour in members(without(lines, clique)):
            barred = either(barred, adjacent(graph, neighbour))
        bar = moves.gain[v] + TIE
        for u in range(len(log_odds)):
            if gains[u] + log_odds[u] > bar and room[u] > 0 and not has(barred, u):
                if not len(before):
                    before = paths_from(graph, v, clique, np.int64(-1))
                if before[u] < 0:
                    _offer(moves, v, u, clique, gains[u] + log_odds[u], before)
                    bar = moves.gain[v] + TIE
        for u in range(len(log_odds) if len(before) else 0):
            if gains[u] + log_odds[u] > bar and before[u] >= 0:
                _offer(moves, v, u, clique, 0.0, before)


@kernel
def best_deletion(score: Score, graph: Essential, moves: Moves, v: int) -> None:
    lines, no_path = graph.lines[v], moves.other[:0]
    for u in members(either(graph.parents[v], lines)):
        for clique in cliques(graph, without(lines, lines), both(lines, adjacent(graph, u))):
            gain = -_added(score, graph, moves, v, clique, u) - moves.log_odds[v, u]
            if gain > moves.gain[v] + TIE:
                _offer(moves, v, u, clique, gain, no_path)


@kernel
def _separates(graph: Essential, v: int, clique: np.ndarray, shared: np.ndarray) -> bool:
    """Whether, among v's neighbours, what the two sets have in common parts the rest of one from that of the other."""
    reached, free, size = without(clique, shared), without(graph.lines[v], both(clique, shared)), 0
    while count(reached) > size:
        size = count(reached)
        for gene in members(reached):
            reached = either(reached, both(graph.lines[gene], free))
    return size > 0 and not count(both(reached, shared))


@kernel
def best_turn(score: Score, graph: Essential, moves: Moves, v: int) -> None:
    """The edge v -> u or v - u becomes u -> v."""
    lines, no_path = graph.lines[v], moves.other[:0]
    nothing, n_parents = without(lines, lines), count(without(graph.parents[v], lines))
    for u in members(either(graph.children[v], lines)):
        if u >= moves.log_odds.shape[1]:
            break
        shared, is_line = both(lines, adjacent(graph, u)), has(lines, u)
        for clique in cliques(graph, nothing if is_line else shared, lines):
            if n_parents + count(clique) >= moves.max_parents[v]:
                continue
            if is_line and (has(clique, u) or not _separates(graph, v, clique, shared)):
                continue
            gain = _added(score, graph, moves, v, clique, u)
            gain -= _added(score, graph, moves, u, both(clique, shared) if is_line else nothing, v)
            if moves.gain[v] + TIE < gain < np.inf:
                before = no_path if is_line else paths_from(graph, v, either(clique, graph.lines[u]), u)
                _offer(moves, v, u, clique, gain, before)
