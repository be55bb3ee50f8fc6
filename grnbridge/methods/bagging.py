"""Bagging and subsampling: run a method on resampled data and pool the networks."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from grnbridge.core.dataset import MIN_SAMPLES, Dataset
from grnbridge.core.edges import Edges, oriented
from grnbridge.errors import InputError, check_range
from grnbridge.runtime.portable import gather

Fit = Callable[[Dataset], Edges]


def _fit_resampled(fit: Fit, data: Dataset, samples: np.ndarray) -> dict[str, np.ndarray]:
    edges = fit(data.resampled(samples))
    return {"source": edges.source, "target": edges.target, "score": edges.score, **edges.columns}


def pool(networks: Iterable[Edges], n_runs: int, n_genes: int, by_frequency: bool, ordered_pairs: bool) -> Edges:
    """One network from many: by how often an edge appears, or by its mean score with 0 where it does not.

    Frequencies take few values, so the mean data score fills the step from one frequency down to the next.
    """
    keys, totals = np.zeros(0, np.int64), np.zeros((5, 0))
    for edges in networks:
        key = edges.source.astype(np.int64) * n_genes + edges.target
        if not ordered_pairs:
            key = np.minimum(key, edges.target.astype(np.int64) * n_genes + edges.source)
        weight = edges.score
        if by_frequency:
            weight = edges.columns.get("data_score", np.abs(weight) / (1 + np.abs(weight)))
        direction = edges.columns.get("directed", 0) * np.where(edges.source < edges.target, 1, -1)
        added: Sequence = (
            np.ones(len(key)),
            weight,
            direction,
            edges.columns.get("sign", 0),
            edges.columns.get("in_data", 1),
        )
        added = np.broadcast_arrays(*added)
        keys, slots = np.unique(np.concatenate([keys, key]), return_inverse=True)
        totals = np.array(
            [np.bincount(slots, np.concatenate(pair), len(keys)) for pair in zip(totals, added, strict=True)]
        )
    count, weight, direction, sign, in_data = totals
    source, target = (end.astype(np.int32) for end in np.divmod(keys, n_genes))
    directed = np.full(len(keys), True) if ordered_pairs else 2 * np.abs(direction) > count
    flip = directed & (direction < 0) & (not ordered_pairs)
    columns: dict[str, np.ndarray] = {"frequency": count / n_runs}
    if sign.any():
        columns["sign"] = np.sign(sign).astype(np.int8)
    if (in_data < count).any():
        columns["in_data"] = 2 * in_data > count
    score = (count - 1 + weight / count) / n_runs if by_frequency else weight / n_runs
    return oriented(Edges(source, target, score, columns), directed, flip)


def resampled_fits(
    fit: Fit, data: Dataset, n_runs: int, subsample: float | None, seed: int, serial: bool
) -> Iterable[Edges]:
    """Draw with replacement, or without it if a `subsample` share is given."""
    n = size = data.n_samples
    if subsample is not None:
        check_range("subsample", subsample)
        size = round(subsample * n)
        if size < MIN_SAMPLES:
            raise InputError(f"subsample={subsample} leaves {size} of {n} samples; at least {MIN_SAMPLES} are needed.")
    random = np.random.default_rng(seed)
    draws = [np.sort(random.choice(n, size, replace=subsample is None)) for _ in range(n_runs)]
    fits = gather([partial(_fit_resampled, fit, data, samples) for samples in draws], "Resampling", quick=serial)
    return (Edges(arrays.pop("source"), arrays.pop("target"), arrays.pop("score"), arrays) for arrays in fits)
