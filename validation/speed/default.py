"""The default method at scale: each run in a process of its own, with its time and peak memory."""

import argparse
import resource
import tempfile
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

import grnbridge as gb
from validation.datasets import panel_set
from validation.speed.methods import grnboost2_seconds

TOP = 1_000_000


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def names(count: int) -> list[str]:
    return [f"G{k + 1}" for k in range(count)]


def modules(n_genes: int, n_samples: int, n_regulators: int) -> tuple[np.ndarray, np.ndarray]:
    """Samples x genes, each gene following one of the first genes; and which that is."""
    random = np.random.default_rng(n_genes + n_samples)
    x, regulator = random.standard_normal((n_samples, n_genes)), random.integers(n_regulators, size=n_genes)
    x[:, n_regulators:] += x[:, regulator[n_regulators:]]
    return x, regulator


def apart(work: Callable[..., float], *arguments: Any) -> Cost:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_with_peak, work, *arguments).result()


def _with_peak(work: Callable[..., float], *arguments: Any) -> Cost:
    warnings.simplefilter("ignore", gb.DataWarning)
    return Cost(work(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9)


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _with_prior(n_edges: int) -> float:
    x, regulator = modules(20_000, 500, 1500)
    genes, random = np.array(names(20_000)), np.random.default_rng(0)
    source = np.append(regulator, random.integers(1500, size=n_edges))[:n_edges]
    prior = pd.DataFrame({"source": genes[source], "target": genes[np.arange(n_edges) % 20_000]}) if n_edges else None
    gb.infer(x[:, :2000], regulators=names(1500), prior=prior, top=10)
    return seconds(lambda: gb.infer(x, regulators=names(1500), prior=prior, top=TOP))


def prior() -> None:
    without, with_ = apart(_with_prior, 0), apart(_with_prior, 500_000)
    print(
        f"20,000 x 500, 1,500 regulators, 500,000 prior edges: {with_.seconds:.1f} s and {with_.gigabytes:.1f} GB, "
        f"of which the prior takes {1 - without.seconds / with_.seconds:.0%}; without it {without.seconds:.1f} s"
    )


def umi_counts(n_genes: int, n_cells: int) -> sparse.csr_matrix:
    """Cells x genes, about 7% filled: ten programmes, and cells of unequal depth."""
    random = np.random.default_rng(n_genes)
    loadings = (random.normal(size=(10, n_genes)) * (random.random((10, n_genes)) < 0.1)).astype(np.float32) / 2
    level, parts = random.normal(-3.3, 1, n_genes).astype(np.float32), []
    for size in np.diff([*range(0, n_cells, 1000), n_cells]):
        state = random.standard_normal((size, 11), np.float32)
        rates = np.exp(state[:, 1:] @ loadings + level + 0.3 * state[:, :1])
        found = sparse.csr_matrix(rates * (random.random(rates.shape, np.float32) < rates))
        found.data = 1 + random.poisson(found.data / 2).astype(np.float32)
        parts.append(found)
    return sparse.vstack(parts, format="csr")


def _inferring(x: Any, n_regulators: int) -> float:
    gb.infer(x[:600, :2000], top=10)
    return seconds(lambda: gb.infer(x, regulators=names(n_regulators) or None, top=TOP))


def _on_bulk(n_genes: int, n_samples: int, n_regulators: int) -> float:
    return _inferring(modules(n_genes, n_samples, n_regulators or 1500)[0], n_regulators)


def _on_cells(n_genes: int, n_cells: int, n_regulators: int) -> float:
    return _inferring(umi_counts(n_genes, n_cells), n_regulators)


def _write_atlas(path: Path, n_cells: int) -> float:
    import anndata

    counts = umi_counts(20_000, n_cells)
    anndata.AnnData(counts, var=pd.DataFrame(index=names(20_000))).write_h5ad(path)
    return counts.nnz / 20_000 / n_cells


def _from_file(path: Path) -> float:
    import anndata

    return seconds(lambda: gb.infer(anndata.read_h5ad(path, backed="r"), regulators=names(1500), top=TOP))


def sgemm_rate() -> float:
    left, right = np.ones((1500, 10_000), np.float32), np.ones((10_000, 5000), np.float32)
    return 2 * 1500 * 10_000 * 5000 / min(seconds(lambda: left @ right) for _ in range(3))


def sizes() -> None:
    """The share counts only the matrix products that the method needs."""
    rate = sgemm_rate()
    print(f"| Input | Regulators | Time | Peak | Share of sgemm, {rate / 1e9:.0f} GFLOP/s |\n|---|--:|--:|--:|--:|")
    for work, p, n, r, flops in (
        (_on_bulk, 20_000, 500, 1500, 20_000 * (20_000 * 160 + 12 * 1500 * 500 + 2 * 1500**2)),
        (_on_cells, 5000, 20_000, 300, 5000 * (5000 * 20_000 + 2 * 300 * 20_000 + 5000**2)),
        (_on_bulk, 20_000, 500, 0, 20_000**2 * (160 + 6 * 500 + 20_000)),
    ):
        cost = apart(work, p, n, r)
        shape = f"{p:,} x {n:,}{' cells' * (work is _on_cells)} | {r or 'all'}"
        print(
            f"| {shape} | {cost.seconds:.1f} s | {cost.gigabytes:.1f} GB | {flops / rate / cost.seconds:.0%} |",
            flush=True,
        )


def atlas() -> None:
    rate = sgemm_rate()
    for n_cells in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            filled = apart(_write_atlas, path := Path(folder, "atlas.h5ad"), n_cells).seconds
            cost, product = apart(_from_file, path), 2 * 1500 * 20_000 * n_cells / rate
        print(
            f"20,000 x {n_cells:,} cells, {filled:.1%} filled, 1,500 regulators, from .h5ad: {cost.seconds:.0f} s and "
            f"{cost.gigabytes:.1f} GB; {cost.seconds / product:.1f} times one product of regulators x genes x cells",
            flush=True,
        )


def cell_peers(data: Path) -> None:
    import regdiffusion

    study = panel_set(data, "pbmc_stimulated")
    logs = np.log1p(study.x.div(study.x.sum(axis=1), axis=0) * 1e4)
    logs = logs.loc[:, logs.std() > 0]
    ours = min(seconds(study.infer) for _ in range(3))
    causes = logs[logs.columns.intersection(study.regulators)]
    boosting = grnboost2_seconds(
        causes.to_numpy(), logs.drop(columns=causes.columns).to_numpy()[:, ::20], logs.shape[1]
    )
    trainer = regdiffusion.RegDiffusionTrainer(logs.to_numpy(np.float32), device="cpu", n_steps=50)
    diffusion = 20 * seconds(trainer.train)
    print(
        f"{logs.shape[1]:,} x {len(logs):,} cells: {ours:.2f} s; GRNBoost2 {boosting:.0f} s ({boosting / ours:.0f}x, "
        f"from every 20th target); RegDiffusion {diffusion:.0f} s ({diffusion / ours:.0f}x, from 50 of its 1,000 steps)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="any of sizes, prior, atlas and cell_peers; all by default")
    parser.add_argument("--data", type=Path, help="the folder that holds cells/, for cell_peers")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", gb.DataWarning)
    parts = {"sizes": sizes, "prior": prior, "atlas": atlas, "cell_peers": lambda: cell_peers(arguments.data)}
    for name in arguments.parts or [name for name in parts if arguments.data or name != "cell_peers"]:
        parts[name]()


if __name__ == "__main__":
    main()
