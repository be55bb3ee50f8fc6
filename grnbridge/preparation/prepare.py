"""The one step between the user's values and every method, sign, prior weight and plot."""

import inspect
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from grnbridge.choices import Duplicates, Missing, Organism, Transform, Values
from grnbridge.core.dataset import Dataset
from grnbridge.core.experiment import TRANSFORMS, Experiment, ReadOnly
from grnbridge.core.names import as_names, log
from grnbridge.errors import InputError, check_choice, some
from grnbridge.genes.matching import GeneNames
from grnbridge.io.designs.design_columns import DesignOptions, design_of, sample_table
from grnbridge.io.expression.gene_annotation import names_and_symbols
from grnbridge.io.expression.objects import check_expression, unpack
from grnbridge.io.expression.stored_counts import wants_counts
from grnbridge.preparation import genes, samples
from grnbridge.preparation.covariates import check_freedom
from grnbridge.preparation.survey import Sums, Survey
from grnbridge.preparation.transforms import check_doubt, dense, transformed, with_zeros_filled, with_zeros_restored
from grnbridge.preparation.values import Kind, recognise, stated

_AS_GIVEN = Kind("as given", 'transform is "none"')


def _on_a_log_scale(
    data: Dataset, survey: Survey, kind: Kind, transform: Transform, is_ct: bool
) -> tuple[Dataset, Kind, str]:
    if transform != "auto" and not kind.linear:
        kind = kind._replace(linear=True, sized=True, doubtful=False, centred=False)
        if survey.probe.min() < 0:
            # A logarithm was asked for, of values that have none.
            data = replace(data, values=(values := dense(data)) - values.min(axis=1, keepdims=True))
            survey = Survey.of(data, Sums.of(data))
    if kind.doubtful and transform == "auto":
        check_doubt(survey)
    if (filled := with_zeros_filled(data, survey, kind)) is not data:
        data, survey = filled, Survey.of(filled, Sums.of(filled))
    data, done = transformed(data, survey, kind, transform != "log")
    # Each further cycle means half as much.
    return (replace(data, values=(cycles := dense(data)).max() - cycles) if is_ct else data), kind, done


def _frozen(data: Dataset) -> Dataset:
    (data.values if isinstance(data.values, np.ndarray) else data.values.data).flags.writeable = False
    return data


