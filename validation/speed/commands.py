"""The command line beside the shortest script that does the same, both with their start-up."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import grnbridge as gb
from validation.speed.timing import Row, best_time, size

_RELEVANCE = """import numpy as np, pandas as pd
x = pd.read_csv("x.tsv", sep="\\t", index_col=0); i, j = np.triu_indices(len(x), 1)
edges = pd.DataFrame({"source": x.index[i], "target": x.index[j], "score": np.abs(np.corrcoef(x))[i, j]})
edges.sort_values("score", ascending=False).to_csv("theirs.tsv", sep="\\t", index=False)"""
_GGM = """x <- t(as.matrix(data.table::fread("x.tsv"), rownames = 1)); m <- corpcor::pcor.shrink(x, verbose = FALSE)
ends <- which(upper.tri(m), arr.ind = TRUE); ends <- ends[order(-abs(m[ends])), ]
data.table::fwrite(list(colnames(x)[ends[, 1]], colnames(x)[ends[, 2]], m[ends]), "theirs.tsv", sep = "\\t")"""
_PC = """x <- t(as.matrix(data.table::fread("x.tsv"), rownames = 1))
fit <- pcalg::pc(list(C = cor(x), n = nrow(x)), pcalg::gaussCItest, 0.01, labels = colnames(x),
  skel.method = "stable.fast", numCores = 2)
write.table(which(as(fit@graph, "matrix") != 0, arr.ind = TRUE), "theirs.tsv")"""
_EVALUATE = """import pandas as pd; from sklearn.metrics import average_precision_score, roc_auc_score
edges, gold = (pd.read_csv(name, sep="\\t", index_col=[0, 1]) for name in ("ranked.tsv", "gold.tsv"))
true = edges.index.isin(gold.index) | edges.index.isin(gold.index.swaplevel())
print(average_precision_score(true, edges["score"]), roc_auc_score(true, edges["score"]))"""
_SIMULATE = """n <- as.integer(commandArgs(TRUE)); g <- pcalg::randomDAG(n[1], 2 / n[1])
data.table::fwrite(as.data.frame(t(pcalg::rmvDAG(n[2], g))), "theirs.tsv", sep = "\\t")"""


def _seconds(folder: str, *command: object) -> float:
    words = list(map(str, command))
    return best_time(partial(subprocess.run, words, cwd=folder, check=True, capture_output=True), 2)[0]


def _r_seconds(folder: str, script: str, *arguments: object) -> float:
    Path(folder, "peer.R").write_text(script)
    return _seconds(folder, "Rscript", "peer.R", *arguments)


def commands(_: Path | None) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        python, r = partial(_seconds, folder, sys.executable, "-c"), partial(_r_seconds, folder)
        ours = partial(_seconds, folder, sys.executable, "-m", "grnbridge")
        yield Row("import", "", python("import grnbridge"), "import pandas", python("import pandas"))
        for n_genes, n_samples in ((50, 40), (2000, 200)):
            simulation = gb.simulate(n_genes, n_samples, model="structural")
            x = simulation.expression
            x.T.rename_axis("gene").to_csv(Path(folder, "x.tsv"), sep="\t")
            simulation.truth.write(Path(folder, "gold.tsv"))
            infer = partial(ours, "infer", "x.tsv", "--method")
            yield Row("infer, relevance", size(x), infer("relevance", "-o", "ranked.tsv"), "pandas", python(_RELEVANCE))
            yield Row("infer, ggm", size(x), infer("ggm"), "corpcor", r(_GGM))
            yield Row("infer, pc", size(x), infer("pc"), "pcalg", r(_PC))
            evaluating = ours("evaluate", "ranked.tsv", "gold.tsv", "--undirected")
            yield Row("evaluate", size(x), evaluating, "scikit-learn", python(_EVALUATE))
            simulating = ours(
                "simulate", "--genes", n_genes, "--samples", n_samples, "--model", "structural", "--force"
            )
            yield Row("simulate", size(x), simulating, "pcalg", r(_SIMULATE, n_genes, n_samples))
