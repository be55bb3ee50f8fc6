"""Greedy search for the Bayesian network of highest score, by adding, deleting and reversing edges."""

from functools import partial
from typing import Annotated, NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges, oriented
from grnbridge.core.graphs import equivalence_class
from grnbridge.core.options import About
from grnbridge.core.prior import Beliefs
from grnbridge.measures.correlation import pearson
from grnbridge.measures.tiles import by_gene, require_matrix, to_matrix
from grnbridge.methods import descent
from grnbridge.methods.gaussian_scores import GaussianScore, ScoreName, change_gains, gaussian_score
from grnbridge.methods.method import Method, PriorOption, PriorWeight
from grnbridge.runtime.jit import inlined, kernel
from grnbridge.runtime.tasks import check_stop, run_all, spans

# Gains are compared on this grid: both directions of a first edge gain the same, and names decide.
_RESOLUTION = 1e-7
_SUREST_BELIEF = 0.99
Score = Annotated[ScoreName, About("The network score to climb; loglik has no penalty, and fills every gene up.")]
MaxParents = Annotated[int, About("The most regulators that one gene may have.", low=1)]


class _Search(NamedTuple):
    """Each array has one row per child."""

    score: GaussianScore
    log_odds: np.ndarray
    parents: np.ndarray
    n_parents: np.ndarray
    gains: np.ndarray
    """For adding or deleting each regulator as a parent."""
    best_parent: np.ndarray
    best_gain: np.ndarray
    """Its edge may since have come to close a cycle, which is checked when its turn comes."""
    reversal_gains: np.ndarray
    """For turning round the edge from each of `parents`."""
    below: np.ndarray


@inlined
def _first_best(gains: np.ndarray) -> int:
    highest, first = -np.inf, 0
    for gain in gains:
        highest = max(highest, gain)
    while gains[first] < highest - _RESOLUTION / 2:
        first += 1
    return first


@kernel
def _choose(state: _Search, child: int) -> None:
    gains, below = state.gains[child].copy(), state.below
    for parent in range(len(gains)):
        gains[parent] = -np.inf if descent.leads_to(below, child, parent) else gains[parent]
    state.best_parent[child] = best = _first_best(gains)
    state.best_gain[child] = gains[best]


@kernel
def _rescore(state: _Search, first: int, last: int) -> None:
    for child in range(first, last):
        gains, log_odds = state.gains[child], state.log_odds[child]
        parents = state.parents[child, : state.n_parents[child]]
        change_gains(state.score, child, parents, gains)
        removals, full = gains[parents], len(parents) == state.parents.shape[1]
        for parent in range(len(gains)):
            gains[parent] = -np.inf if full else gains[parent] + log_odds[parent]
        for slot, parent in enumerate(parents):
            gains[parent] = removals[slot] - log_odds[parent]
        _choose(state, child)


@kernel
def _toggle(state: _Search, parent: int, child: int) -> None:
    parents, n_parents, gains, below = state.parents, state.n_parents, state.gains, state.below
    slot, last = 0, n_parents[child] - 1
    while slot <= last and parents[child, slot] != parent:
        slot += 1
    if slot > last:
        parents[child, slot], n_parents[child] = parent, slot + 1
        descent.add_edge(below, parent, child)
    else:
        parents[child, slot], n_parents[child] = parents[child, last], last
        freed = descent.rebuilt(parents, n_parents, len(below))
        for gene in range(len(below) if child < len(below) else 0):
            changed = False
            for word in range(below.shape[1]):
                changed |= below[gene, word] != freed[gene, word]
                below[gene, word] = freed[gene, word]
            if changed:
                _choose(state, gene)
    _rescore(state, child, child + 1)
    reversal_gains = state.reversal_gains
    for gene in range(len(below) if child < len(below) else 0):
        for slot in range(n_parents[gene]):
            if gene == child or parents[gene, slot] == child:
                reversal_gains[gene, slot] = gains[gene, parents[gene, slot]] + gains[parents[gene, slot], gene]


@inlined
def _best_reversal(state: _Search, least: float) -> tuple[int, int]:
    """The parent and child of the edge whose reversal gains most, if that beats `least`; else -1s."""
    parents, n_parents, reversal_gains, below = state.parents, state.n_parents, state.reversal_gains, state.below
    best, bar = (-1, -1), least + _RESOLUTION
    for child in range(len(below)):
        for slot in range(n_parents[child]):
            if reversal_gains[child, slot] > bar:
                parent, paths = parents[child, slot], 0
                for other in range(n_parents[child]):
                    paths += descent.leads_to(below, parent, parents[child, other])
                if paths == 1:
                    best, bar = (parent, child), reversal_gains[child, slot] + _RESOLUTION / 2
    return best


