"""Measure the accuracy of consensus on the panel, without and with priors, and of mpdc; print Markdown tables."""

import argparse
import itertools
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import grnbridge as gb
from grnbridge.methods import consensus
from validation.datasets import PEERS, PanelSet, markdown, panel_set

ALTERNATIVES = {
    "linear_share": (0.5, 0.75, 1.0),
    "neighbour_weight": (0.0, 0.25, 0.5),
    "hub_slope": (0.0, 2.0, 4.0),
    "hub_offset": (-0.5, 0.0),
}
SEEDS = range(5)


def geometric_mean(values: pd.Series | pd.DataFrame) -> float | pd.Series:
    return np.exp(np.log(values).mean())


def ratios(sets: dict[str, PanelSet], **tuning: float) -> pd.Series:
    with mock.patch.object(consensus, "TUNING", consensus.TUNING._replace(**tuning)):
        return pd.Series({name: data.score(data.infer()).aupr / max(PEERS[name]) for name, data in sets.items()})


def without_prior(sets: dict[str, PanelSet]) -> pd.DataFrame:
    """The left-out column scores each set with the alternative that does best on the other sets."""
    grid = pd.concat(
        [
            ratios(sets, **dict(zip(ALTERNATIVES, values, strict=True)))
            for values in itertools.product(*ALTERNATIVES.values())
        ],
        axis=1,
    )
    rows = {}
    for name, data in sets.items():
        scores = data.score(data.infer())
        rows[name] = {
            "Chance": scores.chance,
            **dict(zip(("GENIE3", "GRNBoost2", "PORTIA"), PEERS[name], strict=True)),
            **{method: data.score(data.infer(method)).aupr for method in ("ggm", "mpdc", "clr")},
            "consensus": scores.aupr,
            "Ratio": scores.aupr / max(PEERS[name]),
            "Ratio, left out": grid.loc[name, geometric_mean(grid.drop(name)).idxmax()],
        }
    table = pd.DataFrame(rows).T
    table.loc["geometric mean"] = geometric_mean(table)
    return table


def with_prior(data: PanelSet, edges: pd.DataFrame, seed: int) -> dict[str, float]:
    prior, alone = gb.make_prior(edges), data.infer()
    helped = data.infer(prior=prior)
    shuffled = edges.assign(target=np.random.default_rng(seed).permutation(edges["target"]))
    misled = data.infer(prior=shuffled)
    return {
        "Prior alone": data.score(prior.edges[["source", "target", "belief"]]).aupr,
        "Data alone": data.score(alone).aupr,
        "Both": data.score(helped).aupr,
        "Weight": helped.details["prior_weight"],
        "z": helped.details["prior_z"],
        "Other pairs, before": data.score(alone, exclude=prior).aupr,
        "Other pairs, after": data.score(helped, exclude=prior).aupr,
        "Shuffled prior": data.score(misled).aupr,
    }


def priors(sets: dict[str, PanelSet], folder: Path) -> pd.DataFrame:
    knockouts = gb.read_network(folder / "panel" / "yeast" / "knockout_evidence.tsv.gz").edges[
        ["source", "target", "score"]
    ]
    runs = {"yeast, knockout evidence": [with_prior(sets["yeast"], knockouts, seed) for seed in SEEDS]}
    for name, data in sets.items():
        halves = (data.gold.edges[["source", "target"]].sample(frac=0.5, random_state=seed) for seed in SEEDS)
        runs[f"{name}, half of the gold edges"] = [with_prior(data, half, seed) for seed, half in enumerate(halves)]
    return pd.DataFrame({name: pd.DataFrame(rows).mean() for name, rows in runs.items()}).T


def distance_measures(sets: dict[str, PanelSet]) -> pd.DataFrame:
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
        for name in ("ecoli", "bsubtilis", "yeast", "mdc_single_cell")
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds panel/")
    folder = parser.parse_args().data
    warnings.simplefilter("ignore", gb.DataWarning)
    sets = {name: panel_set(folder, name) for name in PEERS}
    print(markdown(without_prior(sets), 4))
    print(markdown(priors(sets, folder), 4))
    print(markdown(distance_measures(sets), 4))


if __name__ == "__main__":
    main()
