"""Relevance networks: rank the pairs by a measure. With a full-order measure this is a graphical model."""

from typing import Any

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges
from grnbridge.errors import InputError, check_range
from grnbridge.measures.table import find_measure, measure_tiles
from grnbridge.measures.tiles import to_matrix
from grnbridge.methods.selection import pair_count, require_edges, select


def _check_testable(data: Dataset, measure: str, options: dict[str, Any]) -> None:
    plain_partial = measure == "pcor" and options.get("shrinkage") == 0 and data.n_samples > data.n_genes
    if measure not in ("pearson", "spearman", "dcor", "bcdcor") and not plain_partial:
        raise InputError(
            "p-values need a calibrated test: the measure pearson, spearman, dcor or bcdcor, or ggm with shrinkage=0 "
            "and more samples than genes. For single pairs, independence_test() permutes any measure."
        )


def _p_values(edges: Edges, data: Dataset, measure: str) -> np.ndarray:
    from grnbridge.measures.significance import correlation_p, dcor_chi2_p

    if measure == "bcdcor":
        return dcor_chi2_p(edges.score, data.n_samples)
    if measure == "dcor":
        unbiased = to_matrix(measure_tiles(data, "bcdcor"), data.n_regulators)
        return dcor_chi2_p(unbiased[edges.source, edges.target], data.n_samples)
    return correlation_p(edges.score, data.n_samples, data.n_genes - 2 if measure == "pcor" else 0)


def relevance(
    data: Dataset,
    top: int | None,
    *,
    measure: str = "pearson",
    p_values: bool = False,
    fdr: float | None = None,
    **options: Any,
) -> Edges:
    tested = p_values or fdr is not None
    if tested:
        check_range("fdr", fdr or 0)
        _check_testable(data, measure, options)
        # Each q-value depends on every p-value.
        top = None
    require_edges(pair_count(data), top)
    edges = select(measure_tiles(data, measure, **options), data, top, signed=find_measure(measure).signed)
    if tested:
        from grnbridge.measures.significance import q_values

        edges.columns["p_value"] = _p_values(edges, data, measure)
        edges.columns["q_value"] = q_values(edges.columns["p_value"])
    return edges if fdr is None else edges.take(edges.columns["q_value"] <= fdr)
