"""How much of a real set's AUPR each form keeps."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import grnbridge as gb
from validation.accuracy.raw_data import as_counts
from validation.datasets import PanelSet, panel_set
from validation.forms.cache import cached
from validation.forms.makers import FORMS, Experiment, Kind, forms_of
from validation.forms.rankings import REFUSED, default_edges, spearman_edges

SETS: dict[str, Kind] = {
    "ecoli": "bulk",
    "bsubtilis": "bulk",
    "tcga_meso": "bulk",
    "bladder_cit": "bulk",
    "pbmc_stimulated": "cells",
    "mhsc_string": "cells",
    "hesc_string": "cells",
    "mesc_string": "cells",
}
# The other bulk sets are on a log2 scale, and the other cells are log2(1 + x), whose zeros stay zeros.
PUBLISHED_AS_COUNTS = {"pbmc_stimulated"}
MEAN_READS = {"bulk": 3000, "cells": 5}
AS_PUBLISHED = "as published"


def real_tables(data: Path, name: str, cache: Path | None = None) -> Iterator[tuple[str, PanelSet]]:
    """Each form's name, and the set with its values in that form."""
    with warnings.catch_warnings(action="ignore", category=gb.DataWarning):
        study, kind = panel_set(data, name), SETS[name]
    counts = study.x if name in PUBLISHED_AS_COUNTS else as_counts(study.x, 0, MEAN_READS[kind])[study.x.columns]
    experiment = Experiment(counts.astype(np.int64), kind, 0)
    for form in forms_of(kind):
        yield form, study._replace(x=cached(form, experiment, cache))
    yield AS_PUBLISHED, study


def _auprs(data: Path, name: str, cache: Path | None) -> pd.DataFrame:
    """Forms x rankings; NaN where the data are refused."""
    rows = {}
    for form, study in real_tables(data, name, cache):
        rankings = (ranking(study.x, study.regulators) for ranking in (default_edges, spearman_edges))
        rows[form] = [np.nan if edges is None else study.score(edges).aupr for edges in rankings]
    return pd.DataFrame(rows, ["default", "Spearman"]).T


def _text(values: pd.Series, digits: int) -> pd.Series:
    return values.map(lambda value: REFUSED if np.isnan(value) else f"{value:.{digits}f}")


def real(data: Path, cache: Path | None = None) -> pd.DataFrame:
    """Each ranking's AUPR as a share of its own on the counts. Means leave out what is refused."""
    auprs = pd.concat(Parallel()(delayed(_auprs)(data, name, cache) for name in SETS), keys=SETS)
    bases = auprs.xs("counts", level=1)
    kept = auprs.div(bases, level=0)
    columns = {name: _text(kept.loc[name, "default"], 2) for name in SETS}
    for ranking, label in (("default", "Mean"), ("Spearman", "Spearman")):
        for kind in MEAN_READS:
            of_kind = kept.loc[[name for name in SETS if SETS[name] == kind], ranking]
            columns[f"{label}, {kind}"] = _text(of_kind.groupby(level=1).mean(), 2)
    table = pd.DataFrame(columns).reindex([*FORMS, AS_PUBLISHED])
    table.loc["AUPR of the counts"] = _text(bases["default"], 4)
    table.loc["Spearman's AUPR of the counts"] = _text(bases["Spearman"], 4)
    return table.fillna("")
