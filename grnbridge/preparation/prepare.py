"""The one step between the user's values and every method, sign, prior weight and plot."""

import warnings
from dataclasses import replace
from typing import Any, NamedTuple, get_args

import numpy as np

from grnbridge.choices import Transform
from grnbridge.core.dataset import MIN_SAMPLES, Dataset
from grnbridge.core.names import log
from grnbridge.errors import DataWarning, InputError, check_choice, some
from grnbridge.io.designs.design_columns import DesignOptions
from grnbridge.io.expression.objects import Labelled, check_expression, with_design
from grnbridge.preparation import covariates, genes, samples
from grnbridge.preparation.values import Kind, Survey, log_factors, recognise

_DONE = {"none": "taken as they are", "log": "put on a log scale", "depth": "freed of depth and put on a log scale"}


class Prepared(NamedTuple):
    data: Dataset
    details: dict[str, Any]
    """What was recognised, done and left out."""


def _usable_samples(data: Dataset, survey: Survey, kind: Kind) -> tuple[np.ndarray, dict[str, list[str]]]:
    spoilt = samples.spoilt(survey, kind)
    copies = samples.copies(survey) & ~spoilt & (data.design.time is None and data.design.perturbed is None)
    names = {"spoilt_samples": data.design.names[spoilt], "repeated_samples": data.design.names[copies]}
    kept = np.flatnonzero(~spoilt & ~copies)
    if len(kept) < MIN_SAMPLES or 3 * (spoilt & (survey.detected > np.median(survey.detected) / 2)).sum() > len(spoilt):
        raise InputError(
            f"Only {len(kept):,} of {data.n_samples:,} samples are distinct and on one scale; the others are "
            f"{some(data.design.names[spoilt | copies])}. Bring them to one scale, or set transform (--transform) to "
            '"none" to use them as they are.'
        )
    for left_out, cause in zip(names.values(), ("are empty or on another scale", "repeat others exactly"), strict=True):
        if len(left_out):
            warnings.warn(f"Left out samples that {cause}: {some(left_out)}.", DataWarning, 4)
    return kept, {key: list(map(str, left_out)) for key, left_out in names.items() if len(left_out)}


def _without_rare_genes(data: Dataset) -> tuple[Dataset, list[str]]:
    rare = genes.rare(data.as_measured())
    if data.design.perturbed is not None:
        rare &= ~data.genes.isin(data.design.perturbations().genes)
    if not rare.any():
        return data, []
    names = data.genes[rare]
    if (~rare).sum() < 2 or (rare[: data.n_regulators].all() and not data.stand_ins):
        raise InputError(
            f"Nearly every {'gene' if (~rare).sum() < 2 else 'regulator'} is detected too rarely to support an edge: "
            f'{some(names)}. Set transform (--transform) to "none" to use them anyway.'
        )
    warnings.warn(f"Left out genes that are detected too rarely to support an edge: {some(names)}.", DataWarning, 4)
    return data.with_genes(np.flatnonzero(~rare)), sorted(names)


def _transformed(data: Dataset, transform: Transform, known: Kind | None) -> Prepared:
    survey = Survey.of(data)
    kind = known or recognise(survey)
    kept, details = _usable_samples(data, survey, kind)
    if len(kept) < data.n_samples:
        data, survey = data.resampled(kept), survey.take(kept)
        kind = known or recognise(survey)
    if transform == "auto":
        transform = "depth" if kind.sized else "log" if kind.linear else "none"
    if kind.unit:
        data = replace(data, reads=np.ravel(data.values.sum(axis=1, dtype=float)) / kind.unit)
    data, rare = _without_rare_genes(data)
    if transform != "none":
        if not kind.linear and survey.probe.min() < 0:
            # A logarithm was asked for, of values that have none.
            data = replace(
                data, values=(values := data.as_measured().block(slice(None))) - values.min(axis=1, keepdims=True)
            )
            survey = Survey.of(data)
        data = replace(data, log_factors=log_factors(survey, kind, transform == "depth"))
    log.info(f"The values look like {kind.name}, and are {_DONE[transform]}")
    return Prepared(
        data, {"values": kind.name, "transform": transform, **details} | ({"rare_genes": rare} if rare else {})
    )


def prepare(data: Dataset, transform: Transform, known: Kind | None = None) -> Prepared:
    """`known` is the kind of the values, if it was recognised on more samples than these."""
    check_choice("transform", transform, get_args(Transform))
    covariates.check_freedom(data.design)
    data, details = (data, {"transform": transform}) if transform == "none" else _transformed(data, transform, known)
    # Spoilt samples may have gone.
    covariates.check_freedom(data.design)
    return Prepared(covariates.without_explained_genes(data), details)


def kind_of(given: Labelled, **checks: Any) -> Kind:
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        survey = Survey.of(check_expression(given, **checks)[0])
    return recognise(survey.take(np.flatnonzero(~samples.spoilt(survey, recognise(survey)))))


def prepared_genes(x: Any, names: list[str], transform: Transform = "auto", **checks: Any) -> np.ndarray:
    """A few genes' prepared values, one row each. What `infer` has warned of is not repeated."""
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        x = with_design(x, DesignOptions.taken_from(checks), checks.get("regulators"), checks.pop("layer", None))
        data, _ = check_expression(x, **dict[str, Any](missing="mean", duplicates="rename") | checks)
        data, _ = prepare(data, transform)
    if absent := [name for name in names if name not in data.genes]:
        causes = "constant, explained by the covariates, or detected too rarely (see transform)"
        raise InputError(f"{some(absent)}: not in the data, {causes}.")
    return data.block(data.genes.get_indexer(names))
