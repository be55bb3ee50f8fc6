"""The simple rankings to beat, and a score that a regulator's popularity cannot raise."""

import numpy as np
import pandas as pd

import grnbridge as gb
from validation.datasets import PanelSet


def _as_edges(scores: pd.DataFrame) -> pd.DataFrame:
    """From regulators x genes. Scores become ranks, so that nothing takes a negative one for a strong repression."""
    edges = scores.rename_axis(index="source").melt(var_name="target", value_name="score", ignore_index=False)
    edges = edges.reset_index().query("source != target")
    return edges.assign(score=edges["score"].rank())


def spearman(study: PanelSet, signed: bool = True) -> pd.DataFrame:
    """Counts are taken as shares of their sample, which rank as logs of depth-normalised values do."""
    x = study.x
    if (x % 1 == 0).all(axis=None):
        x = x.div(x.sum(axis=1), axis=0)
    ranks = x.rank()
    scores = ((ranks - ranks.mean()) / ranks.std(ddof=0)).fillna(0)
    # Rounded, so that the two directions of a pair tie.
    correlations = (scores[study.regulators].T @ scores / len(x)).round(12)
    return _as_edges(correlations if signed else correlations.abs())


def fold_changes(study: PanelSet, design: pd.DataFrame) -> pd.DataFrame:
    """The size of each gene's change where a regulator is perturbed, in a set that holds log fold changes."""
    return _as_edges(study.x.groupby(design["perturbed"]).mean().abs().filter(study.regulators, axis=0))


def percentile_within(study: PanelSet, network: gb.Network | pd.DataFrame, targets: np.ndarray | None = None) -> float:
    """The mean percentile of the true targets in their regulator's own list, where unranked pairs tie for last."""
    pairs = pd.MultiIndex.from_product(
        [study.regulators, study.x.columns if targets is None else targets], names=["source", "target"]
    ).to_frame(index=False)
    edges = network.edges if isinstance(network, gb.Network) else network
    listed = pairs.query("source != target").merge(edges[["source", "target", "score"]], "left")
    lists = listed["score"].fillna(-np.inf).groupby(listed["source"])
    listed["percentile"] = 100 * (lists.rank() - 0.5) / lists.transform("size")
    return float(listed.merge(study.gold.edges[["source", "target"]])["percentile"].mean())
