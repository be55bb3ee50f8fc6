"""The PC algorithm as a network method."""

from collections.abc import Iterable
from statistics import NormalDist

import numpy as np

from grnbridge.errors import InputError, check_choice, check_count, check_range, some
from grnbridge.io.dataset import Dataset
from grnbridge.io.edge_tables import as_edge_table
from grnbridge.measures.partial import Shrinkage
from grnbridge.networks.edges import Edges, select
from grnbridge.networks.pc.evidence import Evidence
from grnbridge.networks.pc.skeleton import VARIANTS, Skeleton, prune

Pairs = Iterable[tuple[str, str]]


def _pair_keys(pairs: Pairs | None, data: Dataset, option: str) -> np.ndarray:
    if pairs is None:
        return np.zeros(0, int)
    names = as_edge_table(getattr(pairs, "edges", pairs)).edges[["source", "target"]].to_numpy()
    ends = data.genes.get_indexer(names.ravel()).reshape(-1, 2)
    if unknown := sorted(set(names[ends < 0]).difference(data.constant)):
        raise InputError(f"{option} names genes that are not in the data: {some(unknown)}.")
    ends = np.sort(ends, axis=1)
    ends = ends[(ends[:, 0] >= 0) & (ends[:, 0] != ends[:, 1])]
    return np.unique(ends[:, 0] * data.n_genes + ends[:, 1])


def candidate_count(n_candidates: int | str, data: Dataset) -> int:
    """About three times the expected number of edges, unless given."""
    if n_candidates == "auto":
        return 4 * data.n_genes
    check_count("n_candidates", n_candidates, 1)
    return int(n_candidates)


def z_threshold(alpha: float | None, threshold: float | None) -> float:
    if alpha is not None and threshold is not None:
        raise InputError("Give alpha or threshold, not both: each sets the cut-off of the same test.")
    if threshold is not None:
        check_range("threshold", threshold, 0, np.inf)
        return threshold
    level = 0.01 if alpha is None else alpha
    check_range("alpha", level, 1e-300, 1)
    return -NormalDist().inv_cdf(level / 2)


def pc(
    data: Dataset,
    top: int | None,
    *,
    alpha: float | None = None,
    threshold: float | None = None,
    max_order: int | None = None,
    variant: str = "stable",
    n_candidates: int | str | None = None,
    fixed_gaps: Pairs | None = None,
    fixed_edges: Pairs | None = None,
    test: str = "pcor",
    shrinkage: Shrinkage = 0,
    separating_sets: bool = False,
) -> Edges:
    check_choice("variant", variant, VARIANTS)
    check_count("max_order", max_order or 0)
    count = None if n_candidates is None else candidate_count(n_candidates, data)
    cut = z_threshold(alpha, threshold)
    gaps, fixed = _pair_keys(fixed_gaps, data, "fixed_gaps"), _pair_keys(fixed_edges, data, "fixed_edges")
    if len(both := np.intersect1d(gaps, fixed)):
        pair = " and ".join(data.genes[list(divmod(both[0], data.n_genes))])
        raise InputError(f"The pair {pair} is in both fixed_gaps and fixed_edges.")
    evidence = Evidence(data, test, shrinkage)
    independence = evidence.test(cut)
    floor = -np.inf if count else np.nextafter(np.sqrt(independence.limit(0) or 0), 2)
    start = select(evidence.tiles, data, count, signed=True, floor=floor)
    keys = np.sort(start.source.astype(np.int64) * data.n_genes + start.target)
    if len(gaps) or len(fixed):
        keys = np.union1d(np.setdiff1d(keys, gaps), fixed)
    skeleton = Skeleton.of(data.n_genes, np.column_stack(np.divmod(keys, data.n_genes)))
    marginal = evidence.values(skeleton.ends[:, 0], skeleton.ends[:, 1]) ** 2
    queue = np.flatnonzero(~np.isin(keys, fixed))
    if variant == "ordered":
        queue = queue[np.argsort(marginal[queue], kind="stable")]
    prune(skeleton, independence, queue, variant, 1, max_order)
    score = independence.strength(marginal, 0)
    for level in skeleton.levels:
        kept = skeleton.alive[level.edges]
        edges = level.edges[kept]
        score[edges] = np.minimum(score[edges], independence.strength(level.least[kept], level.order))
    source, target = skeleton.ends[skeleton.alive].T.copy()
    network = Edges(source, target, score[skeleton.alive])
    if separating_sets:
        names = data.genes.tolist()
        network.details["separating_sets"] = {
            (names[x], names[y]): tuple(names[k] for k in members) for x, y, members in skeleton.separating_sets()
        }
    return network
