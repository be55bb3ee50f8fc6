"""Measure every test's false positive rate on data without edges, and the default's power. Prints Markdown tables."""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

import grnbridge as gb
from validation.datasets import markdown
from validation.experiments import PANEL_NOISES, SERIES_NOISES, Experiment, knockout_panel, time_series
from validation.workers import in_parallel

LAWS = {
    "Gaussian": lambda random, shape: random.normal(size=shape),
    "log-normal": lambda random, shape: random.lognormal(size=shape),
    "counts, 70% zeros": lambda random, shape: random.poisson(0.35, size=shape),
}
EDGE_TESTS = {"pearson": {}, "spearman": {}, "dcor": {}, "pcor": {"shrinkage": 0}}
PAIR_TESTS = [
    ("pcor", "fisher_z"),
    ("dcor", "dcor_t"),
    *((name, "permutation") for name in ("dcor", "pdcor", "mpdc", "hhg", "mic")),
]
NULL_RUNS, POWER_RUNS = 100, 10

Maker = Callable[[int, str], Experiment]


def _shares(p: np.ndarray) -> dict[str, str]:
    return {"p ≤ 0.05": f"{np.mean(p <= 0.05):.3f}", "p ≤ 0.01": f"{np.mean(p <= 0.01):.4f}"}


def independent_data() -> pd.DataFrame:
    random, rows = np.random.default_rng(0), []
    for (law, draw), (measure, options) in product(LAWS.items(), EDGE_TESTS.items()):
        infer = partial(gb.infer, method="relevance", measure=measure, p_values=True, transform="none", **options)
        runs = [infer(draw(random, (100, 50))).edges for _ in range(400)]
        p = np.concatenate([run["p_value"] for run in runs])
        found = np.mean([run["q_value"].min() <= 0.05 for run in runs])
        tail = {"p ≤ 0.0001": f"{np.mean(p <= 1e-4):.5f}", "Runs with an edge at FDR 0.05": f"{found:.3f}"}
        rows.append({"Test": f"edges, `{measure}`", "Data": law, **_shares(p), **tail})
    for measure, test in PAIR_TESTS:
        p = np.empty(2000)
        for seed in range(len(p)):
            x, y, z = random.normal(size=(3, 50))
            given = z if measure in ("pcor", "pdcor", "mpdc") else None
            p[seed] = gb.independence_test(x, y, measure, given=given, test=test, permutations=99, seed=seed).p_value
        rows.append({"Test": f"one pair, `{measure}`, `{test}`", "Data": "Gaussian", **_shares(p)})
    return pd.DataFrame(rows).set_index("Test")


def _false_alarms(make: Maker, noise: str) -> str:
    return f"{np.mean([make(seed, noise).has_edge() for seed in range(NULL_RUNS)]):.2f}"


def _power(make: Maker, noise: str) -> str:
    """Planted edges that pass / others that pass / planted ones in the top ranks."""
    means = np.mean([make(seed, noise).findings() for seed in range(POWER_RUNS)], axis=0)
    return " / ".join(f"{mean:.1f}" for mean in means)


def _grid(figure: Callable[[Maker, str], str], makers: dict[str, Maker], noises: tuple[str, ...]) -> pd.DataFrame:
    cells = in_parallel(figure, product(makers.values(), noises))
    return pd.DataFrame(np.reshape(cells, (len(makers), -1)), list(makers), list(noises))


def _panels(figure: Callable[[Maker, str], str], shapes: list[tuple[int, int, int, int]], targets: int) -> pd.DataFrame:
    makers = {
        f"{knockouts} x {replicates}, {controls} controls" + (f", {donors} donors" if donors else ""): partial(
            knockout_panel,
            knockouts=knockouts,
            replicates=replicates,
            controls=controls,
            donors=donors,
            targets=targets,
        )
        for knockouts, replicates, controls, donors in shapes
    }
    return _grid(figure, makers, PANEL_NOISES).rename_axis("Knockouts x replicates")


def _series(figure: Callable[[Maker, str], str], shapes: list[tuple[int, int]], lags: int) -> pd.DataFrame:
    makers = {
        f"{count} x {times}": partial(time_series, series=count, times=times, lags=lags) for count, times in shapes
    }
    return _grid(figure, makers, SERIES_NOISES).rename_axis("Series x times")


def null_panels() -> pd.DataFrame:
    """The share of runs with an edge at fdr=0.05."""
    large = [(50, replicates, controls, 0) for replicates in (1, 2, 3) for controls in (2, 3, 12)]
    small = [(5, 1, 3, 0), (5, 3, 3, 0), (1, 1, 6, 0), (1, 2, 2, 0), (1, 3, 3, 0)]
    with_donors = [(50, 1, 6, 3), (50, 3, 3, 3), (5, 2, 4, 2), (1, 3, 3, 3)]
    return _panels(_false_alarms, [*large, *small, *with_donors], targets=0)


def sevenfold_knockout() -> pd.DataFrame:
    """One knockout lowers 100 of 1,000 genes sevenfold."""
    return _panels(_power, [(1, 3, 3, 0), (1, 10, 10, 0), (1, 3, 3, 3), (50, 3, 3, 0), (50, 1, 3, 0)], targets=100)


def null_series() -> pd.DataFrame:
    """The share of runs with an edge at fdr=0.05."""
    return _series(_false_alarms, [(1, 12), (1, 50), (1, 200), (5, 20), (10, 21), (20, 5)], lags=0)


def planted_lags() -> pd.DataFrame:
    """Ten of 30 regulators each drive one of 200 genes."""
    return _series(_power, [(1, 60), (1, 200), (5, 20), (10, 21), (20, 5)], lags=10)


TABLES = {
    table.__name__: table for table in (independent_data, null_panels, sevenfold_knockout, null_series, planted_lags)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}; all by default")
    for name in parser.parse_args().tables or TABLES:
        print(f"{name}\n\n{markdown(TABLES[name]())}", flush=True)


if __name__ == "__main__":
    main()
