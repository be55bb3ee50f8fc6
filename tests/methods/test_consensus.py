from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.core import dataset
from grnbridge.core.dataset import Dataset
from grnbridge.measures.correlation import pearson
from grnbridge.methods.consensus import features, matrices, regression
from grnbridge.runtime.rows import standardise
from validation.accuracy import ranking
from validation.datasets import PanelSet, geometric_mean
from validation.speed.default import modules, names, umi_counts


@pytest.fixture(scope="module")
def larger():
    return gb.simulate(80, 100, model="structural", noise=1.0)


@pytest.mark.parametrize("n_regulators", [1, 6, 30, 40])
def test_ridge_coefficients_leave_each_target_out(wide, n_regulators):
    unit = standardise(wide.to_numpy().T.copy())
    expected = np.zeros((n_regulators, 40))
    for target in range(40):
        used = [gene for gene in range(n_regulators) if gene != target]
        expected[used, target] = np.linalg.solve(
            unit[used] @ unit[used].T + 0.2 * np.eye(len(used)), unit[used] @ unit[target]
        )
    data = replace(Dataset.unlabelled(unit), n_regulators=n_regulators)
    spent = np.trace(
        np.linalg.solve(
            unit[:n_regulators] @ unit[:n_regulators].T + 0.2 * np.eye(n_regulators),
            unit[:n_regulators] @ unit[:n_regulators].T,
        )
    )
    for found in (
        regression.from_samples(data, pearson(data), 0.2),
        regression.from_similarities(unit[:n_regulators] @ unit.T, 0.2),
    ):
        np.testing.assert_allclose(found[0], expected, atol=1e-12)
        assert found[1] == pytest.approx(spent)


def test_the_default_gives_directed_signed_edges(sim):
    network = gb.infer(sim.expression)
    assert (network.method, len(network)) == ("consensus", 14 * 13)
    assert network.edges["directed"].all()
    true = network.edges.head(12).merge(sim.truth.edges, on=["source", "target"])
    assert len(true) >= 4
    assert (true["sign_x"] == true["sign_y"]).all()


def test_one_regulator_still_ranks_its_targets(larger):
    hub = larger.truth.edges["source"].mode()[0]
    ours, correlation = (gb.infer(larger.expression, method, regulators=[hub]) for method in ("consensus", "relevance"))
    assert ours.edges["target"][0] == correlation.edges["target"][0]
    assert ours.edges["score"].is_unique


@pytest.mark.parametrize("method", ["consensus", "priorpc", "hill_climb"])
@pytest.mark.filterwarnings("ignore:.*were in its prior")
def test_a_true_prior_gets_weight_and_a_shuffled_one_none(larger, method):
    half = larger.truth.edges[["source", "target"]].iloc[::2]
    helped, alone = gb.infer(larger.expression, method, prior=half), gb.infer(larger.expression, method)
    assert helped.details["prior_weight"] >= 0.5
    assert gb.evaluate(helped, larger.truth).aupr > gb.evaluate(alone, larger.truth).aupr
    with pytest.warns(gb.DataWarning, match="no weight"):
        misled = gb.infer(larger.expression, method, prior=half.assign(target=np.roll(half["target"], 7)))
    if method == "consensus":
        # The listings count for nothing, but the regulators' numbers of targets are still right.
        assert (misled.edges["prior"][:40] > 0.5).sum() <= 2
        assert gb.evaluate(misled, larger.truth).aupr > 0.95 * gb.evaluate(alone, larger.truth).aupr
    else:
        pd.testing.assert_frame_equal(misled.edges.iloc[:, :5], alone.edges.iloc[:, :5])


def test_each_edge_says_what_supports_it(larger):
    alone = gb.infer(larger.expression).edges
    (best, second), (weak, worst) = alone.head(2).to_numpy()[:, :2].tolist(), alone.tail(2).to_numpy()[:, :2].tolist()
    sign = -alone["sign"].iloc[-1]
    prior = gb.make_prior([(*best, 3.0), (*worst, 5.0 * sign)], "signed")
    edges = gb.infer(larger.expression, prior=prior, prior_weight=0.5).edges.set_index(["source", "target"])
    assert [edges.loc[tuple(pair), "support"] for pair in (best, second, worst, weak)] == [
        "both",
        "data",
        "prior",
        "neither",
    ]
    assert edges.loc[tuple(worst), "sign"] == -sign
    assert edges.loc[tuple(worst), "p_value"] > 0.05


def test_sources_combine_by_reliability():
    chip, literature = [("a", "b"), ("a", "c")], gb.make_prior([("a", "b", 1.0), ("a", "c", 0.0)], "probability")
    edges = gb.combine_priors([chip, literature], [0.2, 0.6]).edges
    assert dict(zip(edges["target"], edges["belief"], strict=True)) == pytest.approx({"b": 0.84, "c": 0.3})


def test_the_panel_beats_the_best_peers(shared_data):
    measured = ranking.ratios(ranking.bulk_sets(shared_data), ranking.BULK_PEERS)
    assert geometric_mean(measured) >= 1.2
    assert measured.min() >= 0.95


@pytest.mark.filterwarnings("ignore::grnbridge.DataWarning")
@pytest.mark.parametrize(
    ("names", "signed_spearman"),
    [
        (("tcga_meso", "bladder_cit", "lyme_pbmc"), (0.0476, 0.1285, 0.0666)),
        (("mesc_chip", "mesc_string", "mesc_footprints", "hesc_chen"), (0.0366, 0.0293, 0.1392, 0.0766)),
    ],
)
def test_human_and_mouse_sets_beat_the_signed_correlation(shared_data, names, signed_spearman):
    ours = pd.Series([ranking.panel_set(shared_data, name).aupr() for name in names])
    assert geometric_mean(ours / signed_spearman) >= 1.05


def test_the_shortcuts_agree_with_the_exact_twin():
    x, regulator = modules(600, 240, 20)
    gold = gb.Network([(f"G{regulator[k] + 1}", f"G{k + 1}") for k in range(20, 600)])
    measured = ranking.against_twin(
        PanelSet(pd.DataFrame(x, columns=names(600)) + np.random.default_rng(0).normal(0, 2, x.shape), gold, names(20))
    )
    assert measured["AUPR"] > 0.3
    assert measured["Over the twin's"] == pytest.approx(1, abs=0.02)


@pytest.mark.filterwarnings("ignore:Left out genes", "ignore:Constant genes")
@pytest.mark.parametrize("shape", [(150, 400), (400, 150)])
def test_every_way_of_holding_cells_agrees(shape, monkeypatch):
    counts = umi_counts(40 * shape[0], shape[1])
    counts = counts[:, np.sort(np.argsort(counts.getnnz(axis=0))[-shape[0] :])]
    expected = gb.infer(counts.toarray(), regulators=names(30))
    monkeypatch.setattr(dataset, "DENSE_CELLS", 0)
    monkeypatch.setattr(features, "_HELD_BYTES", 0)
    pd.testing.assert_frame_equal(gb.infer(counts, regulators=names(30)).edges, expected.edges)
    monkeypatch.setattr(matrices, "_EXACT_WORK", 0)
    np.testing.assert_allclose(gb.infer(counts, regulators=names(30)).to_matrix(), expected.to_matrix(), atol=2e-3)


def test_the_shortcuts_keep_the_ranks_of_real_data(shared_data):
    measured = ranking.against_twin(ranking.panel_set(shared_data, "ecoli"))
    assert min(measured["Rank correlation"], measured["Top 1,000 shared"]) > 0.95
