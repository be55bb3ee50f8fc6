import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.measures import tiles
from grnbridge.methods.table import METHODS
from tests.naive import matrix_of


@pytest.mark.parametrize("method", METHODS)
def test_top_is_the_head_of_the_full_ranking(x, method):
    full = gb.infer(x, method).edges
    assert full["score"].is_monotonic_decreasing
    pd.testing.assert_frame_equal(gb.infer(x, method, top=5).edges, full.head(5))


@pytest.mark.parametrize("method", METHODS)
def test_edges_leave_the_regulators(x, method):
    regulators = ["G9", "G2", "G5", "G11"]
    edges = gb.infer(x, method, regulators=[*regulators, "not measured"]).edges
    assert len(edges)
    assert edges["source"].isin(regulators).all()
    assert edges["directed"][~edges["target"].isin(regulators)].all()


def test_streamed_top_keeps_ties_in_name_order(monkeypatch):
    x = np.random.default_rng(0).integers(0, 2, (8, 300)) + np.arange(8)[:, None] % 2 * 2
    monkeypatch.setattr(tiles, "_TILE_SECONDS", 1e-6)
    full = gb.infer(x, "relevance", transform="none").edges
    assert full["score"][49] == full["score"][50]
    pd.testing.assert_frame_equal(gb.infer(x, "relevance", top=50, transform="none").edges, full.head(50))


@pytest.mark.parametrize("kept_bytes", [0, 2**29])
def test_clr_scores_against_both_backgrounds(x, monkeypatch, kept_bytes):
    monkeypatch.setattr(tiles, "_KEPT_BYTES", kept_bytes)
    monkeypatch.setattr(tiles, "_TILE_SECONDS", 1e-7)
    strength = x.corr().abs().mask(np.eye(x.shape[1], dtype=bool))
    z = ((strength - strength.mean()) / strength.std()).clip(lower=0).fillna(0)
    np.testing.assert_allclose(
        matrix_of(gb.infer(x, "clr", measure="pearson"), x.columns), np.hypot(z, z.T), atol=1e-12
    )


@pytest.mark.parametrize("measure", ["pearson", "dcor"])
def test_sign_follows_the_correlation(x, measure):
    edges = gb.infer(x, "relevance", measure=measure).edges
    assert edges["sign"].tolist() == [np.sign(x[a].corr(x[b])) for a, b in edges[["source", "target"]].to_numpy()]


def test_bagging_ranks_by_frequency_and_follows_the_seed(x):
    first, again, other = (gb.infer(x, "pc_lite", bootstraps=20, seed=seed).edges for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)
    assert first["frequency"].is_monotonic_decreasing
    assert first["score"].between(first["frequency"] - 1 / 20 - 1e-12, first["frequency"]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "genie3"}, "method must be one of"),
        ({"method": "ggm", "alpha": 0.1}, "no option alpha"),
        ({"method": "ggm", "shrinkage": 2}, "shrinkage"),
        ({"method": "pc", "alpha": 0.1, "threshold": 1}, "not both"),
        ({"method": "pc", "fixed_edges": [("G1", "X")]}, "not in the data: X"),
        ({"top": 0}, "top must be"),
        ({"regulators": "tfs.txt"}, "read_regulators"),
    ],
)
def test_bad_options_are_named(x, options, message):
    with pytest.raises(gb.InputError, match=message):
        gb.infer(x, **options)
