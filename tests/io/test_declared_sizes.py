"""Small files that declare more than the memory holds are refused before they take it."""

import gzip
import struct
import tracemalloc

import anndata
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.sparse import csr_matrix

import grnbridge as gb
from grnbridge.errors import NotEnoughMemory
from grnbridge.runtime import memory

FREE = 10**8


def refused(path, reader=gb.read_expression):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(memory, "available_memory", lambda: FREE)
        tracemalloc.start()
        try:
            with pytest.raises(NotEnoughMemory, match=f"{path.name}.* needs about"):
                reader(path)
            return tracemalloc.get_traced_memory()[1] < FREE / 2
        finally:
            tracemalloc.stop()


def words(*values):
    return struct.pack(f">{len(values)}i", *values)


def symbol(name):
    return words(1, 9, len(name)) + name.encode()


SEQUENCE = words(238, 2) + symbol("compact_intseq") + words(254, 14, 3) + struct.pack(">3d", 2e9, 1, 1) + words(254)
R_ITEMS = {
    "numbers": words(14, 2**31 - 1),
    "long vector": words(14, -1, 100, 0),
    "strings": words(16, 2**31 - 1),
    "sequence": SEQUENCE,
    "columns": words(19 | 256, 10**5) + (words(14, 10**4) + bytes(8 * 10**4)) * 3,
}


@pytest.mark.parametrize("item", R_ITEMS)
@pytest.mark.parametrize("reader", [gb.read_expression, gb.read_network])
def test_r(tmp_path, item, reader):
    (path := tmp_path / "x.rds").write_bytes(gzip.compress(b"X\n" + words(2, 0, 0) + R_ITEMS[item]))
    assert refused(path, reader)


@pytest.mark.parametrize("reader", [gb.read_expression, gb.read_network, gb.read_design])
def test_parquet_of_equal_values(tmp_path, reader):
    part = pa.table(dict.fromkeys(("source", "target", "weight"), np.zeros(10**6)))
    with pq.ParquetWriter(path := tmp_path / "x.parquet", part.schema) as writer:
        for _ in range(5):
            writer.write_table(part)
    assert refused(path, reader)


def test_parquet_that_repeats_a_long_text(tmp_path):
    genes = pa.DictionaryArray.from_arrays(np.zeros(10**4, np.int32), ["g" * 10**5])
    pq.write_table(pa.table({"gene": genes, "s": np.zeros(10**4)}), path := tmp_path / "x.parquet", store_schema=False)
    assert refused(path)


def hollow(file, place, shape, dtype="f4"):
    file.pop(place, None)
    return file.create_dataset(place, shape, dtype, chunks=True, compression="gzip")


@pytest.mark.parametrize("place", ["data", "barcodes"])
def test_10x(tmp_path, place):
    with h5py.File(path := tmp_path / "x.h5", "w") as file:
        for name in ("data", "indices", "indptr", "barcodes", "shape"):
            hollow(file, f"matrix/{name}", (10**11 if name == place else 2,))
    assert refused(path)


@pytest.mark.parametrize(("shape", "names"), [((10**5, 10**5), 10**5), ((2, 10**11), 2), ((2, 2), 10**11)])
def test_loom(tmp_path, shape, names):
    with h5py.File(path := tmp_path / "x.loom", "w") as file:
        hollow(file, "matrix", shape)
        hollow(file, "row_attrs/Gene", (names,), "S4")
        file.create_group("col_attrs")
    assert refused(path)


@pytest.mark.parametrize(
    ("place", "shape"), [("X", (10**5, 10**5)), ("X", (2, 10**11)), ("X/data", (10**11,)), ("obs/n", (10**11,))]
)
def test_h5ad(tmp_path, place, shape):
    obs = pd.DataFrame({"n": [1, 2]}, ["a", "b"])
    anndata.AnnData(csr_matrix(np.eye(2)), obs).write_h5ad(path := tmp_path / "x.h5ad")
    with h5py.File(path, "r+") as file:
        hollow(file, place, shape)
    assert refused(path)
