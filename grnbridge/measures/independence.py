"""Test one pair of variables for independence."""

from typing import Any, NamedTuple

import numpy as np

from grnbridge.errors import check_choice, check_count
from grnbridge.io.expression.variables import check_variables
from grnbridge.measures.measure import TestName
from grnbridge.measures.pair import find_pair_measure, measures_that, settle_pair
from grnbridge.measures.significance import permutation_p
from grnbridge.measures.statistic import Statistic
from grnbridge.measures.table import PAIR_MEASURES, PairMeasureName
from grnbridge.runtime.tasks import execution, spans

TESTS = (*dict.fromkeys(test for measure in PAIR_MEASURES.values() for test in measure.tests), "permutation")


class TestResult(NamedTuple):
    estimate: float
    statistic: float
    p_value: float
    test: str


def _permutation_test(values: Statistic, signed: bool, n_samples: int, permutations: int, seed: int) -> TestResult:
    estimate, random = float(values(None)[0]), np.random.default_rng(seed)
    sizes = [part.stop - part.start for part in spans(0, permutations, 2**22 // n_samples)]
    orders = (random.permuted(np.broadcast_to(np.arange(n_samples), (size, n_samples)), axis=1) for size in sizes)
    statistic, replicates = estimate, np.concatenate([values(batch) for batch in orders])
    if signed:
        statistic, replicates = abs(estimate), np.abs(replicates)
    p_value = permutation_p(statistic, replicates, 1e-10 * np.abs(replicates).max())
    return TestResult(estimate, statistic, p_value, "permutation")


@execution()
def independence_test(
    x: Any,
    y: Any,
    measure: PairMeasureName = "pearson",
    *,
    given: Any = None,
    test: TestName | None = None,
    permutations: int = 999,
    seed: int = 0,
    **options: Any,
) -> TestResult:
    """Test one pair of variables for independence.

    Parameters
    ----------
    x, y : array, Series or DataFrame
        A vector each, or samples x columns for a measure that takes several columns.
    measure : str, default "pearson"
        Any measure of `dependence`.
    given : array, Series or DataFrame, optional
        The conditioning set, as a vector or samples x columns.
    test : {"fisher_z", "dcor_t", "dcor_chi2", "permutation"}, optional
        By default Fisher's z for pearson, spearman and pcor, and permutations otherwise. The dcor t-test is meant
        for variables of many columns, and gives too small p-values for single genes.
    permutations : int, default 999
        How many times the permutation test shuffles y.
    seed : int, default 0
        Fixes the shuffles.
    **options
        The measure's own, as for `dependence`.

    Returns
    -------
    TestResult
        A named tuple of `estimate` (the measure; bcdcor for the two dcor tests), `statistic`, `p_value` and `test`.

    Examples
    --------
    >>> x = np.linspace(-1, 1, 101)
    >>> round(independence_test(x, x**2).p_value, 3), independence_test(x, x**2, "dcor", permutations=99).p_value
    (1.0, 0.01)
    """
    entry = find_pair_measure(measure)
    chosen = test or entry.default_test
    check_choice("test", chosen, TESTS)
    check_count("permutations", permutations, 1)
    if chosen != "permutation":
        check_choice(f"For the test {chosen}, measure", measure, measures_that(lambda other: chosen in other.tests))
    first, second, others = check_variables(x, y, given)
    settled, n_samples = settle_pair(measure, first, second, others, options), first.shape[1]
    if chosen == "permutation":
        values = entry.statistic(first, second, others, **settled)
        return _permutation_test(values, entry.signed, n_samples, permutations, seed)
    estimate = float((entry.tested_as or entry).statistic(first, second, others, **settled)(None)[0])
    return TestResult(estimate, *entry.tests[chosen](estimate, n_samples, len(others)), chosen)
