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
from validation.speed.timing import best_time, expression

RUNS = {
    "relevance, pearson": ("relevance", {}),
    "relevance, mi": ("relevance", {"measure": "mi"}),
    "clr, pearson": ("clr", {"measure": "pearson"}),
    "clr, mi": ("clr", {}),
    "ggm": ("ggm", {}),
    "priorpc, 20,000 prior edges, 2 bootstraps": ("priorpc", {}),
    "consensus": ("consensus", {}),
    "mpdc": ("mpdc", {}),
    "relevance, dcor": ("relevance", {"measure": "dcor"}),
}


def _measure(name: str, n_regulators: int | None, tall: bool) -> str:
    method, options = RUNS[name]
    x = expression(20_000, 500) if not tall else sparse.random_array((20_000, 1000), density=0.05, format="csr", rng=0)
    if method == "priorpc":
        pairs = np.random.default_rng(0).integers(1, [1501, 20_001], (20_000, 2))
        options = {"prior": [(f"G{a}", f"G{b}") for a, b in pairs], "prior_weight": 0.25, "bootstraps": 2}
    start = time.perf_counter()
    gb.infer(
        x, method, top=1_000_000, regulators=n_regulators and [f"G{k + 1}" for k in range(n_regulators)], **options
    )
    return (
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9:.2f} GB, {time.perf_counter() - start:.0f} s"
    )


def _apart(name: str, n_regulators: int | None = None, tall: bool = False) -> str:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure, name, n_regulators, tall).result()


def memory() -> None:
    print("| Method | All pairs | 1,500 regulators |\n|---|--:|--:|")
    for name in RUNS:
        # mpdc conditions on all genes, with or without regulators.
        print(f"| {name} | {_apart(name)} | {'the same work' if name == 'mpdc' else _apart(name, 1500)} |", flush=True)


def tall() -> None:
    for name in ("relevance, pearson", "relevance, dcor", "consensus"):
        print(f"{name}, sparse, 1,000 genes x 20,000 samples, 50 regulators: {_apart(name, 50, True)}", flush=True)


def growth() -> None:
    print("| Method | From | 10x the genes | 10x the samples |\n|---|---|--:|--:|")
    for label, genes, samples, method, options in (
        *((name, 300, 200, "relevance", {"measure": name}) for name in ("pearson", "mi")),
        *((name, 150, 200, "relevance", {"measure": name}) for name in ("kendall", "dcor")),
        *((name, 30, 50, "relevance", {"measure": name}) for name in ("hhg", "mic")),
        *((name, 200, 200, name, {}) for name in ("ggm", "mpdc", "clr", "aracne", "mrnet", "pc", "consensus")),
        ("priorpc", 200, 200, "priorpc", {"bootstraps": 0}),
        *((name, 100, 200, name, {}) for name in ("hill_climb", "mmhc")),
    ):
        shapes = ((genes, samples), (10 * genes, samples), (genes, 10 * samples))
        base, wider, taller = (
            best_time(partial(gb.infer, expression(*shape), method, top=1000, **options), 0.3)[0] for shape in shapes
        )
        print(
            f"| {label} | {genes} x {samples}, {base * 1e3:.0f} ms | {wider / base:.0f}x | {taller / base:.1f}x |",
            flush=True,
        )


def main() -> None:
    parts = {part.__name__: part for part in (growth, tall, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    for name in parser.parse_args().parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
