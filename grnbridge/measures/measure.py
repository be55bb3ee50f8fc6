"""What a measure declares about itself, which is all that the rest of the package knows of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import numpy as np

from grnbridge.core.edges import Edges
from grnbridge.core.options import Option, options_of
from grnbridge.measures.statistic import Statistic, by_tiles, single_columns
from grnbridge.measures.tiles import Tiles

TestName = Literal["fisher_z", "dcor_t", "dcor_chi2", "permutation"]
PairTest = Callable[[float, int, int], tuple[float, float]]
"""(estimate, samples, variables given) -> the test statistic and its p-value."""
EdgePValues = Callable[[Edges], np.ndarray]


@dataclass(frozen=True, eq=False, kw_only=True)
class PairMeasure:
    """A measure of one pair of variables."""

    help: str
    """One line."""
    signed: bool = False
    """Negative values mean repression and rank by size. Otherwise only large values mean dependence."""
    pair: Callable[..., Statistic] | None = None
    """`pair(x, y, given, **options)`, each with one row per column. A `Measure` needs it only where tiles fail."""
    conditional: bool = False
    """`pair` takes a conditioning set."""
    multivariate: bool = False
    """`pair` takes variables of several columns."""
    tests: Mapping[TestName, PairTest] = field(default_factory=dict)
    """Its tests other than permutation, which serves every measure."""
    default_test: TestName = "permutation"
    tested_as: "PairMeasure | None" = None
    """The measure whose estimate `tests` take, if it is another."""

    @property
    def pair_options(self) -> dict[str, Option]:
        return {}

    def statistic(self, x: np.ndarray, y: np.ndarray, given: np.ndarray, **options: Any) -> Statistic:
        if self.pair is None:
            raise TypeError("A measure needs `pair` for what it cannot score by tiles.")
        return self.pair(x, y, given, **options)


@dataclass(frozen=True, eq=False)
class Measure(PairMeasure):
    """A measure of all pairs of genes. Its tiles also score one pair of single columns."""

    tiles: Callable[..., Tiles]
    """`tiles(data, **options)`, whose signature declares the options."""
    unit_diagonal: bool = True
    hurt_by_repeats: bool = False
    """Repeated samples would bias it, so resampling must not replace."""
    on_gpu: bool = False
    full_order: bool = False
    """Its tiles condition on all other genes, so one pair always goes to `pair`, which takes no options."""
    edge_test: Callable[..., EdgePValues | None] | None = None
    """`edge_test(data, **options)` gives the p-values of edges, or None if these options have no calibrated test."""

    @property
    def options(self) -> dict[str, Option]:
        return options_of(self.tiles)

    @property
    def pair_options(self) -> dict[str, Option]:
        return {} if self.full_order else self.options

    def statistic(self, x: np.ndarray, y: np.ndarray, given: np.ndarray, **options: Any) -> Statistic:
        if single_columns(x, y) and not len(given) and not self.full_order:
            return by_tiles(partial(self.tiles, **options), x, y)
        return super().statistic(x, y, given, **options)
