import numpy as np
import pytest
from scipy import stats

import grnbridge as gb
from validation.accuracy.raw_data import poisson_noise

pytestmark = pytest.mark.filterwarnings("ignore:Left out", "ignore:Constant genes")
NOISE = {
    "normal": lambda seed: np.random.default_rng(seed).normal(size=(12, 100)),
    "log-normal": lambda seed: np.random.default_rng(seed).lognormal(size=(60, 60)),
    "reads": lambda seed: poisson_noise(40, 150, 20, seed),
    "cells": lambda seed: poisson_noise(300, 150, 0.2, seed),
}


@pytest.mark.parametrize("noise", NOISE)
def test_noise_rarely_has_an_edge(noise):
    best = [gb.infer(NOISE[noise](seed), top=1).edges.iloc[0] for seed in range(40)]
    assert sum(edge["q_value"] <= 0.05 for edge in best) <= 4
    assert np.median([edge["score"] for edge in best]) < 0.7


@pytest.mark.parametrize("options", [{}, {"measure": "spearman"}, {"measure": "pcor", "shrinkage": 0}])
@pytest.mark.parametrize("law", ["lognormal", "poisson"])
def test_p_values_of_skewed_genes_are_calibrated_without_preparation(law, options):
    draws = (getattr(np.random.default_rng(seed), law)(0.1, size=(100, 40)) for seed in range(40))
    assert sum(len(gb.infer(x, "relevance", fdr=0.05, transform="none", **options)) > 0 for x in draws) <= 5


def test_the_cut_keeps_related_genes_and_few_others():
    random = np.random.default_rng(0)
    x = random.normal(size=(100, 200))
    x[:, 20:80] += np.tile(x[:, :20], 3)
    regulators = [f"G{k + 1}" for k in range(20)]
    whole, cut = (gb.infer(x, regulators=regulators, fdr=fdr) for fdr in (None, 0.05))
    np.testing.assert_allclose(whole.edges["q_value"], stats.false_discovery_control(whole.edges["p_value"]))
    assert cut.edges.equals(whole.edges.query("q_value <= 0.05").reset_index(drop=True))
    assert len(cut) == whole.details["n_significant"]
    assert gb.infer(x, regulators=regulators, fdr=0.05, top=9).edges.equals(cut.edges.head(9))
    source, target = (cut.edges[end].str[1:].astype(int) - 1 for end in ("source", "target"))
    true = (target % 20 == source) & (target < 80)
    assert (true.sum(), true.mean() > 0.9) == (60, True)


def test_the_command_says_where_to_cut(cli):
    cli("simulate", "--genes", 30, "--samples", 100)
    assert "edges pass a 5% false discovery rate" in cli("infer", "simulation/expression.tsv")[1]
    cli("simulate", "--genes", 30, "--samples", 100, "--edges", 0, "--force")
    assert "no more than noise" in cli("infer", "simulation/expression.tsv")[1]
