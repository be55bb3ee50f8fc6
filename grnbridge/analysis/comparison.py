"""The edges and regulators that differ between two networks by more than resampling would change them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from grnbridge.choices import REGULON_SIZE
from grnbridge.core.dataset import Dataset
from grnbridge.core.experiment import Experiment
from grnbridge.core.names import explain_mismatch, log
from grnbridge.core.network import Network
from grnbridge.errors import InputError, check_range
from grnbridge.measures.significance import q_values, two_sided
from grnbridge.methods.groups import experiment_of
from grnbridge.runtime.rows import mid_ranks, standardise
from grnbridge.runtime.tasks import spans

_ENDS = ["source", "target"]
_BLOCK_CELLS = 2**20
# Up to this many standard errors the normal curve serves; beyond, a few samples can account for the difference.
_NORMAL_LIMIT = 2.5


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What differs between two networks; see `compare`.

    Parameters
    ----------
    edges : DataFrame
        source, target, change (gained if stronger in the second network, lost if weaker, or reversed), the pair's
        rank correlation in each, p_value and q_value. The surest first.
    regulators : DataFrame
        regulator, its numbers of gained, lost and reversed edges, and q_value. The most changed first.
    n_tested, n_untested : int
        How many edges were tested, and how many were not, because one side has no usable values of a gene.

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

    def __repr__(self) -> str:
        summary = f"{len(self.edges):,} of {self.n_tested:,} edges differ, and {len(self.regulators):,} regulators"
        return f"{summary}\n{self.edges.head(10).to_string() if len(self.edges) else ''}".rstrip()


def _rank_scores(data: Dataset, genes: pd.Index) -> np.ndarray:
    """With mean 0 and variance 1, so that the mean of a product is a rank correlation given depth and covariates."""
    ranked, positions = data.given_depth().mapped(mid_ranks), data.genes.get_indexer(genes)
    scores = np.empty((len(genes), data.n_samples), np.float32)
    for part in spans(0, len(genes), max(_BLOCK_CELLS // data.n_samples, 1)):
        scores[part] = standardise(ranked.block(positions[part])) * np.sqrt(data.n_samples)
    return scores


def _saddlepoint_z(parts: np.ndarray, observed: np.ndarray, share: float) -> np.ndarray:
    """How unusual a sum of `observed` is, if each of a row's centred parts is drawn with the chance `share`."""
    tilt = (observed / (share * (1 - share) * np.square(parts).sum(axis=1)))[:, None]
    for _ in range(6):
        drawn = expit(logit(share) + tilt * parts)
        slope = np.maximum((drawn * (1 - drawn) * parts**2).sum(axis=1), 1e-12)
        tilt *= np.clip(1 + (observed - (drawn * parts).sum(axis=1)) / slope / tilt[:, 0], 0.5, 2)[:, None]
    # Any tilt gives a bound on the tail, so a search that stops short errs on the safe side.
    cumulant = np.logaddexp(np.log1p(-share), np.log(share) + tilt * parts).sum(axis=1)
    return np.sqrt(2 * np.maximum(tilt[:, 0] * observed - cumulant, 0))


def _differences(x: np.ndarray, y: np.ndarray, n_first: int) -> np.ndarray:
    """Each pair's correlation on either side, and the z of their difference over all ways to deal out the samples."""
    parts, share = x * y, n_first / x.shape[1]
    first, second = (side.mean(axis=1, dtype=float) for side in np.split(parts, [n_first], axis=1))
    # Each sample's influence on the pooled correlation.
    parts -= (parts.mean(axis=1, keepdims=True) / 2) * (x * x + y * y)
    observed = (first - second) * n_first * (1 - share)
    z = np.abs(observed) / np.sqrt(share * (1 - share) * np.einsum("ij,ij->i", parts, parts) + 1e-6)
    far = z > _NORMAL_LIMIT
    z[far] = np.minimum(z[far], _saddlepoint_z(parts[far].astype(float), observed[far], share))
    return np.column_stack([first, second, z])


def _changed_regulators(edges: pd.DataFrame, n_sources: int, n_genes: int, fdr: float) -> pd.DataFrame:
    p = edges["p_value"]
    simes = (p * n_genes / p.groupby(edges["source"]).rank(method="max")).groupby(edges["source"]).min()
    changed = edges[edges["q_value"] <= fdr]
    counts = {
        kind: changed["source"][changed["change"] == kind].value_counts() for kind in ("gained", "lost", "reversed")
    }
    table = pd.DataFrame({kind: count.reindex(simes.index, fill_value=0) for kind, count in counts.items()})
    table = table.assign(q_value=q_values(simes.to_numpy(), n_sources), fewest=-table.sum(axis=1))
    table = table[(table["q_value"] <= fdr) & (table["fewest"] < 0)].sort_values(["fewest", "q_value"])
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
    size: int | None = REGULON_SIZE,
    fdr: float = 0.05,
) -> Comparison:
    """Find the edges and regulators that differ between two networks of separate samples.

    An edge of either network differs if its rank correlation changes by more than it would, were the samples dealt
    out to the two sides at random.

    Parameters
    ----------
    first, second : Network
        From `infer` or `infer_groups`.
    x : expression data, or a tuple of two, optional
        Needed only for networks that were stored: the data of `infer_groups`, or those of each network.
    design : DataFrame, optional
        With `x`, the design that the networks were given.
    size : int or None
        Test this many of each regulator's best targets in each network.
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
    one, other = (experiment.data for experiment in _experiments(networks, x, design))
    shared = one.genes.intersection(other.genes)
    if len(shared) < 2:
        raise explain_mismatch(other.genes, one.genes, (), "second network")
    listed = pd.concat([network.regulons(size)[_ENDS] for network in networks]).drop_duplicates(ignore_index=True)
    edges = listed[listed.isin(set(shared)).all(axis=1)].reset_index(drop=True)
    if untested := len(listed) - len(edges):
        log.info(f"{untested:,} of {len(listed):,} edges have a gene without usable values on one side, and no test")
    if edges.empty:
        raise InputError("No edge joins two genes that have usable values on both sides.")
    codes, genes = pd.factorize(pd.concat([edges["source"], edges["target"]]))
    scores, (source, target) = np.hstack([_rank_scores(data, genes) for data in (one, other)]), codes.reshape(2, -1)
    blocks = spans(0, len(edges), max(_BLOCK_CELLS // scores.shape[1], 1))
    before, after, z = np.vstack([_differences(scores[source[k]], scores[target[k]], one.n_samples) for k in blocks]).T
    weaker, stronger = np.sort(np.abs([before, after]), axis=0)
    change = np.where(np.abs(after) > np.abs(before), "gained", "lost")
    edges["change"] = np.where((before * after < 0) & (2 * weaker > stronger), "reversed", change)
    edges = edges.assign(first_correlation=before, second_correlation=after, p_value=two_sided(z))
    # The same samples chose these edges from all pairs, so all pairs count as tested.
    n_sources = int(shared.isin([gene for network in networks for gene in network.regulators or network.genes]).sum())
    edges["q_value"] = q_values(edges["p_value"].to_numpy(), max(n_sources * (len(shared) - 1), len(edges)))
    regulators = _changed_regulators(edges, n_sources, len(shared) - 1, fdr)
    differing = edges[edges["q_value"] <= fdr].sort_values(["p_value", *_ENDS], ignore_index=True)
    return Comparison(differing, regulators, len(edges), untested)
