"""Rank aggregation of several networks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from grnbridge.core.names import name_order
from grnbridge.core.network import Network
from grnbridge.errors import InputError, check_count
from grnbridge.io.networks.reading import as_network
from grnbridge.version import __version__


def aggregate(networks: Sequence[object], weights: Sequence[float] | None = None, *, top: int | None = None) -> Network:
    """Rank pairs by their mean rank over several networks, as the DREAM community prediction does.

    A pair that a network leaves out ties for last in it. The score is 1 for a pair that is first everywhere.
    The two directions of a pair become one undirected edge if they score the same.

    Parameters
    ----------
    networks : list of Network
        Or of DataFrames of edges, or of lists of (source, target, score) tuples.
    weights : list of float, optional
        One for each network; equal by default.
    top : int, optional
        Keep only the best edges.

    Returns
    -------
    Network

    Examples
    --------
    >>> import grnbridge as gb
    >>> first, second = [("a", "b", 0.9), ("b", "c", 0.4)], [("a", "b", 7.0), ("a", "c", 3.0)]
    >>> gb.aggregate([first, second], top=1).edges
      source target  score  directed  sign
    0      a      b    1.0      True     0
    """
    members = [as_network(network) for network in networks]
    shares = np.ones(len(members)) if weights is None else np.asarray(weights, float)
    if shares.shape != (len(members),) or not np.isfinite(shares).all() or (shares < 0).any() or not shares.any():
        raise InputError("Give one or more networks, and for each a weight that is not negative; not all may be 0.")
    if top is not None:
        check_count("top", top, 1)
    genes = pd.Index(list(dict.fromkeys(gene for member in members for gene in member.genes)))
    genes = genes[name_order(genes)]

    def ordered_pairs(arrows: pd.DataFrame) -> pd.DataFrame:
        keys = genes.get_indexer(arrows["source"]) * len(genes) + genes.get_indexer(arrows["target"])
        return arrows[["score", "sign"]].groupby(keys).first()

    tables = [ordered_pairs(member.arrows()) for member in members]
    keys = pd.Index(np.unique(np.concatenate([table.index for table in tables])))
    score, sign = pd.Series(0.0, keys), pd.Series(0.0, keys)
    for table, share in zip(tables, shares / shares.sum(), strict=True):
        table = table.reindex(keys)
        score += share * table["score"].rank(na_option="top", pct=True)
        sign += share * table["sign"].fillna(0)
    source, target = np.divmod(keys.to_numpy(), len(genes))
    directed = score.reindex(target * len(genes) + source).to_numpy() != score.to_numpy()
    columns = {
        "source": genes[source],
        "target": genes[target],
        "score": score.array,
        "sign": sign.array,
        "directed": directed,
    }
    edges = Network(pd.DataFrame(columns)[directed | (source < target)], tuple(genes)).edges.iloc[:top]
    options = {"methods": [member.method for member in members], "weights": shares.tolist(), "top": top}
    return Network(edges, tuple(genes), method="aggregate", options=options, version=__version__)
