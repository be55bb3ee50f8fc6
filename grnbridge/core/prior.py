"""Prior knowledge as a belief in each pair: 1 present, 0 absent, and 0.5 or unlisted unknown."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from grnbridge.core.dataset import Dataset
from grnbridge.core.names import GeneLookup, changed_names, explain_mismatch, log, with_ends_renamed
from grnbridge.errors import InputError

UNKNOWN = 0.5


@dataclass(frozen=True, eq=False)
class Prior:
    """Beliefs about edges; build one with `read_prior` or `make_prior`.

    Parameters
    ----------
    edges : DataFrame
        With the columns source, target, belief and sign. Pairs that it does not list are unknown.
    file : str, optional
        The file that it came from.

    Examples
    --------
    >>> import grnbridge as gb
    >>> gb.make_prior([("a", "b", 0.9), ("a", "c", 0.1)], "probability")
    Prior: 1 pairs supported, 1 doubted, the rest unknown
    """

    edges: pd.DataFrame
    file: str | None = None

    @cached_property
    def genes(self) -> pd.Index:
        """The genes in the listed pairs."""
        return pd.Index(pd.unique(pd.concat([self.edges["source"], self.edges["target"]])))

    def _repr_html_(self) -> str:
        return f"<p><b>{self}</b></p>{self.edges.head(10).to_html(border=0)}"

    def __repr__(self) -> str:
        supported = int((self.edges["belief"] > UNKNOWN).sum())
        return f"Prior: {supported:,} pairs supported, {len(self.edges) - supported:,} doubted, the rest unknown"


class Beliefs(NamedTuple):
    """A prior matched to a data set: gene positions in place of names."""

    source: np.ndarray
    target: np.ndarray
    belief: np.ndarray
    sign: np.ndarray

    def take(self, chosen: np.ndarray) -> "Beliefs":
        return Beliefs(*(column[chosen] for column in self))

    def undirected(self, n_genes: int) -> "Beliefs":
        """One belief per pair, the stronger of its two directions, sorted by source < target."""
        key = np.minimum(self.source, self.target) * n_genes + np.maximum(self.source, self.target)
        order = np.lexsort((-self.belief, key))
        pairs, first = np.unique(key[order], return_index=True)
        return Beliefs(pairs // n_genes, pairs % n_genes, self.belief[order[first]], self.sign[order[first]])


def in_own_names(prior: Prior, names: GeneLookup) -> Prior:
    """With the data's names for its genes. A pair that it lists under two names keeps the firmer belief."""
    if not (changed := changed_names(prior.genes, names.match(prior.genes, "prior"))):
        return prior
    edges = with_ends_renamed(prior.edges, changed)
    edges = edges.sort_values("belief", key=lambda belief: -(belief - UNKNOWN).abs(), kind="stable")
    edges = edges[edges["source"] != edges["target"]].drop_duplicates(["source", "target"])
    return replace(prior, edges=edges.reset_index(drop=True))


def match_prior(prior: Prior, data: Dataset, samples: Iterable[object] = ()) -> Beliefs:
    source, target = data.genes.get_indexer(prior.edges["source"]), data.genes.get_indexer(prior.edges["target"])
    measured = (source >= 0) & (target >= 0) & data.measured[target]
    if len(source) and not measured.any():
        ends = prior.edges["source" if (source < 0).all() else "target"]
        raise explain_mismatch(pd.Index(ends.unique()), data.genes, samples, "prior")
    usable = measured & ((source < data.n_regulators) | (target < data.n_regulators))
    if len(source) and not usable.any():
        raise InputError("No pair in the prior includes a regulator. Check that both use the same identifiers.")
    log.info(f"{usable.sum():,} of {len(source):,} prior pairs can be scored with these genes and regulators")
    order = np.lexsort((target[usable], source[usable]))
    values = prior.edges["belief"].to_numpy(), prior.edges["sign"].to_numpy()
    return Beliefs(*(column[usable][order] for column in (source, target, *values)))