@kernel
def _take_steps(state: _Search, count: int) -> bool:
    """Returns whether there may be more to take."""
    for _ in range(count):
        child = _first_best(state.best_gain)
        while state.best_gain[child] > _RESOLUTION and descent.leads_to(state.below, child, state.best_parent[child]):
            _choose(state, child)
            child = _first_best(state.best_gain)
        source, target = _best_reversal(state, max(state.best_gain[child], 0.0))
        if source >= 0:
            _toggle(state, source, target)
            _toggle(state, target, source)
        elif state.best_gain[child] > _RESOLUTION:
            _toggle(state, state.best_parent[child], child)
        else:
            return False
    return True


def climb(score: GaussianScore, log_odds: np.ndarray, max_parents: int) -> Edges:
    """The DAG's edges, each scoring what the network would lose without it.

    `log_odds` is children x regulators, and -inf where an edge is not allowed.
    """
    n_genes, n_regulators = log_odds.shape
    parents, (n_parents, best_parent) = np.zeros((n_genes, max_parents), np.int64), np.zeros((2, n_genes), np.int64)
    gains, best_gain, reversal_gains = np.empty(log_odds.shape), np.empty(n_genes), np.empty(parents.shape)
    below = descent.without_edges(n_regulators)
    state = _Search(score, log_odds, parents, n_parents, gains, best_parent, best_gain, reversal_gains, below)
    blocks = spans(0, n_genes, 2**18 // n_regulators)
    run_all((partial(_rescore, state, genes.start, genes.stop) for genes in blocks), quick=len(blocks) == 1)
    while _take_steps(state, 1 + 2**20 // n_genes):
        check_stop()
    target, slot = np.nonzero(np.arange(max_parents) < n_parents[:, None])
    source = parents[target, slot]
    return Edges(source.astype(np.int32), target.astype(np.int32), -gains[target, source])


def correlations_by_gene(data: Dataset) -> np.ndarray:
    """Genes x regulators."""
    require_matrix(data.n_regulators, data.n_genes, 5)
    return by_gene(to_matrix(pearson(data), data.n_regulators))


def prior_log_odds(data: Dataset, prior: Beliefs | None, prior_weight: float | str) -> np.ndarray:
    """Genes x regulators."""
    believed = np.zeros((data.n_genes, data.n_regulators), np.float32)
    if prior:
        usable = prior.source < data.n_regulators
        belief = np.clip(prior.belief[usable], 1 - _SUREST_BELIEF, _SUREST_BELIEF)
        believed[prior.target[usable], prior.source[usable]] = float(prior_weight) * np.log(belief / (1 - belief))
    return believed


def search(
    data: Dataset,
    correlation: np.ndarray,
    allowed: np.ndarray | None,
    score: str,
    max_parents: int,
    prior: Beliefs | None,
    prior_weight: float | str,
) -> Edges:
    log_odds = np.zeros(correlation.shape) if allowed is None else np.where(allowed, 0, -np.inf)
    believed = prior_log_odds(data, prior, prior_weight)
    log_odds += believed
    np.fill_diagonal(log_odds, -np.inf)
    most = min(max_parents, data.n_effective - 3, data.n_regulators)
    edges = climb(gaussian_score(correlation, data.n_effective, score), log_odds, most)
    source, target = edges.source, edges.target
    compelled = equivalence_class(data.n_genes, source, target).directions(source, target)[1] == 0
    known = target >= data.n_regulators
    known |= believed[target, source] > believed[source, np.where(known, 0, target)]
    if prior:
        edges.columns["in_data"] = edges.score > believed[target, source]
    return oriented(edges, compelled | known, ~(compelled | known) & (source > target))


def hill_climb(
    data: Dataset,
    top: int | None,
    *,
    score: Score = "bic",
    max_parents: MaxParents = 10,
    prior: PriorOption = None,
    prior_weight: PriorWeight = "auto",
) -> Edges:
    return search(data, correlations_by_gene(data), None, score, max_parents, prior, prior_weight)


HILL_CLIMB = Method(
    hill_climb, "Greedy search for the Bayesian network of highest score.", selects=True, full_prior_weight=1.0
)
