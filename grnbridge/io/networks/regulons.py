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
    return ranked.regulons(size if ranked.edges["score"].nunique() > 1 else None, fdr)
