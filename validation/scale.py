"""Measure peak memory and time on whole genomes, each run in a process of its own, and how time grows."""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import numpy as np
from scipy import sparse

import grnbridge as gb
from grnbridge.methods.table import METHODS
from validation.speed.timing import best_time, expression

GENOME = {
    "relevance, pearson": ("relevance", {}),
    "relevance, mi": ("relevance", {"measure": "mi"}),
    "clr, pearson": ("clr", {"measure": "pearson"}),
    "clr, mi": ("clr", {}),
    "ggm": ("ggm", {}),
    "priorpc, 20,000 prior edges": ("priorpc", {}),
    "relevance, dcor": ("relevance", {"measure": "dcor"}),
    "clr, dcor": ("clr", {"measure": "dcor"}),
    "mpdc": ("mpdc", {}),
    "consensus": ("consensus", {}),
}
RUNS = GENOME | {"pc, order 1": ("pc", {"max_order": 1, "alpha": 1e-6})}
# Genes, samples, whether the data is sparse, regulators, and the runs.
CELLS = (
    (200, 20_000, False, None, ("relevance, dcor", "mpdc")),
    (5000, 20_000, True, 20, ("relevance, pearson", "clr, mi", "relevance, dcor", "consensus")),
    (30_000, 3000, True, 200, ("ggm", "pc, order 1")),
)


def _measure(name: str, n_genes: int, n_samples: int, is_sparse: bool, n_regulators: int | None) -> str:
    method, options = RUNS[name]
    if is_sparse:
        blocks = (expression(100, n_samples, seed) for seed in range(n_genes // 100))
        x = sparse.hstack([sparse.csc_array(block * (block > 1.65 * block.std(axis=0))) for block in blocks])
    else:
        x = expression(n_genes, n_samples)
    gb.infer(x[:300, :100], method, **options)
    if method == "priorpc":
        pairs = np.random.default_rng(0).integers(1, [(n_regulators or 1500) + 1, n_genes + 1], (20_000, 2))
        options = {"prior": [(f"G{a}", f"G{b}") for a, b in pairs], "prior_weight": 0.25}
    regulators = n_regulators and [f"G{k + 1}" for k in range(n_regulators)]
    start = time.perf_counter()
    gb.infer(x, method, top=1_000_000, regulators=regulators, **options)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return f"{peak / 1e9:.2f} GB, {time.perf_counter() - start:.1f} s"


def _apart(*arguments: object) -> str:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure, *arguments).result()


def memory() -> None:
    print("\n| Method | All pairs | 1,500 regulators |\n|---|--:|--:|")
    for name in GENOME:
        run = partial(_apart, name, 20_000, 500, False)
        # mpdc conditions on all genes, with or without regulators.
        print(f"| {name} | {run(None)} | {'the same work' if name == 'mpdc' else run(1500)} |", flush=True)


def cells() -> None:
    print("\n| Method | Genes x samples | Regulators | Input if dense | Peak and time |\n|---|---|--:|--:|--:|")
    for n_genes, n_samples, is_sparse, n_regulators, names in CELLS:
        shape = f"{n_genes:,} x {n_samples:,}{', sparse' * is_sparse} | {n_regulators or 'all'}"
        for name in names:
            measured = _apart(name, n_genes, n_samples, is_sparse, n_regulators)
            print(f"| {name} | {shape} | {8 * n_genes * n_samples / 1e9:.2f} GB | {measured} |", flush=True)


def growth() -> None:
    print("\n| Method | From | 10x the genes | 10x the samples | Its work |\n|---|---|--:|--:|---|")
    for name, genes, samples, work in (
        ("pearson", 1000, 200, "p² n"),
        ("mi", 500, 200, "p² n"),
        ("kendall", 200, 200, "p² n log n"),
        ("dcor", 300, 200, "p² n log n"),
        ("hhg", 30, 80, "p² n² log n"),
        ("mic", 30, 80, "up to p² n^2.4"),
        ("ggm", 1000, 200, "p² n + min(p, n)³"),
        ("mpdc", 300, 200, "p² n log n + p³"),
        ("clr", 500, 200, "p² n"),
        ("aracne", 500, 200, "p² n + up to p³"),
        ("mrnet", 300, 200, "p² n + up to p³"),
        ("consensus", 300, 200, "p² n log n + p³"),
        ("pc", 300, 200, "p² n + tests"),
        ("priorpc", 500, 200, "p² n + tests"),
        ("hill_climb", 200, 200, "p² n + p x edges"),
        ("mmhc", 200, 200, "p² n + tests + p x edges"),
    ):
        options = {"method": name} if name in METHODS else {"method": "relevance", "measure": name}
        shapes = ((genes, samples), (10 * genes, samples), (genes, 10 * samples))
        base, wider, taller = (
            best_time(partial(gb.infer, expression(*shape), top=10_000, bootstraps=0, **options), 0.3)[0]
            for shape in shapes
        )
        start = f"{genes:,} x {samples}, {base * 1e3:.0f} ms"
        print(f"| {name} | {start} | {wider / base:.0f}x | {taller / base:.1f}x | {work} |", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (growth, cells, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    for name in parser.parse_args().parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
