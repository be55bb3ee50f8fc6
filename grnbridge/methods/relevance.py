"""Relevance networks: rank the pairs by a measure. With a full-order measure this is a graphical model."""

from dataclasses import replace
from typing import Annotated, Any

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges
from grnbridge.core.options import About
from grnbridge.errors import InputError
from grnbridge.measures.significance import q_values
from grnbridge.measures.table import find_measure, measure_tiles
from grnbridge.methods.method import Fdr, MeasureOption, Method, Resampling, Settings, as_its_measure
from grnbridge.methods.selection import pair_count, require_edges, select


def relevance(
    data: Dataset,
    top: int | None,
    *,
    measure: MeasureOption = "pearson",
    p_values: Annotated[bool, About("Give each edge a p_value and a q_value.")] = False,
    fdr: Fdr = None,
    **options: Any,
) -> Edges:
    entry, test = find_measure(measure), None
    if p_values or fdr is not None:
        if not (test := entry.edge_test and entry.edge_test(data, **options)):
            raise InputError(
                "p-values need a calibrated test: the measure pearson, spearman, dcor or bcdcor, or ggm with "
                "shrinkage or more samples than genes. For single pairs, independence_test() permutes any measure."
            )
        # Each q-value depends on every p-value.
        top = None
    require_edges(pair_count(data), top)
    edges = select(measure_tiles(data, measure, **options), data, top, signed=entry.signed)
    if test:
        edges.columns["p_value"] = test(edges)
        edges.columns["q_value"] = q_values(edges.columns["p_value"])
    return edges if fdr is None else edges.take(edges.columns["q_value"] <= fdr)


def _resampling(settings: Settings) -> Resampling:
    if settings["p_values"] or settings["fdr"] is not None:
        return Resampling(refusal="p-values belong to one pass")
    return as_its_measure(settings)


RELEVANCE = Method(relevance, "Ranks the pairs by a measure.", resampling=_resampling)
GGM = replace(RELEVANCE, help="Partial correlation given all other genes.", preset={"measure": "pcor"})
PDCOR = replace(RELEVANCE, help="Partial distance correlation given all other genes.", preset={"measure": "pdcor"})
MPDC = replace(RELEVANCE, help="The thesis's multivariate partial distance correlation.", preset={"measure": "mpdc"})
