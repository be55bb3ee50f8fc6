"""What the design adds: knockouts, time series and batches."""

import time
from pathlib import Path

import numpy as np
import pandas as pd

import grnbridge as gb
from validation.accuracy.baselines import fold_changes, spearman
from validation.accuracy.comparison import compared, with_means
from validation.accuracy.published import DYNGENIE3, EARLIER_FROM_SERIES, EARLIER_WITH_DESIGN
from validation.accuracy.published import KNOCKOUT_PEERS as PEERS
from validation.accuracy.trials import Task, Trial, as_scaled, from_series, trials_of, with_design
from validation.datasets import PanelSet, design_of, panel_set


def designed(data: Path, name: str) -> tuple[PanelSet, pd.DataFrame]:
    return panel_set(data, name), design_of(data, name)


def _with_a_fifth(study: PanelSet, design: pd.DataFrame, seed: int) -> tuple[float, float]:
    """With and without the design, on the same samples."""
    kept = design["perturbed"].dropna().drop_duplicates().sample(frac=0.2, random_state=seed)
    fewer = study._replace(x=study.x[(design["perturbed"].isna() | design["perturbed"].isin(kept))[study.x.index]])
    return fewer.aupr(design=design.loc[fewer.x.index]), fewer.aupr()


def _from_knockouts(data: Path, trial: Trial) -> dict[str, float]:
    (study, design), peers = designed(data, trial.name), PEERS[trial.name]
    fifth, without = np.mean([_with_a_fifth(study, design, seed) for seed in range(5)], axis=0)
    return {
        "No design": study.aupr(),
        **peers,
        **compared(data, trial, {"the best peer": peers.max()}, EARLIER_WITH_DESIGN),
        "A fifth of the knockouts": fifth,
        "The same, no design": without,
    }


def knockouts(data: Path) -> pd.DataFrame:
    return with_means({trial: _from_knockouts(data, trial) for trial in trials_of(with_design) if trial.name in PEERS})


def _from_perturbations(data: Path, trial: Trial) -> dict[str, float]:
    study, design = designed(data, trial.name)
    # The drugs of sachs act on a protein's activity, and leave no fold change to rank by.
    baseline = study.score(spearman(study, signed=False) if trial.name == "sachs" else fold_changes(study, design))
    return {
        "Chance": baseline.chance,
        "Baseline": baseline.aupr,
        **compared(data, trial, {"the baseline": baseline.aupr}, EARLIER_WITH_DESIGN),
    }


def real_perturbations(data: Path) -> pd.DataFrame:
    """The baseline is the absolute fold change, and for sachs Spearman's correlation."""
    trials = (trial for trial in trials_of(with_design, as_scaled) if trial.name not in PEERS)
    return pd.DataFrame({trial.label: _from_perturbations(data, trial) for trial in trials}).T


def _weight_of_time(task: Task) -> dict[str, str]:
    task.infer()  # The first call may compile.
    start = time.perf_counter()
    weight = task.infer().details["time_weight"]
    return {"Weight of time": f"{weight:.2f}", "Time": f"{(time.perf_counter() - start) * 1e3:.0f} ms"}


def time_series(data: Path) -> pd.DataFrame:
    """From the time series alone; for B. subtilis and the cells, from all samples."""
    rows = {}
    for trial in trials_of(from_series):
        task, peer = trial.task(data), DYNGENIE3[trial.name]
        figures = compared(data, trial, {"dynGENIE3": peer}, EARLIER_FROM_SERIES)
        rows[trial.name] = {"No design": task.study.aupr(), "dynGENIE3": peer, **figures, **_weight_of_time(task)}
    metadata = gb.read_design(data / "raw" / "greenfield2013_bsubtilis" / "meta_data.tsv")
    tasks = {"bsubtilis": Task(panel_set(data, "bsubtilis"), {"design": metadata})}
    for name in ("hesc_string", "mhsc_string"):
        study, cells = designed(data, name)
        tasks[f"{name}, pseudotime"] = Task(study, {"design": cells, "time": "pseudotime"})
    for name, task in tasks.items():
        rows[name] = {"No design": task.study.aupr(), "consensus": task.aupr(), **_weight_of_time(task)}
    return pd.DataFrame(list(rows.values()), list(rows))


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
