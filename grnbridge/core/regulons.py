"""A network's edges seen from the regulators: arrows, and each regulator's signed targets."""

import numpy as np
import pandas as pd

from grnbridge.errors import InputError, check_count, check_range


def with_reverses(edges: pd.DataFrame, of_directed_too: bool = False) -> pd.DataFrame:
    back = edges[~edges["directed"] | of_directed_too].rename(columns={"source": "target", "target": "source"})
    return pd.concat([edges, back]).sort_index(kind="stable").reset_index(drop=True)


def signed(edges: pd.DataFrame, strength: pd.Series | float) -> pd.DataFrame:
    """An unknown sign counts as activation, the commoner kind."""
    weight = np.where(edges["sign"] < 0, -1.0, 1.0) * strength
    return edges[["source", "target"]].assign(weight=weight).reset_index(drop=True)


def regulons_of(
    edges: pd.DataFrame, regulators: tuple[str, ...] | None, size: int | None, fdr: float | None
) -> pd.DataFrame:
    if fdr is not None:
        check_range("fdr", fdr)
        if "q_value" not in edges:
            raise InputError("This network has no q-values. Leave out fdr (--fdr), and cut by size.")
        edges = edges[edges["q_value"] <= fdr]
    arrows = with_reverses(edges[["source", "target", "score", "directed", "sign"]])
    arrows = arrows[arrows["source"] != arrows["target"]]
    if regulators is not None:
        arrows = arrows[arrows["source"].isin(regulators)]
    arrows = arrows.drop_duplicates(["source", "target"])
    if size is not None:
        check_count("size", size, 1)
        arrows = arrows.groupby("source", sort=False).head(size)
    arrows = arrows[arrows["score"] != 0]
    # As weights, scores below zero would turn a sign round, so they count as the weakest of the others.
    positive = arrows["score"][arrows["score"] > 0]
    return signed(arrows, arrows["score"].clip(lower=positive.min()) if len(positive) else 1.0)
