import subprocess

import numpy as np
import pandas as pd
import pytest

import grnbridge as gb
from grnbridge.compat import load, readRDS
from grnbridge.io.r.containers import read

EXPECTED = pd.DataFrame(np.arange(12).reshape(4, 3), ["s1", "s2", "s3", "s4"], ["a", "b", "c"])
# The containers are look-alikes, with the slots of the real classes.
SCRIPT = r"""
library(Matrix)
put <- function(x, name, ...) saveRDS(x, paste0(name, ".rds"), ...)
s4 <- function(class, ...) {
  parts <- list(...)
  do.call(setClass(class, slots = sapply(parts, function(x) "ANY")), parts)
}
m <- matrix(0:11, 3, dimnames = list(c("a", "b", "c"), paste0("s", 1:4)))
s <- as(m + 0, "CsparseMatrix")
info <- data.frame(group = factor(c("u", "v", "u", "v")), row.names = colnames(m))
put(m, "matrix"); put(s, "sparse"); put(as(s, "TsparseMatrix"), "triplets")
put(s4("ExpressionSet", assayData = list2env(list(exprs = m, twice = 2 * m)),
  phenoData = s4("Ann", data = info)), "set")
put(s4("ExpressionSet", assayData = list2env(list(exprs = m + 0.5, counts = m))), "processed_set")
processed <- s4("SimpleAssays", data = s4("SimpleList", listData = list(logcounts = m + 0.5, raw_counts = s)))
assays <- s4("SimpleAssays", data = s4("SimpleList", listData = list(twice = unname(2 * m), counts = s)))
cells <- s4("DFrame", rownames = colnames(m), listData = as.list(info))
put(s4("SummarizedExperiment", assays = assays, colData = cells, NAMES = rownames(m)), "summarized")
put(s4("SummarizedExperiment", assays = processed, colData = cells, NAMES = rownames(m)), "processed")
ranges <- s4("CompressedGRangesList", partitioning = s4("PartitioningByEnd", NAMES = rownames(m)))
put(s4("SingleCellExperiment", assays = assays, colData = cells, NAMES = NULL, rowRanges = ranges), "single")
seurat <- function(x) s4("Seurat", assays = list(RNA = x), active.assay = "RNA", meta.data = info[4:1, , drop = FALSE])
put(seurat(s4("Assay", counts = s, data = 2 * s, scale.data = matrix(0, 0, 0))), "seurat3")
layers <- list(counts.x = unname(m[, 1:2]), counts.y = s[, 3:4], data = unname(2 * m))
held <- function(x, names) matrix(x, length(names), 3, dimnames = list(names, names(layers)))
put(seurat(s4("Assay5", layers = layers, features = held(TRUE, rownames(m)),
  cells = held(c(1:4 < 3, 1:4 > 2, 1:4 > 0), colnames(m)))), "seurat5")
put(setClass("DGEList", contains = "list")(list(counts = m, twice = 2 * m, samples = info)), "dge")
put(data.frame(m, row.names = c(9101L, 872L, 7157L)), "ids")
put(`colnames<-`(m, c("x", "x", "y", "y")), "repeated")
put(setNames(data.frame(m[, 1:2]), c("x", "x")), "repeated_frame")
f <- compiler::cmpfun(function(x, ...) { for (i in x) if (i) stop(function(y) sum(y)); file.create("ran") })
e <- new.env(); e$self <- e
save(f, e, m, sum, file = "workspace.RData")
mixed <- list(named = c(a = 1), sequence = 3:7, sorted = sort(c(2.5, 1)), deferred = as.character(c(1e5, 0.25, 12)),
  frame = data.frame(text = c("\u00e9 ?\n", NA, iconv("\u00fc", "UTF-8", "latin1")), n = c(1L, NA, 3L),
    flag = c(TRUE, NA, FALSE), level = factor(c("z", NA, "y"), c("z", "y"))), formula = y ~ x, f = f, last = "")
put(mixed, "gzip"); put(mixed, "xz", compress = "xz"); put(mixed, "bzip2", compress = "bzip2")
put(mixed, "old", version = 2); put(mixed, "ascii", ascii = TRUE); put(mixed, "plain", compress = FALSE)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory, needs):
    folder = tmp_path_factory.mktemp("r")
    (folder / "make.R").write_text(SCRIPT)
    done = subprocess.run([needs("Rscript"), "make.R"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder


def same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


@pytest.mark.parametrize("name", ["sparse.rds", "triplets.rds"])
def test_sparse_matrices_have_genes_in_rows(folder, name):
    same(gb.read_expression(folder / name), EXPECTED)


@pytest.mark.parametrize("name", ["matrix.rds", "workspace.RData"])
def test_a_wide_dense_matrix_could_be_either_way(folder, name):
    with pytest.raises(gb.InputError, match="cannot tell whether"):
        gb.read_expression(folder / name)
    same(gb.read_expression(folder / name, "rows"), EXPECTED)


@pytest.mark.parametrize("name", ["set", "summarized", "single", "seurat3", "seurat5", "dge"])
def test_containers(folder, name):
    path, other = folder / f"{name}.rds", "data" if "seurat" in name else "twice"
    same(gb.read_expression(path), EXPECTED)
    same(gb.read_expression(path, layer=other), 2 * EXPECTED)
    assert read(path).design["group"].to_dict() == {"s1": "u", "s2": "v", "s3": "u", "s4": "v"}
    with pytest.raises(gb.InputError, match=f"no layer 'absent'.*{other}"):
        read(path, layer="absent")


@pytest.mark.parametrize(("name", "layer"), [("processed_set", "counts"), ("processed", "raw_counts")])
def test_counts_stand_in_for_a_processed_assay(folder, name, layer):
    same(counts := gb.read_expression(folder / f"{name}.rds"), EXPECTED)
    assert counts.attrs["layer"] == layer
    same(gb.read_expression(folder / f"{name}.rds", layer="X"), EXPECTED + 0.5)


def test_integer_row_names_are_gene_ids(folder):
    same(gb.read_expression(folder / "ids.rds"), EXPECTED.set_axis(["9101", "872", "7157"], axis=1))


def test_repeated_columns_are_kept(folder):
    with pytest.raises(gb.InputError, match="sample names repeat"):
        gb.read_expression(folder / "repeated.rds", "rows")
    assert (gb.read_expression(folder / "repeated.rds", "rows", samples="all").to_numpy() == EXPECTED.to_numpy()).all()
    assert gb.read_expression(folder / "repeated_frame.rds", samples="all").shape == (2, 3)


def test_functions_are_skipped(folder):
    objects = load(folder / "workspace.RData")
    assert (objects["f"], objects["sum"], objects["e"]) == (None, None, {"self": None})


@pytest.mark.parametrize("name", ["gzip", "xz", "bzip2", "old", "ascii", "plain"])
def test_each_way_of_saving(folder, name):
    x = readRDS(folder / f"{name}.rds")
    found = [list(x[key]) for key in ("sequence", "sorted", "deferred", "last")]
    assert found == [[3, 4, 5, 6, 7], [1, 2.5], ["1e+05", "0.25", "12"], [""]]
    assert x["named"].to_dict() == {"a": 1}
    assert x["frame"].loc[2].isna().all()
    assert x["frame"].loc[[1, 3]].to_numpy().tolist() == [["é ?\n", 1, True, "z"], ["ü", 3, False, "y"]]
    assert list(x["frame"]["level"].cat.categories) == ["z", "y"]


def test_a_file_cut_short_is_refused(folder, tmp_path):
    whole = (folder / "plain.rds").read_bytes()
    for end in range(0, len(whole), 37):
        (tmp_path / "x.rds").write_bytes(whole[:end])
        with pytest.raises(gb.InputError, match="not a readable R data file"):
            readRDS(tmp_path / "x.rds")
