"""Small changes to the data make small changes to the network."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import grnbridge as gb
from validation.accuracy.raw_data import poisson_noise
from validation.datasets import panel_set

pytestmark = pytest.mark.filterwarnings("ignore:Left out", "ignore:Constant genes")


def cells(n_cells, seed=0):
    random, simulation = np.random.default_rng(seed), gb.simulate(100, n_cells, model="structural", seed=seed)
    x = simulation.expression / simulation.expression.std()
    rates = random.lognormal(0, 1, 100) * random.lognormal(0, 0.4, (n_cells, 1)) * np.exp(0.8 * x)
    return pd.DataFrame(random.poisson(rates), columns=x.columns), simulation.truth


def aupr(x, truth, **options):
    return gb.evaluate(gb.infer(x, **options), truth, directed=False).aupr


def test_one_cell_less_changes_no_size_much_more_than_its_neighbours():
    x = cells(56)[0]
    tops = [set(map(tuple, gb.infer(x[:n], top=200).edges.to_numpy()[:, :2])) for n in range(44, 57)]
    changed = [len(a - b) for a, b in pairwise(tops)]
    assert max(changed) <= 2.5 * np.median(changed)


def test_resamples_of_a_few_cells_can_be_pooled():
    x, truth = cells(80)
    assert aupr(x, truth, bootstraps=10, subsample=0.62) > 0.8 * aupr(x, truth)


@pytest.mark.parametrize("method", ["consensus", "relevance"])
@pytest.mark.parametrize("n_genes", [8, 200])
@pytest.mark.parametrize(
    "saved",
    [
        lambda counts, random: counts,
        lambda counts, random: 0.97 * counts,
        lambda counts, random: counts.mask(random.random(counts.shape) < 0.02),
        lambda counts, random: np.log2(counts + 1),
        lambda counts, random: 35 - np.log2(counts + 1) + random.normal(size=(len(counts), 1)),
    ],
    ids=["counts", "scaled", "missing", "logs", "Ct"],
)
def test_depth_makes_no_edges(saved, n_genes, method):
    tables = (saved(poisson_noise(60, n_genes, 100, seed), np.random.default_rng(seed)) for seed in range(20))
    assert sum(len(gb.infer(x, method, missing="mean", fdr=0.05)) > 0 for x in tables) <= 3


def test_small_counts_stay_counts_when_scaled_or_filled_in():
    counts = pd.DataFrame(np.random.default_rng(0).poisson(np.linspace(0.2, 4, 50), (200, 50)))
    holes = counts.mask(np.random.default_rng(1).random(counts.shape) < 0.05)
    assert "counts" in gb.prepare(holes, missing="mean").values
    np.testing.assert_allclose(gb.prepare(0.97 * counts).to_frame(), gb.prepare(counts).to_frame())


@pytest.mark.parametrize("zeros", [0, 0.6])
def test_one_unlogged_sample_does_not_get_the_table_logged_again(zeros):
    random = np.random.default_rng(0)
    logs = pd.DataFrame(
        random.gamma(9, 0.4, (30, 80)) * (random.random((30, 80)) < 1 - zeros * np.linspace(1.5, 0, 80))
    )
    spoilt = logs.copy()
    spoilt.loc[4] = np.exp2(logs.loc[4]) - 1
    experiment = gb.prepare(spoilt)
    assert (experiment.values, experiment.left_out["spoilt_samples"]) == ("logs or similar", ("4",))
    assert experiment.to_frame().equals(gb.prepare(logs.drop(4)).to_frame())


def test_zeros_for_missing_values_are_filled_in_but_knockouts_are_not():
    random = np.random.default_rng(0)
    logs = pd.DataFrame(random.normal(random.normal(10, 1, 100), 0.5, (40, 100))).add_prefix("G")
    lost = random.random(logs.shape) < 0.02
    lost[0, 0] = True
    with pytest.warns(gb.DataWarning, match=f"{lost.sum() - 1} zeros.*taken as missing"):
        filled = gb.prepare(logs.mask(lost, 0), design=pd.DataFrame({"perturbed": ["G0"] + [""] * 39})).to_frame()
    assert np.argwhere(filled.to_numpy() < 3).tolist() == [[0, 0]]
    assert filled.iloc[:, 1:].corrwith(logs).mean() > 0.98


def test_the_zeros_of_cells_are_kept():
    counts = cells(300)[0]
    logs = np.log2(1 + 1e6 * counts.div(counts.sum(axis=1), axis=0))
    for saved in (logs, logs.sub(logs.mean(axis=1), axis=0)):
        prepared = gb.prepare(saved).to_frame()
        assert (prepared == 0).equals(counts[prepared.columns] == 0)


def test_zeros_for_missing_values_cost_real_data_little(shared_data):
    study = panel_set(shared_data, "bsubtilis")
    holes = study._replace(x=study.x.mask(np.random.default_rng(0).random(study.x.shape) < 0.02, 0))
    with pytest.warns(gb.DataWarning, match="taken as missing"):
        assert holes.aupr() > 0.95 * study.aupr()


def test_empty_droplets_are_left_out():
    x, _ = cells(300)
    empty = np.random.default_rng(1).poisson(0.02 * x.mean(), (6000, 100))
    experiment = gb.prepare(sparse.csr_array(np.vstack([x, empty])))
    assert experiment.kept.tolist() == list(range(300))
    pd.testing.assert_frame_equal(gb.infer(experiment).edges, gb.infer(x).edges)
