"""`drivers`: which regulators drive a contrast, and through which targets."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.analysis import replicates
from grnbridge.analysis.driver_table import Contrast, regulator_table
from grnbridge.analysis.findings import Drivers
from grnbridge.analysis.group_model import GroupModel, Members, known_group
from grnbridge.analysis.regulon_weights import LEARNED_HERE, Weights, learned_from, weights_of
from grnbridge.analysis.set_test import Regulons
from grnbridge.choices import REGULON_SIZE, Duplicates, Missing, Organism, Transform, Values
from grnbridge.core.dataset import Dataset
from grnbridge.core.experiment import Experiment
from grnbridge.core.names import GeneLookup, log
from grnbridge.errors import InputError
from grnbridge.genes.matching import GeneNames
from grnbridge.io.designs.design_columns import column_named
from grnbridge.io.expression.result_tables import is_result_table, result_table
from grnbridge.io.networks.regulons import regulons_from
from grnbridge.methods.groups import group_members
from grnbridge.preparation.prepare import as_experiment

OF_THESE_CELLS = "No replicate was named, so the p-values describe these cells only, not their donors or cultures."
_UNREPLICATED = "The groups have no replicates, so there are no p-values."
_NO_SAMPLES = "A result table does not show how the targets correlate; the p-values assume a correlation of 0.01."
# More samples than this in one experiment are cells, however many genes each detects.
_MOST_BULK_SAMPLES = 2000


def _found(
    contrasts: list[Contrast], weights: Weights, regulons: Regulons, names: GeneLookup, notes: list[str], **samples: Any
) -> Drivers:
    genes = contrasts[0].genes.index
    labels = names.symbols(genes), names.symbols(weights.regulators)
    table = pd.concat([regulator_table(each, weights, regulons, *labels) for each in contrasts], ignore_index=True)
    pairs = zip([*genes.tolist(), *weights.regulators], [*labels[0].tolist(), *labels[1]], strict=True)
    if symbols := {name: symbol for name, symbol in pairs if name != symbol}:
        table["symbol"] = [symbols.get(name, name) for name in table["regulator"]]
    by_gene = pd.concat([each.genes.rename_axis("gene").reset_index().assign(group=each.group) for each in contrasts])
    by_gene = by_gene[["group", "gene", *contrasts[0].genes]].reset_index(drop=True)
    for note in notes:
        log.info(note)
    samples = {"activities": None, "groups": None, "reference": None} | samples
    return Drivers(table, by_gene, weights.table(genes), notes=tuple(notes), symbols=symbols, **samples)


def _of_results(x: Any, listed: pd.DataFrame, min_size: int, organism: Organism | None) -> Drivers:
    table = result_table(x, pd.Index(listed["target"].unique()))
    names = GeneNames.of(table.index, organism)
    weights = weights_of(listed, names, table.index, min_size, pd.Index([]))
    genes = table.reindex(columns=["statistic", "change", "p_value"]).rename(columns={"change": "log2_fold_change"})
    has_levels = "level" in table and table["level"].notna().any()
    levels = table["level"].fillna(table["level"].min()).to_numpy() if has_levels else None
    contrast = Contrast("contrast", genes, np.full(len(weights.regulators), np.nan), None)
    return _found([contrast], weights, Regulons(weights.matrix, levels), names, [_NO_SAMPLES])


def _are_cells(data: Dataset) -> bool:
    probe = data.as_measured().probe()
    return data.n_samples > _MOST_BULK_SAMPLES or (
        (probe == probe.min(axis=1, keepdims=True)).mean() > 0.5 and data.n_samples > 40
    )


def _detected(data: Dataset, regulators: pd.Index, members: Members) -> dict[Any, np.ndarray]:
    """For each group, the share of its samples or cells in which each regulator is seen; 0 for one without values."""
    places, shares = data.genes.get_indexer(regulators), np.zeros((len(regulators), len(members)))
    stored = data.as_stored().with_genes(places[places >= 0])
    for genes in stored.blocks():
        rows = stored.block(genes)
        # Scaling moves the zeros, which then lie at the gene's minimum.
        seen = rows > np.minimum(rows.min(axis=1, keepdims=True), 0)
        shares[np.flatnonzero(places >= 0)[genes]] = np.column_stack(
            [seen[:, each].mean(axis=1) if len(each) else 0 * seen[:, 0] for each in members.values()]
        )
    return dict(zip(members, shares.T, strict=True))


def _of_samples(
    experiment: Experiment,
    members: Members,
    reference: object,
    replicate: str | None,
    listed: pd.DataFrame,
    min_size: int,
    learned: bool,
) -> Drivers:
    given, notes = experiment.data, [LEARNED_HERE] * learned
    members = {group: np.flatnonzero(np.isin(experiment.kept, rows)) for group, rows in members.items()}
    if replicate is not None:
        labels = column_named(experiment.design, replicate, "replicate (--replicate)")
        units = replicates.by_replicate(given.design, members, labels)
    elif _are_cells(given):
        units, notes = replicates.in_pools(given.design, members), [*notes, OF_THESE_CELLS]
    else:
        units = replicates.as_given(given.design, members)
    data, units = replicates.summed(given, units)
    model, rows = GroupModel(units.members, reference, units.design), data.as_measured().block(slice(None))
    weights = weights_of(listed, experiment.gene_names, data.genes, min_size, experiment.samples)
    levels = rows.mean(axis=1)
    regulons, of_genes = Regulons(weights.matrix, levels), model.differences(rows, levels)
    centred = rows - levels[:, None]

    def activities(spreads: np.ndarray) -> np.ndarray:
        """Their variance between replicates holds the correlation of the targets."""
        deviations = regulons.without_trend(centred / (spreads[:, None] + 1e-300))
        return weights.matrix @ deviations / np.maximum(regulons.lengths, 1e-300)[:, None]

    # Scaled by their spread within the groups, few replicates would seem too much alike.
    sample_p = [
        model.differences(activities(spreads), np.log(regulons.inflation())).p_values[k]
        for k, spreads in enumerate(model.null_spreads(rows, levels))
    ]
    detected, contrasts = _detected(given, weights.regulators, members), []
    for k, group in enumerate(model.groups):
        change = of_genes.effects[k] / (1 if data.log_factors is None else np.log(2))
        genes = pd.DataFrame(
            {"statistic": of_genes.t[k], "log2_fold_change": change, "p_value": of_genes.p_values[k]}, data.genes
        )
        contrasts.append(Contrast(group, genes, detected[group], sample_p[k] * (np.nan if learned else 1)))
    groups = pd.Series(None, units.design.names, object)
    for group, samples in units.members.items():
        groups.iloc[samples] = group
    return _found(
        contrasts,
        weights,
        regulons,
        experiment.gene_names,
        notes + [_UNREPLICATED] * (not model.freedom),
        activities=pd.DataFrame(activities(of_genes.spreads).T, units.design.names, weights.regulators),
        groups=groups,
        reference=known_group(members, reference),
    )


def drivers(
    x: Any,
    prior: Any,
    *,
    group_by: str | pd.Series | None = None,
    reference: object = None,
    replicate: str | None = None,
    design: pd.DataFrame | None = None,
    covariates: str | Iterable[str] | None = None,
    controls: str | Iterable[str] | None = None,
    size: int | None = REGULON_SIZE,
    fdr: float | None = None,
    min_size: int = 5,
    organism: Organism | None = None,
    values: Values | None = None,
    layer: str | None = None,
    transform: Transform = "auto",
    missing: Missing = "error",
    duplicates: Duplicates = "error",
) -> Drivers:
    """Find the regulators whose targets move in a contrast more than other genes do.

    Parameters
    ----------
    x : expression data or an Experiment, with `group_by`; or a result table
        A result table is one of DESeq2, limma, edgeR, Seurat or scanpy, as a DataFrame or a path; or a Series of
        statistics by gene.
    prior : Prior, Network, or DataFrame of source, target and weight
        The regulators' targets, as in `activity`.
    group_by : str or Series
        A column of the design, or each sample's label.
    reference : label, optional
        Compare each other group with this one, in place of the rest.
    replicate : str, optional
        The column that names each cell's donor or culture. Cells are summed by it within each group, and a replicate
        that is in several groups pairs them.
    design, covariates
        See `prepare`. For pairs of bulk samples, make the donor a covariate.
    size, fdr, min_size
        See `activity`.
    controls, organism, values, layer, transform, missing, duplicates
        See `prepare`.

    Returns
    -------
    Drivers
        With the table `regulators`, each one's `targets`, and figures.

    Examples
    --------
    >>> counts = pd.DataFrame(np.random.default_rng(0).poisson(100, (8, 200))).add_prefix("G")
    >>> counts.iloc[4:, :10] *= 2
    >>> prior = [(f"R{k // 10}", f"G{k}") for k in range(50)]
    >>> found = drivers(counts, prior, group_by=pd.Series(["rest"] * 4 + ["heat"] * 4), reference="rest")
    >>> found.regulators.query("q_value < 0.05")["regulator"].tolist()
    ['R0']
    """
    listed = regulons_from(prior, size, fdr)
    if group_by is None:
        if not (isinstance(x, str | PathLike) or is_result_table(x)):
            raise InputError("Name the groups with group_by (--group-by), or give a result table with a statistic.")
        if any(option is not None for option in (reference, replicate, design, covariates, values, layer)):
            raise InputError(
                "A result table is one contrast already; the options for samples need group_by (--group-by)."
            )
        return _of_results(x, listed, min_size, organism)
    reading = {"values": values, "layer": layer, "transform": transform, "missing": missing, "duplicates": duplicates}
    known = pd.concat([listed["source"], listed["target"]]).unique()
    experiment = as_experiment(
        x, known, design=design, covariates=covariates, controls=controls, organism=organism, **reading
    )
    members = group_members(x, experiment.samples, group_by, design)
    return _of_samples(experiment, members, reference, replicate, listed, min_size, learned_from(prior, experiment))
