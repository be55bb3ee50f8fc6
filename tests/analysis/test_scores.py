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
