"""Relevance networks: rank the pairs by a measure. With a full-order measure this is a graphical model."""

from typing import Any

from grnbridge.io.dataset import Dataset
from grnbridge.measures.table import find_measure, measure_tiles
from grnbridge.networks.edges import Edges, pair_count, require_edges, select


def relevance(data: Dataset, top: int | None, *, measure: str = "pearson", **options: Any) -> Edges:
    require_edges(pair_count(data), top)
    return select(measure_tiles(data, measure, **options), data, top, signed=find_measure(measure).signed)
