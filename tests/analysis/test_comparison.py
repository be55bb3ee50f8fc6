import pickle

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import grnbridge as gb
from grnbridge.analysis.comparison_tests import _saddlepoint_z, _squares_p
from grnbridge.analysis.comparison_units import Units
from grnbridge.cli.main import main

REGULATORS = ["R0", "R1", "R2", "R3"]
GROUPS = pd.DataFrame({"side": ["a"] * 150 + ["b"] * 150}, [f"s{k}" for k in range(300)])


def experiment(rewired):
    """Ten targets for each regulator. On side b, those of R0 can follow R1, and G39 can turn round."""
    random = np.random.default_rng(0)
    regulators = random.normal(size=(300, 4))
    drive = np.repeat(regulators, 10, axis=1)
    if rewired:
        drive[150:, :10] = regulators[150:, [1]]
        drive[150:, 39] *= -1
    values = np.hstack([regulators, drive + random.normal(size=drive.shape)])
    return pd.DataFrame(values, GROUPS.index, [*REGULATORS, *(f"G{k}" for k in range(40))])


def networks(x):
    return gb.infer_groups(x, "side", design=GROUPS, regulators=REGULATORS).values()


def test_a_planted_rewiring_is_found():
    found = gb.compare(*networks(experiment(True)))
    planted = {(source, f"G{k}", change) for k in range(10) for source, change in (("R0", "lost"), ("R1", "gained"))}
    assert set(found.edges.iloc[:, :3].itertuples(index=False, name=None)) == planted | {("R3", "G39", "reversed")}
    assert set(found.regulators["regulator"][:2]) == {"R0", "R1"}


def test_halves_of_one_experiment_do_not_differ():
    found = gb.compare(*networks(experiment(False)))
    assert (len(found.edges), len(found.regulators), found.n_tested > 100) == (0, 0, True)


def test_one_extreme_sample_on_the_smaller_side_is_no_evidence():
    parts = np.eye(1, 1000) - 1 / 1000
    # It lands there once in 100 deals; the normal curve would give a z of 10.
    assert _saddlepoint_z(parts, np.array([0.99]), 0.01)[0] == pytest.approx(np.sqrt(2 * np.log(100)), rel=0.05)


def test_stored_networks_hold_no_data_and_need_them():
    x = experiment(True)
    first, second = networks(x)
    stored = pickle.loads(pickle.dumps(first))
    with pytest.raises(gb.InputError, match="no samples to resample"):
        gb.compare(stored, second)
    pd.testing.assert_frame_equal(gb.compare(stored, second, x, design=GROUPS).edges, gb.compare(first, second).edges)
    with pytest.raises(gb.InputError, match="150 samples, but"):
        gb.compare(stored, second, x[5:], design=GROUPS)


def test_regulators_rank_by_their_difference():
    activities = experiment(False)[REGULATORS]
    activities.iloc[150:] += [0, 2, 0, -1]
    activities.iloc[3] = np.nan
    ranking = gb.rank_regulators(activities, GROUPS["side"], "a")
    assert ranking["regulator"][[0, 3]].tolist() == ["R1", "R3"]
    assert ranking["difference"][0] == pytest.approx(activities["R1"][150:].mean() - activities["R1"][:150].mean())
    with pytest.raises(gb.InputError, match="none of the groups"):
        gb.rank_regulators(activities, GROUPS["side"], "c")


def run(command):
    with pytest.raises(SystemExit) as stop:
        main(command.split())
    return stop.value.code


def test_the_commands_give_pythons_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = experiment(True)
    x.T.to_csv("x.csv", index_label="gene")
    GROUPS.to_csv("design.csv", index_label="sample")
    (tmp_path / "tfs.txt").write_text("\n".join(REGULATORS))
    assert not run("infer x.csv --regulators tfs.txt --design design.csv --group-by side --report page.html")
    assert (tmp_path / "page_b.html").exists()
    assert not run("compare network_a.tsv network_b.tsv --expression x.csv --design design.csv")
    first, second = networks(x)
    written = pd.read_csv("comparison.tsv", sep="\t")
    np.testing.assert_allclose(written["q_value"], gb.compare(first, second).edges["q_value"], rtol=1e-9)
    assert not run("activity x.csv network_a.tsv --design design.csv --group-by side --regulons sets.gmt")
    np.testing.assert_allclose(pd.read_csv("activity.tsv", sep="\t", index_col=0).T, gb.activity(x, first), atol=1e-10)
    assert len(pd.read_csv("activity_ranking.tsv", sep="\t")) == 8
    assert set(gb.read_network("sets.gmt").edges["source"]) == set(REGULATORS)
    assert run("activity x.csv network_a.tsv -o x.csv") == 1


