"""The PC algorithm as a network method."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges, oriented
from grnbridge.core.graphs import CONFLICT, Pdag
from grnbridge.core.options import About
from grnbridge.errors import InputError, some
from grnbridge.io.networks.edge_table import as_edge_table
from grnbridge.measures.partial import Shrinkage
from grnbridge.methods.bagging import pool
from grnbridge.methods.method import Method
from grnbridge.methods.pc.evidence import (
    N_CANDIDATES,
    THRESHOLD,
    Alpha,
    Evidence,
    MaxOrder,
    TestOption,
    alpha_displaces_threshold,
    check_cut_off,
    resampling,
)
from grnbridge.methods.pc.independence import IndependenceTest
from grnbridge.methods.pc.kernel import build_graph
from grnbridge.methods.pc.orientation import by_separating_sets, by_vote
from grnbridge.methods.pc.skeleton import Skeleton, Variant, prune
from grnbridge.methods.selection import pair_count, require_edges, select

Pairs = tuple[tuple[str, str], ...]


def _as_pairs(given: object) -> Pairs:
    edges = as_edge_table(getattr(given, "edges", given), column="none").edges
    return tuple(zip(edges["source"], edges["target"], strict=True))


_GAPS = About("Pairs that get no edge.", takes="pairs of gene names", convert=_as_pairs)
_VARIANT = About("stable.fast finds stable's edges with fewer tests; original goes by name, and ordered weakest first.")
_ORIENTATION = About("How colliders are decided; the first two do not depend on the order of the genes.")


def _pair_keys(pairs: Pairs | None, data: Dataset, option: str) -> np.ndarray:
    names = np.array(pairs or (), object).reshape(-1, 2)
    ends = data.genes.get_indexer(names.ravel()).reshape(-1, 2)
    if unknown := sorted(set(names[ends < 0]).difference(data.constant)):
        raise InputError(f"{option} names genes that are not in the data: {some(unknown)}.")
    ends = np.sort(ends, axis=1)
    ends = ends[(ends[:, 0] >= 0) & (ends[:, 0] != ends[:, 1])]
    return np.unique(ends[:, 0] * data.n_genes + ends[:, 1])


def candidate_count(n_candidates: int | str, data: Dataset) -> int:
    """About three times the expected number of edges, unless given."""
    return 4 * data.n_genes if n_candidates == "auto" else int(n_candidates)


def _starting_pairs(evidence: Evidence, test: IndependenceTest, count: int | None) -> np.ndarray:
    """The pairs that pass order 0, or the `count` most correlated, as sorted keys."""
    data = evidence.data
    require_edges(pair_count(data) if evidence.function else 0, count)
    floor = -np.inf if count or evidence.function else np.nextafter(np.sqrt(test.limit(0) or 0), 2)
    start = select(evidence.tiles, data, count, signed=True, floor=floor)
    return np.sort(start.source.astype(np.int64) * data.n_genes + start.target)


def _orient(
    edges: Edges,
    skeleton: Skeleton,
    test: IndependenceTest,
    data: Dataset,
    rule: str,
    gaps: np.ndarray,
    max_order: int | None,
) -> Edges:
    # The regulator list has already directed all other edges.
    open_ = edges.target < data.n_regulators
    source, target = edges.source[open_], edges.target[open_]
    pdag = Pdag(data.n_regulators, source, target, mark_conflicts=True)
    if rule == "separating_set":
        pdag.orient(by_separating_sets(pdag, skeleton, gaps))
    else:
        graph = build_graph(np.column_stack([source, target]), data.n_genes, data.n_regulators)
        pdag.orient(by_vote(pdag, graph, test, rule == "majority", max_order))
    forward, back = np.ones(len(edges), np.int8), np.zeros(len(edges), np.int8)
    forward[open_], back[open_] = pdag.directions(source, target)
    edges.columns["conflict"] = forward == CONFLICT
    return oriented(edges, forward != back, forward == 0)


def pc(
    data: Dataset,
    top: int | None,
    *,
    alpha: Alpha = None,
    threshold: Annotated[float | Sequence[float] | None, THRESHOLD] = None,
    max_order: MaxOrder = None,
    variant: Annotated[Variant, _VARIANT] = "stable",
    orientation: Annotated[Literal["majority", "conservative", "separating_set"] | None, _ORIENTATION] = "majority",
    n_candidates: Annotated[int | Literal["auto"] | None, N_CANDIDATES] = None,
    fixed_gaps: Annotated[Pairs | None, _GAPS] = None,
    fixed_edges: Annotated[Pairs | None, replace(_GAPS, help="Pairs that keep their edge untested.")] = None,
    test: TestOption = "pcor",
    shrinkage: Shrinkage = 0,
    separating_sets: Annotated[
        bool, About("Keep the sets of order 1 and up in the network's separating_sets.")
    ] = False,
) -> Edges:
    check_cut_off(test, alpha, threshold)
    cuts = np.asarray(threshold)
    if separating_sets and cuts.ndim:
        raise InputError("Separating sets belong to one threshold, not to a list.")
    count = None if n_candidates is None else candidate_count(n_candidates, data)
    gaps, fixed = _pair_keys(fixed_gaps, data, "fixed_gaps"), _pair_keys(fixed_edges, data, "fixed_edges")
    if len(gaps) and len(both := np.intersect1d(gaps, fixed)):
        pair = " and ".join(data.genes[list(divmod(both[0], data.n_genes))])
        raise InputError(f"The pair {pair} is in both fixed_gaps and fixed_edges.")
    evidence = Evidence(data, test, shrinkage)

    def fit(cut: float | None) -> Edges:
        independence = evidence.test(alpha, cut)
        keys = _starting_pairs(evidence, independence, count)
        queue = np.arange(len(keys))
        if len(gaps) or len(fixed):
            keys = np.union1d(np.setdiff1d(keys, gaps), fixed)
            queue = np.flatnonzero(~np.isin(keys, fixed))
        skeleton = Skeleton.of(data.n_genes, np.column_stack(np.divmod(keys, data.n_genes)), data.n_regulators)
        marginal = evidence.values(skeleton.ends[:, 0], skeleton.ends[:, 1]) ** 2
        if variant == "ordered":
            queue = queue[np.argsort(marginal[queue], kind="stable")]
        prune(skeleton, independence, queue, variant, 0 if callable(test) else 1, max_order)
        score = skeleton.weakest(independence, None if callable(test) else marginal)
        source, target = skeleton.ends.T
        edges = Edges(source, target, score).take(skeleton.alive)
        if test == "pcor" and not shrinkage:
            edges.columns["sign"] = np.sign(evidence.values(edges.source, edges.target)).astype(np.int8)
        edges.details["n_tests"] = [level.n_tests for level in skeleton.levels]
        if not callable(test):
            # Order 0 was one pass over the matrix. Counted as pcalg does, a pair that passes is tested from both ends.
            passed = 0 if variant in ("stable.fast", "ordered") else int((target[queue] < data.n_regulators).sum())
            edges.details["n_tests"].insert(0, 0 if count else pair_count(data) - len(gaps) - len(fixed) + passed)
        if separating_sets:
            names = data.genes.tolist()
            edges.details["separating_sets"] = {
                (names[x], names[y]): tuple(names[k] for k in given) for x, y, given in skeleton.separating_sets(1)
            }
        return _orient(edges, skeleton, independence, data, orientation, gaps, max_order) if orientation else edges

    return pool(map(fit, cuts.tolist()), len(cuts), data.n_genes, True, False) if cuts.ndim else fit(cuts.item())


THESIS = {"threshold": 0.1, "max_order": 5}
_SKELETON = {**THESIS, "orientation": None}
_LITE = {**_SKELETON, "n_candidates": "auto"}
_ENSEMBLE = (0.1, 0.2, 0.3, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0)

PC = Method(
    pc,
    "The PC algorithm. An edge scores the weakest test that it passed.",
    displaced=alpha_displaces_threshold,
    resampling=resampling,
    selects=True,
)
OPC = replace(PC, help="PC that tests the weakest edges first.", preset={**_SKELETON, "variant": "ordered"})
PC_LITE = replace(PC, help="PC on the most correlated pairs.", preset={**_LITE, "variant": "original"})
OPC_LITE = replace(PC, help="Ordered PC on the most correlated pairs.", preset={**_LITE, "variant": "ordered"})
PC_MPDC = replace(
    PC,
    help="PC on mpdc. An edge scores the share of thresholds that keep it.",
    preset={"test": "mpdc", "threshold": _ENSEMBLE, "max_order": 3, "orientation": None},
)
