import json
import logging

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import grnbridge as gb
from grnbridge.io.designs import design_columns
from grnbridge.io.designs.carried import carry
from grnbridge.io.expression.objects import unpack

X = pd.DataFrame(np.random.default_rng(0).normal(size=(6, 4)), [f"s{k}" for k in range(6)], ["A", "B", "CTRL", "C+D"])


def design_of(x=X, design=None, regulators=None, **options):
    given, asked = unpack(x), design_columns.DesignOptions(design, **options)
    table = design_columns.sample_table(x, given.design.names, design, any(each is not None for each in asked))
    return design_columns.design_of(table, given.design.names, given.genes, regulators or (), asked)


def table(**columns):
    return pd.DataFrame(columns, X.index)


def test_a_file_is_matched_by_name_in_any_order(write):
    rows = [f"a;s{k};{k}h;{'A' if k == 2 else ''}" for k in (9, 5, 3, 3, 4, 0, 2, 1)]
    read = gb.read_design(write("\n".join(["Series;Sample ID;TIME;perturbed", *rows])))
    design = design_of(design=read)
    assert design.time.tolist() == [0, 1, 2, 3, 4, 5]
    assert design.perturbed.tolist() == ["", "", "A", "", "", ""]
    assert design_of(design=read.reset_index()).time.tolist() == [0, 1, 2, 3, 4, 5]


def test_labels_that_look_like_numbers_stay_whole(write):
    read = gb.read_design(write("sample,donor,perturbed,drug\n001,07,7157,None\n002,7,,x\n"))
    assert read.index.tolist() == ["001", "002"]
    assert read[["donor", "drug"]].to_numpy().tolist() == [["07", "None"], ["7", "x"]]
    x = pd.DataFrame(np.eye(2), read.index, ["7157", "4609"])
    assert design_of(x, read).perturbed.tolist() == ["7157", ""]


@pytest.mark.parametrize(
    ("design", "options", "message"),
    [
        (table(time=range(6)).drop(["s1", "s4"]), {}, "no row for 2 of the 6 samples: s1, s4"),
        (pd.concat([table(time=range(6)), table(time=1)]), {}, "contradict each other for the samples s0, s2"),
        (table(time=["early", "late"] * 3), {}, "times as numbers, and holds early, late"),
        (table(time=["0", "30min", "1h"] * 2), {}, r"mixes units of time \(30min, 1h\)"),
        (table(perturbed=["a", "b", ""] * 2), {}, r"\(a, b\).*letter case: write"),
        (table(perturbed=["Y", "Z", ""] * 2), {}, r"\(Y, Z\).*same identifiers"),
        (table(hours=1), {"time": "hour"}, "no column 'hour'; its columns are hours"),
        (table(age=[1.5, 2, np.nan, 4, 5, 6]), {"covariates": "age"}, "'age' has no value for the samples s2"),
        (None, {"covariates": ["batch"]}, "give one with design"),
        ("samples.tsv", {}, "read_design"),
    ],
)
def test_a_design_that_cannot_serve_is_refused(design, options, message):
    with pytest.raises(gb.InputError, match=message):
        design_of(design=design, **options)


def test_controls_and_joint_perturbations():
    labels = ["non-targeting_07", "CTRL", "B; A", "C+D", "A+ctrl", "WT1"]
    with pytest.warns(gb.DataWarning, match="no known gene, guide or control: WT1"):
        assert design_of(design=table(perturbed=labels)).perturbed.tolist() == ["", "CTRL", "A\tB", "C+D", "A", "WT1"]
    assert design_of(design=table(perturbed=["Z", "WT"] * 3), regulators=["Z"]).perturbed.tolist() == ["Z", ""] * 3


def test_which_covariates_are_batches():
    columns = table(run=[1, 2, 3] * 2, age=range(6), sex=[True, False] * 3, dose=[0.5, 1] * 3, lab=list("ababab"))
    kinds = design_of(design=columns, covariates=list(columns)).summary()["covariates"]
    assert kinds == {"run": "3 batches", "age": "numeric", "sex": "2 batches", "dose": "numeric", "lab": "2 batches"}


def covariate_kind(values, asked="c"):
    x = pd.DataFrame(np.zeros((len(values), 2)), columns=["A", "B"])
    return design_of(x, pd.DataFrame({"c": values}), covariates=asked).summary()["covariates"]["c"]


