"""PriorPC (Ghanbari 2015, chapter 4): keep the most credible pairs, and test the least credible first."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges, ranked
from grnbridge.core.prior import UNKNOWN, Beliefs
from grnbridge.measures.partial import Shrinkage
from grnbridge.methods.clr import background, excess_scores, reciprocal
from grnbridge.methods.method import PriorOption, PriorWeight
from grnbridge.methods.pc.evidence import N_CANDIDATES, THRESHOLD, Alpha, Evidence, MaxOrder, TestOption, check_cut_off
from grnbridge.methods.pc.method import PC, THESIS, candidate_count
from grnbridge.methods.pc.skeleton import Skeleton, prune
from grnbridge.methods.selection import select

_TIERS = 3


def candidates(data: Dataset, evidence: Evidence, prior: Beliefs | None, weight: float, count: int) -> Edges:
    """The `count` pairs of highest confidence, best first, each with its data score."""
    mean, _ = background(evidence.tiles, data.n_regulators, signed=True)
    scaling = np.array([mean, reciprocal(1 - mean)])
    listed = (prior or Beliefs(*np.zeros((4, 0), int))).undirected(data.n_genes)
    # Even at weight 1 the data must decide among the many equal beliefs.
    weight = min(weight, 1 - 1e-9)

    def confidence_above_unknown(tile: np.ndarray, rows: slice, columns: slice) -> np.ndarray:
        excess_scores(tile, scaling[:, rows].copy(), scaling[:, columns].copy(), True, True)
        tile *= 1 - weight
        within = slice(*np.searchsorted(listed.source, [rows.start, rows.stop]))
        source, target, belief, _ = (column[within] for column in listed)
        inside = (target >= columns.start) & (target < columns.stop)
        tile[source[inside] - rows.start, target[inside] - columns.start] += weight * (belief[inside] - UNKNOWN)
        return tile

    edges = ranked(select(evidence.tiles, data, count, rescore=confidence_above_unknown), data)
    strength = np.abs(evidence.values(edges.source, edges.target))
    sides = [np.maximum(strength - mean[end], 0) * scaling[1, end] for end in (edges.source, edges.target)]
    edges.columns["data_score"] = sides[0] * sides[1]
    edges.score = edges.score + weight * UNKNOWN
    return edges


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
    edges = candidates(data, evidence, prior, float(prior_weight) if prior else 0.0, count)
    by_ends = np.lexsort((edges.target, edges.source))
    skeleton = Skeleton.of(data.n_genes, np.column_stack([edges.source, edges.target])[by_ends])
    place = np.argsort(by_ends)
    independence = evidence.test(alpha, threshold)
    # Discarding the least correlated pairs stands in for order 0, but not for a test of the user's own.
    first_order = 0 if callable(test) else 1
    for tier in np.array_split(place[::-1], _TIERS):
        prune(skeleton, independence, tier, "ordered", first_order, max_order)
    return edges.take(skeleton.alive[place])


PRIORPC = replace(
    PC,
    fit=priorpc,
    help="PC on the most credible pairs, which tests the least credible first.",
    preset=THESIS,
    bootstraps=20,
)
