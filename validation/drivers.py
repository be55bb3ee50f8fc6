"""Measure how often `drivers` finds a regulator where there is none, its power, and the activities' accuracy."""

import argparse
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import anndata
import numpy as np
import pandas as pd
from scipy import sparse, stats

import grnbridge as gb
from validation.datasets import design_of, folder_of, markdown

RUNS = 50


class Study(NamedTuple):
    x: Any
    regulons: pd.DataFrame
    design: pd.DataFrame
    """With the column `group`, whose reference is "a"."""
    options: dict[str, Any]

    def drivers(self) -> pd.DataFrame:
        found = gb.drivers(self.x, self.regulons, group_by="group", reference="a", design=self.design, **self.options)
        return found.regulators

    def ranking(self, method: str = "specific") -> pd.DataFrame:
        activities = gb.activity(self.x, self.regulons, method=method)
        return gb.rank_regulators(activities, self.design["group"], "a", design=self.design, **self.options)


def paired_counts(seed: int, effect: float = 0, donors: int = 4, genes: int = 4000, regulators: int = 200) -> Study:
    """Each regulator's activity varies by donor and by sample, and so does depth. R0 gains `effect` in group b."""
    random = np.random.default_rng(seed)
    targets = [random.choice(genes, size, replace=False) for size in [30, *random.integers(8, 80, regulators - 1)]]
    source, target = np.repeat(range(regulators), list(map(len, targets))), np.concatenate(targets)
    weight = random.choice([1.0, -1.0], len(target), p=[0.8, 0.2])
    activity = np.tile(random.normal(0, 0.15, (regulators, donors)), 2) + random.normal(
        0, 0.05, (regulators, 2 * donors)
    )
    activity[0, donors:] += effect
    logs = sparse.csr_array((weight, (target, source)), (genes, regulators)) @ activity
    logs += np.tile(random.normal(0, 0.3, (genes, donors)), 2) + random.normal(0, 0.15, logs.shape)
    counts = random.poisson(np.exp(logs + random.normal(4.5, 1.5, (genes, 1)) + random.normal(0, 0.4, 2 * donors)))
    x = pd.DataFrame(counts.T).add_prefix("G").add_prefix("S", axis=0)
    design = pd.DataFrame(
        {"group": np.repeat(["a", "b"], donors), "donor": [f"D{k}" for k in range(donors)] * 2}, x.index
    )
    regulons = pd.DataFrame({"source": [f"R{k}" for k in source], "target": x.columns[target], "weight": weight})
    return Study(x, regulons, design, {"covariates": ["donor"]})


@cache
def collectri(data: Path) -> pd.DataFrame:
    edges = gb.read_prior(data / "raw/resources/collectri.csv").edges
    return edges[["source", "target"]].assign(weight=np.where(edges["sign"] < 0, -1.0, 1.0))


@cache
def mammary(data: Path) -> Study:
    design = gb.read_design(data / "raw/geo/GSE60450_samples.tsv")
    design["group"] = np.where(design["celltype"] == "basal", "a", "b")
    x = gb.read_expression(data / "raw/geo/GSE60450_Lactation-GenewiseCounts.txt.gz")
    return Study(x, collectri(data), design, {"covariates": ["stage"]})


@cache
def blood(data: Path) -> Study:
    cells = anndata.read_h5ad(data / "raw/single_cell/pbmc_stimulated.h5ad")
    cells = anndata.AnnData(sparse.csr_array(cells.layers["counts"]), cells.obs, cells.var)
    design = pd.DataFrame({"group": np.where(cells.obs["condition"] == "ctrl", "a", "b")}, cells.obs_names)
    return Study(cells, collectri(data), design, {})


@cache
def _lyme(data: Path) -> pd.DataFrame:
    return gb.read_expression(folder_of(data, "lyme_pbmc") / "expression.tsv.gz", "rows")


def swapped_visits(data: Path, seed: int) -> Study:
    design = design_of(data, "lyme_pbmc").sample(frac=1, random_state=seed)
    design = design[design["patient"].duplicated(keep=False)]
    design["group"] = np.where(design["patient"].duplicated(), "a", "b")
    return Study(_lyme(data).loc[design.index], collectri(data), design, {"covariates": ["patient"]})


