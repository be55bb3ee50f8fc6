import numpy as np
import pytest
from hypothesis import given
from scipy import stats

import grnbridge as gb
from grnbridge.measures.significance import q_values
from tests.naive import awkward, centred, cosine, partial


@pytest.mark.parametrize("measure", ["pearson", "spearman", "kendall", "mi", "dcor", "bcdcor", "hhg", "mic"])
def test_one_pair_equals_all_pairs(x, measure):
    assert gb.dependence(x["G2"], x["G7"], measure) == pytest.approx(
        gb.association(x, measure).loc["G2", "G7"], rel=1e-10
    )


@pytest.mark.parametrize("measure", ["pcor", "mpdc", "pdcor_inverse", "pdcor_joint"])
def test_conditioning_on_all_others_is_the_full_order(x, measure):
    x = x / x.std()
    full = gb.association(x, measure, **({} if "joint" in measure else {"shrinkage": 0}))
    assert gb.dependence(x["G2"], x["G7"], measure, given=x.drop(columns=["G2", "G7"])) == pytest.approx(
        full.loc["G2", "G7"], abs=1e-11
    )


@given(awkward(samples=(8, 40)))
def test_multivariate_distance_measures_equal_the_definitions(x):
    a, b, z, n = x[:, :2], x[:, 2], x[:, 3:], len(x)
    assert gb.dependence(a, b, "dcor") ** 2 == pytest.approx(cosine(centred(a), centred(b)), abs=1e-12)
    for first in (a, a[:, 0]):
        assert gb.dependence(first, b, "dcov") ** 2 == pytest.approx((centred(first) * centred(b)).mean(), abs=1e-12)
    u, v, w = (centred(part, True) for part in (a, b, z))
    u, v = (part - w * np.vdot(part, w) / np.vdot(w, w) for part in (u, v))
    assert gb.dependence(a, b, "pdcor_joint", given=z) == pytest.approx(cosine(u, v), abs=1e-11)
    assert gb.dependence(a, b, "pdcov", given=z) == pytest.approx(np.vdot(u, v) / n / (n - 3), abs=1e-11)
    assert gb.dependence(a, b, "mpdc") == pytest.approx(gb.dependence(a, b, "dcor") ** 2, abs=1e-12)


def test_gaussian_information_follows_the_determinants(x):
    def log_determinant(*columns):
        return np.linalg.slogdet(x.iloc[:, list(columns)].cov())[1]

    expected = (
        log_determinant(0, 1, 4) + log_determinant(2, 3, 4) - log_determinant(4) - log_determinant(0, 1, 2, 3, 4)
    ) / 2
    found = gb.dependence(x.iloc[:, :2], x.iloc[:, 2:4], "mi", given=x.iloc[:, 4], estimator="gaussian")
    assert found == pytest.approx(expected, abs=1e-12)


def test_fishers_z(x):
    result = gb.independence_test(x["G1"], x["G2"], "pcor", given=x[["G3", "G4"]])
    z = np.arctanh(partial(x.corr().to_numpy(), 0, 1, [2, 3])) * np.sqrt(len(x) - 5)
    assert (result.statistic, result.p_value) == pytest.approx((z, 2 * stats.norm.sf(abs(z))))


@pytest.mark.parametrize(
    ("measure", "columns", "conditional"),
    [
        ("dcor", 1, False),
        ("dcor", 2, False),
        ("pdcor", 1, True),
        ("mpdc", 1, True),
        ("hhg", 1, False),
        ("hhg", 2, False),
        ("mic", 1, False),
    ],
)
def test_permutation_tests_hold_their_level_and_have_power(measure, columns, conditional):
    random = np.random.default_rng(0)

    def p_value(strength, seed):
        a, noise, z = random.normal(size=(3, 40, columns))
        return gb.independence_test(
            a, strength * a**2 + noise, measure, given=z if conditional else None, permutations=39, seed=seed
        ).p_value

    assert stats.binomtest(sum(p_value(0, seed) <= 0.1 for seed in range(150)), 150, 0.1).pvalue > 0.005
    assert p_value(20, 0) == 1 / 40


def test_q_values_equal_scipy():
    p = np.random.default_rng(0).random(50).round(2) ** 3
    np.testing.assert_allclose(q_values(p), stats.false_discovery_control(p))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda x: (x["G1"], x["G2"][::-1]), "sample labels"),
        (lambda x: (x["G1"], x["G2"].where(x["G2"] > 0)), "missing"),
        (lambda x: (x[["G1", "G2"]], x["G3"], "mic"), "single columns"),
    ],
)
def test_bad_variables_are_named(x, arguments, message):
    with pytest.raises(gb.InputError, match=message):
        gb.dependence(*arguments(x))
