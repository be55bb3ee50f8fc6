"""The comparisons that the README quotes, and the share of the processor's matrix rate."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import grnbridge as gb
from validation.datasets import panel_set
from validation.speed import measures, methods
from validation.speed.timing import Row, best_time, expression, pairs, r_time, size


def skeleton(x: np.ndarray) -> Row:
    seconds, ours = best_time(lambda: gb.infer(x, "pc", alpha=0.01, orientation=None))
    peer, theirs = r_time(
        'skeleton(list(C = cor(x), n = nrow(x)), gaussCItest, 0.01, p = ncol(x), method = "stable.fast", numCores = 2)',
        "library(pcalg)",
        'as(out@graph, "matrix")',
        x=x,
    )
    edges = {frozenset(f"G{k + 1}" for k in pair) for pair in np.argwhere(theirs.reshape(x.shape[1], -1))}
    assert edges == set(map(frozenset, zip(ours.edges["source"], ours.edges["target"], strict=True)))
    return Row("PC skeleton", size(x), seconds, "pcalg stable.fast", peer, f"the same {len(edges):,} edges")


def orientation(x: np.ndarray, model: str) -> Row:
    """The ratio here is the skeleton's share of the whole; it should be at least 1 / 1.5."""
    seconds = best_time(lambda: gb.infer(x, "pc"))[0]
    alone = best_time(lambda: gb.infer(x, "pc", orientation=None))[0]
    return Row("PC, oriented", f"{size(x)}, {model}", seconds, "its skeleton", alone, f"{seconds / alone:.2f}x as long")


def _on_real_data(data: Path) -> Iterator[Row]:
    for name in ("ecoli", "bsubtilis", "yeast"):
        study = panel_set(data, name)
        x, targets = study.x, study.x.drop(columns=study.regulators, errors="ignore").to_numpy()[:, ::12]
        peer = methods.grnboost2_seconds(x[study.regulators].to_numpy(), targets, x.shape[1])
        note = f"peer on {targets.shape[1]} targets, two processes"
        yield Row("consensus", f"{size(x)}, {name}", best_time(study.infer)[0], "GRNBoost2", peer, note)
    x = panel_set(data, "ecoli").x.to_numpy()
    one = methods.one_pass(x, "priorpc", n_candidates=7000, threshold=0.1, max_order=5)
    seconds = best_time(lambda: gb.infer(x, "priorpc", n_candidates=7000, bootstraps=20))[0]
    peer, note = "one stable.fast pass", "the same 7,000 candidates"
    yield Row("PriorPC, 20 bootstraps", f"{size(x)}, ecoli", seconds, peer, one.peer_seconds, note)


def headline(data: Path | None) -> Iterator[Row]:
    for n_samples in (100, 300, 800):
        yield measures.distance(expression(2000, n_samples))
    yield measures.pcor(expression(4000, 300))
    yield skeleton(expression(1000, 500))
    yield orientation(expression(1100, 450), "sparse DAG")
    yield orientation(gb.simulate(1100, 450, model="structural").expression.to_numpy(), "structural")
    for n_genes, n_samples in ((200, 100), (100, 300), (50, 800)):
        yield measures.mic(expression(n_genes, n_samples))
    for n_genes, n_samples in ((300, 100), (100, 300), (40, 800)):
        yield measures.hhg(expression(n_genes, n_samples))
    for n_samples in (100, 300, 800):
        bins = int(n_samples**0.5)
        yield measures.mi(expression(1500, n_samples), bins)._replace(path=f"mi, {bins} bins")
    yield from _on_real_data(data) if data else ()


def blas(_: Path | None) -> Iterator[Row]:
    """The ratio here is the share of this machine's syrk rate."""
    from scipy.linalg.blas import dsyrk

    square = np.asfortranarray(np.random.default_rng(0).normal(size=(4000, 2000)))
    rate = 4000**2 * 2000 / best_time(lambda: dsyrk(1, square))[0]
    wide, short = expression(4000, 1000), expression(3000, 100)
    for measure, x, flops in (
        ("pearson", wide, 4000**2 * 1000),
        ("pcor", wide, 4000**2 * 1000 + 3 * 4000 * 1000**2),
        ("dcor", short, 3000**2 * pairs(100)),
        ("mpdc", short, 3000**2 * pairs(100) + 3000**3),
    ):
        seconds = best_time(partial(gb.association, x, measure))[0]
        yield Row(measure, size(x), seconds, "syrk", flops / rate, f"{rate / 1e9:.0f} GFLOP/s")
