"""Synthetic priors made from a known network (Ghanbari 2015, sections 4.2.3 and 4.3.6)."""

import numpy as np
import pandas as pd

from grnbridge.core.prior import Prior
from grnbridge.errors import InputError, check_count, check_range
from grnbridge.io.networks.reading import as_network
from grnbridge.runtime.memory import require_memory


def synthetic_prior(
    truth: object, *, share: float = 1.0, edges_only: bool = False, noise: float = 0.0, flipped: int = 0, seed: int = 0
) -> Prior:
    """Make an undirected prior from the truth: beliefs in (0.5, 1] for edges and in [0, 0.5) for other pairs.

    Such a prior gives the answer away, so compare any result with the score of the prior alone.

    Parameters
    ----------
    truth : Network, DataFrame of edges, or (source, target) tuples
        The true edges.
    share : float
        The share of pairs that get a belief; the rest stay unknown.
    edges_only : bool
        Only true edges get a belief, and `share` is a share of them.
    noise : float
        The standard deviation of noise whose size moves each belief towards the wrong end.
    flipped : int
        How many of the pairs left unknown get the opposite of their true belief.
    seed : int
        The same seed gives the same prior.

    Returns
    -------
    Prior
        With each pair listed both ways.

    Examples
    --------
    >>> import grnbridge as gb
    >>> gb.synthetic_prior([("a", "b"), ("b", "c")])
    Prior: 4 pairs supported, 2 doubted, the rest unknown
    """
    check_range("share", share)
    check_range("noise", noise, 0, np.inf)
    check_count("flipped", flipped)
    network = as_network(truth)
    genes = pd.Index(network.genes)
    require_memory(60 * len(genes) ** 2, "A synthetic prior", "Use fewer genes.")
    linked = np.zeros((len(genes),) * 2, bool)
    linked[genes.get_indexer(network.edges["source"]), genes.get_indexer(network.edges["target"])] = True
    source, target = np.triu_indices(len(genes), 1)
    is_edge = (linked | linked.T)[source, target]
    random = np.random.default_rng(seed)
    doubt = np.clip(random.uniform(0, 0.5, len(is_edge)) + noise * np.abs(random.standard_normal(len(is_edge))), 0, 1)
    belief = np.where(is_edge, 1 - doubt, doubt)
    eligible = np.flatnonzero(is_edge | (not edges_only))
    listed = random.choice(eligible, round(share * len(eligible)), replace=False)
    if flipped > len(belief) - len(listed):
        raise InputError(f"flipped is {flipped:,}, but {len(belief) - len(listed):,} pairs are unknown; lower share.")
    wrong = random.choice(np.delete(np.arange(len(belief)), listed), flipped, replace=False)
    belief[wrong] = 1 - belief[wrong]
    listed = np.sort(np.concatenate([listed, wrong]))
    first, second = genes[source[listed]], genes[target[listed]]
    both_ways = {"source": first.append(second), "target": second.append(first), "belief": np.tile(belief[listed], 2)}
    return Prior(pd.DataFrame({**both_ways, "sign": np.int8(0)}))
