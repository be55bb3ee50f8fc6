"""The three phases. Each gene's best move is kept until the graph changes where it matters to that move."""

from collections.abc import Callable, Sequence
from time import monotonic

import numpy as np

from grnbridge.core.names import log
from grnbridge.methods.ges.bits import either, empty_sets, has, members, without
from grnbridge.methods.ges.essential import Essential, adjacent, complete, lead_with, set_arrow
from grnbridge.methods.ges.moves import LEAST_GAIN, TIE, Moves, best_deletion, best_insertion, best_turn
from grnbridge.methods.ges.score import Score
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.tasks import check_stop

PHASES = ("forward", "backward", "turning")
_FORWARD, _BACKWARD, _TURNING = range(3)
_PATIENCE_SECONDS, _LONG_SECONDS = 10, 600


@kernel
def _apply(graph: Essential, moves: Moves, phase: int, v: int) -> None:
    u, clique, yes, no = moves.other[v], moves.clique[v], np.int64(1), np.int64(0)
    is_line = has(graph.lines[v], u)
    if phase == _BACKWARD and is_line:
        lead_with(graph, clique, u, v)
    else:
        if phase == _TURNING and not is_line:
            lead_with(graph, without(clique, clique), u, u)
        lead_with(graph, clique, v, u if is_line else v)
    if phase == _TURNING:
        set_arrow(graph, v, u, no)
    else:
        moves.room[u] += -1 if phase == _FORWARD else 1
        moves.room[v] += -1 if phase == _FORWARD else 1
    set_arrow(graph, u, v, no if phase == _BACKWARD else yes)
    complete(graph)


@kernel
def _forget(graph: Essential, moves: Moves, phase: int, onward: np.ndarray) -> None:
    """Mark the genes whose best move may have got better. `onward` holds each gene's next steps on a path."""
    gain, hindered = moves.gain, moves.hindered
    for gene in range(len(gain)):
        if not graph.touched[gene]:
            continue
        graph.touched[gene], gain[gene] = False, np.inf
        for other in members(adjacent(graph, gene) if phase == _TURNING else graph.lines[gene]):
            gain[other] = np.inf
        now = either(graph.children[gene], graph.lines[gene])
        for lost in members(without(onward[gene], now)):
            for v in range(len(gain)):
                if (hindered[v, gene >> 6] >> np.uint64(gene & 63)) & np.uint64(1) and has(hindered[v], lost):
                    gain[v] = np.inf
        for place in range(len(now)):
            onward[gene, place] = now[place]


@kernel
def _work(score: Score, graph: Essential, moves: Moves, phase: int, onward: np.ndarray, looks: int) -> tuple[int, bool]:
    """The number of moves made in this many looks at a gene, and whether the phase is over."""
    gain, steps = moves.gain, 0
    # A move is only made if it was found in the graph as it is now.
    seen_at = np.full(len(gain), -1)
    while True:
        v, bar = -1, LEAST_GAIN
        for gene in range(len(gain)):
            if gain[gene] > bar:
                v, bar = gene, gain[gene] + TIE
        if v < 0:
            return steps, True
        if seen_at[v] == steps and gain[v] < np.inf:
            _apply(graph, moves, phase, v)
            _forget(graph, moves, phase, onward)
            steps += 1
        elif looks <= 0 and (steps or gain[v] == np.inf):
            return steps, False
        else:
            gain[v], seen_at[v], looks = LEAST_GAIN, steps, looks - 1
            for place in range(onward.shape[1]):
                moves.hindered[v, place] = 0
            if phase == _FORWARD:
                best_insertion(score, graph, moves, v)
            elif phase == _BACKWARD:
                best_deletion(score, graph, moves, v)
            else:
                best_turn(score, graph, moves, v)


class _Forecast:
    """Says once that the search will be long, from its pace and from the edges that still promise a gain."""

    def __init__(self, moves: Moves, bound: str) -> None:
        self._moves, self._bound = moves, bound
        self._start = self._last = monotonic()
        self._steps, self._warned = 0, False

    def update(self, steps: int) -> None:
        moves, now = self._moves, monotonic()
        self._steps += steps
        if self._warned or now - self._last < _PATIENCE_SECONDS:
            return
        promising = np.count_nonzero(moves.toggles > 0, axis=1)
        left = int(np.minimum(promising, np.minimum(moves.max_parents, moves.room)).sum())
        # Until the first move, the time has gone into compiling and into the first scores.
        seconds = left * (now - self._last) / self._steps if self._steps and self._last > self._start else 0
        if max(seconds, now - self._start) > _LONG_SECONDS:
            log.warning(
                f"This search may take hours: up to {left:,} more edges promise a gain, and moves get slower as the "
                f"graph fills. {self._bound} bounds it."
            )
            self._warned = True
        self._last, self._steps = now, 0


def search(
    score: Score,
    graph: Essential,
    log_odds: np.ndarray,
    max_parents: np.ndarray,
    max_degree: np.ndarray,
    bound: str,
    phases: Sequence[str] = PHASES,
    iterate: bool = True,
    check: Callable[[], None] = lambda: None,
) -> None:
    """Improve `graph`, which starts empty. `bound` names the caller's option that shortens a long search."""
    size = len(log_odds)
    scored_for, clique, hindered, onward = (empty_sets(size) for _ in range(4))
    limits = max_parents.astype(np.int64), max_degree.astype(np.int64)
    cache = np.zeros(log_odds.shape), scored_for, np.zeros(size, np.bool_)
    moves = Moves(log_odds, *limits, *cache, np.empty(size), np.zeros(size, np.int64), clique, hindered)
    forecast, again = _Forecast(moves, bound), True
    while again:
        again = False
        for phase in phases:
            moves.gain[:], over = np.inf, False
            while not over:
                steps, over = _work(score, graph, moves, PHASES.index(phase), onward, 256)
                again |= iterate and steps > 0
                check_stop()
                check()
                forecast.update(steps)
