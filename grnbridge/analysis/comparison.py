"""The edges and regulators that differ between two networks by more than resampling would change them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.analysis.comparison_tests import BLOCK_CELLS, Sides, edge_changes, pooled_changes
from grnbridge.analysis.comparison_units import dealing_of
from grnbridge.choices import REGULON_SIZE
from grnbridge.core.dataset import Dataset
from grnbridge.core.experiment import Experiment
from grnbridge.core.names import explain_mismatch, log, name_order
from grnbridge.core.network import Network
from grnbridge.errors import InputError, check_range
from grnbridge.measures.significance import q_values
from grnbridge.methods.groups import experiment_of
from grnbridge.runtime.rows import mid_ranks, standardise
from grnbridge.runtime.tasks import spans

_ENDS = ["source", "target"]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What differs between two networks; see `compare`.

    Parameters
    ----------
    edges : DataFrame
        source, target, change (gained if stronger in the second network, lost if weaker, or reversed), the pair's
        rank correlation in each, p_value and q_value. The surest first.
    regulators : DataFrame
        regulator, its numbers of gained, lost and reversed edges, q_value, p_value, and the strength of its ties to
        its closest genes on either side. Those with the most changed edges first, and then the surest.
    n_tested, n_untested : int
        How many edges were tested, and how many were not, because one side has no usable values of a gene.
    note : str
        What counted as independent: samples, replicates or time series.

    Examples
    --------
    >>> from grnbridge import infer, simulate
    >>> x = simulate(10, 400).expression
    >>> len(compare(infer(x[:200]), infer(x[200:])).regulators)
    0
    """

    edges: pd.DataFrame
    regulators: pd.DataFrame
    n_tested: int
    n_untested: int
    note: str = ""

    def __repr__(self) -> str:
        summary = f"{len(self.edges):,} of {self.n_tested:,} edges differ, and {len(self.regulators):,} regulators"
        return f"{summary}\n{self.note}\n{self.edges.head(10).to_string() if len(self.edges) else ''}".rstrip()


