import numpy as np
import pytest
from scipy import stats

import grnbridge as gb
from tests.naive import matrix_of, off_diagonal


def test_the_inverse_covariance_is_zero_exactly_off_the_skeleton():
    sim = gb.simulate(30, 10, n_edges=45)
    linked = matrix_of(sim.truth, sim.expression.columns) > 0
    assert linked.sum() == 90
    np.testing.assert_array_equal(off_diagonal(np.abs(np.linalg.inv(sim.covariance)) > 1e-9), off_diagonal(linked))


@pytest.mark.parametrize("model", ["skeleton", "structural"])
def test_data_follow_the_covariance_plus_noise(model):
    sim = gb.simulate(6, 100_000, model=model, noise=0.5)
    np.testing.assert_allclose(sim.expression.cov(), sim.covariance + 0.25 * np.eye(6), atol=0.02, rtol=0.02)


@pytest.mark.parametrize(("margins", "law"), [("beta", stats.beta(2, 5)), ("gamma", stats.gamma(2))])
def test_margins_change_the_distribution_and_not_the_ranks(margins, law):
    x = gb.simulate(4, 3000, margins=margins).expression
    assert stats.kstest(x["G1"], law.cdf).pvalue > 0.01
    assert x.rank().equals(gb.simulate(4, 3000).expression.rank())


def test_the_graphical_model_recovers_the_thesis_setting():
    sim = gb.simulate(50, 1000)
    assert gb.evaluate(gb.infer(sim.expression, "ggm"), sim.truth, directed=False).aupr > 0.98


def test_synthetic_priors(sim):
    true = set(map(frozenset, sim.truth.edges[["source", "target"]].to_numpy()))

    def right_and_wrong(**options):
        edges = gb.synthetic_prior(sim.truth, **options).edges
        right = [(frozenset((a, b)) in true) == (belief > 0.5) for a, b, belief, _ in edges.to_numpy()]
        return sum(right) / 2, right.count(False) / 2

    assert right_and_wrong() == (91, 0)
    assert right_and_wrong(share=0.5, edges_only=True, flipped=7) == (9, 7)
    assert 10 < right_and_wrong(noise=0.2)[1] < 45
