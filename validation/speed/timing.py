"""Inputs and stopwatches for the speed benchmark."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from validation.datasets import panel_set

LONG_SECONDS = 5


class Row(NamedTuple):
    path: str
    input: str
    seconds: float
    peer: str
    peer_seconds: float
    note: str = ""


def expression(n_genes: int, n_samples: int, seed: int = 1, counts: bool = False) -> np.ndarray:
    """Samples x genes from a sparse DAG with one parent per gene on average, in shuffled order."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((n_genes, n_samples))
    for gene in range(1, n_genes):
        for parent in random.integers(gene, size=random.poisson(2 * gene / n_genes)):
            x[gene] += random.uniform(0.1, 1) * x[parent]
    x = np.ascontiguousarray(x[random.permutation(n_genes)].T)
    return random.poisson(np.exp(x / x.std(axis=0) - 1.5)).astype(float) if counts else x


def shapes(data: Path | None) -> dict[str, np.ndarray]:
    """The inputs that every measure and method meets."""
    inputs = {
        "small": expression(30, 40, 12),
        "wide": expression(20_000, 50, 13),
        "tall": expression(200, 20_000, 14),
        "counts": expression(1000, 400, 15, counts=True),
    }
    return inputs | ({"real": np.ascontiguousarray(panel_set(data, "yeast").x)} if data else {})


def first_genes(x: np.ndarray, count: float) -> np.ndarray:
    return np.ascontiguousarray(x[:, : int(count)])


def on_each_shape(
    comparisons: dict[str, Any], data: Path | None, only: Sequence[str] = ()
) -> Iterator[tuple[str, Row]]:
    """`comparisons` holds, by name, a function of the input and the most genes that it gets of some shapes."""
    inputs = shapes(data)
    for name in only or comparisons:
        compare, most_genes = comparisons[name]
        for shape, x in inputs.items():
            yield shape, compare(first_genes(x, most_genes.get(shape, x.shape[1])))


def best_time(work: Callable[[], Any], budget: float = 1.0, compiled: bool = False) -> tuple[float, Any]:
    """The best of several runs, and the result. Unless all is `compiled`, a long first run is not the only one."""
    # BLAS threads spin for a while after a peer's call, and would take the cores.
    time.sleep(0.15)
    times: list[float] = []
    while len(times) < 2 or (sum(times[1:]) < budget and len(times) < 100):
        result = None
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
        if compiled and times[0] > LONG_SECONDS:
            break
    return min(times), result


def r_time(call: str, setup: str = "", result: str = "0", **matrices: np.ndarray) -> tuple[float, np.ndarray]:
    """Time an R call in a process of its own, by the same rule; a long call is run once.

    `result` is R code on the call's value `out`, and comes back flattened by column.
    """
    with tempfile.TemporaryDirectory() as folder:
        script = []
        for name, matrix in matrices.items():
            np.asarray(matrix, float).T.tofile(Path(folder, name))
            script.append(f'{name} <- matrix(readBin("{name}", "double", {matrix.size}), {len(matrix)})')
        script.append(f"""{setup}
            times <- numeric()
            while (sum(times) < {LONG_SECONDS} && (length(times) < 2 || (sum(times[-1]) < 1 && length(times) < 100))) {{
              start <- Sys.time(); out <- {{ {call} }}
              times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
            }}
            writeBin(as.double(c(min(times), {result})), "out")""")
        Path(folder, "time.R").write_text("\n".join(script))
        done = subprocess.run(["Rscript", "time.R"], cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        values = np.fromfile(Path(folder, "out"))
    return values[0], values[1:]


def pairs(n_genes: int) -> int:
    return n_genes * (n_genes - 1) // 2


def size(x: Any) -> str:
    return f"{x.shape[1]:,} x {x.shape[0]:,}"