RANDOM = np.random.default_rng(1)
LABELS = {
    "20 donors": np.repeat(np.arange(1, 21), 5),
    "20 donors at random": RANDOM.integers(1, 21, 100),
    "two visits": np.tile(np.arange(1, 201), 2),
    "ids": np.repeat(RANDOM.choice(5000, 40, replace=False), RANDOM.integers(1, 4, 40)),
    "dropouts": np.repeat(RANDOM.choice(200, 140, replace=False) + 100, 1 + (RANDOM.random(140) < 0.9)),
    "donors of cells": np.repeat(np.arange(500, 650), RANDOM.lognormal(4, 1, 150).astype(int) + 1),
}
MEASUREMENTS = {
    **{f"age of {n}": RANDOM.normal(55, 12, n).round() for n in (12, 40, 100, 300)},
    **{f"total counts of {n}": RANDOM.lognormal(8, 0.5, n).round() for n in (300, 10_000)},
    "genes detected, after filtering": RANDOM.integers(200, 2500, 100_000),
    "in tens": 10 * RANDOM.integers(150, 400, 500),
}


@pytest.mark.parametrize("dtype", [int, float])
@pytest.mark.parametrize("name", [*LABELS, *MEASUREMENTS])
def test_whole_numbers_are_batches_unless_they_tie_by_chance(name, dtype, caplog):
    values = (LABELS | MEASUREMENTS)[name].astype(dtype)
    with caplog.at_level(logging.INFO, "grnbridge"):
        assert covariate_kind(values) == (f"{len(set(values))} batches" if name in LABELS else "numeric")
    assert f"taken as {'batches' if name in LABELS else 'a measurement'}" in caplog.text


@pytest.mark.parametrize("values", [np.r_[1:51, 1:11], np.repeat(np.arange(1, 2001), 2)])
def test_two_readings_must_be_settled(values):
    with pytest.raises(gb.InputError, match=r"factor\(c\).*numeric\(c\)"):
        covariate_kind(values)
    assert covariate_kind(values, "factor(c)") == f"{values.max():,} batches"
    assert covariate_kind(values, "numeric(c)") == "numeric"
    with pytest.raises(gb.InputError, match="must hold numbers"):
        covariate_kind(list("abab"), "numeric(c)")


def test_numbered_donors_leave_no_false_edges():
    random, donor = np.random.default_rng(0), np.repeat(np.arange(1, 21), 5)
    x = pd.DataFrame(random.normal(size=(100, 30)) + 2 * random.normal(size=(21, 30))[donor])
    options = {"design": pd.DataFrame({"donor": donor}), "transform": "none", "fdr": 0.05}
    assert len(gb.infer(x, "relevance", covariates="donor", **options)) == 0
    assert len(gb.infer(x, "relevance", covariates="numeric(donor)", **options)) > 50


def test_the_inferelators_chains_become_series(write):
    rows = ["TRUE m s0 5 s1", "TRUE f NA NA s0", "TRUE l s1 10 s2", "TRUE f NA NA s0", "TRUE l s0 7 s3"]
    rows += ["FALSE e NA NA s4", "FALSE e NA NA A(-/-)"]
    file = write("\n".join(["isTs is1stLast prevCol del.t condName", *rows]).replace(" ", "\t"))
    for given in (gb.read_design(file), pd.read_csv(file, sep="\t")):
        design = design_of(X.rename({"s5": "A(-/-)"}), given)
        np.testing.assert_array_equal(design.time, [0, 5, 15, 7, np.nan, np.nan])
        assert design.series.tolist() == [0, 0, 0, 1, -1, -1]
        assert design.perturbed.tolist() == [""] * 5 + ["A"]
    with pytest.raises(gb.InputError, match="circle for a, b"):
        gb.read_design(write("isTs,prevCol,del.t,condName\nTRUE,b,1,a\nTRUE,a,1,b\n"))


def test_a_time_column_travels_with_its_rows(write, tmp_path):
    x = gb.read_expression(write(X.set_axis(pd.Index([0, 50, 100] * 2, name="Time")).to_csv(sep="\t")))
    design = design_of(x.iloc[[5, 0, 1, 3]])
    assert (design.time.tolist(), design.series.tolist()) == ([100, 0, 50, 0], [1, 0, 0, 1])
    pd.concat([x[:3], x[3:]]).to_parquet(tmp_path / "x.parquet")
    assert design_of(x.set_axis(X.index)).time.tolist() == [0, 50, 100] * 2


@pytest.fixture(params=["unnamed", "named", "h5ad", "sparse h5ad"])
def timed(request, write, tmp_path, monkeypatch):
    """A frame as it is read, whose gene A equals its time."""
    x = X.assign(A=np.arange(6.0), B=[0, 1.5, 0, 0, 2, 0])
    if "h5ad" not in request.param:
        return gb.read_expression(write(x.assign(Time=x["A"], Total=1).to_csv(index=request.param == "named")))
    monkeypatch.setattr("grnbridge.io.expression.reading.DENSE_CELLS", 0)
    # An AnnData's default names are row numbers as text.
    obs = pd.DataFrame({"time": range(6)}, list("012345"))
    values = sparse.csr_matrix(x) if "sparse" in request.param else x.to_numpy()
    pytest.importorskip("anndata").AnnData(values, obs, pd.DataFrame(index=x.columns)).write_h5ad(tmp_path / "x.h5ad")
    return gb.read_expression(tmp_path / "x.h5ad")


