import numpy as np
import pytest
from scipy import sparse, stats

from grnbridge.measures.linear_model import Fit, LinearModel, moderated, t_test
from grnbridge.runtime.rows import centred_basis

N_SAMPLES = 15
GROUPS = (np.arange(N_SAMPLES) % 4 == np.array([[1], [2], [3]])).astype(float)
DRIFT = np.sqrt(np.arange(N_SAMPLES))[None]
NO_COVARIATES = np.zeros((N_SAMPLES, 0))
each_storage = pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])


@pytest.fixture
def rows():
    return np.random.default_rng(0).normal(5, 2, (7, N_SAMPLES))


@each_storage
@pytest.mark.parametrize("drifts", [False, True])
def test_the_fit_is_that_of_least_squares(rows, stored, drifts):
    terms = GROUPS * np.linspace(0.5, 2, N_SAMPLES)
    model = LinearModel(stored(terms), centred_basis(DRIFT) if drifts else NO_COVARIATES)
    design = np.vstack([terms, np.ones(N_SAMPLES), DRIFT[: int(drifts)]]).T
    coefficients, squares, rank, _ = np.linalg.lstsq(design, rows.T, rcond=None)
    fit, residuals = model.fit(rows)
    assert (model.rank, model.freedom) == (3, N_SAMPLES - rank)
    np.testing.assert_allclose(fit.effects, coefficients[:3], atol=1e-12)
    np.testing.assert_allclose(fit.variances, squares / model.freedom, rtol=1e-12)
    np.testing.assert_allclose(fit.means, rows.mean(axis=1), rtol=1e-12)
    np.testing.assert_allclose(residuals, rows - (design @ coefficients).T, atol=1e-12)
    np.testing.assert_allclose(model.covariance, np.linalg.inv(design.T @ design)[:3, :3], atol=1e-12)


@each_storage
def test_groups_without_a_baseline_get_the_shortest_effects(rows, stored):
    terms = np.vstack([GROUPS, 1 - GROUPS.sum(axis=0)])
    model = LinearModel(stored(terms), NO_COVARIATES)
    expected = np.linalg.lstsq(terms.T - terms.mean(axis=1), rows.T, rcond=1e-9)[0]
    assert (model.rank, model.freedom) == (3, N_SAMPLES - 4)
    np.testing.assert_allclose(model.fit(rows)[0].effects, expected, atol=1e-12)


@each_storage
def test_a_term_for_each_sample_leaves_no_variance(rows, stored):
    model = LinearModel(stored(np.eye(N_SAMPLES)[1:]), NO_COVARIATES)
    fit, _ = model.fit(rows)
    assert model.freedom == 0
    assert not fit.variances.any()
    np.testing.assert_allclose(fit.effects, rows.T[1:] - rows.T[0], atol=1e-12)


def test_blocks_of_genes_join_to_the_whole_fit(rows):
    model = LinearModel(GROUPS, NO_COVARIATES)
    joined = Fit.joined([model.fit(part)[0] for part in (rows[:3], rows[3:])])
    for part, whole in zip(joined, model.fit(rows)[0], strict=True):
        np.testing.assert_allclose(part, whole, atol=1e-12)


def test_two_groups_give_students_test(rows):
    model, treated = LinearModel(GROUPS[:1], NO_COVARIATES), GROUPS[0] == 1
    fit, _ = model.fit(rows)
    found = t_test(fit.effects[0], model.covariance[0, 0] * fit.variances, model.freedom)
    np.testing.assert_allclose(found, stats.ttest_ind(rows[:, treated], rows[:, ~treated], axis=1), rtol=1e-10)


def test_a_gene_without_variance_is_not_significant():
    assert np.array_equal(t_test(np.ones(1), np.zeros(1), 5), [[0], [1]])


@pytest.mark.parametrize("trend", [False, True])
def test_moderation_recovers_the_prior_that_made_the_variances(trend):
    random = np.random.default_rng(0)
    levels = random.uniform(0, 3, 20_000)
    prior = np.exp(-levels * trend)
    variances = prior * random.f(4, 8, len(levels))
    found, freedom = moderated(variances, 4, levels if trend else None)
    assert freedom == pytest.approx(12, rel=0.05)
    np.testing.assert_allclose(found, (8 * prior + 4 * variances) / 12, rtol=0.1)


def test_equal_levels_are_no_trend():
    variances = np.linspace(0.9, 1.1, 10)
    np.testing.assert_allclose(moderated(variances, 4, np.ones(10))[0], moderated(variances, 4)[0], rtol=1e-12)
