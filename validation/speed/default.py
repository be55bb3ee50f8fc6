"""The default method at scale: each run in a process of its own, with its time and peak memory."""

import resource
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import grnbridge as gb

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
