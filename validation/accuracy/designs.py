"""What the design adds: knockouts, time series and batches."""

import time
from pathlib import Path

import numpy as np
import pandas as pd

import grnbridge as gb
from grnbridge.methods.consensus import designs
from validation.accuracy.ranking import left_out
from validation.datasets import PanelSet, panel_set, with_mean

# Average precision of PORTIA 0.0.21, told the knockouts, and of each target's z-score over the knockouts.
PEERS = pd.DataFrame(
    {
        "dream4_1": (0.6135, 0.4942),
        "dream4_2": (0.5046, 0.3908),
        "dream4_3": (0.4393, 0.3850),
        "dream3_ecoli1": (0.7276, 0.6935),
        "dream3_yeast1": (0.5148, 0.5766),
    },
    ["PORTIA", "z-score"],
)
DYNGENIE3 = {"dream4_1": 0.1591, "dream4_2": 0.0804, "dream4_3": 0.1421, "yeast_rapamycin": 0.2867}


def designed(data: Path, name: str) -> tuple[PanelSet, pd.DataFrame]:
    return panel_set(data, name), gb.read_design(data / "designs" / name / "samples.tsv")


def _with_a_fifth(study: PanelSet, design: pd.DataFrame, seed: int) -> tuple[float, float]:
    """With and without the design, on the same samples."""
    kept = design["perturbed"].dropna().drop_duplicates().sample(frac=0.2, random_state=seed)
    fewer = study._replace(x=study.x[(design["perturbed"].isna() | design["perturbed"].isin(kept))[study.x.index]])
    return fewer.aupr(design=design.loc[fewer.x.index]), fewer.aupr()


def knockouts(data: Path) -> pd.DataFrame:
    sets = {name: designed(data, name) for name in PEERS}

    def ratios() -> pd.Series:
        return pd.Series({name: study.aupr(design=design) for name, (study, design) in sets.items()}) / PEERS.max()

    alternatives = {"steady": (0.0, 0.25, 0.5), "time": (0.25, 0.5, 1.0), "hubs": (0.0, 0.25, 0.5)}
    measured, held_out, rows = ratios(), left_out(ratios, designs, alternatives), {}
    for name, (study, design) in sets.items():
        fifth, without = np.mean([_with_a_fifth(study, design, seed) for seed in range(5)], axis=0)
        rows[name] = {
            "No design": study.aupr(),
            **PEERS[name],
            "Full design": measured[name] * PEERS[name].max(),
            "Ratio": measured[name],
            "Ratio, left out": held_out[name],
            "A fifth of the knockouts": fifth,
            "The same, no design": without,
        }
    return with_mean(rows)


def time_series(data: Path) -> pd.DataFrame:
    """From the time series alone; for B. subtilis and the cells, from all samples."""
    runs = {}
    for name in DYNGENIE3:
        study, design = designed(data, name)
        timed = design.dropna(subset="time")[["time", "series"]]
        runs[name] = study._replace(x=study.x.loc[timed.index]), {"design": timed}
    metadata = gb.read_design(data / "raw" / "greenfield2013_bsubtilis" / "meta_data.tsv")
    runs["bsubtilis"] = panel_set(data, "bsubtilis"), {"design": metadata}
    for name in ("hesc_string", "mhsc_string"):
        cells = gb.read_design(data / "cells" / name / "samples.tsv")
        runs[f"{name}, pseudotime"] = panel_set(data, name), {"design": cells, "time": "pseudotime"}
    rows = {}
    for name, (study, options) in runs.items():
        aupr, start = study.aupr(**options), time.perf_counter()
        weight = study.infer(**options).details["time_weight"]
        taken = f"{(time.perf_counter() - start) * 1e3:.0f} ms"
        peer = DYNGENIE3.get(name, np.nan)
        rows[name] = {"No design": study.aupr(), "dynGENIE3": peer, "With times": aupr, "Ratio": aupr / peer}
        rows[name] |= {"Weight of time": f"{weight:.2f}", "Time": taken}
    return pd.DataFrame(rows).T


def batches(data: Path) -> pd.DataFrame:
    """Four batches, each shifting every gene by about its standard deviation. Shares of the clean AUPR, five draws."""
    rows = {}
    for name in ("dream4_multifactorial_2", "ecoli", "bsubtilis", "yeast"):
        study, draws = panel_set(data, name), []
        for seed in range(5):
            random = np.random.default_rng(seed)
            batch = random.integers(4, size=len(study.x))
            shifted = study._replace(
                x=study.x + random.normal(size=(4, study.x.shape[1]))[batch] * study.x.std().to_numpy()
            )
            design = pd.DataFrame({"batch": batch}, study.x.index)
            draws.append({"Not named": shifted.aupr(), "Named": shifted.aupr(design=design, covariates=["batch"])})
        rows[name] = pd.DataFrame(draws).mean() / study.aupr()
    return pd.DataFrame(rows).T
