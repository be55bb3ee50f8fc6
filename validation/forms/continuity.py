"""Whether dropping one sample changes the best edges more at some size than at the sizes around it."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
from joblib import Parallel, delayed

from validation.datasets import PanelSet, panel_set
from validation.forms.rankings import REFUSED, default_edges, spearman_edges

SETS = ("ecoli", "bsubtilis", "hesc_string", "pbmc_stimulated")
SIZES = sorted({*range(6, 61), *range(70, 501, 10), 99, 100, 101, 119, 120, 121})
TOP = 200
NEIGHBOURS_EACH_SIDE = 3
# Where hardly any edge changes, one or two more would look like a cliff.
LEAST_USUAL_CHANGE = 4 / TOP

Ranking = Callable[..., pd.DataFrame | None]


def changes(study: PanelSet, ranking: Ranking, order: int) -> pd.Series:
    """By size, the share of the best edges that change when the last sample is dropped; NaN if either is refused."""
    x = study.x.sample(frac=1, random_state=order)
    sizes, best = [size for size in SIZES if size <= len(x)], {}
    for size in sorted({*sizes, *(size - 1 for size in sizes)}):
        if (edges := ranking(x[:size], study.regulators, top=TOP)) is not None:
            best[size] = set(zip(edges["source"], edges["target"], strict=True))
    shares = {
        size: max(len(best[size] - best[size - 1]), len(best[size - 1] - best[size])) / TOP
        for size in sizes
        if size in best and size - 1 in best
    }
    return pd.Series(shares, dtype=float).reindex(sizes)


def against_neighbours(shares: pd.Series) -> pd.Series:
    steps = [step for step in range(-NEIGHBOURS_EACH_SIDE, NEIGHBOURS_EACH_SIDE + 1) if step]
    usual = shares.shift(steps).median(axis=1)
    return shares / usual.clip(lower=LEAST_USUAL_CHANGE)


def _steepest(by_order: pd.DataFrame) -> list[object]:
    shares = by_order.mean(axis=1)
    ratios = against_neighbours(shares).dropna()
    if ratios.empty:
        return [REFUSED, "", ""]
    return [f"{ratios.max():.2f}", str(ratios.idxmax()), f"{shares[ratios.idxmax()]:.2f}"]


def continuity(data: Path, orders: int) -> pd.DataFrame:
    """The largest ratio of the share that changes, averaged over the orders, to its median at neighbouring sizes."""
    studies = {name: panel_set(data, name) for name in SETS}
    cases = [(name, by, order) for name in SETS for by in (default_edges, spearman_edges) for order in range(orders)]
    results = Parallel()(delayed(changes)(studies[name], by, order) for name, by, order in cases)
    found = dict(zip(cases, results, strict=True))
    rows = {}
    for name in SETS:
        ours, baseline = (
            pd.DataFrame({order: found[name, by, order] for order in range(orders)})
            for by in (default_edges, spearman_edges)
        )
        refused = ", ".join(map(str, ours.index[ours.isna().any(axis=1)]))
        rows[name] = [*_steepest(ours), refused, *_steepest(baseline)[:2]]
    columns = ["Largest ratio", "At size", "Share changed", "Sizes refused", "Spearman's ratio", "Spearman's size"]
    return pd.DataFrame(rows, columns).T
