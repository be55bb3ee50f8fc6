"""Made forms, kept on disk between runs."""

import re
from pathlib import Path

import joblib
import pandas as pd

from validation.forms.makers import Experiment, make


def cached(form: str, experiment: Experiment, cache: Path | None) -> pd.DataFrame:
    """Other counts get another file, but a changed maker does not: delete its form's folder."""
    if cache is None:
        return make(form, experiment)
    counts, kind, seed = experiment
    key = joblib.hash((counts.to_numpy().tobytes(), list(counts.index), list(counts.columns), kind, seed))
    file = Path(cache) / re.sub(r"\W+", "_", form).strip("_") / f"{key}.pickle"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        # An interrupted run must not leave half a table.
        make(form, experiment).to_pickle(unfinished := file.with_suffix(".part"))
        unfinished.replace(file)
    return pd.read_pickle(file)
