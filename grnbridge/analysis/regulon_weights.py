"""Regulons as a matrix over the genes of some data."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from grnbridge.core.experiment import Experiment, has_signature
from grnbridge.core.names import GeneLookup, explain_mismatch, log, name_order
from grnbridge.core.network import Network
from grnbridge.errors import InputError, check_count

LEARNED_HERE = "The regulons were learned from these samples and follow their differences, so there are no p-values."


class Weights(NamedTuple):
    regulators: pd.Index
    matrix: sparse.csr_array
    """Regulators x genes."""
    as_listed: pd.Index
    """The regulators under the names that the regulons gave them."""

    def table(self, genes: pd.Index) -> pd.DataFrame:
        listed = self.matrix.tocoo()
        return pd.DataFrame({"source": self.regulators[listed.row], "target": genes[listed.col], "weight": listed.data})


def weights_of(regulons: pd.DataFrame, names: GeneLookup, genes: pd.Index, min_size: int, samples: pd.Index) -> Weights:
    """Over `genes`, which are some of those that `names` knows. Regulators get the data's names where they have one."""
    check_count("min_size", min_size, 1)
    ends = names.match(np.concatenate([regulons["source"], regulons["target"]]), "regulons")
    sources, target = ends[: len(regulons)], genes.get_indexer(ends[len(regulons) :])
    if len(target) and (target < 0).all():
        raise explain_mismatch(pd.Index(regulons["target"].unique()), genes, samples, "network")
    source, distinct = sources.factorize()
    # Two names of one gene may both be listed.
    first = ~pd.Index(source * (len(genes) + 1) + target).duplicated()
    usable = (target >= 0) & (regulons["weight"] != 0).to_numpy() & first
    kept = np.flatnonzero(np.bincount(source[usable], minlength=len(distinct)) >= min_size)
    if not len(kept):
        raise InputError(f"No regulator has {min_size} targets among the usable genes. Lower min_size (--min-size).")
    log.info(f"{len(kept):,} of {len(distinct):,} regulators have {min_size} or more measured targets")
    kept = kept[name_order(distinct[kept])]
    cells = regulons["weight"].to_numpy(float)[usable], (source[usable], target[usable])
    as_listed = pd.Index(regulons["source"].to_numpy()[~sources.duplicated()][kept])
    return Weights(distinct[kept], sparse.csr_array(cells, (len(distinct), len(genes)))[kept], as_listed)


def learned_from(network: Any, experiment: Experiment) -> bool:
    """By the summary of the values that a network, and a table of its regulons, carry."""
    signature = (network.details if isinstance(network, Network) else getattr(network, "attrs", {})).get("signature")
    return signature is not None and has_signature(experiment, signature)
