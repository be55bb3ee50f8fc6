"""device="cuda" equals the CPU: on the GPU where CuPy is installed, and elsewhere on a stand-in for it."""

import sys
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import grnbridge as gb
from grnbridge.core import dataset
from grnbridge.measures import correlation, distance
from grnbridge.measures.table import MEASURES
from grnbridge.runtime import gpu, linalg
from tests.cupy_stand_in import MODULES

HAS_CUPY = find_spec("cupy") is not None
SERVED = [name for name, measure in MEASURES.items() if measure.on_gpu]


@pytest.fixture(autouse=True, params=["cupy" if HAS_CUPY else "stand-in"])
def uploads(monkeypatch):
    """Small blocks, so that small data cross every boundary. Counts the arrays that reach the device."""
    if not HAS_CUPY:
        for name, module in MODULES.items():
            monkeypatch.setitem(sys.modules, name, module)
    for module in (correlation, distance):
        monkeypatch.setattr(module, "largest_tile", lambda data: 8)
    monkeypatch.setattr(distance, "_GPU_BAND_CELLS", 5000)
    monkeypatch.setitem(linalg._SWEEP_BLOCK, "cuda", 20)
    sent, upload = [], gpu.uploaded
    monkeypatch.setattr(gpu, "uploaded", lambda parts: sent.append(len(parts)) or upload(parts))
    return sent


def expression(n_samples, n_genes=75):
    random = np.random.default_rng(n_samples)
    return random.normal(size=(n_samples, 5)) @ random.normal(size=(5, n_genes)) + random.normal(
        size=(n_samples, n_genes)
    )


def assert_same_matrix(x, measure, **options):
    ours, expected = (gb.association(x, measure, device=device, **options) for device in ("cuda", "cpu"))
    np.testing.assert_allclose(ours, expected, rtol=0, atol=1e-10)
    assert ours.attrs == pytest.approx(expected.attrs, abs=1e-10)
    assert ours.equals(ours.T)


def assert_same_network(x, method, **options):
    ours, expected = (
        gb.infer(x, method, device=device, **options).edges.sort_values(["source", "target"], ignore_index=True)
        for device in ("cuda", "cpu")
    )
    pd.testing.assert_frame_equal(ours, expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("n_samples", [4, 5, 40, 151])
@pytest.mark.parametrize("measure", SERVED)
def test_measures_equal_the_cpus(measure, n_samples, uploads):
    assert_same_matrix(expression(n_samples), measure)
    assert uploads


@pytest.mark.parametrize("shrinkage", [0, 0.3, 1])
@pytest.mark.parametrize("n_samples", [40, 150])
@pytest.mark.parametrize("measure", ["pcor", "mpdc"])
def test_any_shrinkage_equals_the_cpus(measure, n_samples, shrinkage):
    assert_same_matrix(expression(n_samples), measure, shrinkage=shrinkage)


@pytest.mark.parametrize("measure", ["dcor", "mpdc", "pcor"])
def test_counts_offsets_and_copies_equal_the_cpus(measure):
    x = np.random.default_rng(0).poisson(np.exp(expression(60) / 3 - 1)).astype(float)
    x[:, 1], x[:, 2], x[0, 3] = x[:, 0], x[:, 2] + 1e9, 1e6
    assert_same_matrix(x, measure)


@pytest.mark.parametrize("most", [1, 2, 1000])
def test_a_dcor_of_counts_near_0_equals_the_cpus(most, monkeypatch):
    # Long sums in one product gather the most rounding.
    monkeypatch.setattr(distance, "_GPU_BAND_CELLS", 2**25)
    assert_same_matrix(0.7 * np.random.default_rng(0).poisson(0.7, (400, 60)).clip(0, most), "dcor")


@pytest.mark.parametrize(
    "options",
    [{}, {"top": 50}, {"regulators": ["G3", "G70"], "top": 9}, {"regulators": [f"G{k}" for k in range(1, 50)]}],
    ids=lambda options: "+".join(options),
)
@pytest.mark.parametrize("method", ["ggm", "mpdc", "consensus", "clr", "pc_mpdc"])
def test_networks_equal_the_cpus(method, options, uploads):
    assert_same_network(expression(40), method, **options, **({"measure": "dcor"} if method == "clr" else {}))
    assert uploads


def test_names_decide_ties_at_the_cut():
    assert_same_network(expression(40), "ggm", shrinkage=1, top=30)


def test_resampled_runs_equal_the_cpus():
    assert_same_network(expression(40), "mpdc", bootstraps=3, top=200)


@pytest.mark.parametrize("method", ["ggm", "mpdc", "consensus"])
def test_sparse_data_equal_the_cpus(method, monkeypatch):
    monkeypatch.setattr(dataset, "DENSE_CELLS", 0)
    assert_same_network(sparse.csr_array(expression(40).clip(0)), method, top=300)


@pytest.mark.parametrize("measure", ["dcor", "mpdc", "pcor"])
def test_a_checkpoint_is_resumed(measure, tmp_path, uploads):
    x = expression(40)
    first = gb.association(x, measure, device="cuda", checkpoint=tmp_path)
    kept = {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()}
    assert gb.association(x, measure, device="cuda", checkpoint=tmp_path).equals(first)
    assert kept == {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()} != {}
    np.testing.assert_allclose(first, gb.association(x, measure), rtol=0, atol=1e-10)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")
def test_a_clusters_workers_use_their_gpu():
    from distributed import LocalCluster

    x, quiet = expression(40), {"protocol": "tcp", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    # The stand-in exists only in this process.
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=HAS_CUPY, host="127.0.0.1", **quiet) as cluster:
        for measure in ("mpdc", "pcor"):
            remote = gb.association(x, measure, device="cuda", scheduler=cluster.scheduler.address)
            np.testing.assert_allclose(remote, gb.association(x, measure), rtol=0, atol=1e-10)


def test_very_tall_distances_stay_on_the_cpu(monkeypatch, uploads):
    monkeypatch.setattr(distance, "MOST_GPU_SAMPLES", 39)
    assert_same_matrix(expression(40), "dcor")
    assert not uploads


def test_the_command_line_reaches_the_gpu(cli, uploads):
    cli("simulate", "--samples", 40)
    assert cli("infer", "simulation/expression.tsv", "--method", "mpdc", "--device", "cuda")[0] == 0
    assert uploads


def test_what_the_gpu_cannot_do_is_refused(x, monkeypatch):
    with pytest.raises(gb.InputError, match="device must be one of cpu, cuda; got 'gpu'"):
        gb.association(x, device="gpu")
    with pytest.raises(gb.InputError, match=r"mi runs only on the CPU.*dcor"):
        gb.infer(x, "clr", device="cuda")
    monkeypatch.setattr(gpu, "free_memory", lambda: 10**8)
    with pytest.raises(gb.NotEnoughMemory, match=r"needs about 0.2 GB, and 0.1 GB is free on the GPU"):
        gb.infer(expression(5, 5000), "mpdc", top=10, device="cuda")
    monkeypatch.setitem(sys.modules, "cupy", None)
    with pytest.raises(gb.MissingDependency, match="needs CuPy"):
        gb.infer(x, device="cuda")


@pytest.mark.filterwarnings("ignore:Left out genes")
@pytest.mark.parametrize("n_cells", [60, 200])
def test_cells_with_a_prior_equal_the_cpus(n_cells, uploads):
    x, prior = np.random.default_rng(0).poisson(np.exp(expression(n_cells) / 3)), [("G1", f"G{k}") for k in range(2, 9)]
    assert_same_network(x, "consensus", prior=prior, prior_weight=0.3)
    assert uploads
