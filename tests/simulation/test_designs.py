import numpy as np
import pandas as pd
import pytest

import grnbridge as gb


def weights_of(sim):
    genes, edges = sim.expression.columns, sim.truth.edges
    weights = np.zeros((len(genes),) * 2)
    weights[genes.get_indexer(edges["source"]), genes.get_indexer(edges["target"])] = edges["score"] * edges["sign"]
    return weights


def test_knockouts_run_down_the_weights():
    sim = gb.simulate(6, 20_000, n_edges=8, knockouts="all", replicates=20_000)
    groups = sim.expression.groupby(sim.design["perturbed"])
    total_effects = np.linalg.inv(np.eye(6) - weights_of(sim))
    expected = -4 * np.sqrt(np.diag(sim.covariance))[:, None] * total_effects
    np.testing.assert_allclose(groups.mean().loc[sim.expression.columns], expected, atol=0.06)
    np.testing.assert_allclose(groups.get_group("").cov(), sim.covariance, atol=0.06, rtol=0.03)
    assert all(groups.get_group(gene)[gene].nunique() == 1 for gene in sim.expression)


@pytest.mark.parametrize(
    ("links", "curve"),
    [("quadratic", np.square), ("sigmoid", lambda x: np.tanh(2 * x)), ("sinusoidal", lambda x: np.sin(2 * x))],
)
def test_knockouts_pass_through_nonlinear_links_and_only_downwards(links, curve):
    sim = gb.simulate(2, 20_000, links=links, knockouts="all", replicates=20_000)
    source, target = sim.truth.edges.loc[0, ["source", "target"]]
    means = sim.expression.groupby(sim.design["perturbed"]).mean()
    weight, usual = weights_of(sim).sum(), curve(sim.expression[source][:20_000])
    expected = weight * (curve(-4) - usual.mean()) / usual.std() / np.hypot(weight, 0.5)
    assert means.loc[source, target] == pytest.approx(expected, rel=0.1)
    assert abs(means.loc[target, source]) < 0.1


def test_each_step_goes_half_way_to_what_the_regulators_set():
    sim = gb.simulate(6, 0, n_edges=8, series=2000, time_points=20)
    x, time = sim.expression.to_numpy(), sim.design["time"].to_numpy()
    before, after = x[time < 19], x[time > 0]
    step = np.linalg.lstsq(before, after, rcond=None)[0]
    np.testing.assert_allclose(step, (np.eye(6) + weights_of(sim)) / 2, atol=0.02)
    np.testing.assert_allclose(np.cov((after - before @ step).T), 0.75 * np.eye(6), atol=0.02)
    np.testing.assert_allclose(np.corrcoef(x[time == 0].T), np.eye(6), atol=0.1)


def test_chains_of_squares_stay_bounded():
    sim = gb.simulate(30, 0, n_edges=200, links="quadratic", knockouts="all", series=2, time_points=100)
    assert np.abs(sim.expression.to_numpy()).max() < 100


def test_batches_shift_every_gene_and_hold_series_whole():
    options = {"n_genes": 200, "n_samples": 12, "knockouts": 4, "series": 6, "noise": 0.2}
    clean, sim = gb.simulate(**options), gb.simulate(**options, batches=4, batch_effect=2)
    shifts = ((sim.expression - clean.expression) / np.sqrt(np.diag(sim.covariance))).groupby(sim.design["batch"])
    np.testing.assert_allclose(shifts.std(), 0, atol=1e-12)
    np.testing.assert_allclose(shifts.mean().std(axis=1), [2] * 4, rtol=0.15)
    assert sim.design.dropna().groupby("series")["batch"].nunique().tolist() == [1] * 6
    assert sim.design[:16]["batch"].value_counts().tolist() == [4] * 4


def test_the_design_has_only_the_columns_that_apply():
    assert gb.simulate(4, 5).design is None
    assert list(gb.simulate(4, 5, batches=2).design) == ["batch"]
    assert list(gb.simulate(4, 5, series=1).design) == ["series", "time"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"knockouts": 5}, "only 4 genes"),
        ({"knockouts": "some"}, 'unless "all"'),
        ({"series": 1, "model": "skeleton"}, "structural"),
        ({"series": 1, "time_points": 1}, "time_points"),
        ({"replicates": 3}, "without knockouts"),
        ({"n_samples": 0, "batches": 2}, "n_samples"),
        ({"n_samples": 0, "series": 2, "batches": 3}, "at most 2"),
    ],
)
def test_impossible_designs_are_refused(options, message):
    with pytest.raises(gb.InputError, match=message):
        gb.simulate(4, **options)


def test_the_command_writes_the_design_and_spares_an_existing_one(cli, tmp_path):
    samples = tmp_path / "samples.tsv"
    samples.write_text("mine")
    options = {"knockouts": "all", "replicates": 2, "series": 2, "time_points": 3, "batches": 2, "batch_effect": 0.5}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    command = ["simulate", "-o", tmp_path, "--genes", 4, "--samples", 3, *flags]
    assert cli(*command)[0] == 1
    assert samples.read_text() == "mine"
    assert not (tmp_path / "expression.tsv").exists()
    assert cli(*command, "--force")[0] == 0
    sim = gb.simulate(4, 3, **options)
    written = pd.read_csv(samples, sep="\t", index_col=0).fillna({"perturbed": "", "series": ""})
    pd.testing.assert_frame_equal(written, sim.design)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "expression.tsv", sep="\t", index_col=0).T, sim.expression)
