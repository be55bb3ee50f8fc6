"""One pair of variables: any measure, with or without a conditioning set."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grnbridge.core.options import settle
from grnbridge.errors import InputError, check_choice
from grnbridge.io.expression.variables import check_variables
from grnbridge.measures.measure import PairMeasure
from grnbridge.measures.statistic import single_columns
from grnbridge.measures.table import PAIR_MEASURES, PairMeasureName, listing, pair_measures_help
from grnbridge.runtime.tasks import execution


def find_pair_measure(name: str) -> PairMeasure:
    check_choice("measure", name, PAIR_MEASURES)
    return PAIR_MEASURES[name]


def measures_that(can: Callable[[PairMeasure], bool]) -> list[str]:
    return [name for name, measure in PAIR_MEASURES.items() if can(measure)]


def settle_pair(name: str, x: np.ndarray, y: np.ndarray, given: np.ndarray, options: dict[str, Any]) -> dict[str, Any]:
    """The measure's settled options, once it is known to take these variables."""
    measure = find_pair_measure(name)
    if len(given) and not measure.conditional:
        others = ", ".join(measures_that(lambda other: other.conditional))
        raise InputError(f"{name} takes no conditioning set; {others} do.")
    if not single_columns(x, y) and not measure.multivariate:
        others = ", ".join(measures_that(lambda other: other.multivariate))
        raise InputError(f"{name} is defined for single columns; {others} take several.")
    return settle(measure.pair_options, options, f"For one pair, {name}")


@listing(pair_measures_help())
@execution()
def dependence(x: Any, y: Any, measure: PairMeasureName = "pearson", *, given: Any = None, **options: Any) -> float:
    """Score one pair of variables.

    Parameters
    ----------
    x, y : array, Series or DataFrame
        A vector each, or samples x columns for a measure that takes several columns.
    measure : str, default "pearson"
        One of the measures under Notes.
    given : array, Series or DataFrame, optional
        The conditioning set, as a vector or samples x columns. It stands for the other genes of `association`.
    **options
        The measure's own, listed under Notes.

    Returns
    -------
    float
        The value of the measure.

    Notes
    -----
    {measures}

    Examples
    --------
    >>> x = np.linspace(-1, 1, 101)
    >>> round(abs(dependence(x, x**2)), 3), round(dependence(x, x**2, "dcor"), 3)
    (0.0, 0.492)
    """
    variables = check_variables(x, y, given)
    settled = settle_pair(measure, *variables, options)
    return float(find_pair_measure(measure).statistic(*variables, **settled)(None)[0])
