"""The two rankings that the benchmark compares: the default method's, and a plain Spearman correlation's."""

import warnings

import numpy as np
import pandas as pd
from scipy.stats import rankdata

import grnbridge as gb

REFUSED = "refused"


def default_edges(x: pd.DataFrame, regulators: list[str], **options: object) -> pd.DataFrame | None:
    """None if the data are refused."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gb.DataWarning)
        try:
            return gb.infer(x, regulators=regulators, **options).edges
        except gb.InputError:
            return None


def spearman_edges(x: pd.DataFrame, regulators: list[str], top: int | None = None) -> pd.DataFrame:
    """By the absolute correlation of the values as given. Constant genes score 0."""
    ranks = rankdata(x, axis=0) - (len(x) + 1) / 2
    ranks /= np.maximum(np.linalg.norm(ranks, axis=0), 1e-12)
    sources = np.flatnonzero(x.columns.isin(regulators))
    rows, targets = np.nonzero(sources[:, None] != np.arange(x.shape[1]))
    # Few samples give many ties, which rounding errors should not break.
    scores = np.abs(ranks[:, sources].T @ ranks)[rows, targets].round(12)
    best = pd.Series(scores).nlargest(top).index if top else slice(None)
    names = {"source": x.columns[sources[rows[best]]], "target": x.columns[targets[best]]}
    return pd.DataFrame({**names, "score": scores[best]})
