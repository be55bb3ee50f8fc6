import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.core.design import Design
from grnbridge.methods.draws import draws


def counts(n, subsample=None, series=None, batch=None):
    covariates = None if batch is None else pd.DataFrame({"batch": pd.Categorical(batch)})
    design = Design(pd.RangeIndex(n), series=series, covariates=covariates)
    return np.array([np.bincount(samples, minlength=n) for samples in draws(design, 20, subsample, 0)])


@pytest.mark.parametrize("subsample", [None, 0.7])
def test_without_a_design_samples_are_drawn_singly(subsample):
    random = np.random.default_rng(0)
    for drawn in draws(Design(pd.RangeIndex(30)), 3, subsample, 0):
        assert drawn.tolist() == sorted(random.choice(30, 21 if subsample else 30, replace=not subsample))


@pytest.mark.parametrize("subsample", [None, 0.7])
@pytest.mark.parametrize("role", ["series", "batch"])
def test_series_and_batches_stay_whole(role, subsample):
    times = counts(30, subsample, **{role: np.arange(30) // 5}).reshape(20, 6, 5)
    assert not np.ptp(times, axis=2).any()
    assert np.ptp(times, axis=0).all()


def test_steady_samples_are_drawn_singly_beside_series():
    times = counts(40, series=np.r_[np.arange(30) // 5, [-1] * 10])
    assert (times[:, 0] == times[:, 4]).all()
    assert (times[:, 30] != times[:, 31]).any()


@pytest.mark.parametrize("role", ["series", "batch"])
def test_few_are_drawn_from_within(role):
    times = counts(30, **{role: np.arange(30) // 10})
    assert (times.reshape(20, 3, 10).sum(axis=2) == 10).all()
    assert np.ptp(times, axis=0).all()


@pytest.mark.parametrize("batch", ["aaaabbbb", "aaaabcde", "aabbccdde", "aaaaaaab"])
def test_priorpc_copes_with_small_batches(batch):
    x = gb.simulate(6, len(batch)).expression
    assert len(gb.infer(x, "priorpc", design=pd.DataFrame({"batch": list(batch)}, x.index), covariates="batch"))
