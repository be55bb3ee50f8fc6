"""The runs by which the default's constants are judged: a set under a protocol, with its kind of data and its study."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

import grnbridge as gb
from validation.accuracy.published import DYNGENIE3, KNOCKOUT_PEERS
from validation.accuracy.split import Split
from validation.datasets import PanelSet, design_of, panel_set

DREAM = ("dream4_multifactorial_1", "dream4_multifactorial_2", "dream4_multifactorial_3")
MICROBES = ("ecoli", "bsubtilis", "yeast")
TISSUES = ("tcga_meso", "bladder_cit", "lyme_pbmc")
CELLS = (
    *("hesc_string", "hesc_chip", "hesc_footprints", "mhsc_string", "mhsc_chip"),
    *("mesc_chip", "mesc_string", "mesc_footprints", "pbmc_stimulated", "mdc_single_cell", "hesc_chen"),
)
# Sets with the same cells, samples or simulator. Any other set is a study of its own.
_STUDIES = {
    "dream3": ("dream3_ecoli1", "dream3_yeast1"),
    "dream4": (*DREAM, "dream4_1", "dream4_2", "dream4_3"),
    "hesc": ("hesc_string", "hesc_chip", "hesc_footprints"),
    "mhsc": ("mhsc_string", "mhsc_chip"),
    "mesc": ("mesc_chip", "mesc_string", "mesc_footprints"),
}


class Task(NamedTuple):
    study: PanelSet
    options: dict[str, object]
    unscored: pd.DataFrame | None = None

    def infer(self, **options: object) -> gb.Network:
        return self.study.infer(**self.options, **options)

    def aupr(self, **options: object) -> float:
        return self.study.score(self.infer(**options), exclude=self.unscored).aupr


def alone(data: Path, name: str) -> Task:
    return Task(panel_set(data, name), {})


def with_prior(data: Path, name: str) -> Task:
    split = Split(panel_set(data, name))
    return Task(split.study, {"prior": split.prior}, split.given)


def with_design(data: Path, name: str) -> Task:
    return Task(panel_set(data, name), {"design": design_of(data, name)})


def as_scaled(data: Path, name: str) -> Task:
    """Leaves in what all values of a sample share."""
    return Task(panel_set(data, name), {"design": design_of(data, name), "values": "scaled"})


def from_series(data: Path, name: str) -> Task:
    study, timed = panel_set(data, name), design_of(data, name).dropna(subset="time")[["time", "series"]]
    return Task(study._replace(x=study.x.loc[timed.index]), {"design": timed})


Protocol = Callable[[Path, str], Task]


class Trial(NamedTuple):
    protocol: Protocol
    name: str
    kind: str | None
    """None for one that is shown, but enters no mean and no choice."""

    @property
    def study(self) -> str:
        return next((study for study, names in _STUDIES.items() if self.name in names), self.name)

    @property
    def label(self) -> str:
        return f'{self.name}, values="scaled"' if self.protocol is as_scaled else self.name

    def task(self, data: Path) -> Task:
        return _read_once(self.protocol, data, self.name)


@cache
def _read_once(protocol: Protocol, data: Path, name: str) -> Task:
    return protocol(data, name)


TRIALS = tuple(
    Trial(protocol, name, kind)
    for protocol, names, kind in (
        (alone, DREAM, "DREAM"),
        (alone, MICROBES, "microbes"),
        (alone, TISSUES, "human tissue"),
        (alone, CELLS, "cells"),
        (alone, ("sergio",), None),
        (with_prior, (*TISSUES, *CELLS), "human and mouse with a prior"),
        (with_prior, MICROBES, "microbes with a prior"),
        (with_design, KNOCKOUT_PEERS, "DREAM designs"),
        (with_design, ("yeast_deletions", "sachs"), "real perturbations"),
        (as_scaled, ("sachs",), None),
        (from_series, DYNGENIE3, "time series"),
    )
    for name in names
)


def trials_of(*protocols: Protocol) -> list[Trial]:
    return [trial for trial in TRIALS if trial.protocol in protocols]
