"""MEN, the thesis's comparator, solves the problem that it states."""

import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from validation.thesis import regressions
from validation.thesis.chapter4 import Study

pytest.importorskip("sklearn")


def test_only_the_l1_penalty_is_lighter_on_a_prior_edge(sim):
    correlations = sim.expression.corr().to_numpy()
    gram, products, factors = correlations[1:, 1:], correlations[1:, 0], np.resize([1, 0.01, 0.5], 13)
    path = regressions._path(gram, products, factors)
    slack = products[:, None] - gram @ path - regressions.RIDGE * path
    bounds, used = np.outer(factors, regressions.PENALTIES), np.abs(path) > 1e-12
    assert 0 < used.mean() < 1
    np.testing.assert_allclose(slack[used], (bounds * np.sign(path))[used], atol=1e-6)
    assert (np.abs(slack) <= bounds + 1e-6).all()


def test_a_heavier_prior_keeps_more_of_its_pairs(sim):
    study = Study("simulated", sim.expression, sim.truth, 0)
    prior = gb.Prior(pd.DataFrame({"source": "G1", "target": sim.expression.columns[1:], "belief": 1.0, "sign": 0}))
    found = [
        regressions.bagged(regressions.REGRESSIONS[name], study, prior, 1).query("source == 'G1'")
        for name in ("MEN, low", "MEN, high")
    ]
    assert len(found[0]) < len(found[1])
