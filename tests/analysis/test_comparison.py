import pickle

import anndata
import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.analysis.comparison import _saddlepoint_z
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
