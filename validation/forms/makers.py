"""The forms in which people save an experiment, each made from counts of samples x genes."""

import zlib
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from validation.forms import bioconductor, scanpy_steps

Kind = Literal["bulk", "cells"]


class Experiment(NamedTuple):
    counts: pd.DataFrame
    kind: Kind
    seed: int


Maker = Callable[[Experiment, np.random.Generator], pd.DataFrame]


def _estimated_counts(experiment: Experiment, random: np.random.Generator) -> pd.DataFrame:
    """As from salmon or alevin: genes that share reads with others get fractions, and the rest stay whole."""
    counts = experiment.counts
    spread = random.uniform(0, 0.1, counts.shape[1]) * (random.random(counts.shape[1]) < 0.7)
    return (counts * random.lognormal(0, spread, counts.shape)).round(3)


def _tpm(experiment: Experiment, random: np.random.Generator) -> pd.DataFrame:
    per_base = experiment.counts / random.lognormal(np.log(2000), 0.7, experiment.counts.shape[1])
    return per_base.div(per_base.sum(axis=1), axis=0) * 1e6


def _logs(experiment: Experiment) -> pd.DataFrame:
    if experiment.kind == "cells":
        return scanpy_steps.normalised_logs(experiment.counts)
    return bioconductor.transformed("log_cpm", experiment.counts)


def _vst(experiment: Experiment, _: np.random.Generator) -> pd.DataFrame:
    return bioconductor.transformed("vst_poscounts" if experiment.kind == "cells" else "vst", experiment.counts)


def _regressed_out(experiment: Experiment, random: np.random.Generator) -> pd.DataFrame:
    totals = experiment.counts.sum(axis=1).to_numpy(float)
    return scanpy_steps.regressed_out(_logs(experiment), totals=totals, unrelated=random.normal(size=len(totals)))


def _centred_logs(experiment: Experiment, _: np.random.Generator) -> pd.DataFrame:
    logs = _logs(experiment)
    return logs.sub(logs.mean(axis=1), axis=0)


def _zeros_for_missing(experiment: Experiment, random: np.random.Generator) -> pd.DataFrame:
    return _logs(experiment).mask(random.random(experiment.counts.shape) < 0.02, 0)


def _one_spoilt_sample(experiment: Experiment, random: np.random.Generator) -> pd.DataFrame:
    logs, sample = _logs(experiment).copy(), random.integers(len(experiment.counts))
    logs.iloc[sample] = (np.expm1 if experiment.kind == "cells" else np.exp2)(logs.iloc[sample])
    return logs


def _empty_droplets(experiment: Experiment, random: np.random.Generator) -> pd.DataFrame:
    """Barcodes that hold only the ambient profile; among bulk samples, three failed libraries."""
    counts = experiment.counts
    if experiment.kind == "cells":
        n_empty = 10 * len(counts)
        depths = random.uniform(0.01, 0.03, n_empty) * (random.random(n_empty) > 0.1)
    else:
        depths = 10 ** random.uniform(-4, -3, 3)
    ambient = counts.sum() / counts.sum().sum() * counts.sum(axis=1).median()
    empty = pd.DataFrame(random.poisson(np.outer(depths, ambient)), columns=counts.columns)
    together = pd.concat([counts, empty]).sample(frac=1, random_state=random).astype(np.int32)
    # Their names must not give the empty ones away.
    return together.reset_index(drop=True).add_prefix("S", axis=0)


def _ct_values(experiment: Experiment, random: np.random.Generator) -> pd.DataFrame:
    loading = random.normal(0, 1, (len(experiment.counts), 1))
    return (35 - np.log2(experiment.counts + 1) + loading).round(2)


FORMS: dict[str, Maker] = {
    "counts": lambda experiment, _: experiment.counts,
    "counts times 0.97": lambda experiment, _: experiment.counts * 0.97,
    "estimated counts": _estimated_counts,
    "TPM": _tpm,
    "normalised logs": lambda experiment, _: _logs(experiment),
    "log2(TPM + 1)": lambda experiment, random: np.log2(_tpm(experiment, random) + 1),
    "log2(count + 1)": lambda experiment, _: np.log2(experiment.counts + 1),
    "VST": _vst,
    "scaled": lambda experiment, _: scanpy_steps.scaled(_logs(experiment)),
    "regressed out": _regressed_out,
    "Pearson residuals": lambda experiment, _: scanpy_steps.pearson_residuals(experiment.counts),
    "centred logs": _centred_logs,
    "centred, then scaled": lambda experiment, random: scanpy_steps.scaled(_centred_logs(experiment, random)),
    "zeros for missing": _zeros_for_missing,
    "one spoilt sample": _one_spoilt_sample,
    "empty droplets": _empty_droplets,
    "Ct values": _ct_values,
}
BULK_ONLY = {"Ct values"}


def forms_of(kind: Kind) -> list[str]:
    return [form for form in FORMS if kind == "bulk" or form not in BULK_ONLY]


def make(form: str, experiment: Experiment) -> pd.DataFrame:
    # A stream of its own, so that a form's draws repeat neither those of the counts nor another form's.
    return FORMS[form](experiment, np.random.default_rng([experiment.seed, zlib.crc32(form.encode())]))
