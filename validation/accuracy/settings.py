"""The trials under other values of the constants, and the choice among those with a study left out."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from unittest import mock

import pandas as pd

from grnbridge.methods.consensus import constants
from grnbridge.methods.consensus.constants import Constants
from validation.accuracy.trials import TRIALS, Trial
from validation.datasets import geometric_mean
from validation.workers import in_parallel

_measured: dict[tuple[Path, Constants], dict[Trial, float]] = {}


def _all_trials(data: Path, setting: Constants) -> list[float]:
    with mock.patch.object(constants, "CONSTANTS", setting):
        return [trial.task(data).aupr(threads=1) for trial in TRIALS]


def measure(data: Path, settings: Iterable[Constants]) -> None:
    """Run those that have not been run, side by side."""
    new = [(data, setting) for setting in dict.fromkeys(settings) if (data, setting) not in _measured]
    for key, figures in zip(new, in_parallel(_all_trials, new) if new else (), strict=True):
        _measured[key] = dict(zip(TRIALS, figures, strict=True))


def auprs(data: Path, setting: Constants) -> dict[Trial, float]:
    measure(data, [setting])
    return _measured[data, setting]


def means_by_kind(data: Path, setting: Constants, without: str | None = None) -> pd.Series:
    counted = [(trial.kind, aupr) for trial, aupr in auprs(data, setting).items() if trial.study != without]
    return pd.DataFrame(counted, columns=["kind", "aupr"]).groupby("kind", sort=False)["aupr"].agg(geometric_mean)


def scaled(name: str, factor: float) -> Constants:
    value = getattr(constants.CONSTANTS, name)
    return constants.CONSTANTS._replace(**{name: type(value)(value * factor)})


def _best(data: Path, settings: Sequence[Constants], without: str) -> Constants:
    """Each kind of data weighs the same. Of settings that tie, up to rounding errors, the first wins."""
    return max(settings, key=lambda setting: round(geometric_mean(means_by_kind(data, setting, without)), 7))


@cache
def chosen_without(data: Path) -> dict[str, Constants]:
    """For each study, the setting that does best on the others.

    The candidates are the present one, each constant halved or doubled, and all of the changes that help at once.
    A constant that bears on no other study keeps its present value.
    """
    present, studies = constants.CONSTANTS, dict.fromkeys(trial.study for trial in TRIALS)
    varied = {name: [present, scaled(name, 0.5), scaled(name, 2)] for name in Constants._fields}
    single = [setting for settings in varied.values() for setting in settings]
    measure(data, single)
    combined = {
        study: Constants(**{name: getattr(_best(data, settings, study), name) for name, settings in varied.items()})
        for study in studies
    }
    measure(data, combined.values())
    return {study: _best(data, [*single, combined[study]], study) for study in studies}


def left_out(data: Path, trial: Trial) -> float:
    return auprs(data, chosen_without(data)[trial.study])[trial]
