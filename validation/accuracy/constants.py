"""What each of the default's constants is worth."""

from pathlib import Path

import pandas as pd

from grnbridge.methods.consensus.constants import CONSTANTS, Constants
from validation.accuracy.settings import chosen_without, means_by_kind, measure, scaled
from validation.datasets import geometric_mean

# The values at which a constant does nothing, or next to nothing where 0 or infinity would break a formula.
_NEUTRAL = {
    "softening": 1e6,
    "regression_weight": 0.0,
    "distance_onset": 1e6,
    "hub_power": 0.0,
    "neighbour_weight": 0.0,
    "level_weight": 0.0,
    "expression_weight": 1.0,
    "lag_weight": 1.0,
    "hub_weight": 0.0,
    "spread_floor": 1e-6,
    "shared_response": 1e6,
    "detour_weight": 0.0,
    "kernel_power": 1,
    "degree_floor": 1e-6,
}


def _without(name: str) -> list[Constants]:
    return [CONSTANTS._replace(**{name: _NEUTRAL[name]})] if name in _NEUTRAL else [scaled(name, 0.1), scaled(name, 10)]


def constants(data: Path) -> pd.DataFrame:
    """The change in each kind's mean when a constant is taken away, or moved tenfold if it has no neutral value."""
    settings = {
        f"{name}, {getattr(CONSTANTS, name):g} to {getattr(setting, name):g}": setting
        for name in Constants._fields
        for setting in _without(name)
    }
    measure(data, [CONSTANTS, *settings.values()])
    means = pd.DataFrame({label: means_by_kind(data, setting) for label, setting in settings.items()})
    shares = means.div(means_by_kind(data, CONSTANTS), axis=0)
    shares.loc["all kinds"] = geometric_mean(shares)
    return shares.T.map(lambda share: f"{share - 1:+.1%}" if abs(share - 1) >= 0.0005 else "")


def left_out_settings(data: Path) -> pd.DataFrame:
    """What the other studies choose for each study, as multiples of the present values."""
    factors = pd.DataFrame({study: setting._asdict() for study, setting in chosen_without(data).items()})
    return factors.div(list(CONSTANTS), axis=0).map(lambda factor: "" if factor == 1 else f"{factor:g}")
