"""What raw input costs: counts, a spoilt sample, few samples, rare genes, and noise."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import grnbridge as gb
from validation.accuracy.raw_data import as_counts, poisson_noise, shuffled, with_unlogged_sample
from validation.datasets import PanelSet, panel_set

REAL = ("ecoli", "bsubtilis", "yeast", "mdc_single_cell")


def _strong_repressions(study: PanelSet, clean: gb.Network) -> pd.DataFrame:
    """The 200 best edges whose genes have a correlation below -0.4."""
    sources, targets = (study.x.columns.get_indexer(clean.edges[end]) for end in ("source", "target"))
    return clean.edges[np.corrcoef(study.x.T)[sources, targets] < -0.4].head(200)


def _from_counts(study: PanelSet, clean: gb.Network, seed: int) -> dict[str, float]:
    regulators = [*study.regulators, *(f"{name}_rare" for name in study.regulators)]
    network = gb.infer(as_counts(study.x, seed), regulators=regulators)
    strong = _strong_repressions(study, clean)
    signs = strong.merge(network.edges, on=["source", "target"])["sign_y"]
    aupr = gb.evaluate(network, study.gold, regulators=regulators).aupr
    return {"Counts": aupr, "Strong repressions kept": (signs < 0).mean()}


def made_raw(data: Path) -> pd.DataFrame:
    """Shares of the clean AUPR; means of three draws."""
    rows = {}
    for name in REAL:
        study = panel_set(data, name)
        clean, draws = study.infer(), []
        aupr = study.score(clean).aupr
        for seed in range(3):
            counted, spoilt = (
                study._replace(x=as_counts(study.x, seed)),
                study._replace(x=with_unlogged_sample(study.x, seed)),
            )
            found = _from_counts(study, clean, seed)
            draws.append(
                {
                    "Counts": found["Counts"] / aupr,
                    "A tenth as deep": study._replace(x=as_counts(study.x, seed, 300)).aupr() / aupr,
                    "Counts, unprepared": counted.aupr(transform="none") / aupr,
                    "Strong repressions kept": found["Strong repressions kept"],
                    "One unlogged sample": spoilt.aupr() / aupr,
                    "The same, unprepared": spoilt.aupr(transform="none") / aupr,
                }
            )
        rows[name] = pd.DataFrame(draws).mean()
    return pd.DataFrame(rows).T


def few_samples(data: Path) -> pd.DataFrame:
    """Mean AUPR over 20 draws, as a multiple of the best of Pearson, CLR on mi and CLR on Pearson."""
    methods = ({}, {"method": "relevance"}, {"method": "clr"}, {"method": "clr", "measure": "pearson"})
    rows = {}
    for name in REAL:
        study, rows[name] = panel_set(data, name), {}
        for size in (6, 12, 24):
            draws = (study._replace(x=study.x.sample(size, random_state=seed)) for seed in range(20))
            ours, *others = np.mean([[draw.aupr(**options) for options in methods] for draw in draws], axis=0)
            rows[name][f"{size} samples"] = ours / max(others)
    return pd.DataFrame(rows).T


def junk_genes(data: Path) -> pd.DataFrame:
    """The share of the top 1,000 edges that touch a gene with at most 10 reads, or seen in at most 3 samples."""
    import anndata

    raw = data / "raw"
    cells = anndata.read_h5ad(raw / "single_cell" / "pbmc_stimulated.h5ad")
    inputs = {
        "GSE60450": (
            gb.read_expression(next(raw.glob("geo/GSE60450*Counts*"))),
            raw / "geo" / "GSE60450_regulators.tsv",
        ),
        "pbmc, control cells": (
            cells[cells.obs["condition"] == "ctrl"].to_df("counts"),
            raw / "resources" / "tfs_human.txt",
        ),
    }
    rows = {}
    for name, (x, regulators) in inputs.items():
        junk, rows[name] = x.columns[(x.sum() <= 10) | ((x > 0).sum() <= 3)], {}
        for label, transform in (("Default", "auto"), ("Unprepared", "none")):
            edges = gb.infer(x, regulators=gb.read_regulators(regulators), top=1000, transform=transform).edges
            rows[name][label] = edges[["source", "target"]].isin(junk.tolist()).any(axis=1).mean()
    return pd.DataFrame(rows).T


def false_alarms(data: Path) -> pd.DataFrame:
    """The share of 200 runs on noise with an edge at fdr=0.05, and how many edges of the real data pass."""
    real = {name: panel_set(data, name) for name in (*REAL, "pbmc_stimulated")}
    real["ecoli, 12 samples"] = real["ecoli"]._replace(x=real["ecoli"].x[::15])
    noise = {f"{name}, shuffled": (partial(shuffled, study.x), study) for name, study in real.items()}
    for shape in ((12, 2000, 20), (200, 500, 50), (1000, 500, 0.2)):
        noise["Poisson, {1:,} x {0:,}, typical count {2}".format(*shape)] = partial(poisson_noise, *shape), None
    rows = {}
    for name, (draw, study) in noise.items():
        regulators = study.regulators if study else [f"G{k}" for k in range(50)]
        found = [len(gb.infer(draw(seed), regulators=regulators, top=1, fdr=0.05)) for seed in range(200)]
        passing = f"{study.infer(top=1).details['n_significant']:,}" if study else ""
        rows[name] = {"Runs with an edge": np.mean(found), "Edges before shuffling": passing}
    return pd.DataFrame(rows).T
