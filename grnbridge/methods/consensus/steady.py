"""What the expression values show by themselves, by the route that suits bulk samples or single cells."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.measures.tiles import Rows, Tiles
from grnbridge.methods.consensus import bulk, cells, chance, features
from grnbridge.runtime.rows import standardise


class Steady(NamedTuple):
    correlations: Tiles
    """Between all genes; valid until `strengths` is called."""
    tested: chance.Associations
    strengths: Callable[[], tuple[np.ndarray, dict[str, Any]]]
    """Regulators x genes, larger for likelier edges; and what was estimated."""


def _of_cells(data: Dataset) -> Steady:
    ranks = cells.Ranks(data)
    basis = data.given_depth(np.log1p(ranks.detected)).design.basis
    tested = chance.associations(
        data,
        features.unit_tiles(data, partial(ranks.in_strips, partial(ranks.unit_rows, basis.astype(ranks.dtype)))),
        basis.shape[1],
    )
    correlations = cells.correlations(data, ranks.balanced())
    return Steady(
        correlations,
        tested,
        lambda: (cells.strengths(data, correlations, tested.skewness), {"samples_are": "single cells"}),
    )


def _of_bulk(data: Dataset) -> Steady:
    shapes, basis = features.shapes(data), data.given_depth().design.basis

    def rising(genes: slice) -> Rows:
        rows = shapes(genes).rising
        if basis.shape[1] == data.design.spent:
            return Rows(rows)
        return Rows(standardise(rows - (rows @ basis) @ basis.T).astype(rows.dtype))

    tested = chance.associations(data, features.unit_tiles(data, rising), basis.shape[1])
    correlations = features.linear(data)
    return Steady(correlations, tested, partial(bulk.strengths, data, correlations, features.distance(data, shapes)))


def steady_evidence(data: Dataset) -> Steady:
    """A source without values has the strength 0."""
    route = _of_cells(data) if cells.are_cells(data) else _of_bulk(data)
    if len(data.sources) == data.n_regulators:
        return route

    def padded() -> tuple[np.ndarray, dict[str, Any]]:
        strength, details = (
            route.strengths() if data.n_regulators else (np.zeros((0, data.n_genes), route.correlations.dtype), {})
        )
        return np.pad(strength, ((0, len(data.sources) - len(strength)), (0, 0))), details

    return route._replace(strengths=padded)
