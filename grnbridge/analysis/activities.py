"""Regulators' activity in each sample, by the univariate linear model of Badia-i-Mompel et al. (2022)."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from grnbridge.choices import REGULON_SIZE, Duplicates, Missing, Organism, Transform, Values
from grnbridge.core.dataset import Dataset
from grnbridge.core.names import GeneLookup, explain_mismatch, log, name_order
from grnbridge.core.network import Network
from grnbridge.core.prior import Prior
from grnbridge.errors import InputError, check_count
from grnbridge.io.networks.regulons import regulons_from
from grnbridge.preparation.prepare import as_experiment
from grnbridge.runtime.tasks import spans

_BLOCK_CELLS = 2**23


def _with_own_targets(regulons: pd.DataFrame, names: GeneLookup) -> pd.DataFrame:
    """Regulators keep the network's names. A target that is listed under two names counts once."""
    targets = names.match(regulons["target"], "network's targets")
    return regulons.assign(target=targets).drop_duplicates(["source", "target"])


def _weights(regulons: pd.DataFrame, data: Dataset, min_size: int) -> tuple[pd.Index, sparse.csc_array]:
    target = data.genes.get_indexer(regulons["target"])
    if len(target) and (target < 0).all():
        raise explain_mismatch(pd.Index(regulons["target"].unique()), data.genes, data.design.names, "network")
    usable = (target >= 0) & (regulons["weight"] != 0).to_numpy()
    sizes = regulons["source"][usable].value_counts()
    names = pd.Index(sizes.index[sizes >= min_size], name=None)
    if names.empty:
        raise InputError(f"No regulator has {min_size} targets among the usable genes. Lower min_size (--min-size).")
    log.info(f"{len(names):,} of {regulons['source'].nunique():,} regulators have {min_size} or more measured targets")
    names = names[name_order(names)]
    source = names.get_indexer(regulons["source"])
    usable &= source >= 0
    cells = regulons["weight"].to_numpy()[usable], (source[usable], target[usable])
    return names, sparse.csc_array(cells, (len(names), data.n_genes))


def _t_values(data: Dataset, weights: sparse.csc_array) -> np.ndarray:
    """For each regulator and sample, the t of the slope of all genes' values on the regulator's weights."""
    n = data.n_genes
    stays_sparse = not isinstance(data.values, np.ndarray) and not data.design.spent
    # A shift changes no correlation, and keeps the digits of values far from zero.
    origin = None if stays_sparse else data.block(slice(1))
    products, (sums, squares) = np.zeros((weights.shape[0], data.n_samples)), np.zeros((2, data.n_samples))
    stored = data.values.nnz if stays_sparse else n * data.n_samples
    for genes in spans(0, n, max(_BLOCK_CELLS * n // stored, 1)):
        rows = sparse.csr_array(data.sparse_block(genes)) if origin is None else data.block(genes) - origin
        if origin is None:
            products += (weights[:, genes].tocsr() @ rows).toarray()
            totals = partial(np.bincount, rows.indices, minlength=data.n_samples)
            sums, squares = sums + totals(rows.data), squares + totals(rows.data**2)
        else:
            products += weights[:, genes] @ rows
            sums, squares = sums + rows.sum(axis=0), squares + np.einsum("ij,ij->j", rows, rows)
    mean_weight = weights.sum(axis=1) / n
    products -= np.outer(mean_weight, sums)
    spreads = np.outer(weights.power(2).sum(axis=1) - n * mean_weight**2, squares - sums**2 / n)
    with np.errstate(divide="ignore", invalid="ignore"):
        return products * np.sqrt((n - 2) / np.maximum(spreads - products**2, 0))


def activity(
    x: Any,
    network: Network | Prior | pd.DataFrame,
    *,
    size: int | None = REGULON_SIZE,
    fdr: float | None = None,
    min_size: int = 5,
    values: Values | None = None,
    layer: str | None = None,
    design: pd.DataFrame | None = None,
    covariates: str | Iterable[str] | None = None,
    organism: Organism | None = None,
    transform: Transform = "auto",
    missing: Missing = "error",
    duplicates: Duplicates = "error",
    store: str | None = None,
) -> pd.DataFrame:
    """Estimate how active each regulator is in each sample or cell, from its targets' values.

    Parameters
    ----------
    x : Experiment; or DataFrame, array, sparse matrix or AnnData, samples x genes
    network : Network, Prior, or DataFrame of source, target and weight
        A network is cut to its `regulons`. A prior's supported pairs, and a table of weights, are used whole.
    size, fdr
        See `Network.regulons`.
    min_size : int
        Leave out regulators with fewer targets among the usable genes.
    values, layer, design, covariates, organism, transform, missing, duplicates
        See `prepare`.
    store : str, optional
        Also put the result in an AnnData's `obsm`, under this key.

    Returns
    -------
    DataFrame, samples x regulators
        t-values, as decoupler's `ulm` gives on the prepared values. Compare a regulator between samples: its level
        also reflects how highly its targets are expressed. A sample that preparation left out has NaN.

    Examples
    --------
    >>> from grnbridge import infer, simulate
    >>> x = simulate(30, 100).expression
    >>> activity(x, infer(x, regulators=["G1", "G2"]), size=10).shape
    (100, 2)
    """
    check_count("min_size", min_size, 1)
    if store is not None and not hasattr(x, "obsm"):
        raise InputError(f"store needs an AnnData; got {type(x).__name__}.")
    regulons = regulons_from(network, size, fdr)
    reading = {"values": values, "layer": layer, "transform": transform, "missing": missing, "duplicates": duplicates}
    experiment = as_experiment(
        x, regulons["source"].unique(), design=design, covariates=covariates, organism=organism, **reading
    )
    names, weights = _weights(_with_own_targets(regulons, experiment.gene_names), experiment.data, min_size)
    result = pd.DataFrame(np.nan, experiment.samples, names)
    result.iloc[experiment.kept] = _t_values(experiment.data, weights).T
    if store is not None:
        x.obsm[store] = result.set_axis(x.obs_names)
    return result
