"""Each edge's p-value is its own, and holds in experiments in which nothing happens."""

import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.methods.consensus.evidence import Evidence, add_up
from validation.accuracy.raw_data import poisson_noise
from validation.experiments import PANEL_NOISES, SERIES_NOISES, knockout_panel, time_series

pytestmark = pytest.mark.filterwarnings("ignore:Left out", "ignore:Constant genes")


@pytest.mark.parametrize("noise", [name for name in PANEL_NOISES if name != "heavy-tailed"])
def test_knockouts_that_change_nothing_have_no_edges(noise):
    panels = [(1, 2), (1, 12), (2, 3), (3, 2), (3, 12)]
    found = [
        knockout_panel(seed, noise, replicates=replicates, controls=controls, n_genes=400).has_edge()
        for replicates, controls in panels
        for seed in range(6)
    ]
    assert sum(found) <= 3


@pytest.mark.parametrize("noise", ["normal", "counts"])
def test_a_sevenfold_knockout_passes_with_three_samples_a_side(noise):
    edges = knockout_panel(0, noise, knockouts=1, targets=100).infer(fdr=0.05).edges
    planted = edges["target"].str[1:].astype(int).between(100, 199)
    assert (planted.sum() >= 80, (~planted).sum() <= 8) == (True, True)
    assert edges["log2_fold_change"][planted].median() == pytest.approx(-np.log2(7), abs=0.3)
    assert set(edges["sign"][planted]) == {1}


@pytest.mark.parametrize("noise", SERIES_NOISES)
def test_unrelated_time_series_have_no_edges(noise):
    shapes = [(1, 50), (5, 20), (20, 5)]
    assert sum(time_series(seed, noise, series=s, times=t).has_edge() for s, t in shapes for seed in range(8)) <= 3


@pytest.mark.parametrize("noise", ["white", "autoregressive"])
def test_planted_lags_pass_and_rank_first(noise):
    passing, others, on_top = time_series(0, noise, series=10, lags=10).findings()
    assert (passing, others <= 2, on_top) == (10, True, 10)


@pytest.mark.parametrize("shape", [(24, 300, 50), (300, 300, 0.3)])
@pytest.mark.filterwarnings("ignore:The data do not bear out")
def test_a_listing_makes_no_edge_pass(shape):
    random = np.random.default_rng(0)
    sources = [*(f"G{k}" for k in range(10)), *(f"absent{k}" for k in range(10))]
    listed = pd.DataFrame(
        {"source": np.repeat(sources, 20), "target": [f"G{k}" for k in random.integers(300, size=400)]}
    )
    runs = (gb.infer(poisson_noise(*shape, seed), regulators=sources, prior=listed, fdr=0.05) for seed in range(20))
    assert sum(len(network) > 0 for network in runs) <= 2


def test_a_regulator_that_is_not_expressed_is_marked_and_has_no_test():
    random = np.random.default_rng(0)
    x = pd.DataFrame(random.normal(size=(60, 80)) + np.outer(random.normal(size=60), np.arange(80) < 20)).add_prefix(
        "G"
    )
    prior = [(source, f"G{k}") for source in ("silent", "unmeasured") for k in range(10)]
    edges = gb.infer(x.assign(silent=0), regulators=["G70", "silent", "unmeasured"], prior=prior).edges
    assert edges.groupby("source")["source_measured"].any().to_dict() == {
        "G70": True,
        "silent": False,
        "unmeasured": False,
    }
    assert set(edges.query("q_value <= 0.05")["source"]) == {"unmeasured"}


def test_genes_that_rise_together_within_cell_types_are_no_repression():
    random, kind = np.random.default_rng(0), np.arange(600) % 2
    x = random.normal(size=(600, 200))
    x[:, :30] += 2 * kind[:, None]
    x[:, 30:60] -= 2 * kind[:, None]
    x[:, [0, 30]] += 0.7 * random.normal(size=(600, 1))
    assert np.corrcoef(x[:, 0], x[:, 30])[0, 1] < -0.15
    edge = gb.infer(x, regulators=["G1"]).edges.set_index("target").loc["G31"]
    assert (edge["sign"], edge["q_value"] > 0.05) == (1, True)


def test_evidence_adds_up_in_any_order_and_stays_as_it_was():
    random = np.random.default_rng(0)

    def evidence(sources, n_tests):
        shape = len(sources), 6
        steps, sign = random.permutation(9000)[: 6 * len(sources)].reshape(shape), random.choice([-1, 1], shape)
        return Evidence(np.array(sources), random.normal(size=shape), steps, sign, np.full(len(sources), n_tests), {})

    whole, lags, experiment = evidence([0, 1, 2], 1), evidence([0, 2], 1), evidence([2], 0)
    before = whole.score.copy()
    total, reversed_total = add_up(whole, lags, experiment), add_up(whole, experiment, lags)
    for ours, other in zip(total[:5], reversed_total[:5], strict=True):
        np.testing.assert_allclose(ours, other)
    assert (whole.score == before).all()
    assert total.n_tests.tolist() == [2, 1, 0]
    np.testing.assert_array_equal(
        total.steps, [np.maximum(whole.steps[0], lags.steps[0]), whole.steps[1], experiment.steps[0]]
    )


def test_a_hub_with_a_quarter_of_the_genes_is_not_taken_for_depth():
    x = np.random.default_rng(0).normal(size=(100, 400))
    x[:, 1:100] += x[:, :1]
    sources = gb.infer(x, regulators=["G1", "G399", "G400"], fdr=0.05).edges["source"]
    assert ((sources == "G1").sum() >= 99, (sources != "G1").sum() <= 5) == (True, True)
