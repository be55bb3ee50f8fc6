"""Greedy search for the Bayesian network of highest score, by adding, deleting and reversing edges."""

import numpy as np

from grnbridge.errors import check_count
from grnbridge.io.dataset import Dataset
from grnbridge.io.prior import Beliefs
from grnbridge.measures.correlation import pearson
from grnbridge.measures.tiles import require_matrix, to_matrix
from grnbridge.networks.edges import Edges, oriented
from grnbridge.networks.gaussian_scores import GaussianScore
from grnbridge.networks.pc.orientation import equivalence_class
from grnbridge.runtime.jit import kernel
from grnbridge.runtime.tasks import check_stop

# Gains are compared on this grid: both directions of a first edge gain the same, and names decide.
_RESOLUTION = 1e-7
_SUREST_BELIEF = 0.99


@kernel
def _ancestors(parents: np.ndarray, gene: int, ignored_parent: int) -> np.ndarray:
    """Which genes lead to `gene`, itself included, without the direct edge from `ignored_parent`."""
    seen, stack, size = np.zeros(len(parents), np.bool_), np.empty(len(parents), np.int64), 1
    seen[gene], stack[0] = True, gene
    while size:
        size -= 1
        child = stack[size]
        for parent in parents[child]:
            if parent >= 0 and not seen[parent] and (child != gene or parent != ignored_parent):
                seen[parent], stack[size] = True, parent
                size += 1
    return seen


class _Search:
    def __init__(self, score: GaussianScore, log_odds: np.ndarray, max_parents: int) -> None:
        """`log_odds` is children x regulators, and -inf where an edge is not allowed."""
        self.score, self.log_odds = score, log_odds
        self.parents = np.full((len(log_odds), max_parents), -1)
        self.gains, self.blocked = np.empty(log_odds.shape), np.zeros(log_odds.shape, bool)
        self.waiting = np.zeros(len(log_odds), bool)
        self.best_parent, self.best_gain = np.zeros(len(log_odds), int), np.zeros(len(log_odds))
        for child in range(len(log_odds)):
            self._rescore(child)

    def _rescore(self, child: int) -> None:
        parents = self.parents[child][self.parents[child] >= 0]
        gains = self.score.gains(child, parents)
        removals = gains[parents] - self.log_odds[child, parents]
        self.gains[child] = gains + self.log_odds[child] if len(parents) < self.parents.shape[1] else -np.inf
        self.gains[child, parents] = removals
        self._choose(child)

    def _choose(self, child: int) -> None:
        gains = np.where(self.blocked[child], -np.inf, self.gains[child])
        self.best_parent[child] = _first_best(gains)
        self.best_gain[child] = gains[self.best_parent[child]]

    def _toggle(self, parent: int, child: int) -> None:
        present = self.parents[child] == parent
        self.parents[child, (present if present.any() else self.parents[child] < 0).argmax()] = (
            -1 if present.any() else parent
        )
        self._rescore(child)
        if present.any():
            # Edges that were set aside for closing a cycle may have done so through this one.
            for gene in np.flatnonzero(_ancestors(self.parents, parent, -1) & self.waiting).tolist():
                self.blocked[gene] = self.waiting[gene] = False
                self._choose(gene)

    def arcs(self) -> tuple[np.ndarray, np.ndarray]:
        child, slot = np.nonzero(self.parents >= 0)
        return self.parents[child, slot], child

    def _reverse_best(self, least: float) -> bool:
        parent, child = self.arcs()
        reversible = child < len(self.gains.T)
        parent, child = parent[reversible], child[reversible]
        gains = self.gains[child, parent] + self.gains[parent, child]
        better = np.flatnonzero(gains > least + _RESOLUTION)
        for arc in better[np.argsort(-np.rint(gains[better] / _RESOLUTION), kind="stable")]:
            if not _ancestors(self.parents, child[arc], parent[arc])[parent[arc]]:
                self._toggle(parent[arc], child[arc])
                self._toggle(child[arc], parent[arc])
                return True
        return False

    def _step(self) -> bool:
        while True:
            child = _first_best(self.best_gain)
            parent, gain = self.best_parent[child], self.best_gain[child]
            if gain <= _RESOLUTION or not _ancestors(self.parents, parent, -1)[child]:
                break
            self.blocked[child, parent] = self.waiting[child] = True
            self._choose(child)
        if self._reverse_best(max(gain, 0)):
            return True
        if gain > _RESOLUTION:
            self._toggle(parent, child)
        return gain > _RESOLUTION

    def climb(self) -> None:
        while self._step():
            check_stop()


def _first_best(gains: np.ndarray) -> int:
    return int((gains >= gains.max() - _RESOLUTION / 2).argmax())


def search(
    data: Dataset,
    correlation: np.ndarray,
    allowed: np.ndarray | None,
    score: str,
    max_parents: int,
    prior: Beliefs | None,
    prior_weight: float | str,
) -> Edges:
    """Edges score what the network's score would lose without them."""
    check_count("max_parents", max_parents, 1)
    log_odds = np.zeros(correlation.T.shape) if allowed is None else np.where(allowed, 0, -np.inf)
    believed = np.zeros(correlation.T.shape, np.float32)
    if prior:
        usable = prior.source < data.n_regulators
        belief = np.clip(prior.belief[usable], 1 - _SUREST_BELIEF, _SUREST_BELIEF)
        believed[prior.target[usable], prior.source[usable]] = float(prior_weight) * np.log(belief / (1 - belief))
    log_odds += believed
    np.fill_diagonal(log_odds, -np.inf)
    state = _Search(GaussianScore(correlation, data.n_samples, score), log_odds, min(max_parents, data.n_samples - 3))
    state.climb()
    source, target = state.arcs()
    arcs = set(zip(source.tolist(), target.tolist(), strict=True))
    compelled = equivalence_class(data.n_genes, arcs).directions(source, target)[1] == 0
    known = target >= data.n_regulators
    known |= believed[target, source] > believed[source, np.where(known, 0, target)]
    edges = Edges(source.astype(np.int32), target.astype(np.int32), -state.gains[target, source])
    if prior:
        edges.columns["in_data"] = edges.score > believed[target, source]
    return oriented(edges, compelled | known, ~(compelled | known) & (source > target))


def hill_climb(
    data: Dataset,
    top: int | None,
    *,
    score: str = "bic",
    max_parents: int = 10,
    prior: Beliefs | None = None,
    prior_weight: float | str = "auto",
) -> Edges:
    require_matrix(data.n_regulators, data.n_genes, 5)
    return search(data, to_matrix(pearson(data), data.n_regulators), None, score, max_parents, prior, prior_weight)
