"""Activities, comparisons and 10x files beside their peers, and the default method through each interface."""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import grnbridge as gb
from validation.speed.default import modules, names, umi_counts
from validation.speed.timing import Row, best_time, r_time, size

_R_PACKAGE = Path(__file__).parents[2] / "r_package"


def _activities(n_genes: int, n_cells: int, n_regulators: int) -> Row:
    import anndata
    import decoupler

    random, genes = np.random.default_rng(0), names(n_genes)
    cells = anndata.AnnData(umi_counts(n_genes, n_cells).astype(float).log1p(), var=pd.DataFrame(index=genes))
    pairs = [(f"R{k}", gene) for k in range(n_regulators) for gene in random.choice(genes, 50, replace=False)]
    regulons = pd.DataFrame(pairs, columns=["source", "target"]).assign(weight=random.normal(size=len(pairs)))
    seconds, ours = best_time(lambda: gb.activity(cells, regulons, transform="none"))
    peer_seconds, _ = best_time(lambda: decoupler.mt.ulm(cells, regulons), compiled=True)
    difference = (ours - cells.obsm["score_ulm"]).abs().to_numpy().max()
    if not difference <= 1e-10:
        raise AssertionError(f"The activities differ from decoupler's by {difference}.")
    note = f"{n_regulators} regulators; differs by {difference:.0e}"
    return Row("activity", f"{size(cells)} cells", seconds, "decoupler ulm", peer_seconds, note)


def _comparison(n_genes: int, n_samples: int, n_regulators: int) -> Row:
    infer = partial(gb.infer, regulators=names(n_regulators), top=200_000)
    halves = np.split(x := modules(n_genes, n_samples, n_regulators)[0], 2)
    inferring, networks = best_time(lambda: [infer(half) for half in halves])
    return Row("compare", size(x), best_time(lambda: gb.compare(*networks))[0], "inferring both once", inferring)


def _ten_x(folder: Path) -> Row:
    import scanpy
    from scipy.io import mmwrite

    counts, genes = umi_counts(20_000, 5000), names(20_000)
    mmwrite(folder / "matrix.mtx", counts.T.astype(int))
    pd.DataFrame({"id": genes, "symbol": genes}).to_csv(folder / "genes.tsv", sep="\t", header=False, index=False)
    (folder / "barcodes.tsv").write_text("".join(f"cell{k}\n" for k in range(5000)))
    ours, theirs = (best_time(partial(read, folder))[0] for read in (gb.read_expression, scanpy.read_10x_mtx))
    return Row("read a 10x folder", f"{size(counts)} cells", ours, "scanpy", theirs)


def _interfaces(folder: Path, n_genes: int, n_samples: int, n_regulators: int) -> Iterator[Row]:
    x, regulators = modules(n_genes, n_samples, n_regulators)[0], names(n_regulators)
    pd.DataFrame(x.T, names(n_genes)).add_prefix("s").round(4).to_csv(folder / "x.tsv", sep="\t", index_label="gene")
    (folder / "tfs.txt").write_text("\n".join(regulators))
    python = best_time(lambda: gb.infer(x, regulators=regulators, top=100_000))[0]
    words = [sys.executable, "-m", "grnbridge", "infer", "x.tsv", "--regulators", "tfs.txt", "--top", "100000"]
    command = best_time(partial(subprocess.run, words, cwd=folder, check=True, capture_output=True))[0]
    yield Row("infer, command line", size(x), command, "the Python call", python)
    setup = f"""library(grnbridge, lib.loc = "{folder}"); options(grnbridge.python = "{sys.executable}")
        rownames(x) <- paste0("G", seq_len(nrow(x)))"""
    from_r = r_time(f"infer(x, regulators = rownames(x)[1:{n_regulators}], top = 1e5)", setup, x=x.T)[0]
    yield Row("infer, R package", size(x), from_r, "the Python call", python)


def answers(_: Path | None) -> Iterator[Row]:
    warnings.simplefilter("ignore", gb.DataWarning)
    yield from (_activities(2000, 500, 50), _activities(15_000, 20_000, 500))
    yield from (_comparison(1000, 200, 100), _comparison(20_000, 500, 1500))
    with tempfile.TemporaryDirectory() as name:
        yield _ten_x(folder := Path(name))
        subprocess.run(["R", "CMD", "INSTALL", "-l", folder, _R_PACKAGE], check=True, capture_output=True)
        yield from _interfaces(folder, 1000, 100, 100)
        yield from _interfaces(folder, 20_000, 500, 1500)
