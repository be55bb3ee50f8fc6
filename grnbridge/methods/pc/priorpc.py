"""PriorPC (Ghanbari 2015, chapter 4): keep the most credible pairs, and test the least credible first."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
import pandas as pd

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges, ranked
from grnbridge.core.prior import UNKNOWN, Beliefs
from grnbridge.measures.partial import Shrinkage
from grnbridge.methods.clr import background, excess_scores, reciprocal
from grnbridge.methods.method import PriorOption, PriorWeight
from grnbridge.methods.pc.evidence import N_CANDIDATES, THRESHOLD, Alpha, Evidence, MaxOrder, TestOption, check_cut_off
from grnbridge.methods.pc.method import PC, THESIS, candidate_count
from grnbridge.methods.pc.skeleton import Skeleton, prune
from grnbridge.methods.pc.standing import among_pairs, among_targets
from grnbridge.methods.selection import select

_TIERS = 3
# Three positive z-scores reach this length by chance about once in a hundred.
_STANDS_OUT = 3.0
# Among few genes nothing can stand out, so a statistic this large in every test counts as well.
_BEYOND_DOUBT = 5.0


def candidates(evidence: Evidence, mean: np.ndarray, listed: Beliefs, weight: float, count: int) -> Edges:
    """The `count` pairs of highest confidence, best first."""
    scaling = np.array([mean, reciprocal(1 - mean)])

    def confidence_above_unknown(tile: np.ndarray, rows: slice, columns: slice) -> np.ndarray:
        excess_scores(tile, scaling[:, rows].copy(), scaling[:, columns].copy(), True, True)
        tile *= 1 - weight
        within = slice(*np.searchsorted(listed.source, [rows.start, rows.stop]))
        source, target, belief, _ = (column[within] for column in listed)
        inside = (target >= columns.start) & (target < columns.stop)
        tile[source[inside] - rows.start, target[inside] - columns.start] += weight * (belief[inside] - UNKNOWN)
        return tile

    edges = ranked(select(evidence.tiles, evidence.data, count, rescore=confidence_above_unknown), evidence.data)
    edges.score = edges.score + weight * UNKNOWN
    return edges


def _beliefs_in(edges: Edges, listed: Beliefs, n_genes: int) -> np.ndarray:
    keys = pd.Index(listed.source * n_genes + listed.target)
    return np.append(listed.belief, UNKNOWN)[keys.get_indexer(edges.source.astype(np.int64) * n_genes + edges.target)]


def priorpc(
    data: Dataset,
    top: int | None,
    *,
    prior: PriorOption = None,
    prior_weight: PriorWeight = "auto",
    n_candidates: Annotated[int | Literal["auto"], N_CANDIDATES] = "auto",
    alpha: Alpha = None,
    threshold: Annotated[float | None, THRESHOLD] = None,
    max_order: MaxOrder = None,
    test: TestOption = "pcor",
    shrinkage: Shrinkage = 0,
) -> Edges:
    check_cut_off(test, alpha, threshold)
    count = candidate_count(n_candidates, data)
    evidence = Evidence(data, test, shrinkage)
    usual = background(evidence.tiles, data.n_regulators, signed=True)
    listed = (prior or Beliefs(*np.zeros((4, 0), int))).undirected(data.n_genes)
    # Even at weight 1 the data must decide among the many equal beliefs.
    weight = min(float(prior_weight), 1 - 1e-9) if prior else 0.0
    edges = candidates(evidence, usual.mean, listed, weight, count)
    by_ends = np.lexsort((edges.target, edges.source))
    skeleton = Skeleton.of(data.n_genes, np.column_stack([edges.source, edges.target])[by_ends], data.n_regulators)
    place = np.argsort(by_ends)
    independence = evidence.test(alpha, threshold)
    # Discarding the least correlated pairs stands in for order 0, but not for a test of the user's own.
    first_order = 0 if callable(test) else 1
    for tier in np.array_split(place[::-1], _TIERS):
        prune(skeleton, independence, tier, "ordered", first_order, max_order)
    strength, alive = np.abs(evidence.values(edges.source, edges.target)), skeleton.alive[place]
    weakest = skeleton.weakest(independence, None if callable(test) else strength[by_ends] ** 2)[place]
    edges, strength, weakest = edges.take(alive), strength[alive], weakest[alive]
    paired = among_pairs(edges, strength, usual)
    grouped = among_targets(edges, data, prior) if prior and weight else 0.0
    fit = strength * paired + grouped
    edges.columns["data_score"] = (1 - weight) * fit / (fit.max(initial=0) or 1)
    edges.columns["prior_score"] = weight * _beliefs_in(edges, listed, data.n_genes)
    if prior:
        edges.columns["in_data"] = (np.hypot(paired, grouped) > _STANDS_OUT) | (weakest > _BEYOND_DOUBT)
    # Without a regulator list, one pass keeps the thesis's confidence.
    if data.n_regulators < data.n_genes:
        edges.score = edges.columns["data_score"] + edges.columns["prior_score"]
    return edges


PRIORPC = replace(
    PC,
    fit=priorpc,
    help="PC on the most credible pairs, which tests the least credible first.",
    preset=THESIS,
    bootstraps=20,
)
