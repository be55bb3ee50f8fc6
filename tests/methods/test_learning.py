import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import grnbridge as gb
from grnbridge.methods.consensus import features, prior
from grnbridge.preparation.regulators import with_regulators
from validation.accuracy import priors

REGULATORS = [f"R{k}" for k in range(6)]


@pytest.fixture(scope="module")
def study():
    """Each regulator has an activity that its transcript does not show; every third target is repressed."""
    random = np.random.default_rng(0)
    number = np.arange(240)
    truth = pd.DataFrame(
        {
            "source": np.array(REGULATORS)[number // 40],
            "target": [f"T{k}" for k in number],
            "sign": np.where(number % 3, 1, -1),
        }
    )
    targets = random.normal(size=(60, 6))[:, number // 40] * truth["sign"].to_numpy() + random.normal(size=(60, 240))
    return pd.DataFrame(
        np.hstack([random.normal(size=(60, 6)), targets]), columns=[*REGULATORS, *truth["target"]]
    ), truth


@pytest.mark.parametrize("unmeasured", [[], ["R0"], REGULATORS])
def test_known_targets_show_the_others_and_their_signs(study, unmeasured):
    x, truth = study
    known = truth[::2]
    network = gb.infer(x.drop(columns=unmeasured), regulators=REGULATORS, prior=known)
    assert gb.evaluate(network, truth, regulators=REGULATORS, exclude=known).aupr > 0.9
    assert gb.evaluate(gb.infer(x, regulators=REGULATORS), truth, regulators=REGULATORS).aupr < 0.3
    assert set(network.regulators) == set(REGULATORS) <= set(network.genes)
    marked = network.edges["source"][~network.edges.get("source_measured", network.edges["directed"])]
    assert set(marked) == set(unmeasured)
    new = truth[1::2].merge(network.edges, on=["source", "target"])
    assert (new["sign_x"] == new["sign_y"]).mean() > 0.9
    assert (new["q_value"] < 0.05).mean() > 0.9


def test_an_unmeasured_regulator_of_an_unsigned_prior_has_no_sign(study):
    x, truth = study
    edges = gb.infer(x.drop(columns="R0"), prior=truth.iloc[::2, :2], top=300).edges.query("source == 'R0'")
    assert len(edges) > 20
    assert not edges["sign"].any()


def test_one_regulators_targets_are_enough(study):
    x, truth = study
    edges = gb.infer(x, regulators=["R0"], prior=truth[:40:2]).edges.head(40)
    assert edges["target"].isin(truth["target"][:40]).mean() > 0.8


def test_the_data_judge_each_listed_edge(study):
    x, truth = study
    true, false = truth[::2], truth[::2].assign(source=np.roll(truth["source"][::2], 30))[::3]
    flipped = true.assign(sign=np.where(true["target"] == "T2", -true["sign"], true["sign"]))
    network = gb.infer(x, regulators=REGULATORS, prior=pd.concat([flipped, false]))
    assert priors.separation(network, true.iloc[:, :2], false.iloc[:, :2]) > 0.95
    assert (false.iloc[:, :2].merge(network.edges)["support"] == "prior").mean() > 0.95
    assert true.iloc[:, :2].merge(network.edges).query("conflict")["target"].tolist() == ["T2"]


def test_the_left_out_prediction_equals_a_fit_without_that_gene(study):
    x, truth = study
    data = with_regulators(gb.prepare(x), pd.Index(REGULATORS))
    units, listed = features.features_of(data), np.zeros((6, data.n_genes))
    listed[data.genes.get_indexer(truth["source"][::2]), data.genes.get_indexer(truth["target"][::2])] = 1
    lesson = prior.study(units, sparse.csr_array(listed), np.flatnonzero(listed.any(axis=0)))
    kernel = ((1 + np.corrcoef(units.rows(slice(None)))) / 2) ** 6
    listed -= listed[:, lesson.genes].mean(axis=1, keepdims=True)
    for gene in (lesson.genes[0], lesson.genes[50], 7):
        others = np.setdiff1d(lesson.genes, gene)
        ridge = lesson.ridge * np.eye(len(others))
        weights = np.linalg.solve(kernel[np.ix_(others, others)] + ridge, kernel[others, gene])
        np.testing.assert_allclose(lesson.excess[:, gene], listed[:, others] @ weights, atol=1e-12)


def test_a_prior_can_be_resampled_and_stored(study, tmp_path):
    x, truth = study
    network = gb.infer(x.drop(columns="R0"), regulators=REGULATORS, prior=truth[::2], bootstraps=2, top=240)
    assert len(network.edges.merge(truth.iloc[:, :2])) > 200
    network.write(tmp_path / "network.tsv")
    pd.testing.assert_frame_equal(gb.read_network(tmp_path / "network.tsv").edges, network.edges, check_dtype=False)


def test_real_priors_teach(shared_data):
    table = priors.new_genes(shared_data)
    assert np.exp(np.log(table["Ratio"].dropna()).mean()) > 2.5
    assert (table["With the prior"] > 0.95 * table[["Data alone", "Prior degree"]].max(axis=1)).all()


@pytest.mark.filterwarnings("ignore:The data do not bear out")
def test_shuffled_targets_cost_little_on_real_data(shared_data):
    split = priors.Split(study := priors.panel_set(shared_data, "bsubtilis"))
    assert split.aupr(study.infer(prior=split.shuffled(7))) > 0.95 * split.aupr(study.infer())
