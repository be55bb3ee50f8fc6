"""The ranking from expression alone, beside its baselines and its exact twin."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

from grnbridge.core.dataset import Dataset
from grnbridge.measures.distance import distance_tiles
from grnbridge.measures.skewed import normal_scores
from grnbridge.measures.tiles import Tiles
from grnbridge.methods.consensus import distances, matrices, neighbours
from validation.accuracy.baselines import percentile_within, spearman
from validation.accuracy.comparison import compared, with_means
from validation.accuracy.published import BULK_PEERS, EARLIER_ALONE, EXPRESSION_PEERS
from validation.accuracy.published import CELL_PEERS as CELL_PEERS
from validation.accuracy.trials import CELLS, Trial, alone, trials_of
from validation.datasets import PanelSet, panel_set, with_mean


def bulk_sets(data: Path) -> dict[str, PanelSet]:
    return {name: panel_set(data, name) for name in BULK_PEERS}


def ratios(sets: dict[str, PanelSet], peers: pd.DataFrame) -> pd.Series:
    return pd.Series({name: study.aupr() / peers[name].max() for name, study in sets.items()})


def _from_expression(data: Path, trial: Trial) -> dict[str, float]:
    study, peers = panel_set(data, trial.name), EXPRESSION_PEERS[trial.name]
    baseline = study.score(signed := spearman(study))
    return {
        "Chance": baseline.chance,
        "Signed Spearman": baseline.aupr,
        **peers,
        **compared(data, trial, {"Spearman": baseline.aupr, "the best peer": peers.max()}, EARLIER_ALONE),
        "Percentile": percentile_within(study, study.infer()),
        "Percentile, Spearman": percentile_within(study, signed),
    }


def _table(data: Path, of_cells: bool) -> pd.DataFrame:
    trials = (trial for trial in trials_of(alone) if (trial.name in (*CELLS, "sergio")) == of_cells)
    return with_means({trial: _from_expression(data, trial) for trial in trials})


def bulk(data: Path) -> pd.DataFrame:
    return _table(data, of_cells=False)


def single_cells(data: Path) -> pd.DataFrame:
    return _table(data, of_cells=True)


@contextmanager
def exactly() -> Iterator[None]:
    """The default's twin: double precision, exact distance correlations and exact neighbours."""

    def distance(data: Dataset) -> Tiles:
        return distance_tiles(data.mapped(normal_scores), unbiased=False)

    with (
        mock.patch.object(distances, "distance", distance),
        mock.patch.object(matrices, "_EXACT_WORK", np.inf),
        mock.patch.object(neighbours, "_SKETCHED_GENES", np.inf),
    ):
        yield


def against_twin(study: PanelSet) -> dict[str, float]:
    """With every shortcut on, also those meant for larger data."""
    components = min(neighbours._COMPONENTS, len(study.x) // 3)
    # The sketch is only ever used where genes outnumber samples.
    sketched = max(500, len(study.x) + 1)
    with (
        mock.patch.object(matrices, "_EXACT_WORK", 0),
        mock.patch.multiple(neighbours, _SKETCHED_GENES=sketched, _COMPONENTS=components),
    ):
        fast = study.infer()
    with exactly():
        exact = study.infer()
    both = fast.edges.merge(exact.edges, on=["source", "target"])
    return {
        "AUPR": study.score(fast).aupr,
        "Over the twin's": study.score(fast).aupr / study.score(exact).aupr,
        "Rank correlation": both["score_x"].corr(both["score_y"], "spearman"),
        "Top 1,000 shared": len(fast.edges[:1000].merge(exact.edges[:1000], on=["source", "target"])) / 1000,
    }


def shortcuts(data: Path) -> pd.DataFrame:
    return with_mean({name: against_twin(panel_set(data, name)) for name in (*BULK_PEERS, "sergio", "hesc_string")})
