"""The ranking from expression alone, beside the peers' figures that come with the data."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from unittest import mock

import numpy as np
import pandas as pd

from grnbridge.core.dataset import Dataset
from grnbridge.measures.distance import distance_tiles
from grnbridge.measures.skewed import normal_scores
from grnbridge.measures.tiles import Tiles
from grnbridge.methods.consensus import bulk as bulk_route
from grnbridge.methods.consensus import cells as cell_route
from grnbridge.methods.consensus import features, matrices, neighbours
from validation.datasets import PanelSet, geometric_mean, panel_set, with_mean

# Average precision of arboreto 0.1.6's two models and PORTIA 0.0.21.
BULK_PEERS = pd.DataFrame(
    {
        "dream4_multifactorial_1": (0.1608, 0.1385, 0.1386),
        "dream4_multifactorial_2": (0.1520, 0.1325, 0.1477),
        "dream4_multifactorial_3": (0.2384, 0.1929, 0.2318),
        "ecoli": (0.0860, 0.0605, 0.0862),
        "bsubtilis": (0.1421, 0.1064, 0.1270),
        "yeast": (0.0201, 0.0190, 0.0203),
    },
    ["GENIE3", "GRNBoost2", "PORTIA"],
)
# The same for RegDiffusion 0.2.3 and for Spearman's correlation, with counts as logs of normalised values.
CELL_PEERS = pd.DataFrame(
    {
        "hesc_string": (0.0309, 0.0202, 0.0463),
        "hesc_chip": (0.0440, 0.0352, 0.0496),
        "hesc_footprints": (0.1024, 0.0983, 0.0957),
        "mhsc_string": (0.0758, 0.0635, 0.1002),
        "mhsc_chip": (0.0566, 0.0488, 0.0713),
        "pbmc_stimulated": (0.0088, 0.0070, 0.0078),
        "mdc_single_cell": (0.0452, 0.0469, 0.0594),
    },
    ["Spearman", "GRNBoost2", "RegDiffusion"],
)


def bulk_sets(data: Path) -> dict[str, PanelSet]:
    return {name: panel_set(data, name) for name in BULK_PEERS}


def ratios(sets: dict[str, PanelSet], peers: pd.DataFrame) -> pd.Series:
    return pd.Series({name: study.aupr() / peers[name].max() for name, study in sets.items()})


def left_out(measure, route: ModuleType, alternatives: dict[str, tuple[float, ...]]) -> pd.Series:
    """Each set's figure under the setting of the route's constants that does best on the other sets."""
    columns = []
    for values in itertools.product(*alternatives.values()):
        with mock.patch.object(route, "TUNING", route.TUNING._replace(**dict(zip(alternatives, values, strict=True)))):
            columns.append(measure())
    grid = pd.concat(columns, axis=1)
    return pd.Series({name: grid.loc[name, geometric_mean(grid.drop(name)).idxmax()] for name in grid.index})


def bulk(data: Path) -> pd.DataFrame:
    sets = bulk_sets(data)
    alternatives = {
        "linear_share": (0.6, 0.9),
        "neighbour_weight": (0.0, 0.25, 0.5),
        "hub_slope": (0.0, 4.0, 7.0),
        "hub_offset": (-0.5, -0.2),
    }
    measured, held_out = ratios(sets, BULK_PEERS), left_out(lambda: ratios(sets, BULK_PEERS), bulk_route, alternatives)
    return with_mean(
        {
            name: {
                "Chance": study.score(study.infer(top=1)).chance,
                "Pearson": study.aupr("relevance"),
                **BULK_PEERS[name],
                "consensus": study.aupr(),
                "Ratio": measured[name],
                "Ratio, left out": held_out[name],
            }
            for name, study in sets.items()
        }
    )


def single_cells(data: Path) -> pd.DataFrame:
    sets = {name: panel_set(data, name) for name in CELL_PEERS}
    peer = CELL_PEERS.loc[["RegDiffusion"]]
    alternatives = {"ridge": (1.0, 4.0, 16.0), "neighbour_weight": (0.0, 0.25, 0.5), "repression": (0.0, 0.5, 1.0)}
    measured, held_out = ratios(sets, peer), left_out(lambda: ratios(sets, peer), cell_route, alternatives)
    return with_mean(
        {
            name: {
                "Chance": study.score(study.infer(top=1)).chance,
                **CELL_PEERS[name],
                "consensus": (ours := study.aupr()),
                "Over Spearman": ours / CELL_PEERS.loc["Spearman", name],
                "Over RegDiffusion": measured[name],
                "The same, left out": held_out[name],
            }
            for name, study in sets.items()
        }
    )


@contextmanager
def exactly() -> Iterator[None]:
    """The default's twin: double precision, exact distance correlations and exact neighbours."""

    def distance(data: Dataset, _: object) -> Tiles:
        return distance_tiles(data.mapped(normal_scores), unbiased=False)

    with (
        mock.patch.object(features, "distance", distance),
        mock.patch.object(matrices, "_EXACT_WORK", np.inf),
        mock.patch.object(neighbours, "_SKETCHED_GENES", np.inf),
    ):
        yield


def against_twin(study: PanelSet) -> dict[str, float]:
    """With every shortcut on, also those meant for larger data."""
    components = min(neighbours._COMPONENTS, len(study.x) // 3)
    with (
        mock.patch.object(matrices, "_EXACT_WORK", 0),
        mock.patch.multiple(neighbours, _SKETCHED_GENES=500, _COMPONENTS=components),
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
