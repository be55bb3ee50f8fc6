"""Bagging and subsampling: run a method on resampled data and pool the networks."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.core.dataset import Dataset
from grnbridge.core.edges import Edges, oriented
from grnbridge.methods.draws import draws
from grnbridge.runtime.portable import gather

Fit = Callable[[Dataset], Edges]
_SUMMED = ("sign", "data_score", "prior_score")


def _fit_resampled(fit: Fit, data: Dataset, samples: np.ndarray) -> dict[str, np.ndarray]:
    """As arrays, the form that clusters and checkpoints take."""
    edges = fit(data.resampled(samples))
    details = np.array(json.dumps(edges.details))
    return {"source": edges.source, "target": edges.target, "score": edges.score, "details": details, **edges.columns}


def _unpacked(arrays: dict[str, np.ndarray]) -> Edges:
    source, target, score, details = map(arrays.pop, ("source", "target", "score", "details"))
    return Edges(source, target, score, arrays, json.loads(details.item()))


def _pooled_detail(values: list[Any]) -> Any:
    """Estimates are averaged, lists of counts are added up, and of words the commonest stands."""
    if isinstance(values[0], list):
        return [sum(counts) for counts in zip_longest(*values, fillvalue=0)]
    return float(np.mean(values)) if isinstance(values[0], float | int) else max(values, key=values.count)


def _votes(edges: Edges, by_frequency: bool) -> dict[str, np.ndarray]:
    """What one run adds to each of its edges' totals."""
    weight = np.abs(edges.score) / (1 + np.abs(edges.score)) if by_frequency else edges.score
    direction = edges.columns.get("directed", 0) * np.where(edges.source < edges.target, 1, -1)
    marks = {name: values for name, values in edges.columns.items() if values.dtype == bool or name in _SUMMED}
    marks.pop("directed", None)
    return {"count": np.ones(len(edges)), "weight": weight, "direction": direction, **marks}


def pool(networks: Iterable[Edges], n_runs: int, n_genes: int, by_frequency: bool, ordered_pairs: bool) -> Edges:
    """One network from many: by how often an edge appears, or by its mean score with 0 where it does not.

    Frequencies take few values, so the mean score fills the step from one frequency down to the next.
    Edges with a `data_score` and a `prior_score` rank by their sum, where only the data's part is lost in a run
    without the edge: a false prior edge meets few tests and so appears often, which is no evidence.
    A direction, a sign or a mark such as `conflict` is that of most runs that had the edge.
    """
    keys, totals, details = np.zeros(0, np.int64), dict[str, np.ndarray](), []
    for edges in networks:
        key = edges.source.astype(np.int64) * n_genes + edges.target
        if not ordered_pairs:
            key = np.minimum(key, edges.target.astype(np.int64) * n_genes + edges.source)
        slots, keys = pd.factorize(np.concatenate([keys, key]))
        totals = {
            name: np.bincount(slots, np.append(totals.get(name, ()), added), len(keys))
            for name, added in _votes(edges, by_frequency).items()
        }
        details.append(edges.details)
    count, weight, direction = map(totals.pop, ("count", "weight", "direction"))
    source, target = (end.astype(np.int32) for end in np.divmod(keys, n_genes))
    directed = np.full(len(keys), True) if ordered_pairs else 2 * np.abs(direction) > count
    flip = directed & (direction < 0) & (not ordered_pairs)
    # Where every run lists every pair, appearing says nothing.
    columns = {"frequency": count / n_runs} if by_frequency else {}
    score = (count - 1 + weight / count) / n_runs if by_frequency else weight / n_runs
    if "data_score" in totals:
        # Rounded, since a mean of equal beliefs must not depend on their number.
        believed = np.round(totals.pop("prior_score") / count, 13)
        columns |= {"data_score": totals.pop("data_score") / n_runs, "prior_score": believed}
        score = columns["data_score"] + believed
    for name, total in totals.items():
        columns[name] = np.sign(total).astype(np.int8) if name == "sign" else 2 * total > count
    pooled = {name: _pooled_detail([run[name] for run in details]) for name in details[0]}
    return oriented(Edges(source, target, score, columns, pooled), directed, flip)


def resampled_fits(
    fit: Fit, data: Dataset, n_runs: int, subsample: float | None, seed: int, serial: bool
) -> Iterable[Edges]:
    """Draw with replacement, or without it if a `subsample` share is given."""
    tasks = [partial(_fit_resampled, fit, data, samples) for samples in draws(data.design, n_runs, subsample, seed)]
    fits = gather(tasks, "Resampling", quick=serial)
    return map(_unpacked, fits)
