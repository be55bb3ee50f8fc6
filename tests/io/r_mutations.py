"""Seeded damage to small R files. For a long run: python tests/io/r_mutations.py FOLDER COUNT"""

import random
import subprocess
import sys
import warnings
from collections import Counter
from pathlib import Path

import grnbridge as gb

SCRIPT = r"""
library(Matrix)
put <- function(x, name, ...) saveRDS(x, paste0(name, ".rds"), compress = FALSE, ...)
s4 <- function(class, ...) do.call(setClass(class, slots = sapply(list(...), function(x) "ANY")), list(...))
m <- matrix(c(1:11, 20), 4, dimnames = list(letters[1:4], paste0("s", 1:3)))
s <- as(m, "CsparseMatrix")
edges <- data.frame(source = factor(c("a", "a", "b")), target = c("b", "c", "d"), weight = c(1, -2, 3))
design <- data.frame(sample = colnames(m), group = factor(c("u", "v", "u")), time = 1:3, ok = TRUE)
put(m, "matrix"); put(s, "sparse"); put(as(s, "TsparseMatrix"), "triplets"); put(data.frame(m), "frame")
put(edges, "edges"); put(edges, "ascii", ascii = TRUE); put(design, "design")
put(list(a = list(tfmode = c(b = 1, c = -1), likelihood = c(1, 0.5))), "regulon")
put(s4("Set", assayData = list2env(list(exprs = m)), phenoData = s4("Ann", data = design)), "set")
runs <- s4("Rle", values = c("u", "v"), lengths = 2:1)
put(s4("Experiment", assays = s4("Assays", data = s4("List", listData = list(counts = m))), NAMES = rownames(m),
  colData = s4("DFrame", rownames = colnames(m), listData = list(batch = runs))), "experiment")
put(s4("Seurat", assays = list(RNA = s4("Assay", counts = s)), active.assay = "RNA", meta.data = design), "seurat")
f <- compiler::cmpfun(function(x) x + 1)
save(edges, f, file = "workspace.RData", compress = FALSE)
"""
READERS = (gb.read_expression, gb.read_network, gb.read_prior, gb.read_design)
WORDS = (0, 1, 2, 3, 9, 10, 13, 14, 16, 19, 25, 238, 254, 255, 511, 2**16, 2**31 - 1, 2**31, 2**32 - 1)


def sound_files(folder, rscript="Rscript"):
    (folder / "make.R").write_text(SCRIPT)
    subprocess.run([rscript, "make.R"], cwd=folder, check=True, capture_output=True)
    return sorted(file for file in folder.iterdir() if file.suffix != ".R" and file.stem != "damaged")


def mutated(content, rng):
    data = bytearray(content)
    for _ in range(rng.choice((1, 1, 1, 2, 4))):
        at, kind = rng.randrange(len(data)), rng.random()
        if kind < 0.35:
            data[at] = rng.randrange(256)
        elif kind < 0.6:
            data[at] ^= 1 << rng.randrange(8)
        elif kind < 0.95:
            # Types and lengths are small words.
            at = max(data.find(b"\0\0", at), 0)
            data[at : at + 4] = rng.choice(WORDS).to_bytes(4, "big")
        else:
            data[at : at + rng.randrange(1, 9)] = data[: rng.randrange(1, 9)]
    return data


def outcomes(files, seeds):
    """How many readings ended in each way. Any but "read" and "refused" is a fault."""
    counts = Counter()
    for seed in seeds:
        rng = random.Random(seed)
        file = rng.choice(files)
        (damaged := file.with_stem("damaged")).write_bytes(mutated(file.read_bytes(), rng))
        for reader in READERS:
            try:
                with warnings.catch_warnings(action="ignore"):
                    reader(damaged)
                counts["read"] += 1
            except Exception as error:
                is_clear = isinstance(error, gb.InputError) and damaged.name in str(error)
                counts["refused" if is_clear else f"seed {seed}, {reader.__name__}: {error!r}"] += 1
    return counts


if __name__ == "__main__":
    for outcome, count in outcomes(sound_files(Path(sys.argv[1])), range(int(sys.argv[2]))).items():
        print(count, outcome)
