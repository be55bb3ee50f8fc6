"""The distance measures, with and without shrinkage."""

from pathlib import Path

import numpy as np
import pandas as pd

import grnbridge as gb
from validation.datasets import panel_set

SEEDS = range(5)


def distance_measures(data: Path) -> pd.DataFrame:
    sets = {name: panel_set(data, name) for name in ("ecoli", "bsubtilis", "yeast", "mdc_single_cell")}
    methods = {
        "dcor": ("relevance", {"measure": "dcor"}),
        "ggm": ("ggm", {}),
        "mpdc, unshrunk": ("mpdc", {"shrinkage": 0}),
        "mpdc": ("mpdc", {}),
        "pdcor, unshrunk": ("pdcor", {"shrinkage": 0}),
        "pdcor": ("pdcor", {}),
    }
    simulations = {
        "200 x 30": {"n_genes": 200, "n_samples": 30},
        "200 x 100": {"n_genes": 200, "n_samples": 100},
        "400 x 150, structural": {"n_genes": 400, "n_samples": 150, "model": "structural"},
        **{
            f"30 x 400, {links}": {"n_genes": 30, "n_samples": 400, "links": links}
            for links in ("quadratic", "sigmoid", "sinusoidal")
        },
    }
    rows = {
        name: {
            label: sets[name].score(sets[name].infer(method, **options)).aupr
            for label, (method, options) in methods.items()
        }
        for name in sets
    }
    for name, settings in simulations.items():
        sims = [gb.simulate(seed=seed, **settings) for seed in SEEDS]
        rows[name] = {
            label: np.mean(
                [
                    gb.evaluate(gb.infer(sim.expression, method, **options), sim.truth, directed=False).aupr
                    for sim in sims
                ]
            )
            for label, (method, options) in methods.items()
        }
    return pd.DataFrame(rows).T
