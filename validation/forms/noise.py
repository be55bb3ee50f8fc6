"""How often unrelated genes get an edge, in each form."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from validation.forms.cache import cached
from validation.forms.makers import FORMS, Experiment, Kind, forms_of
from validation.forms.rankings import REFUSED, default_edges

REGULATORS = 50


class Shape(NamedTuple):
    kind: Kind
    n_samples: int
    n_genes: int
    typical_count: float
    only_forms: tuple[str, ...] = ()

    @property
    def forms(self) -> list[str]:
        return list(self.only_forms) or forms_of(self.kind)


SHAPES = {
    "12 samples": Shape("bulk", 12, 1000, 50),
    "100 samples": Shape("bulk", 100, 1000, 50),
    "500 cells": Shape("cells", 500, 500, 0.2),
    "8 genes": Shape("bulk", 60, 8, 200, ("counts", "log2(count + 1)", "Ct values")),
}


def unrelated_genes(shape: Shape, seed: int) -> Experiment:
    """Negative binomial counts: each gene has its level and dispersion, and each sample its depth."""
    random = np.random.default_rng(seed)
    levels = shape.typical_count * random.lognormal(0, 1.5, shape.n_genes)
    dispersions = (0.3 if shape.kind == "cells" else 0.1) * random.lognormal(0, 0.7, shape.n_genes)
    means = levels * random.lognormal(0, 0.5, (shape.n_samples, 1))
    counts = pd.DataFrame(random.negative_binomial(1 / dispersions, 1 / (1 + dispersions * means)))
    return Experiment(counts.add_prefix("G").add_prefix("S", axis=0), shape.kind, seed)


def noise_tables(shape: Shape, form: str, runs: int, cache: Path | None = None) -> Iterator[pd.DataFrame]:
    return (cached(form, unrelated_genes(shape, seed), cache) for seed in range(runs))


def alarms(shape: Shape, form: str, runs: int, cache: Path | None = None) -> list[bool | None]:
    """For each run, whether any edge passes fdr=0.05; None if the data are refused."""
    tables = noise_tables(shape, form, runs, cache)
    found = (default_edges(x, list(x.columns[:REGULATORS]), top=1, fdr=0.05) for x in tables)
    return [None if edges is None else len(edges) > 0 for edges in found]


def _share(runs: list[bool | None]) -> str:
    answered = [alarm for alarm in runs if alarm is not None]
    if not answered:
        return REFUSED
    n_refused = len(runs) - len(answered)
    return f"{np.mean(answered):.2f}" + (f" ({n_refused} {REFUSED})" if n_refused else "")


def noise(runs: int, cache: Path | None = None) -> pd.DataFrame:
    """The share of the answered runs with an edge at fdr=0.05."""
    cases = [(name, form) for name, shape in SHAPES.items() for form in shape.forms]
    results = Parallel()(delayed(alarms)(SHAPES[name], form, runs, cache) for name, form in cases)
    table = pd.DataFrame("", list(FORMS), list(SHAPES))
    for (name, form), result in zip(cases, results, strict=True):
        table.loc[form, name] = _share(result)
    return table
