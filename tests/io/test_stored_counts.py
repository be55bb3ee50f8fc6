"""A container whose main matrix is processed gives its counts."""

import logging

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import grnbridge as gb
from grnbridge.cli.options import load_expression
from grnbridge.io.expression.anndata_files import chosen_matrix

anndata, h5py = pytest.importorskip("anndata"), pytest.importorskip("h5py")
COUNTS = np.random.default_rng(0).poisson(2, (30, 6)).astype(np.float32)
LOGS, GENES = np.log1p(COUNTS), list("abcdef")


def container(main, raw=None, form=np.array, **layers):
    obs, var = pd.DataFrame(index=[f"c{k}" for k in range(30)]), pd.DataFrame(index=GENES)
    adata = anndata.AnnData(form(main), obs, var, layers={name: form(x) for name, x in layers.items()})
    if raw is not None:
        adata.raw = anndata.AnnData(form(raw), obs, var)
    return adata


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize(
    ("main", "others", "layer", "expected"),
    [
        (LOGS, {"counts": COUNTS, "raw": 2 * COUNTS}, "counts", COUNTS),
        (COUNTS - 2, {"Raw_Counts": COUNTS}, "Raw_Counts", COUNTS),
        (LOGS, {"counts": COUNTS / 2}, "counts", COUNTS / 2),
        (LOGS, {"raw": COUNTS}, "raw", COUNTS),
        (LOGS, {"counts": LOGS, "raw": COUNTS}, "raw", COUNTS),
        (LOGS - 1, {"raw": LOGS, "unspliced": COUNTS, "logcounts": LOGS}, None, LOGS - 1),
        (COUNTS, {"counts": 2 * COUNTS}, None, COUNTS),
    ],
)
def test_memory_backed_and_file_choose_alike(tmp_path, caplog, form, main, others, layer, expected):
    adata, path = container(main, form=form, **others), tmp_path / "x.h5ad"
    adata.write_h5ad(path)
    backed = anndata.read_h5ad(path, backed="r")
    for x in (adata, backed, backed[:20]):
        with caplog.at_level(logging.INFO, "grnbridge"):
            chosen = chosen_matrix(x, None, prefer_counts=True)
        assert (chosen.attrs.get("layer"), "is processed" in caplog.text) == (layer, layer is not None)
        np.testing.assert_array_equal(dense(chosen.X), expected[: len(x)])
        for as_given in (chosen_matrix(x, None), chosen_matrix(x, "X", prefer_counts=True)):
            np.testing.assert_array_equal(dense(as_given.X), main[: len(x)])
    read = gb.read_expression(path)
    assert (read.attrs.get("layer"), f"layer {layer}" in read.attrs["read"]) == (layer, layer is not None)
    np.testing.assert_array_equal(read, expected)
    np.testing.assert_array_equal(gb.read_expression(path, layer="X"), main)


def test_a_selection_of_genes_holds_for_raw(tmp_path):
    adata = container(LOGS, raw=COUNTS, form=sparse.csr_matrix)[:, ["e", "b"]]
    chosen = chosen_matrix(adata, None, prefer_counts=True)
    assert list(chosen.var_names) == ["e", "b"]
    np.testing.assert_array_equal(dense(chosen.X), COUNTS[:, [4, 1]])
    adata.copy().write_h5ad(tmp_path / "x.h5ad")
    for layer in (None, chosen.attrs["layer"]):
        np.testing.assert_array_equal(gb.read_expression(tmp_path / "x.h5ad", layer=layer), COUNTS[:, [4, 1]])


def test_loom(tmp_path):
    with h5py.File(path := tmp_path / "x.loom", "w") as file:
        file.update({"matrix": LOGS.T, "layers/counts": COUNTS.T, "row_attrs/Gene": GENES, "col_attrs/n": range(30)})
    read = gb.read_expression(path)
    assert read.attrs["layer"] == "counts"
    np.testing.assert_array_equal(read, COUNTS)
    np.testing.assert_array_equal(gb.read_expression(path, layer="X"), LOGS)


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, COUNTS), ({"transform": "none"}, LOGS), ({"values": "logs"}, LOGS), ({"layer": "X"}, LOGS)],
)
def test_commands_keep_the_main_matrix_that_their_options_describe(tmp_path, options, expected):
    container(LOGS, counts=COUNTS).write_h5ad(path := tmp_path / "x.h5ad")
    given = dict.fromkeys(("genes_in", "samples", "layer", "gene_column")) | {"file": path} | options
    np.testing.assert_array_equal(load_expression(given).X, expected)


def test_a_plain_table_is_its_own_main_matrix(write):
    read = gb.read_expression(write("gene,s1,s2\na,1,2\nb,4,3\n"), layer="X")
    assert (read.shape, read.attrs.get("layer")) == ((2, 2), None)


def test_stimulated_blood_cells(shared_data):
    read = gb.read_expression(shared_data / "raw" / "single_cell" / "pbmc_stimulated.h5ad", samples=20)
    assert read.attrs["layer"] == "counts"
    assert not (read.to_numpy(float) % 1).any()