def test_the_layer_on_record_is_compared(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    anndata.AnnData(experiment(False), GROUPS, layers={"rewired": experiment(True)}).write_h5ad("x.h5ad")
    assert not run("infer x.h5ad --layer rewired --group-by side")
    assert not run("compare network_a.tsv network_b.tsv --expression x.h5ad")
    in_memory = gb.compare(*gb.infer_groups(anndata.read_h5ad("x.h5ad"), "side", layer="rewired").values())
    assert len(pd.read_csv("comparison.tsv", sep="\t")) == len(in_memory.edges) > 20
    assert not run("compare network_a.tsv network_b.tsv --expression x.h5ad --layer rewired -o named.tsv")
    assert (tmp_path / "named.tsv").read_text() == (tmp_path / "comparison.tsv").read_text()
    assert run("compare network_a.tsv network_b.tsv --expression x.h5ad --layer X") == 1


def study(seed, change=0.0, spread=0.0, memory=0.0, donors=4, cells=75):
    """Twenty targets for each regulator. Slopes differ between donors by `spread`; R0's between sides by `change`."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(2, donors, cells, 84))
    for step in range(1, cells):
        values[:, :, step] = memory * values[:, :, step - 1] + np.sqrt(1 - memory**2) * values[:, :, step]
    slopes = 0.3 + spread * random.normal(size=(2, donors, 1, 4)).repeat(20, axis=3)
    slopes[..., :20] += np.reshape([-0.5, 0.5], (2, 1, 1, 1)) * change
    values[..., 4:] += slopes * values[..., :4].repeat(20, axis=3)
    side, donor, time = np.indices(values.shape[:3]).reshape(3, -1)
    names = [f"s{k}" for k in range(len(side))]
    design = pd.DataFrame({"side": side, "donor": side * donors + donor, "pair": donor}, names)
    design = design.assign(series=design["donor"], time=time) if memory else design
    return pd.DataFrame(values.reshape(-1, 84), names, [*REGULATORS, *(f"G{k}" for k in range(80))]), design


def sides(x, design):
    return list(gb.infer_groups(x, "side", design=design, regulators=REGULATORS, transform="none").values())


def runs_with_a_hit(pairs, **options):
    found = [gb.compare(*pair, **options) for pair in pairs]
    return sum(len(each.edges) + len(each.regulators) > 0 for each in found)


@pytest.mark.parametrize("change", [0.15, np.resize([0.15, -0.15], 20)], ids=["one way", "both ways"])
def test_many_small_changes_show_a_regulator_without_any_edge(change):
    found = [gb.compare(*sides(*study(seed, change))) for seed in range(10)]
    assert sum(each.regulators["regulator"].tolist()[:1] == ["R0"] for each in found) >= 8
    assert sum(each.edges.empty and "R0" in set(each.regulators["regulator"]) for each in found) >= 3


@pytest.mark.parametrize("replicate", ["donor", "pair"])
def test_donors_with_their_own_correlations_are_no_difference(replicate):
    pairs = [sides(*study(seed, spread=0.2)) for seed in range(20)]
    assert runs_with_a_hit(pairs, replicate=replicate) <= 2
    assert runs_with_a_hit(pairs) >= 10


def test_a_change_in_all_donors_is_found():
    pair = sides(*study(0, change=0.4, spread=0.05))
    found = gb.compare(*pair, replicate="donor")
    assert found.regulators["regulator"].tolist() == ["R0"]
    assert found.regulators["second_strength"][0] > 2 * found.regulators["first_strength"][0]
    assert "4 and 4 replicates" in repr(found)
    assert "these cells only" in repr(gb.compare(*pair))


@pytest.mark.parametrize(("series", "times"), [(4, 30), (1, 100)])
def test_time_series_are_kept_whole(series, times):
    studies = [study(seed, memory=0.8, donors=series, cells=times) for seed in range(20)]
    assert runs_with_a_hit(sides(*each) for each in studies) <= 2
    assert runs_with_a_hit(sides(x, design[["side"]]) for x, design in studies) >= 10


@pytest.mark.parametrize(("shift", "reference"), [(0, stats.ttest_rel), (5, stats.ttest_ind)])
def test_equal_units_give_students_test_of_their_means(shift, reference):
    parts, labels = np.random.default_rng(0).normal(size=(2, 5, 7)), np.arange(5).repeat(7)
    units, expected = Units(labels, labels + shift), reference(*parts.mean(axis=2))
    error = np.linalg.norm(units.deviations(parts.reshape(1, -1)))
    assert ((parts[0].mean() - parts[1].mean()) / error, units.freedom) == pytest.approx((expected[0], expected.df))


def test_equal_weights_give_the_chi_square_tail():
    totals = np.array([25.0, 60, 150])
    np.testing.assert_allclose(_squares_p(totals, np.ones((3, 20))), stats.chi2.sf(totals, 20), rtol=0.01)


def test_replicates_must_be_named_and_several():
    x, design = study(0)
    pair = sides(x, design.assign(partial=design["donor"].mask(design["donor"] == 2)))
    for column, message in ("side", "have the same"), ("partial", "no value"), ("mouse", "mouse"):
        with pytest.raises(gb.InputError, match=message):
            gb.compare(*pair, replicate=column)


def test_the_command_takes_replicates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    anndata.AnnData(*study(0, change=0.4, spread=0.05)).write_h5ad("x.h5ad")
    assert not run("infer x.h5ad --group-by side")
    assert not run("compare network_0.tsv network_1.tsv --expression x.h5ad --replicate donor --fdr 1")
    expected = gb.compare(*gb.infer_groups(anndata.read_h5ad("x.h5ad"), "side").values(), replicate="donor", fdr=1)
    written = pd.read_csv("comparison_regulators.tsv", sep="\t")
    np.testing.assert_allclose(written["p_value"], expected.regulators["p_value"], rtol=1e-6)