def prepare(
    x: Any,
    *,
    values: Values | None = None,
    layer: str | None = None,
    design: pd.DataFrame | None = None,
    time: str | None = None,
    series: str | None = None,
    perturbed: str | None = None,
    controls: str | Iterable[str] | None = None,
    covariates: str | Iterable[str] | None = None,
    regulators: Iterable[object] | None = None,
    organism: Organism | None = None,
    transform: Transform = "auto",
    missing: Missing = "error",
    duplicates: Duplicates = "error",
) -> Experiment:
    """Decide once what the values are, and which samples and genes can be used.

    The result goes wherever `x` does, and printing it says what was decided, and why. `infer`, `activity` and the
    others call this themselves if they are given raw data.

    Parameters
    ----------
    x : DataFrame, array, sparse matrix or AnnData, samples x genes
    values : {"counts", "tpm", "intensities", "logs", "scaled", "ct"}, optional
        What the values are, in place of what is recognised. Ct values are never recognised: without this they are
        taken for logs, which gives the same correlations, but turns activities and fold changes round.
    layer : str, optional
        The layer of an AnnData. By default its counts if `X` is processed, and else `X`; "X" and "raw" name those.
    design : DataFrame, optional
        What is known about the samples, indexed by sample name; see `read_design`. Without it, an AnnData's `obs`
        serves, or what `read_expression` found in the file.
    time, series, perturbed : str, optional
        The design's columns for each sample's time, its time series and its perturbed gene, if they are not called
        so. A control's gene is empty or a word such as "control". The default method draws evidence from them,
        and "ges" from the perturbed genes.
    controls : list of str, optional
        Further labels in the column of perturbed genes that are no perturbation, such as "AAVS1".
    covariates : list of str, optional
        Columns of the design whose effects are removed from every gene. Text, categories, truth values and whole
        numbers that repeat by design name batches; other numbers are measurements.
    regulators : list of gene names, optional
        For `infer`, unless it is given others.
    organism : {"human", "mouse", "none"}, optional
        In place of what is recognised from the genes' names. Other lists of genes are matched to them across ids,
        former symbols and species; with "none", only equal names match.
    transform : {"auto", "none", "log", "depth"}
        "auto" goes by the kind of values, and "none" skips every step. "log" takes a logarithm whatever they are, and
        "depth" corrects for depth as well.
    missing : {"error", "drop_genes", "drop_samples", "mean"}
    duplicates : {"error", "mean", "sum", "first", "rename"}
        What to do about missing or infinite values, and about repeated gene names.

    Returns
    -------
    Experiment

    Examples
    --------
    >>> counts = np.random.default_rng(0).poisson(50, (20, 8))
    >>> prepare(counts)
    Experiment: 20 samples x 8 genes
      Values: counts, since they are whole numbers; corrected for depth and put on a log scale
    """
    values = values.lower() if isinstance(values, str) else values  # type: ignore[assignment]
    check_choice("values", values, (None, *get_args(Values)))
    check_choice("transform", transform, get_args(Transform))
    if values is not None and transform == "none":
        raise InputError('values has no use with transform "none", which takes them as given; leave one out.')
    listed = None if regulators is None else tuple(as_names(regulators, "regulators").tolist())
    controls = (
        controls
        if controls is None
        else tuple(as_names([controls] if isinstance(controls, str) else controls, "controls"))
    )
    given = unpack(x, layer, wants_counts({"transform": transform, "values": values}))
    own_names, symbols = names_and_symbols(x, given.genes, listed or ())
    given, gene_names = given._replace(genes=own_names), GeneNames.of(own_names, organism, symbols)
    names, asked = given.design.names, DesignOptions(design, time, series, perturbed, covariates, controls)
    table = sample_table(x, names, design, any(option is not None for option in asked)).copy()
    options: dict[str, Any] = {"transform": transform, "missing": missing, "duplicates": duplicates}
    options |= {
        name: value for name, value in (("layer", given.layer), ("values", values), ("controls", controls)) if value
    }
    options |= {"organism": organism} if organism else {}
    sources = gene_names.find(listed or ())
    given = given._replace(design=design_of(table, names, given.genes, sources, asked, names=gene_names))
    data, all_genes = check_expression(given, missing=missing, duplicates=duplicates)
    del given
    if not all_genes.equals(gene_names.genes):
        kept_symbols = None if symbols is None else gene_names.symbols(all_genes)
        gene_names = GeneNames.of(all_genes, organism, kept_symbols)
    if gene_names.organism:
        log.info(f"The genes are {gene_names.organism}, and named by {gene_names.kind}")
    check_freedom(data.design)
    kind, done, left_out = _AS_GIVEN, "none", dict[str, tuple[str, ...]]()
    if transform != "none":
        data, survey, kind, left_out = samples.usable(
            data if values == "ct" else with_zeros_restored(data),
            lambda survey: stated(values, survey) if values else recognise(survey),
        )
        check_freedom(data.design)
        stored = data
        data, kind, done = _on_a_log_scale(data, survey, kind, transform, values == "ct")
        usable, left_out["rare_genes"] = genes.without_rare(stored, kind.unit)
        data = replace(data.with_genes(usable.stored_rows(slice(None))), is_prepared=True)
        log.info(f"The values look like {kind.name}, and are {TRANSFORMS[done]}")
    data, explained = genes.without_flat(data) if data.design.spent else (data, ())
    left_out = {"rare_genes": (), **left_out, "constant_genes": (*data.constant, *explained)}
    for role, facts in data.design.summary().items():
        log.info(f"Design, {role}: {', '.join(f'{name} {value}' for name, value in facts.items())}")
        options[role] = tuple(facts) if role == "covariates" else facts["column"]
    files = tuple(filter(None, (getattr(each, "attrs", {}).get("file") for each in (x, design))))
    frozen = ReadOnly(left_out), ReadOnly(options)
    return Experiment(
        kind.name, kind.reason, done, all_genes, names, *frozen, listed, _frozen(data), table, files, gene_names
    )


_DEFAULTS = {name: each.default for name, each in inspect.signature(prepare).parameters.items() if name != "x"}


def preparation_options(options: dict[str, Any]) -> dict[str, Any]:
    """Take those of `prepare` out of a function's options."""
    return {name: options.pop(name) for name in _DEFAULTS if name in options}


def as_experiment(x: Any, regulators: Iterable[object] | None = None, **options: Any) -> Experiment:
    if not isinstance(x, Experiment):
        return prepare(x, regulators=regulators, **options)
    if late := [
        name
        for name, value in options.items()
        if value is not None and (not isinstance(value, str) or value != _DEFAULTS[name])
    ]:
        raise InputError(f"This experiment is prepared already; give {some(late)} to prepare.")
    return x


def part_of(experiment: Experiment, chosen: np.ndarray) -> Experiment:
    """The usable samples among these positions, on the scale of the whole, and the genes that vary in them."""
    data = experiment.data.resampled(np.flatnonzero(np.isin(experiment.kept, chosen)))
    samples.check_enough(data.n_samples)
    check_freedom(data.design)
    left_out = dict(experiment.left_out)
    if experiment.options["transform"] != "none":
        data, rare = genes.without_rare(data, 0)
        left_out["rare_genes"] += rare
    data, flat = genes.without_flat(data)
    left_out["constant_genes"] += flat
    return replace(experiment, data=_frozen(data), left_out=ReadOnly(left_out))
