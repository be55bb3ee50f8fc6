from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

import grnbridge as gb

GENES = tuple("abcdefgh")


@given(st.integers(0, 1000), st.booleans(), st.sampled_from([None, "abc"]), st.integers(0, 40))
def test_scores_equal_scikit_learn_with_ties_and_unranked_pairs(seed, directed, regulators, n_edges):
    random = np.random.default_rng(seed)
    ends = random.choice(GENES, (n_edges, 2))
    edges = pd.DataFrame(
        {
            "source": ends[:, 0],
            "target": ends[:, 1],
            "score": random.integers(2, 6, n_edges),
            "directed": random.random(n_edges) < 0.5,
        }
    )
    true = {("a", "b"), *map(tuple, random.choice(GENES, (9, 2)))}
    best = {}
    for source, target, score, one_way in edges.itertuples(index=False):
        for pair in [(source, target), (target, source)][: 1 if directed and one_way else 2]:
            best[pair] = max(best.get(pair, 0), score)
    pairs = [
        pair for pair in (permutations if directed else combinations)(GENES, 2) if pair[0] in (regulators or GENES)
    ]
    labels = [pair in true or (not directed and pair[::-1] in true) for pair in pairs]
    values = np.array([best.get(pair, 0) for pair in pairs])
    scores = gb.evaluate(
        gb.Network(edges, GENES), sorted(true), directed=directed, regulators=regulators and list(regulators)
    )
    assert scores.aupr == pytest.approx(average_precision_score(labels, values), abs=1e-12)
    assert scores.auroc == pytest.approx(roc_auc_score(labels, values), abs=1e-12)
    assert scores.f1 == pytest.approx(f1_score(labels, values > 0), abs=1e-12)
    assert scores.tp + scores.fp + scores.fn + scores.tn == len(pairs)


def test_only_the_listed_pairs_of_a_labelled_gold_standard_count():
    gold = [("a", "b", 1), ("a", "c", 0), ("b", "c", 0)]
    scores = gb.evaluate([("c", "a", 9.0), ("a", "b", 5.0), ("a", "c", 2.0)], gold)
    assert (scores.aupr, scores.tp, scores.fp, scores.tn) == (1, 1, 1, 1)


def test_excluded_pairs_are_neither_right_nor_wrong():
    scores = gb.evaluate([("a", "b", 9.0), ("c", "a", 5.0)], [("a", "b"), ("b", "c")], exclude=[("a", "b")])
    assert (scores.tp, scores.fp, scores.fn, scores.tn) == (0, 1, 1, 3)


def test_names_in_another_case_are_pointed_out():
    with pytest.raises(gb.InputError, match="letter case"):
        gb.evaluate([("a", "b", 2.0)], [("A", "B")])


def test_the_dream5_community_gets_its_published_auroc(shared_data):
    folder = shared_data / "raw" / "dream5_net3"
    network, gold = (gb.read_network(next(folder.glob(f"*{part}*"))) for part in ("Community", "GoldStandard"))
    scores = gb.evaluate(network, gold)
    assert (round(scores.auroc, 3), round(scores.aupr, 3)) == (0.650, 0.086)


@pytest.mark.parametrize("form", [lambda prior: prior, lambda prior: prior.edges])
def test_pairs_that_a_prior_rules_out_are_excluded_too(form):
    prior = gb.make_prior([("a", "b", 1.0), ("c", "a", 0.0)], "probability")
    scores = gb.evaluate([("a", "b", 9.0), ("c", "a", 5.0)], [("a", "b"), ("b", "c")], exclude=form(prior))
    assert (scores.tp, scores.fp, scores.fn, scores.tn) == (0, 0, 1, 3)


def test_a_copy_without_its_record_keeps_the_chance_level(tmp_path):
    sim = gb.simulate(60, 80, seed=0)
    regulators = sim.truth.edges["source"].unique()[:6].tolist()
    network = gb.infer(sim.expression, "relevance", regulators=regulators)
    network.write(tmp_path / "net.tsv")
    (tmp_path / "net.tsv.meta.json").unlink()
    copy = gb.read_network(tmp_path / "net.tsv")
    expected = gb.evaluate(network, sim.truth, regulators=regulators)
    assert gb.evaluate(network, sim.truth).to_dict() == expected.to_dict()
    with pytest.warns(gb.DataWarning, match="no record of its regulators"):
        scores = gb.evaluate(copy, sim.truth)
    assert (scores.chance, scores.aupr) == (expected.chance, expected.aupr)
    everything = gb.evaluate(copy, sim.truth, regulators=copy.genes)
    assert (everything.chance, everything.cautions) == (len(sim.truth.arrows()) / (60 * 59), ())


def test_a_gold_standard_of_mostly_other_names_gets_a_caution():
    gold = [("a", "b"), ("A", "C"), ("D", "E")]
    with pytest.warns(gb.DataWarning, match="Only 2 of the gold standard's 6 genes"):
        scores = gb.evaluate([("a", "b", 0.9), ("a", "c", 0.5), ("d", "e", 0.4)], gold)
    (caution,) = scores.cautions
    assert caution in str(scores)
    assert scores.to_dict()["cautions"] == caution


def test_a_gold_standard_that_was_the_prior_gets_a_caution(sim):
    known = sim.truth.edges[["source", "target"]].iloc[:-2]
    prior = gb.make_prior(known)
    network = gb.infer(sim.expression, prior=prior)
    with pytest.warns(gb.DataWarning, match="were in its prior"):
        gb.evaluate(network, known)
    assert gb.evaluate(network, sim.truth, exclude=prior).cautions == ()


@pytest.mark.parametrize("form", [lambda x: x, lambda x: x.T, lambda x: x.head(5), lambda x: (x > 1) * 7])
def test_an_expression_table_is_not_a_network(sim, tmp_path, form):
    table = form(sim.expression.rename(index="S{}".format))
    table.to_csv(tmp_path / "x.csv")
    with pytest.raises(gb.InputError, match="expression table"):
        gb.read_network(tmp_path / "x.csv")
    for frame in (table, table.reset_index(), table.reset_index(drop=True)):
        with pytest.raises(gb.InputError, match="expression table"):
            gb.evaluate(frame, sim.truth)


def test_weights_of_regulators_that_are_no_targets_are_read_when_so_declared(tmp_path):
    (tmp_path / "w.csv").write_text(",a,b\nx,0.5,0.1\ny,0.2,0.3\nz,0,0.4\n")
    assert gb.read_network(tmp_path / "w.csv", regulators_in="columns").regulators == ("a", "b")