def _rank_scores(data: Dataset, genes: pd.Index) -> np.ndarray:
    """With mean 0 and variance 1, so that the mean of a product is a rank correlation given depth and covariates."""
    ranked, positions = data.given_depth().mapped(mid_ranks), data.genes.get_indexer(genes)
    scores = np.empty((len(genes), data.n_samples), np.float32)
    for part in spans(0, len(genes), max(BLOCK_CELLS // data.n_samples, 1)):
        scores[part] = standardise(ranked.block(positions[part])) * np.sqrt(data.n_samples)
    return scores


def _changed_regulators(
    edges: pd.DataFrame, sides: Sides, genes: pd.Index, n_sources: int, size: int, fdr: float
) -> pd.DataFrame:
    p = edges["p_value"]
    simes = (p * (len(genes) - 1) / p.groupby(edges["source"]).rank(method="max")).groupby(edges["source"]).min()
    strengths, pooled = pooled_changes(sides, genes.get_indexer(simes.index), size)
    # Simes' rule again, over the three ways in which a regulator can show.
    joint = (np.sort(np.column_stack([simes, pooled]), axis=1) * 3 / [1, 2, 3]).min(axis=1).clip(max=1)
    changed = edges[edges["q_value"] <= fdr]
    counts = {
        kind: changed["source"][changed["change"] == kind].value_counts() for kind in ("gained", "lost", "reversed")
    }
    table = pd.DataFrame({kind: count.reindex(simes.index, fill_value=0) for kind, count in counts.items()})
    table = table.assign(
        fewest=-table.sum(axis=1),
        q_value=q_values(joint, max(n_sources, len(joint))),
        p_value=joint,
        first_strength=strengths[:, 0],
        second_strength=strengths[:, 1],
    )
    table = table[table["q_value"] <= fdr].sort_values(["fewest", "p_value"])
    return table.drop(columns="fewest").rename_axis("regulator").reset_index()


def _experiments(networks: tuple[Network, Network], x: Any, design: pd.DataFrame | None) -> list[Experiment]:
    if x is not None:
        if not isinstance(x, tuple) and not all("group" in network.details for network in networks):
            raise InputError("These are not networks of groups, so give each its own expression data.")
        pairs = zip(networks, x if isinstance(x, tuple) else (x, x), strict=True)
        return [experiment_of(network, values, design) for network, values in pairs]
    origins = [network.origin for network in networks if network.origin is not None]
    if len(origins) < 2:
        raise InputError("A stored network has no samples to resample. Give its data as x (--expression).")
    return origins


def compare(
    first: Network,
    second: Network,
    x: Any = None,
    *,
    design: pd.DataFrame | None = None,
    replicate: str | None = None,
    size: int | None = REGULON_SIZE,
    fdr: float = 0.05,
) -> Comparison:
    """Find the edges and regulators that differ between two networks of separate samples.

    An edge of either network differs if its rank correlation changes by more than it would, were the samples dealt
    out to the two sides at random. A regulator differs if one of its edges does, or if many change a little.

    Parameters
    ----------
    first, second : Network
        From `infer` or `infer_groups`.
    x : expression data, or a tuple of two, optional
        Needed only for networks that were stored: the data of `infer_groups`, or those of each network.
    design : DataFrame, optional
        With `x`, the design that the networks were given.
    replicate : str, optional
        The design's column for each sample's donor or culture. A difference must then hold between whole replicates;
        one on both sides is a pair. Time series are kept whole without it. Otherwise each sample counts as
        independent, so that a result on cells describes these cells only.
    size : int or None
        Test this many of each regulator's best targets in each network, and pool this many (50 if None).
    fdr : float
        The false discovery rate up to which differences are listed; 1 lists every tested edge.

    Returns
    -------
    Comparison
        With the tables `edges` and `regulators`.

    Examples
    --------
    >>> from grnbridge import infer, simulate
    >>> x = simulate(10, 400).expression
    >>> changed = x[200:].assign(G3=lambda half: -half["G3"])
    >>> compare(infer(x[:200]), infer(changed)).edges["change"][0]
    'reversed'
    """
    check_range("fdr", fdr)
    networks = first, second
    if not all(isinstance(network, Network) for network in networks):
        raise InputError("compare takes two networks, from infer, infer_groups or read_network.")
    experiments = _experiments(networks, x, design)
    units, note = dealing_of(experiments, replicate, design)
    log.info(note)
    one, other = (experiment.data for experiment in experiments)
    shared = one.genes.intersection(other.genes)
    if len(shared) < 2:
        raise explain_mismatch(other.genes, one.genes, (), "second network")
    listed = pd.concat([network.regulons(size)[_ENDS] for network in networks]).drop_duplicates(ignore_index=True)
    edges = listed[listed.isin(set(shared)).all(axis=1)].reset_index(drop=True)
    if untested := len(listed) - len(edges):
        log.info(f"{untested:,} of {len(listed):,} edges have a gene without usable values on one side, and no test")
    if edges.empty:
        raise InputError("No edge joins two genes that have usable values on both sides.")
    genes = shared[name_order(shared)]
    sides = Sides(np.hstack([_rank_scores(data, genes) for data in (one, other)]), one.n_samples, units)
    correlations, p = edge_changes(sides, genes.get_indexer(edges["source"]), genes.get_indexer(edges["target"]))
    before, after = correlations.T
    weaker, stronger = np.sort(np.abs([before, after]), axis=0)
    change = np.where(np.abs(after) > np.abs(before), "gained", "lost")
    edges["change"] = np.where((before * after < 0) & (2 * weaker > stronger), "reversed", change)
    edges = edges.assign(first_correlation=before, second_correlation=after, p_value=p)
    # The same samples chose these edges from all pairs, so all pairs count as tested.
    n_sources = int(shared.isin([gene for network in networks for gene in network.regulators or network.genes]).sum())
    edges["q_value"] = q_values(edges["p_value"].to_numpy(), max(n_sources * (len(shared) - 1), len(edges)))
    regulators = _changed_regulators(edges, sides, genes, n_sources, size or REGULON_SIZE, fdr)
    differing = edges[edges["q_value"] <= fdr].sort_values(["p_value", *_ENDS], ignore_index=True)
    return Comparison(differing, regulators, len(edges), untested, note)
