"""Drivers, activities, comparisons and 10x files beside their peers, and the default method through each interface."""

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
_COUNTED = (
    "y <- edgeR::DGEList(x); design <- model.matrix(~ group); "
    "y <- edgeR::calcNormFactors(y[edgeR::filterByExpr(y, design), , keep.lib.sizes = FALSE]); "
)
_LIMMA = {
    "limma-trend": "limma::eBayes(limma::lmFit(edgeR::cpm(y, log = TRUE), design), trend = TRUE)",
    "limma-voom": "limma::eBayes(limma::lmFit(limma::voom(y, design), design))",
}


def _contrast(n_genes: int, n_samples: int, n_regulators: int) -> tuple[np.ndarray, np.ndarray]:
    """Counts in two alternating groups, and rows of regulator, target and weight. Regulator 0 drives the contrast."""
    random = np.random.default_rng(0)
    # As in CollecTRI, a regulator has about 35 targets on average, and a few have many hundreds.
    sizes = np.clip(random.lognormal(2.7, 1.3, n_regulators), 5, n_genes // 20).astype(int)
    sizes[0] = 50
    targets = np.concatenate([random.choice(n_genes, count, replace=False) for count in sizes])
    weights = random.choice([1, -1], len(targets), p=[0.85, 0.15])
    means = np.outer(random.lognormal(0, 0.3, n_samples), random.lognormal(4, 2, n_genes))
    means[1::2, targets[:50]] *= 3.0 ** weights[:50]
    counts = random.poisson(means * random.gamma(20, 1 / 20, means.shape))
    return counts, np.column_stack([np.repeat(np.arange(n_regulators), sizes), targets, weights])


def _drivers(n_genes: int, n_samples: int, n_regulators: int) -> Iterator[Row]:
    counts, net = _contrast(n_genes, n_samples, n_regulators)
    x, groups = pd.DataFrame(counts, columns=names(n_genes)), pd.Series(np.arange(n_samples) % 2)
    prior = pd.DataFrame({"source": [f"R{k}" for k in net[:, 0]], "target": x.columns[net[:, 1]], "weight": net[:, 2]})
    seconds, ours = best_time(lambda: gb.drivers(x, prior, group_by=groups, reference=0))
    setup = """rownames(x) <- paste0("G", seq_len(nrow(x))); group <- factor((seq_len(ncol(x)) - 1) %% 2)
        net <- data.frame(source = paste0("R", net[, 1]), target = rownames(x)[net[, 2] + 1], mor = net[, 3])
        loadNamespace("edgeR")"""
    # decoupleR takes as long after either model, so it is timed once.
    scoring, first = r_time(
        "decoupleR::run_ulm(fit$t[, 2, drop = FALSE], net)",
        f'{setup}; loadNamespace("decoupleR"); {_COUNTED}fit <- {_LIMMA["limma-trend"]}',
        'out$source[which.max(out$score)] == "R0"',
        x=counts.T,
        net=net,
    )
    if ours.regulators["regulator"].iloc[0] != "R0" or not first[0]:
        raise AssertionError("Both sides must rank the planted regulator first.")
    for name, code in _LIMMA.items():
        fitting = r_time(_COUNTED + code, setup, x=counts.T, net=net)[0]
        note = f"{n_regulators:,} regulators, {len(net):,} pairs; {fitting:.2f} s before decoupleR"
        yield Row("drivers, from counts", size(x), seconds, f"{name} + decoupleR ulm", fitting + scoring, note)


def _activities(n_genes: int, n_cells: int, n_regulators: int) -> Iterator[Row]:
    import anndata
    import decoupler

    random, genes = np.random.default_rng(0), names(n_genes)
    cells = anndata.AnnData(umi_counts(n_genes, n_cells).astype(float).log1p(), var=pd.DataFrame(index=genes))
    pairs = [(f"R{k}", gene) for k in range(n_regulators) for gene in random.choice(genes, 50, replace=False)]
    regulons = pd.DataFrame(pairs, columns=["source", "target"]).assign(weight=random.normal(size=len(pairs)))
    default = best_time(lambda: gb.activity(cells, regulons, transform="none"))[0]
    seconds, ours = best_time(lambda: gb.activity(cells, regulons, method="ulm", transform="none"))
    # decoupler compiles for seconds on its first call, which would otherwise be the only one.
    decoupler.mt.ulm(cells[:100].copy(), regulons, tmin=1)
    peer_seconds, _ = best_time(lambda: decoupler.mt.ulm(cells, regulons), compiled=True)
    difference = (ours - cells.obsm["score_ulm"]).abs().to_numpy().max()
    if not difference <= 1e-10:
        raise AssertionError(f"The activities differ from decoupler's by {difference}.")
    shape, note = f"{size(cells)} cells", f"{n_regulators} regulators"
    yield Row("activity", shape, default, "decoupler ulm", peer_seconds, note)
    yield Row("activity, ulm", shape, seconds, "decoupler ulm", peer_seconds, f"{note}; differs by {difference:.0e}")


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


def regulators(_: Path | None) -> Iterator[Row]:
    warnings.simplefilter("ignore", gb.DataWarning)
    yield from _drivers(27_000, 12, 1200)
    yield from _drivers(20_000, 200, 1200)
    yield from _activities(2000, 500, 50)
    yield from _activities(15_000, 20_000, 500)


def answers(data: Path | None) -> Iterator[Row]:
    yield from regulators(data)
    yield from (_comparison(1000, 200, 100), _comparison(20_000, 500, 1500))
    with tempfile.TemporaryDirectory() as name:
        yield _ten_x(folder := Path(name))
        subprocess.run(["R", "CMD", "INSTALL", "-l", folder, _R_PACKAGE], check=True, capture_output=True)
        yield from _interfaces(folder, 1000, 100, 100)
        yield from _interfaces(folder, 20_000, 500, 1500)
