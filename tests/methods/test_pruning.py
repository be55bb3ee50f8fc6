import numpy as np
import pandas as pd
import pytest
from hypothesis import given

import grnbridge as gb
from grnbridge.measures.table import MEASURES
from tests.naive import awkward, matrix_of


def naive_aracne(m, regulators):
    detour = np.minimum(m[:, None, :regulators], m[None, :, :regulators]).max(axis=2)
    return np.where(detour - m > 1e-13, 0, m)


def naive_mrnet(m, regulators):
    scores = np.zeros(m.shape)
    for target in range(len(m)):
        chosen, left = [], [gene for gene in range(regulators) if gene != target]
        while left:
            merit = m[target, left] - (m[np.ix_(chosen, left)].mean(axis=0) if chosen else 0)
            if merit.max() < -1e-13:
                break
            chosen.append(left.pop((merit >= merit.max() - 1e-13).argmax()))
            scores[target, chosen[-1]] = merit.max()
    return np.maximum(scores, scores.T)


@pytest.mark.filterwarnings("ignore:Constant genes")
@pytest.mark.parametrize(("method", "twin"), [("aracne", naive_aracne), ("mrnet", naive_mrnet)])
@pytest.mark.parametrize("measure", ["mi", "pearson"])
@pytest.mark.parametrize("regulators", [19, 37])
@given(x=awkward(samples=(8, 30), genes=37))
def test_pruning_equals_the_naive_rule(method, twin, measure, regulators, x):
    x = pd.DataFrame(x).add_prefix("g")
    varying = x.loc[:, x.nunique() > 1]
    size = varying.columns.isin(x.columns[:regulators]).sum()
    expected = twin(gb.association(varying, measure).abs().to_numpy() * (1 - np.eye(varying.shape[1])), size)
    expected[size:, size:] = 0
    network = gb.infer(x, method, measure=measure, regulators=x.columns[:regulators], transform="none")
    np.testing.assert_allclose(matrix_of(network, varying.columns), expected, atol=1e-12)


@pytest.mark.parametrize("method", ["relevance", "clr", "aracne", "mrnet"])
@pytest.mark.parametrize("measure", MEASURES)
def test_every_measure_works_with_every_pruning(sim, method, measure):
    scores = gb.evaluate(gb.infer(sim.expression, method, measure=measure), sim.truth, directed=False)
    assert scores.aupr > 2 * scores.chance