def thinned_cells(data: Path, seed: int) -> Study:
    random, whole = np.random.default_rng(seed), blood(data)
    cells = whole.x[whole.design["group"] == "a"].copy()
    thinned = random.permutation(cells.n_obs) % 2
    cells.X.data = random.binomial(cells.X.data.astype(int), np.repeat(1 - thinned / 2, np.diff(cells.X.indptr)))
    cells.X.eliminate_zeros()
    return Study(cells, whole.regulons, pd.DataFrame({"group": np.where(thinned, "b", "a")}, cells.obs_names), {})


def shuffled(study: Study, seed: int) -> Study:
    """The targets trade names, so the regulons keep their sizes and overlaps."""
    codes, names = study.regulons["target"].factorize()
    return study._replace(regulons=study.regulons.assign(target=np.random.default_rng(seed).permutation(names)[codes]))


def nulls(data: Path) -> pd.DataFrame:
    """The share of runs with a regulator at q <= 0.05."""
    makers: dict[str, Callable[[int], Study]] = {
        "4 donors in two conditions": paired_counts,
        "lyme_pbmc, visits swapped": lambda seed: swapped_visits(data, seed),
        "half the control cells thinned": lambda seed: thinned_cells(data, seed),
        "GSE60450, shuffled regulons": lambda seed: shuffled(mammary(data), seed),
        "interferon, shuffled regulons": lambda seed: shuffled(blood(data), seed),
    }
    rows = {}
    for name, make in makers.items():
        hits = [[(t["q_value"] <= 0.05).any() for t in (s.drivers(), s.ranking())] for s in map(make, range(RUNS))]
        rows[name] = np.mean(hits, axis=0)
    return pd.DataFrame(rows, ["drivers", "rank_regulators"]).T


def _paired_t(study: Study) -> pd.DataFrame:
    activities, later = gb.activity(study.x, study.regulons, method="ulm"), study.design["group"] == "b"
    p = stats.ttest_rel(activities[later], activities[~later]).pvalue
    return pd.DataFrame({"regulator": activities.columns, "q_value": stats.false_discovery_control(p)})


def power(_: Path) -> pd.DataFrame:
    """The share of runs in which the planted regulator has q <= 0.05."""
    tests = {"drivers": Study.drivers, "rank_regulators": Study.ranking, "paired t of ulm": _paired_t}
    rows = {}
    for donors, effect in ((4, 0.2), (4, 0.3), (4, 0.5), (8, 0.15), (8, 0.3), (20, 0.1)):
        studies = [paired_counts(seed, effect, donors) for seed in range(RUNS)]
        rows[f"{donors} donors, log change {effect}"] = {
            name: np.mean([test(each).set_index("regulator")["q_value"]["R0"] <= 0.05 for each in studies])
            for name, test in tests.items()
        }
    return pd.DataFrame(rows).T


def activities(data: Path) -> pd.DataFrame:
    """The mean of 1 / the deleted regulator's rank, by the size of the activities."""
    folder = folder_of(data, "yeast_deletions")
    whole, regulators = (
        gb.read_expression(folder / "expression.tsv.gz", "rows"),
        gb.read_regulators(folder / "regulators.txt"),
    )
    x, deleted = (
        whole.drop(index="WT").drop(columns=regulators, errors="ignore"),
        design_of(data, "yeast_deletions")["perturbed"],
    )

    def score(network: object, method: str = "specific") -> float:
        ranks = gb.activity(x, network, method=method).abs().rank(axis=1, ascending=False, method="max")
        return np.mean([1 / ranks.loc[sample, deleted[sample]] for sample in x.index if deleted[sample] in ranks])

    rows = {}
    for name in ("gold.tsv", "prior.tsv"):
        prior = gb.make_prior(pd.read_csv(folder / name, sep="\t").iloc[:, :2])
        network = gb.infer(x, regulators=regulators, prior=prior)
        rows[name] = {"ulm": score(prior, "ulm"), "default": score(prior), "inferred with it": score(network)}
    return pd.DataFrame(rows).T


TABLES = {table.__name__: table for table in (nulls, power, activities)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("tables", nargs="*", help=f"any of {', '.join(TABLES)}; all by default")
    asked = parser.parse_args()
    warnings.simplefilter("ignore", gb.DataWarning)
    for name in asked.tables or TABLES:
        print(f"{name}\n\n{markdown(TABLES[name](asked.data))}", flush=True)


if __name__ == "__main__":
    main()
