"""device="cuda" beside the same machine's cores, with the largest difference between their results."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import grnbridge as gb
from validation.speed.timing import Row, best_time, expression, size


def _matrices(x: np.ndarray, measure: str, label: str = "") -> Row:
    (seconds, ours), (peer, theirs) = (
        best_time(partial(gb.association, x, measure, device=device), 0.5, compiled=device == "cpu")
        for device in ("cuda", "cpu")
    )
    difference = np.abs(ours.to_numpy() - theirs.to_numpy()).max()
    assert difference < 1e-10, f"{measure} of {size(x)} differs by {difference}"
    return Row(measure, size(x) + label, seconds, "CPU", peer, f"differs by {difference:.0e}")


def _networks(x: np.ndarray, method: str, **options: str) -> Row:
    gb.infer(x[:, :100], method, **options)
    (seconds, ours), (peer, theirs) = (
        best_time(partial(gb.infer, x, method, top=10**6, device=device, **options), 0.5, compiled=device == "cpu")
        for device in ("cuda", "cpu")
    )
    both = ours.edges.merge(theirs.edges, on=["source", "target", "sign"])
    difference = (both["score_x"] - both["score_y"]).abs().max()
    assert len(both) == len(ours) and difference < 1e-10, f"{method}: {len(both)} edges differ by {difference}"
    name = ", ".join([method, *options.values(), "top 1,000,000"])
    return Row(name, size(x), seconds, "CPU", peer, f"differs by {difference:.0e}")


def _gemm_rate() -> float:
    import cupy

    square = cupy.random.default_rng(0).random((8192, 8192))
    return 2 * 8192**3 / best_time(lambda: float((square @ square)[0, 0]), 0.3)[0]


def gpu(_: Path | None) -> Iterator[Row]:
    for x, label in (
        (expression(30, 40), ""),
        (expression(4000, 300), ""),
        (expression(2000, 400, counts=True), ", counts"),
        (expression(200, 20_000), ""),
    ):
        for measure in ("dcor", "mpdc", "pcor"):
            yield _matrices(x, measure, label)
    yield _matrices(expression(2000, 400, counts=True).clip(0, 1), "dcor", ", 0 or 1")
    yield _matrices(expression(8000, 4000), "pcor")
    x = expression(20_000, 500)
    yield (row := _networks(x, "relevance", measure="dcor"))
    rate = _gemm_rate()
    yield row._replace(peer="gemm", peer_seconds=20_000**2 * 500 * 499 / 2 / rate, note=f"{rate / 1e12:.0f} TFLOP/s")
    for method in ("ggm", "mpdc", "consensus"):
        yield _networks(x, method)
