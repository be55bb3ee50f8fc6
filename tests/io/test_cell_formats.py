import gzip

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

import grnbridge as gb
from grnbridge.io.expression.cell_formats import read

COUNTS = np.array([[1, 0, 2], [0, 3, 4], [5, 6, 0], [7, 0, 8]])
IDS, SYMBOLS, CELLS = ["E1", "E2", "E3", "E4"], ["TBCE", "NA", "TBCE", "CD3"], ["a-1", "c-1", "g-1"]
TYPES = ["Gene Expression"] * 3 + ["Antibody Capture"]


def check(path, n_genes):
    expected = pd.DataFrame(COUNTS.T, CELLS, ["TBCE", "NA", "TBCE-1", "CD3"]).iloc[:, :n_genes]
    pd.testing.assert_frame_equal(gb.read_expression(path), expected, check_dtype=False)
    assert list(read(path).gene_names["id"]) == IDS[:n_genes]


@pytest.mark.parametrize(("version", "end", "prefix"), [(2, "", ""), (3, ".gz", ""), (3, "", "GSM1_"), (2, ".gz", "")])
def test_10x_folder(tmp_path, version, end, prefix):
    with (gzip.open if end else open)(tmp_path / f"{prefix}matrix.mtx{end}", "wb") as file:
        mmwrite(file, sparse.coo_array(COUNTS))
    features = pd.DataFrame([IDS, SYMBOLS, TYPES][:version]).T
    for name, table in (("genes" if version == 2 else "features", features), ("barcodes", pd.Series(CELLS))):
        table.to_csv(tmp_path / f"{prefix}{name}.tsv{end}", sep="\t", header=False, index=False)
    for path in (tmp_path, tmp_path / f"{prefix}matrix.mtx{end}"):
        check(path, 4 if version == 2 else 3)


def test_matrix_market_needs_its_names(tmp_path):
    mmwrite(tmp_path / "matrix.mtx", sparse.coo_array(COUNTS))
    with pytest.raises(gb.InputError, match="holds no names"):
        gb.read_expression(tmp_path / "matrix.mtx")
    for name in ("genes", "barcodes"):
        (tmp_path / f"{name}.tsv").write_text("a\nb\nc\n")
    with pytest.raises(gb.InputError, match="4 x 3, but there are names for 3 genes"):
        gb.read_expression(tmp_path)


@pytest.mark.parametrize("version", [2, 3])
def test_10x_h5(tmp_path, version):
    matrix = sparse.csc_array(COUNTS)
    names = {"features/id": IDS, "features/name": SYMBOLS, "features/feature_type": TYPES}
    with h5py.File(tmp_path / "x.h5", "w") as file:
        group = file.create_group("matrix" if version == 3 else "mm10")
        group.update({part: getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")})
        group.update({"barcodes": CELLS} | (names if version == 3 else {"genes": IDS, "gene_names": SYMBOLS}))
    check(tmp_path / "x.h5", 4 if version == 2 else 3)


def test_loom(tmp_path):
    with h5py.File(path := tmp_path / "x.loom", "w") as file:
        file.update({"matrix": COUNTS, "layers/spliced": COUNTS * 2, "row_attrs/Gene": SYMBOLS})
        file.update({"row_attrs/Accession": IDS, "col_attrs/CellID": CELLS, "col_attrs/stage": [0, 1, 2]})
    check(path, 4)
    assert read(path).design["stage"].to_dict() == dict(zip(CELLS, range(3), strict=True))
    assert (gb.read_expression(path, layer="spliced").to_numpy() == COUNTS.T * 2).all()
    with pytest.raises(gb.InputError, match="matrix, spliced"):
        read(path, layer="other")