@pytest.mark.filterwarnings("ignore:Left out totals")
@pytest.mark.parametrize("rows", [[0, 1, 2, 3, 4, 5], [5, 3, 0, 1, 4, 2], [4, 1, 2], [1, 1, 5]])
def test_a_carried_design_reaches_the_right_rows_or_stops(timed, rows):
    chosen = timed.iloc[rows]
    renumbered = chosen.reset_index(drop=True)
    dense = renumbered.astype(pd.Float64Dtype())
    for x in (chosen, chosen[["B", "A"]] * 2, renumbered, renumbered.iloc[:, ::-1], dense):
        assert design_of(x).time.tolist() == rows
    assert design_of(renumbered[1:]).time.tolist() == rows[1:]
    for x in (renumbered * 2, renumbered[["B", "A"]]):
        with pytest.raises(gb.InputError, match="lost their labels"):
            design_of(x)
        assert design_of(x, x[[]]).time is None


def test_equal_rows_are_not_guessed_and_an_unused_design_stops_nothing(caplog):
    x = X.iloc[[0, 0, 1, 2, 3, 4]].set_axis(X.index)
    carry(x, table(batch=list("ababab")))
    assert design_of(x.reset_index(drop=True), covariates="batch").covariates["batch"].tolist() == list("ababab")
    with pytest.raises(gb.InputError, match="lost their labels"):
        design_of(x[1:].reset_index(drop=True), covariates="batch")
    with caplog.at_level(logging.INFO, "grnbridge"):
        assert design_of(x[1:].reset_index(drop=True)).summary() == {}
    assert "It is not used" in caplog.text


def test_obs_serves_and_its_unfit_columns_are_skipped(tmp_path, caplog):
    anndata = pytest.importorskip("anndata")
    obs = table(time=["early", "late"] * 3, perturbed=[True, False] * 3, guide=["A", None, "NT"] * 2)
    adata = anndata.AnnData(X.to_numpy(), obs.assign(donor=pd.Categorical(range(6))), pd.DataFrame(index=X.columns))
    adata.write_h5ad(tmp_path / "x.h5ad")
    for x in (adata, gb.read_expression(tmp_path / "x.h5ad")):
        with caplog.at_level(logging.INFO, "grnbridge"):
            assert design_of(x).summary() == {}
        assert "column 'time' is not used" in caplog.text
        design = design_of(x[1:], perturbed="guide", covariates="donor")
        assert design.perturbed.tolist() == ["", "", "A", "", ""]
        assert design.summary()["covariates"] == {"donor": "5 batches"}
        with pytest.raises(gb.InputError, match="early, late"):
            design_of(x, time="time")


@pytest.mark.filterwarnings("ignore:.*taken as genes that were not measured")
def test_a_perturbed_gene_without_values_is_a_source(caplog):
    x = gb.simulate(12, 80).expression
    design = pd.DataFrame({"guide": ["Z"] * 10 + ["G2"] * 10 + [""] * 60}, x.index)
    x.iloc[:10, x.columns.get_loc("G1")] -= 6
    options = {"design": design, "perturbed": "guide"}
    network = gb.infer(x, **options)
    assert network.edges.query("source == 'Z'").iloc[0][["target", "sign"]].tolist() == ["G1", 1]
    assert json.loads(json.dumps(network.details["design"])) == {
        "perturbed": {"column": "guide", "genes": 2, "samples": 20, "controls": 60}
    }
    assert network.options["perturbed"] == "guide"
    prior = pd.DataFrame({"source": ["G3"], "target": ["G4"]})
    assert "Z" in set(gb.infer(x, prior=prior, prior_weight=0.2, **options).edges["source"])
    with caplog.at_level(logging.INFO, "grnbridge"):
        assert set(gb.infer(x, regulators=["G2"], **options).edges["source"]) == {"G2"}
        assert gb.infer(x, "ggm", **options).edges.equals(gb.infer(x, "ggm").edges)
    assert "the regulators lack them: Z" in caplog.text
    assert "Only the method consensus" in caplog.text


def test_the_bacillus_metadata(shared_data):
    design = gb.read_design(shared_data / "raw" / "greenfield2013_bsubtilis" / "meta_data.tsv")
    assert (len(design), design["time"].isna().sum()) == (266, 106)
