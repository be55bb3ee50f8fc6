"""The same data give the same network, however they are presented."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import grnbridge as gb
from grnbridge.core import dataset
from grnbridge.measures import tiles
from grnbridge.measures.table import MEASURES
from grnbridge.methods.table import METHODS
from grnbridge.runtime import memory

RUNS = [
    *((name, {}) for name in METHODS),
    *(("relevance", {"measure": name}) for name in MEASURES),
    ("clr", {"estimator": "equal_width"}),
]


@pytest.fixture
def counts(x):
    return (x * 9).round().clip(lower=-5).astype(int) + 5


def assert_same(first, second):
    a, b = (network.edges.sort_values(["source", "target"], ignore_index=True) for network in (first, second))
    pd.testing.assert_frame_equal(a, b, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize(("method", "options"), RUNS, ids=lambda part: str(part or ""))
def test_order_units_type_and_constant_genes_change_nothing(counts, method, options, monkeypatch):
    def run(x, **more):
        return gb.infer(x, method, bootstraps=0, transform="none", **options, **more)

    expected, random = run(counts), np.random.default_rng(0)
    assert expected.edges.equals(run(counts.iloc[:, ::-1].astype(np.uint8)).edges)
    assert_same(run(counts.sample(frac=1, random_state=0)), expected)
    assert_same(run((counts + 100) * 10 ** random.uniform(-30, 30, 14)), expected)
    assert_same(run(counts + 1e9), expected)
    with pytest.warns(gb.DataWarning, match="Constant genes get no edges: G0"):
        with_constant = run(counts.assign(G0=7.7))
    assert with_constant.edges.equals(expected.edges)
    assert with_constant.details["constant_genes"] == ["G0"]
    monkeypatch.setattr(dataset, "DENSE_CELLS", 0)
    monkeypatch.setattr(tiles, "_TILE_SECONDS", 1e-6)
    assert_same(run(sparse.csr_array(counts)), expected)


@pytest.mark.parametrize("method", ["consensus", "ggm", "mpdc", "clr", "mrnet", "pc", "priorpc"])
def test_the_thread_count_changes_no_bit(method):
    x = np.random.default_rng(0).normal(size=(40, 3)) @ np.ones((3, 800)) / 4 + np.random.default_rng(1).normal(
        size=(40, 800)
    )
    one, three = (
        gb.infer(x, method, top=3000, threads=threads, bootstraps=3 * (method == "priorpc")).edges for threads in (1, 3)
    )
    assert one.equals(three)


def test_missing_values_are_named_and_resolved(x):
    x.loc["S3", "G2"], x.loc["S5", "G4"] = np.nan, np.inf
    with pytest.raises(gb.InputError, match=r"G2 in S3, G4 in S5.*missing"):
        gb.infer(x)
    clean = x.replace(np.inf, np.nan)
    assert_same(gb.infer(x, missing="mean"), gb.infer(clean.fillna(clean.mean())))
    for rule, axis in (("drop_samples", 0), ("drop_genes", 1)):
        with pytest.warns(gb.DataWarning, match="Left out"):
            assert_same(gb.infer(x, missing=rule), gb.infer(clean.dropna(axis=axis)))
    assert np.isinf(x.loc["S5", "G4"])


def test_duplicate_names_are_named_and_resolved(x):
    doubled = x.rename(columns={"G5": "G2"})
    with pytest.raises(gb.InputError, match=r"repeat: G2.*duplicates"):
        gb.infer(doubled)
    assert_same(gb.infer(doubled, duplicates="mean"), gb.infer(x.assign(G2=(x["G2"] + x["G5"]) / 2).drop(columns="G5")))
    assert "G2.1" in gb.infer(doubled, duplicates="rename").genes


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda x: x.head(3), {}, r"Too few samples.*genes_in"),
        (lambda x: x.assign(tissue="liver"), {}, "tissue holds the text 'liver' in sample S1"),
        (lambda x: x, {"regulators": ["g1"]}, "letter case"),
        (lambda x: x, {"regulators": ["S1"]}, "orientation is wrong"),
        (lambda x: x, {"prior": [("ENSG1", "ENSG2")]}, "identifiers"),
        (lambda x: x, {"prior": [("G2", "G1")], "regulators": ["G1"]}, "orientation"),
    ],
)
def test_bad_input_names_its_cause(x, spoil, options, message):
    with pytest.raises(gb.InputError, match=message):
        gb.infer(spoil(x), **options)


@pytest.mark.parametrize("method", ["consensus", "mpdc", "relevance", "aracne", "hill_climb", "pc_mpdc"])
def test_work_that_cannot_fit_is_refused(method, monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 10**9)
    with pytest.raises(gb.InputError, match=r"needs about [\d,.]+ GB, and 1.0 GB is free.*(top|regulators)"):
        gb.infer(np.random.default_rng(0).normal(size=(5, 20_000)), method)
