"""Weighted regulons from whatever a user gives as the network."""

from typing import Any

import numpy as np
import pandas as pd

from grnbridge.core.names import as_names
from grnbridge.core.network import Network, completed_edges
from grnbridge.core.prior import UNKNOWN, Prior
from grnbridge.core.regulons import signed
from grnbridge.errors import InputError
from grnbridge.io.networks.edge_table import as_edge_table
from grnbridge.io.networks.priors import make_prior
from grnbridge.io.networks.reading import CURATED

# With fewer known targets, a regulator's best edges stand in for them.
_FEWEST_LISTED = 5


def _listed_targets(edges: pd.DataFrame) -> pd.DataFrame:
    """Of a network that had a prior. The data weigh the known targets, and give the signs that the prior lacks."""
    listed = edges[(edges["prior"] > UNKNOWN) & edges["directed"]]
    listed = listed[listed.groupby("source")["target"].transform("size") >= _FEWEST_LISTED]
    known = listed.get("prior_sign", 0 * listed["sign"])
    found = listed["sign"].where(listed.get("q_value", 0 * listed["score"]) <= 0.05, 0)
    fit = listed.groupby("source")["score"].rank(pct=True)
    return signed(listed.assign(sign=known.where(known != 0, found)), (2 * listed["prior"] - 1) * (1 + fit))


def regulons_from(network: Any, size: int | None, fdr: float | None) -> pd.DataFrame:
    """Source, target and weight. Only a ranking is cut to `size`: priors, weights and curated lists are used whole."""
    if isinstance(network, Prior):
        supported = network.edges[network.edges["belief"] > UNKNOWN]
        return signed(supported, 2 * supported["belief"] - 1)
    if isinstance(network, pd.DataFrame) and {"source", "target", "weight"} <= set(network):
        ends = {end: as_names(network[end], end) for end in ("source", "target")}
        table = pd.DataFrame(ends | {"weight": pd.to_numeric(network["weight"], errors="coerce").to_numpy(float)})
        if not np.isfinite(table["weight"]).all() or table.duplicated(["source", "target"]).any():
            raise InputError("Regulons must list each pair of source and target once, with a finite weight.")
        return table
    if isinstance(network, Network):
        ranked, curated = network, network.details.get(CURATED)
    else:
        listed = as_edge_table(network, keep_scores=True)
        ranked, curated = Network(completed_edges(listed.edges)), listed.curated
    if curated and fdr is None:
        return regulons_from(make_prior(ranked, "probability"), size, fdr)
    # Where all scores tie, there are no best targets to choose.
    best = ranked.regulons(size if ranked.edges["score"].nunique() > 1 else None, fdr)
    if fdr is not None or not {"prior", "support"} <= set(ranked.edges):
        return best
    listed = _listed_targets(edges := ranked.edges)
    # Without its values or its perturbation, nothing shows which other targets a source has.
    blind = edges.reindex(columns=["source_measured", "log2_fold_change"])
    blind = blind["source_measured"].eq(False) & blind["log2_fold_change"].isna()
    others = best[~best["source"].isin([*listed["source"].unique(), *edges["source"][blind].unique()])]
    regulons = pd.concat([listed, others], ignore_index=True)
    regulons.attrs = best.attrs
    return regulons
