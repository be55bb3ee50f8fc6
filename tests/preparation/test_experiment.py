import dataclasses
import pickle

import anndata
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import sparse

import grnbridge as gb
from validation.accuracy.raw_data import poisson_noise

pytestmark = pytest.mark.filterwarnings("ignore:Left out", "ignore:Constant genes")


@pytest.fixture
def counts():
    return poisson_noise(40, 30, 50, 0).add_prefix("s", axis=0)


@pytest.fixture
def design(counts):
    return pd.DataFrame({"donor": np.arange(40) // 2 + 1, "group": ["a", "b"] * 20}, counts.index)


def test_printing_says_what_was_decided_and_why(counts, design):
    counts = counts.assign(lone=1 * (counts.index == "s3"), absent=0)
    counts.loc["s5"] = 0
    experiment = gb.prepare(counts, design=design, covariates=["donor"])
    for text in (
        "39 samples x 30 genes",
        "counts, since they are whole",
        "depth",
        "donor 20 batches",
        ": s5",
        ": lone",
    ):
        assert text in repr(experiment)
    assert experiment.left_out["constant_genes"] == ("absent",)
    assert experiment.design.equals(design.drop("s5"))


@pytest.mark.parametrize("form", [np.asfortranarray, np.ascontiguousarray, sparse.csc_array, sparse.csr_array])
def test_it_keeps_its_own_values(counts, form):
    x = form(counts.to_numpy(float))
    experiment = gb.prepare(x)
    before = experiment.to_frame()
    (x if isinstance(x, np.ndarray) else x.data)[:7] = 1
    scratch = experiment.to_frame()
    scratch.iloc[:] = 0
    assert pickle.loads(pickle.dumps(experiment)).to_frame().equals(before)
    with pytest.raises(dataclasses.FrozenInstanceError):
        experiment.values = "logs"
    with pytest.raises(TypeError):
        experiment.left_out["rare_genes"] = ()


def test_it_goes_wherever_raw_data_do(counts, design):
    options = {"design": design, "covariates": ["donor"]}
    experiment, network = gb.prepare(counts, **options), gb.infer(counts, regulators=["G1", "G2"], **options)
    again = gb.infer(experiment, regulators=["G1", "G2"])
    assert again.edges.equals(network.edges)
    assert again.record() == network.record()
    assert gb.activity(experiment, network).equals(gb.activity(counts, network, **options))
    points = gb.plot_edge(experiment, "G1", "G2", Figure().subplots()).collections[0].get_offsets()
    np.testing.assert_array_equal(points, experiment.to_frame()[["G1", "G2"]])
    np.testing.assert_allclose(gb.association(experiment), experiment.to_frame().corr())
    groups = gb.infer_groups(gb.prepare(counts, design=design, regulators=["G1"]), "group")
    assert groups["b"].edges.equals(gb.infer_groups(counts, "group", design=design, regulators=["G1"])["b"].edges)
    with pytest.raises(gb.InputError, match="prepared already; give covariates to prepare"):
        gb.infer(experiment, covariates=["group"])


def test_values_overrules_what_is_recognised(counts, cli):
    assert gb.prepare(counts.clip(upper=30), values="logs").values == "logs or similar"
    logs, cycles = np.log2(counts + 2), 35 - np.log2(counts + 2)
    np.testing.assert_allclose(gb.prepare(cycles, values="Ct").to_frame().corrwith(gb.prepare(logs).to_frame()), 1)
    cycles.rename_axis("sample").to_csv("ct.csv")
    assert "look like Ct values" in cli("infer", "ct.csv", "--values", "ct")[1]
    with pytest.raises(gb.InputError, match="values must be one of"):
        gb.infer(counts, values="reads")


def test_two_readings_that_differ_are_refused():
    random = np.random.default_rng(0)
    x = random.lognormal(0, 1.3, (40, 60)).clip(max=40) * (random.random((40, 60)) > 0.2)
    with pytest.raises(gb.InputError, match=r"Cannot tell whether these values are on a log scale.*--values"):
        gb.infer(x)
    assert {gb.prepare(x, values=kind).transform for kind in ("scaled", "tpm")} == {"none", "depth"}


def test_a_processed_container_gives_its_counts(counts):
    cells = anndata.AnnData(np.log1p(counts), layers={"counts": counts})
    network = gb.infer(cells)
    assert network.edges.equals(gb.infer(counts).edges)
    assert network.options["layer"] == "counts"
    assert "layer" not in gb.infer(cells, values="logs").options


def test_compare_uses_the_values_that_the_networks_had(tmp_path):
    x = gb.simulate(10, 400).expression
    first, second = x[:200].copy(), x[200:].assign(G3=lambda half: -half["G3"])
    networks = gb.infer(first), gb.infer(second)
    expected = gb.compare(*networks).edges
    assert len(expected)
    assert gb.compare(*networks, (first[::-1], second)).edges.iloc[:, :3].equals(expected.iloc[:, :3])
    with pytest.raises(gb.InputError, match="order of their networks"):
        gb.compare(*networks, (second, first))
    first["G3"] *= -1
    assert gb.compare(*networks).edges.equals(expected)
    with pytest.raises(gb.InputError, match="have not changed"):
        gb.compare(*networks, (first, second))
