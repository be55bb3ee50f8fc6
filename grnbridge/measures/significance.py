"""Tests of independence, and false discovery rates."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from grnbridge.errors import InputError, check_choice, check_count
from grnbridge.io.variables import check_variables
from grnbridge.measures.pair import pair_statistic
from grnbridge.measures.table import MEASURES
from grnbridge.runtime.tasks import execution, spans

TESTS = ("fisher_z", "dcor_t", "dcor_chi2", "permutation")
_CORRELATIONS = ("pearson", "spearman", "pcor")


class TestResult(NamedTuple):
    estimate: float
    statistic: float
    p_value: float
    test: str


def fisher_z(correlation: Any, n_samples: int, order: int) -> Any:
    return np.arctanh(np.clip(correlation, -1 + 1e-16, 1 - 1e-16)) * np.sqrt(n_samples - order - 3)


def two_sided(z: Any) -> Any:
    return 2 * special.ndtr(-np.abs(z))


def correlation_p(correlation: np.ndarray, n_samples: int, order: int) -> np.ndarray:
    """Student's test, which for Gaussian data stays exact in the far tail that many edges need."""
    return special.betainc((n_samples - order - 2) / 2, 0.5, np.maximum(1 - np.square(correlation), 0))


def dcor_t(bcdcor: float, n_samples: int) -> tuple[float, float, float]:
    """The statistic, degrees of freedom and p-value of Szekely and Rizzo's (2013) test."""
    freedom = n_samples * (n_samples - 3) / 2 - 1
    statistic = bcdcor * (freedom / (1 - bcdcor**2)) ** 0.5 if abs(bcdcor) < 1 else bcdcor * np.inf
    return statistic, freedom, float(special.stdtr(freedom, -statistic))


def dcor_chi2_p(bcdcor: Any, n_samples: int) -> Any:
    """The chi-square test of Shen, Panda and Vogelstein (2022), which holds its level for single genes."""
    return special.erfc(np.sqrt(np.maximum(n_samples * bcdcor + 1, 0) / 2))


def permutation_p(observed: float, replicates: np.ndarray, tolerance: float) -> float:
    """Replicates within `tolerance` of the observed value count as ties, and ties count against it."""
    return (1 + int((replicates >= observed - tolerance).sum())) / (1 + len(replicates))


def q_values(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's adjusted p-values."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate((p_values[order] * len(order) / np.arange(1, len(order) + 1))[::-1])[::-1]
    return adjusted


@execution()
def independence_test(
    x: Any,
    y: Any,
    measure: str = "pearson",
    *,
    given: Any = None,
    test: str | None = None,
    permutations: int = 999,
    seed: int = 0,
    **options: Any,
) -> TestResult:
    """Test one pair of variables for independence; the other arguments are those of `dependence`.

    Parameters
    ----------
    test : {"fisher_z", "dcor_t", "dcor_chi2", "permutation"}, optional
        Fisher's z for correlations and permutations otherwise, by default. The dcor t-test is meant for variables
        of many columns, and gives too small p-values for single genes.
    """
    test = test or ("fisher_z" if measure in _CORRELATIONS else "permutation")
    check_choice("test", test, TESTS)
    check_count("permutations", permutations, 1)
    allowed = {"fisher_z": _CORRELATIONS, "permutation": (measure,)}.get(test, ("dcor", "bcdcor"))
    check_choice(f"For the test {test}, measure", measure, allowed)
    first, second, others = check_variables(x, y, given)
    n = first.shape[1]
    if test == "fisher_z" and n <= len(others) + 3:
        raise InputError(
            f"Too few samples: given {len(others)} variables, Fisher's z needs {len(others) + 4}, not {n}."
        )
    if measure == "mi" and len(others) and options.get("estimator") != "gaussian":
        raise InputError("Permuting y is no test of conditional independence for binned mi; use pdcor, mpdc or pcor.")
    values = pair_statistic(first, second, others, "bcdcor" if test.startswith("dcor") else measure, options)
    estimate = float(values(None)[0])
    if test == "fisher_z":
        z = float(fisher_z(estimate, n, len(others)))
        return TestResult(estimate, z, float(two_sided(z)), test)
    if test == "dcor_t":
        statistic, _, p_value = dcor_t(estimate, n)
        return TestResult(estimate, statistic, p_value, test)
    if test == "dcor_chi2":
        return TestResult(estimate, n * estimate + 1, float(dcor_chi2_p(estimate, n)), test)
    random = np.random.default_rng(seed)
    shapes = [(part.stop - part.start, n) for part in spans(0, permutations, 2**22 // n)]
    replicates = np.concatenate(
        [values(random.permuted(np.broadcast_to(np.arange(n), shape), axis=1)) for shape in shapes]
    )
    statistic = estimate
    if measure in MEASURES and MEASURES[measure].signed:
        statistic, replicates = abs(estimate), np.abs(replicates)
    return TestResult(estimate, statistic, permutation_p(statistic, replicates, 1e-10 * np.abs(replicates).max()), test)
