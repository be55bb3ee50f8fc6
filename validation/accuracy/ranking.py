"""The ranking from expression alone, beside the peers' figures that come with the data."""

import itertools
from pathlib import Path
from types import ModuleType
from unittest import mock

import pandas as pd

from grnbridge.methods.consensus import bulk as bulk_route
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
