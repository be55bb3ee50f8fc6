"""`activity`: how active each regulator is in each sample."""

from collections.abc import Iterable
from typing import Any, get_args

import numpy as np
import pandas as pd

from grnbridge.analysis import activity_scores
from grnbridge.analysis.regulon_weights import LEARNED_HERE, learned_from, weights_of
from grnbridge.analysis.set_test import Regulons
from grnbridge.choices import REGULON_SIZE, ActivityMethod, Duplicates, Missing, Organism, Transform, Values
from grnbridge.core.network import Network
from grnbridge.core.prior import Prior
from grnbridge.errors import InputError, check_choice
from grnbridge.genes.matching import GeneNames
from grnbridge.io.expression.result_tables import is_result_table, result_table
from grnbridge.io.networks.regulons import regulons_from
from grnbridge.preparation.prepare import as_experiment


def _of_contrast(x: Any, regulons: pd.DataFrame, min_size: int, organism: Organism | None) -> pd.DataFrame:
    statistics = result_table(x, pd.Index(regulons["target"].unique()))[["statistic"]]
    genes = statistics.index
    weights = weights_of(regulons, GeneNames.of(genes, organism), genes, min_size, pd.Index([]))
    return pd.DataFrame(Regulons(weights.matrix).t_values(statistics.to_numpy()).T, ["contrast"], weights.as_listed)


def activity(
    x: Any,
    network: Network | Prior | pd.DataFrame,
    *,
    method: ActivityMethod = "specific",
    size: int | None = REGULON_SIZE,
    fdr: float | None = None,
    min_size: int = 5,
    values: Values | None = None,
    layer: str | None = None,
    design: pd.DataFrame | None = None,
    covariates: str | Iterable[str] | None = None,
    controls: str | Iterable[str] | None = None,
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
        A result table, as in `drivers`, is one sample called "contrast", and is scored by `ulm`.
    network : Network, Prior, or DataFrame of source, target and weight
        A network is cut to its `regulons`. A prior's supported pairs, and a table of weights, are used whole.
    method : "specific" or "ulm"
        "specific" scores what sets a sample apart from the others. "ulm" scores each sample's values alone, and gives
        decoupler's numbers; their level also reflects how highly the targets are expressed, and the depth.
    size, fdr
        See `Network.regulons`.
    min_size : int
        Leave out regulators with fewer targets among the usable genes.
    values, layer, design, covariates, controls, organism, transform, missing, duplicates
        See `prepare`.
    store : str, optional
        Also put the result in an AnnData's `obsm`, under this key. There, left-out cells get the others' mean, since
        scanpy takes no NaN.

    Returns
    -------
    DataFrame, samples x regulators
        t-values. A sample that preparation left out has NaN.

    Examples
    --------
    >>> from grnbridge import infer, simulate
    >>> x = simulate(30, 100).expression
    >>> activity(x, infer(x, regulators=["G1", "G2"]), size=10).shape
    (100, 2)
    """
    check_choice("method", method, get_args(ActivityMethod))
    if store is not None and not hasattr(x, "obsm"):
        raise InputError(f"store needs an AnnData; got {type(x).__name__}.")
    regulons = regulons_from(network, size, fdr)
    if is_result_table(x):
        return _of_contrast(x, regulons, min_size, organism)
    reading = {"values": values, "layer": layer, "transform": transform, "missing": missing, "duplicates": duplicates}
    experiment = as_experiment(
        x,
        regulons["source"].unique(),
        design=design,
        covariates=covariates,
        controls=controls,
        organism=organism,
        **reading,
    )
    data = experiment.data
    weights = weights_of(regulons, experiment.gene_names, data.genes, min_size, experiment.samples)
    scores = np.full((len(experiment.samples), len(weights.regulators)), np.nan)
    score = activity_scores.ulm if method == "ulm" else activity_scores.specific
    scores[experiment.kept] = score(data, weights.matrix).T
    result = pd.DataFrame(scores, experiment.samples, weights.as_listed, copy=False)
    if learned_from(network, experiment):
        result.attrs["note"] = LEARNED_HERE
    if store is not None:
        x.obsm[store] = result.where(result.notna(), result.mean(), axis=1).set_axis(x.obs_names)
    return result
