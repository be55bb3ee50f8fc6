"""One pair of variables: any measure, with or without a conditioning set."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from grnbridge.core.dataset import Dataset
from grnbridge.errors import InputError, check_choice
from grnbridge.io.variables import check_variables
from grnbridge.measures import hhg, information
from grnbridge.measures.correlation import mid_ranks
from grnbridge.measures.distance import vector_products
from grnbridge.measures.distance_matrices import (
    centre,
    cosine,
    distances,
    linear_residuals,
    permuted_products,
    project_out,
)
from grnbridge.measures.table import MEASURES, keyword_defaults, measure_tiles, refuse_unknown
from grnbridge.measures.tiles import to_matrix
from grnbridge.runtime.portable import gather
from grnbridge.runtime.tasks import execution, spans

Statistic = Callable[[np.ndarray | None], np.ndarray]
"""Permutations of y, one per row -> the value under each; None for the data as they are."""


class _Distance(NamedTuple):
    unbiased: bool
    normalised: bool = True
    conditioning: str | None = None
    root: bool = False


_DISTANCE = {
    "dcor": _Distance(False, root=True),
    "dcov": _Distance(False, normalised=False, root=True),
    "bcdcor": _Distance(True),
    "mpdc": _Distance(False, conditioning="each"),
    "pdcor": _Distance(True, conditioning="one"),
    "pdcor_inverse": _Distance(True, conditioning="each"),
    "pdcor_joint": _Distance(True, conditioning="joint"),
    "pdcov": _Distance(True, normalised=False, conditioning="joint"),
}
PAIR_MEASURES = tuple(dict.fromkeys([*MEASURES, *_DISTANCE]))
_MARGINAL = {"pcor": "pearson"}


def _each(value: Callable[[np.ndarray], float], y: np.ndarray) -> Statistic:
    return lambda orders: np.array([value(y)] if orders is None else [value(y[:, order]) for order in orders])


def _by_tiles(x: np.ndarray, y: np.ndarray, measure: str, options: dict[str, Any]) -> Statistic:
    """The all-pairs kernel, with x as the only regulator and the permuted copies of y as its targets."""

    def values(orders: np.ndarray | None) -> np.ndarray:
        data = Dataset.unlabelled(np.concatenate([x, y if orders is None else y[0][orders]]))
        tiles = measure_tiles(data, measure, **options)
        return tiles.form(slice(0, 1), slice(1, 2))[0] if orders is None else to_matrix(tiles, 1, "Permuting")[0, 1:]

    return values


def _distance(x: np.ndarray, y: np.ndarray, given: np.ndarray, form: _Distance) -> Statistic:
    if form.conditioning == "one" and len(given) > 1:
        raise InputError(
            'Given several columns, choose "pdcor_joint" (their joint distance, as in energy::pdcor) or '
            '"pdcor_inverse" (each by itself, as in the full-order pdcor network).'
        )
    groups = [given] if form.conditioning == "joint" and len(given) else [row[None] for row in given]
    a, b, *others = (centre(distances(part), form.unbiased) for part in (x, y, *groups))
    a, b = project_out([a, b], others)
    n = len(a)
    scale = np.linalg.norm(a) * np.linalg.norm(b) if form.normalised else n * (n - 3 * form.unbiased)

    def values(orders: np.ndarray | None) -> np.ndarray:
        products = np.array([np.vdot(a, b)]) if orders is None else permuted_products(a, b, orders)
        scaled = products / scale if scale else np.zeros(len(products))
        return np.sqrt(np.maximum(scaled, 0)) if form.root else scaled

    return values


def _hhg(x: np.ndarray, y: np.ndarray, *, statistic: str = "sum_chisq") -> Statistic:
    check_choice("statistic", statistic, hhg.STATISTICS)
    (order, x_within), (_, y_within) = (
        hhg.rank_distances(distances(part), float(np.linalg.norm(hhg.tie_tolerance(part)))) for part in (x, y)
    )

    def values(orders: np.ndarray | None) -> np.ndarray:
        orders = np.arange(x.shape[1])[None] if orders is None else orders
        parts = spans(0, len(orders), 2**24 // x_within.size)
        tasks = [partial(hhg.permuted_statistics, order, x_within, y_within, orders[part]) for part in parts]
        return np.concatenate(list(gather(tasks, "Permuting")))[:, hhg.STATISTICS.index(statistic)]

    return values


def _information(
    x: np.ndarray, y: np.ndarray, given: np.ndarray, estimator: str, bins: int | None, miller_madow: bool
) -> Statistic:
    check_choice("estimator", estimator, information.ESTIMATORS)
    if estimator != "gaussian":
        count = information.bin_count(bins, x.shape[1])
        x, y, given = (information.discretise(part, estimator, count) for part in (x, y, given))
        return _each(lambda moved: information.binned_conditional(x, moved, given, miller_madow), y)
    from scipy.linalg import orth, svdvals

    left, right = (orth(linear_residuals(part, given).T).T for part in (x, y))
    return _each(lambda moved: information.gaussian_information(svdvals(left @ moved.T)).sum(), right)


def pair_statistic(x: np.ndarray, y: np.ndarray, given: np.ndarray, measure: str, options: dict[str, Any]) -> Statistic:
    check_choice("measure", measure, PAIR_MEASURES)
    conditional = measure in ("pearson", "spearman", "pcor", "mi") or (
        measure in _DISTANCE and _DISTANCE[measure].conditioning
    )
    if len(given) and not conditional:
        raise InputError(f"{measure} takes no conditioning set; pcor, spearman, mi, pdcor and mpdc do.")
    known = keyword_defaults(MEASURES[measure].tiles) if measure in ("mi", "hhg", "mic") else {}
    refuse_unknown(options, known, f"For one pair, {measure}")
    single = len(x) == len(y) == 1
    if single and not len(given):
        if measure == "dcov":
            return _each(lambda moved: max(vector_products(x[0], moved[0], unbiased=False)[0], 0) ** 0.5, y)
        if measure not in _DISTANCE or not _DISTANCE[measure].conditioning:
            return _by_tiles(x, y, _MARGINAL.get(measure, measure), options)
    if measure in _DISTANCE:
        return _distance(x, y, given, _DISTANCE[measure])
    if measure == "hhg":
        return _hhg(x, y, **options)
    if measure == "mi":
        return _information(x, y, given, **known | options)
    if not single:
        raise InputError(f"{measure} is defined for single columns; dcor, mi and hhg take several.")
    x, y, given = (mid_ranks(part) if measure == "spearman" else part for part in (x, y, given))
    x_left, y_left = linear_residuals(np.concatenate([x, y]), given)
    return _each(lambda moved: cosine(x_left, moved[0]), y_left[None])


@execution()
def dependence(x: Any, y: Any, measure: str = "pearson", *, given: Any = None, **options: Any) -> float:
    """Score one pair of variables.

    Parameters
    ----------
    x, y : vector, or samples x columns for dcor, dcov, bcdcor, the partial distance measures, mi and hhg
    measure : str
        Any measure of `association`, or dcov or pdcov.
    given : vector or samples x columns, optional
        The conditioning set, for pcor (or pearson), spearman, mi, mpdc, pdcor and pdcov.

    Examples
    --------
    >>> x = np.linspace(-1, 1, 101)
    >>> round(abs(dependence(x, x**2)), 3), round(dependence(x, x**2, "dcor"), 3)
    (0.0, 0.492)
    """
    return float(pair_statistic(*check_variables(x, y, given), measure, options)(None)[0])
