"""Containers that hold more than genes, or their genes in unusual ways."""

import json
import shutil
import subprocess

import anndata
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.sparse import csr_matrix

import grnbridge as gb
from grnbridge.cli.exchange import answer
from grnbridge.io.expression.objects import unpack
from grnbridge.io.r.containers import read
from grnbridge.io.r.saved_objects import readRDS

GENES, SYMBOLS = ["e1", "e2", "e3", "e4"], ["Aa", "Bb", "Cc", "Dd"]
# The containers are look-alikes, with the slots of the real classes.
SCRIPT = r"""
put <- function(x, name, ...) saveRDS(x, paste0(name, ".rds"), ...)
s4 <- function(class, ...) do.call(setClass(class, slots = sapply(list(...), function(x) "ANY")), list(...))
set.seed(1)
m <- matrix(rnorm(48), 4, dimnames = list(paste0("e", 1:4), paste0("s", 1:12)))
tags <- `rownames<-`(m[1:2, ], c("t1", "t2"))
about <- data.frame(symbol = c("Aa", "Bb", "Cc", "Dd"), row.names = rownames(m))
seurat <- function(active, ...)
  s4("Seurat", assays = list(...), active.assay = active, meta.data = data.frame(row.names = colnames(m)))
assay <- function(x, ...) s4("Assay", counts = x, data = 2 * x, ...)
put(seurat("ADT", ADT = assay(tags), RNA = assay(m)), "antibodies")
put(seurat("anything", anything = assay(tags), Spatial = assay(m)), "spatial")
put(seurat("sgRNA", sgRNA = assay(tags), mine = assay(m)), "guides")
put(seurat("SCT", RNA = assay(tags), SCT = assay(m)), "sct")
put(seurat("RNA", RNA = assay(m, meta.features = about)), "seurat3")
odd <- 1:12 %% 2 == 1
layers <- list(counts.x = unname(m[-1, odd]), counts.y = unname(m[-3, !odd]))
held <- function(x, names) matrix(x, length(names), dimnames = list(names, names(layers)))
put(seurat("RNA", RNA = s4("Assay5", layers = layers, features = held(c(1:4 != 1, 1:4 != 3), rownames(m)),
  cells = held(c(odd, !odd), colnames(m)), meta.data = data.frame(symbol = about$symbol))), "seurat5")
runs <- function(values, lengths) s4("Rle", values = values, lengths = lengths)
experiment <- function(genes, ...) s4("SummarizedExperiment", NAMES = rownames(m),
  assays = s4("Assays", data = s4("List", listData = list(counts = m))),
  elementMetadata = s4("DFrame", listData = genes),
  colData = s4("DFrame", rownames = colnames(m), listData = list(...)))
put(experiment(list(symbol = runs(about$symbol, rep(1L, 4)))), "experiment")
put(experiment(list(), text = runs(c("u", "v"), c(5L, 7L)), level = runs(factor(c("u", "v")), c(5L, 7L)),
  dose = runs(c(0.5, 2), c(5L, 7L)), flag = runs(c(TRUE, FALSE), c(5L, 7L))), "runs")
put(experiment(list(Type = c("Gene Expression", "Peaks", "Gene Expression", "Antibody Capture"))), "types")
put(experiment(list(type = c("protein_coding", "RNA", "lncRNA", "RNA"))), "biotypes")
put(m, "matrix", compress = FALSE)
put(c("caf\xe9", "\u00fc", NA), "bytes")
put(rep(strrep("long name ", 20), 1e4), "many_blocks"); put(1:1e5 + 0.5, "many_lines", ascii = TRUE)
ask <- function(name, ...) put(list(command = "infer", arguments = list(
  genes_in = list(kind = "scalar", value = "rows"), ...)), name)
ask("regulators", regulators = list(kind = "vector", value = c("Aa", "Bb")))
ask("prior", prior = list(kind = "table", value = data.frame(source = "Aa", target = c("Bb", "Cc"))))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, needs):
    folder = tmp_path_factory.mktemp("r")
    (folder / "make.R").write_text(SCRIPT)
    done = subprocess.run([needs("Rscript"), "make.R"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.mark.parametrize("name", ["antibodies", "spatial", "guides", "sct"])
@pytest.mark.parametrize("layer", [None, "data"])
def test_seurat_gives_the_assay_of_genes(folder, name, layer):
    assert list(gb.read_expression(folder / f"{name}.rds", layer=layer)) == GENES


def test_another_assay_can_be_asked_for(folder):
    assert list(gb.read_expression(folder / "antibodies.rds", layer="ADT")) == ["t1", "t2"]


def test_split_layers_are_joined_with_zeros(folder):
    expected = readRDS(folder / "matrix.rds").T
    expected.iloc[::2, 0] = expected.iloc[1::2, 2] = 0
    pd.testing.assert_frame_equal(gb.read_expression(folder / "seurat5.rds"), expected)


@pytest.mark.parametrize("name", ["seurat3", "seurat5", "experiment"])
def test_symbols_in_the_annotation_are_matched(folder, name):
    assert list(gb.read_expression(folder / f"{name}.rds", regulators=["Bb"])) == SYMBOLS


@pytest.mark.parametrize("given", ["regulators", "prior"])
def test_symbols_are_matched_for_the_r_package(folder, tmp_path, given):
    shutil.copy(folder / "experiment.rds", tmp_path / "x.rds")
    shutil.copy(folder / f"{given}.rds", tmp_path / "request.rds")
    answer(tmp_path)
    assert json.loads((tmp_path / "reply.json").read_text()).get("error") is None
    assert "Aa" in set(readRDS(tmp_path / "table.rds")["source"])


def test_run_length_columns_are_spelt_out(folder):
    rows = read(folder / "runs.rds").design.to_numpy().tolist()
    assert rows == [["u", "u", 0.5, True]] * 5 + [["v", "v", 2, False]] * 7


@pytest.mark.parametrize(("name", "genes"), [("types", ["e1", "e3"]), ("biotypes", GENES)])
def test_only_other_feature_types_are_left_out(folder, name, genes):
    assert list(gb.read_expression(folder / f"{name}.rds")) == genes


def test_a_stray_byte_spoils_no_other_string(folder):
    assert list(readRDS(folder / "bytes.rds")) == ["café", "ü", None]


def test_vectors_span_blocks(folder):
    assert list(readRDS(folder / "many_blocks.rds")) == ["long name " * 20] * 10**4
    assert np.array_equal(readRDS(folder / "many_lines.rds"), np.arange(10**5) + 1.5)


def test_zstd(folder, tmp_path):
    packed = pa.compress((folder / "matrix.rds").read_bytes(), "zstd", asbytes=True)
    (path := tmp_path / "x.rds").write_bytes(packed)
    pd.testing.assert_frame_equal(readRDS(path), readRDS(folder / "matrix.rds"))
    path.write_bytes(packed[:-20])
    with pytest.raises(gb.InputError, match=r"x\.rds"):
        readRDS(path)


def test_loom_with_tables_as_attributes(tmp_path):
    with h5py.File(path := tmp_path / "x.loom", "w") as file:
        file["matrix"] = np.arange(12.0).reshape(4, 3)
        file["row_attrs/Gene"], file["row_attrs/Regulons"] = GENES, np.zeros(4, "i8,i8")
        file["row_attrs/feature_types"] = ["Gene Expression"] * 3 + ["Peaks"]
        file["col_attrs/CellID"], file["col_attrs/Embedding"] = ["x", "y", "z"], np.zeros(3, "f4,f4")
    x = gb.read_expression(path)
    assert (list(x.index), list(x)) == (["x", "y", "z"], GENES[:3])


@pytest.mark.parametrize("name", ["SRR100000{}", "GSM10{}", "SRX100000{}", "run{}.bam"])
def test_samples_are_not_taken_for_unnamed_genes(tmp_path, name):
    frame = pd.DataFrame(np.random.default_rng(0).poisson(2, (40, 4)), columns=[name.format(k) for k in range(4)])
    frame.to_csv(path := tmp_path / "x.csv", index=False)
    with pytest.raises(gb.InputError, match="the genes have no names"):
        gb.read_expression(path)


@pytest.mark.parametrize("form", [np.array, csr_matrix])
@pytest.mark.parametrize("layer", [None, "raw"])
def test_an_anndata_gives_only_its_genes(tmp_path, form, layer):
    types = ["Gene Expression", "CRISPR Guide Capture", "Gene Expression", "Antibody Capture"]
    values = np.arange(12.0).reshape(3, 4)
    x = anndata.AnnData(form(values), var=pd.DataFrame({"feature_types": types, "symbol": SYMBOLS}, GENES))
    x.raw = x
    assert list(unpack(x, layer).genes) == ["e1", "e3"]
    x.write_h5ad(path := tmp_path / "x.h5ad")
    found = gb.read_expression(path, layer=layer, regulators=["Cc"])
    assert list(found) == ["Aa", "Cc"]
    assert np.array_equal(found, values[:, ::2])
