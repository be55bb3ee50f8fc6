import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.methods.consensus import time_series
from grnbridge.runtime.rows import standardise
from validation.accuracy import designs


def aupr(sim, **options):
    return gb.evaluate(gb.infer(sim.expression, **options), sim.truth).aupr


def chain(shifts, replicates=4, controls=12):
    """A activates B, which represses C, among unrelated genes. `shifts` gives each perturbation's own change."""
    random, labels = np.random.default_rng(0), [*np.repeat(list(shifts), replicates), *[""] * controls]
    x = pd.DataFrame(random.normal(size=(len(labels), 15)), columns=[*"ABCDEFGHIJKLMNO"])
    for gene, parent in zip(x.columns, [0, 1, -1, *[0] * 12], strict=True):
        hit = np.array([shifts[label] if gene in label.split("+") else 0 for label in labels])
        x[gene] += hit + parent * (hit == 0) * x.iloc[:, x.columns.get_loc(gene) - 1]
    return x, pd.DataFrame({"perturbed": labels})


@pytest.mark.parametrize(("shift", "controls"), [(-8, 0), (-8, 12), (8, 12)])
def test_perturbations_give_direction_and_sign_and_discount_the_detour(shift, controls):
    x, design = chain(dict.fromkeys("ABCDEFG", shift), controls=controls)
    edges = gb.infer(x, design=design).edges
    assert set(map(tuple, edges[["source", "target", "sign"]].head(2).to_numpy())) == {("A", "B", 1), ("B", "C", -1)}
    assert edges["evidence"].head(2).str.contains("perturbation").all()
    assert edges["q_value"][10] > 0.05
    assert edges["q_value"][1] < 0.05 or not controls


def test_a_perturbed_gene_need_not_be_measured():
    x, design = chain(dict.fromkeys("ADEFG", -8))
    with pytest.warns(gb.DataWarning, match="not measured"):
        network = gb.infer(x.drop(columns=["A", "C"]), design=design)
    assert network.edges.loc[0, ["source", "target", "sign", "evidence"]].tolist() == ["A", "B", 1, "perturbation"]


def test_a_joint_perturbation_is_not_blamed_on_the_bystander():
    x, design = chain(dict.fromkeys(["B", "B+D", "D", "E", "F", "G"], -8))
    scores = gb.infer(x, design=design).to_matrix()
    assert scores.loc["B", "C"] > 2 * scores.loc["D", "C"]


@pytest.mark.parametrize(
    "experiment", [{"knockouts": "all"}, {"knockouts": 12, "replicates": 3}, {"series": 15, "time_points": 12}]
)
def test_a_design_improves_the_ranking(experiment):
    sims = [gb.simulate(40, 10, seed=seed, **experiment) for seed in range(4)]
    helped = sum(aupr(sim, design=sim.design.sample(frac=1, random_state=0)) for sim in sims)
    assert helped > 1.2 * sum(map(aupr, sims))


def test_uneven_series_give_the_signs_of_their_lags():
    sim = gb.simulate(30, 0, series=30, time_points=12)
    design = sim.design.sample(frac=0.8, random_state=0)
    edges = gb.infer(sim.expression.loc[design.index], design=design, top=15).edges
    true = edges.merge(sim.truth.edges, on=["source", "target"])
    assert len(true) >= 12
    assert (true["sign_x"] == true["sign_y"]).all()
    assert true["evidence"].str.contains("time").mean() > 0.8


def test_time_has_no_weight_where_all_genes_follow_one_stimulus():
    random = np.random.default_rng(0)
    x = (
        np.outer(random.normal(size=150).cumsum() / 2, random.normal(size=30))
        + 20 * random.random(30)
        + 0.3 * random.normal(size=(150, 30))
    )
    network = gb.infer(x, design=pd.DataFrame({"time": np.arange(150)}))
    assert network.details["time_weight"] == 0
    assert network.edges.iloc[:50, :2].equals(gb.infer(x).edges.iloc[:50, :2])


def test_the_lagged_regressions_equal_one_fit_for_each_gene():
    before, changes = (standardise(part) for part in np.random.default_rng(0).normal(size=(2, 7, 30)))
    causes, expected = standardise(before[:4] + 0.2 * changes[:4]), np.zeros((4, 7))
    for gene in range(7):
        used = [k for k in range(4) if k != gene]
        terms = np.vstack([causes[used], before[gene]])
        slopes = np.linalg.solve(terms @ terms.T + np.diag([4.0] * len(used) + [0]), terms @ changes[gene])
        expected[used, gene] = slopes[:-1] / np.sqrt(1 - slopes @ terms @ changes[gene])
    np.testing.assert_allclose(time_series._foretold(before, causes, changes), expected / expected.std(), atol=1e-12)


def test_all_kinds_of_evidence_join_and_can_be_resampled():
    sim = gb.simulate(40, 20, knockouts=20, replicates=3, series=12, time_points=12)
    for bootstraps in (0, 2):
        network = gb.infer(
            sim.expression, design=sim.design, prior=sim.truth.edges.iloc[::2, :2], bootstraps=bootstraps
        )
        assert set("+".join(network.edges["evidence"][:40]).split("+")) >= {
            "expression",
            "time",
            "perturbation",
            "prior",
        }
        assert gb.evaluate(network, sim.truth).aupr > 0.8


def test_knockouts_beat_the_peers(shared_data):
    sets = {name: designs.designed(shared_data, name) for name in designs.PEERS}
    ratios = (
        pd.Series({name: study.aupr(design=design) for name, (study, design) in sets.items()}) / designs.PEERS.max()
    )
    assert np.exp(np.log(ratios).mean()) > 1.1
    assert ratios.min() > 0.95


def test_perturb_seq_shows_the_interferon_pathway(shared_data):
    folder = shared_data / "raw" / "perturb_seq"
    x, design = gb.read_expression(folder / "expression.tsv.gz"), gb.read_design(folder / "samples.tsv")
    edges = gb.infer(x, design=design, fdr=0.05).edges
    pathway = edges.head(50).query("source in ['IFNGR1', 'JAK2', 'STAT1'] and target in ['PSMB9', 'UBE2L6']")
    assert pathway["sign"].tolist() == [1] * 6
    # Its knockout does nothing in these cells, which do not express it.
    assert (edges["source"] == "CAV1").sum() <= 0.01 * edges["log2_fold_change"].count()
    edge = edges.set_index(["source", "target"]).loc["IRF1", "PSMB9"]
    assert (edge["q_value"] < 1e-6, edge["sign"], edge["log2_fold_change"] < 0) == (True, 1, True)
