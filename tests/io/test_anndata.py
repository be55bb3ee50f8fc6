import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import grnbridge as gb
from grnbridge.cli.options import load_expression
from grnbridge.io.expression.objects import check_expression, unpack, varying

anndata = pytest.importorskip("anndata")
pytestmark = pytest.mark.filterwarnings("ignore")
COUNTS = np.random.default_rng(0).poisson(0.5, (80, 9)).astype(np.float32)
FORMS = [sparse.csr_matrix, sparse.csc_matrix, np.array]


def cells(form):
    obs = pd.DataFrame({"kind": pd.Categorical(["B", "T"] * 40)}, [f"c{k}" for k in range(80)])
    whole = anndata.AnnData(form(COUNTS), obs, pd.DataFrame(index=list("ihgfedcba")))
    whole.raw = whole
    whole.layers["counts"] = form(COUNTS[::-1] * 2)
    return whole[:, :7].copy()


def dense(x, layer=None):
    values = unpack(x, layer).values
    return (values.toarray() if sparse.issparse(values) else values).T


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("layer", [None, "counts", "raw"])
def test_files_and_backed_views_equal_memory(tmp_path, monkeypatch, form, layer):
    monkeypatch.setattr("grnbridge.io.expression.sparse_matrices._BLOCK_CELLS", 170)
    adata, path = cells(form), tmp_path / "x.h5ad"
    adata.write_h5ad(path)
    backed = anndata.read_h5ad(path, backed="r")
    expected = {None: COUNTS[:, :7], "counts": COUNTS[::-1, :7] * 2, "raw": COUNTS}[layer]
    np.testing.assert_array_equal(dense(adata, layer), expected)
    edges = gb.infer(adata, "clr", layer=layer).edges
    command = load_expression({"file": path, "genes_in": None, "samples": None, "layer": layer, "gene_column": None})
    for x, asked in ((backed, layer), (command, None), (gb.read_expression(path, layer=layer), None)):
        network = gb.infer(x, "clr", layer=asked)
        pd.testing.assert_frame_equal(network.edges, edges, check_exact=True)
        assert network.options.get("layer") == layer
    monkeypatch.setattr("grnbridge.io.expression.sparse_matrices.DENSE_CELLS", 0)
    assert sparse.issparse(unpack(backed).values)
    for part in (np.s_[5:70:3, 1:5], np.s_[[70, 3, 41, 9], :], np.s_[np.arange(80) % 3 == 0, [4, 0, 2]]):
        np.testing.assert_array_equal(dense(backed[part], layer), dense(adata[part], layer))
    np.testing.assert_array_equal(dense(backed.raw), COUNTS)


def test_every_entry_takes_a_layer():
    adata = cells(sparse.csr_matrix)
    pd.testing.assert_frame_equal(gb.association(adata, layer="raw"), gb.association(adata.raw))
    np.testing.assert_array_equal(gb.prepare(adata, transform="none", layer="raw").to_frame()["a"], COUNTS[:, 8])
    network = gb.infer_groups(adata, "kind", "clr", layer="raw")["B"]
    assert (network.options["layer"], len(network.genes)) == ("raw", 9)
    adata.layers["raw"] = adata.layers["counts"]
    np.testing.assert_array_equal(dense(adata, "raw"), dense(adata, "counts"))


def test_a_wrong_layer_names_those_present(tmp_path):
    adata = cells(np.array)
    adata.X = None
    adata.write_h5ad(tmp_path / "x.h5ad")
    backed = anndata.read_h5ad(tmp_path / "x.h5ad", backed="r")
    for layer, cause in ((None, "no X matrix"), ("count", "no layer 'count'")):
        for call, x in ((gb.infer, adata), (gb.infer, backed), (gb.read_expression, tmp_path / "x.h5ad")):
            with pytest.raises(gb.InputError, match=f"{cause}.*counts, raw"):
                call(x, layer=layer)
    with pytest.raises(gb.InputError, match="needs an AnnData"):
        gb.infer(COUNTS, layer="counts")
    with pytest.raises(gb.InputError, match="h5ad files only"):
        gb.read_expression(tmp_path / "x.csv", layer="counts")


@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.uint16])
def test_sparse_values_keep_their_type(dtype):
    values = check_expression(sparse.coo_array(COUNTS.astype(dtype)))[0].values
    assert (values.dtype, values.indices.dtype) == (dtype, np.int32)


def test_no_sum_overflows_and_the_input_is_unchanged():
    x = sparse.csc_array((np.uint8([200, 1, 200]), [1, 0, 1], [0, 3, 3]), (2, 2))
    for form in (x, x.tocoo(), x.tocsr()):
        assert dense(form).tolist() == [[1, 0], [400, 0]]
    assert (x.data.tolist(), x.indices.tolist()) == ([200, 1, 200], [1, 0, 1])
    counts = np.uint8(COUNTS[:, :3] > 0) * np.uint8(200)
    adata = anndata.AnnData(sparse.csr_matrix(counts), var=pd.DataFrame(index=list("aab")))
    for rule in ("sum", "mean"):
        merged = check_expression(adata, duplicates=rule)[0].values.toarray()[0]
        np.testing.assert_array_equal(merged, getattr(counts[:, :2].astype(float), rule)(axis=1))


def test_varying_counts_the_zeros_that_are_not_stored():
    rows = np.array([[0, 0, 0], [2, 2, 2], [2, 0, 2], [-1, 0, 0], [1, 2, 3], [0, 0, 0]])
    assert varying(sparse.csr_array(rows)).tolist() == [False, False, True, True, True, False]


def test_the_command_takes_a_layer_and_the_obs(tmp_path):
    adata = cells(sparse.csr_matrix)
    adata.write_h5ad(tmp_path / "x.h5ad")
    options = ["--layer", "raw", "--method", "clr", "--group-by", "kind", "--samples", "60", "-o", "net.tsv"]
    subprocess.run([sys.executable, "-m", "grnbridge", "infer", "x.h5ad", *options], cwd=tmp_path, check=True)
    written, expected = gb.read_network(tmp_path / "net_T.tsv"), gb.infer_groups(adata[:60], "kind", "clr", layer="raw")
    assert written.options["layer"] == "raw"
    np.testing.assert_array_equal(written.edges["score"], expected["T"].edges["score"])
