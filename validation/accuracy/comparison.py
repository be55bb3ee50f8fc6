"""The columns and the means that the tables of trials share."""

from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from validation.accuracy.published import EARLIER
from validation.accuracy.settings import left_out
from validation.accuracy.trials import Trial
from validation.datasets import geometric_mean


def compared(data: Path, trial: Trial, baselines: dict[str, float], earlier: dict[str, float]) -> dict[str, float]:
    """The default's figure over each baseline and over the earlier version's; also with the trial's study left out."""
    ours, held_out, before = trial.task(data).aupr(), left_out(data, trial), earlier.get(trial.name, np.nan)
    row = {EARLIER: before, "consensus": ours}
    for name, baseline in (baselines | {EARLIER: before}).items():
        row |= {f"Over {name}": ours / baseline, f"Over {name}, left out": held_out / baseline}
    return row


def with_means(rows: dict[Trial, dict[str, float]]) -> pd.DataFrame:
    """A geometric mean after each kind of data, in the columns that have a figure for all of its sets."""
    parts = []
    for kind, trials in groupby(rows, lambda trial: trial.kind):
        part = pd.DataFrame({trial.label: rows[trial] for trial in trials}).T
        if kind:
            part.loc[f"geometric mean, {kind}"] = geometric_mean(part.dropna(axis=1))
        parts.append(part)
    return pd.concat(parts).dropna(axis=1, how="all")
