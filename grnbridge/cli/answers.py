"""The commands that ask where regulators are active, and which drive a contrast."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import grnbridge as gb
from grnbridge import choices
from grnbridge.cli import file_options as per_file
from grnbridge.cli import options as shared
from grnbridge.cli.options import designing, tuning
from grnbridge.cli.tables import beside, check_outputs, write_table
from grnbridge.errors import InputError, some

if TYPE_CHECKING:
    pass

log = logging.getLogger("grnbridge")


Reference = Annotated[str | None, designing("The group to compare with; the rest by default.")]
Covariates = Annotated[list[str] | None, designing("A column such as the donor or batch; repeatable.", "--covariate")]
EdgeFdr = Annotated[float | None, tuning("Use only edges with a q-value up to this.")]
MinSize = Annotated[int, tuning("Leave out regulators with fewer targets.")]
Transform = Annotated[choices.Transform, tuning("auto recognises the values; none takes them as given.")]
_ROLES = ("time", "series", "perturbed", "controls", "covariates")
_PREPARING = (*_ROLES, "values", "organism", "transform", "missing", "duplicates")
_OF_CONTRAST = ("group_by", "reference", "replicate", "size", "fdr", "min_size")


def _inputs(given: dict[str, Any]) -> tuple[Any, Any]:
    """The experiment or the result table, and the regulators' targets, which are inferred if none are given."""
    from grnbridge.io.expression.result_tables import is_result_table, read_results

    if sum(given[name] is not None for name in ("network", "prior", "regulators")) > 1:
        raise InputError("Give one of a network file, --prior, and --regulators to infer a network with.")
    if given["group_by"] is None and (given["reference"] is not None or given["replicate"] is not None):
        raise InputError("--reference and --replicate need --group-by.")
    known = per_file.load_known(given)
    if given["group_by"] is None and is_result_table(given["file"], given["sheet"]):
        if known is None or any(given[name] for name in ("design", *_ROLES)):
            raise InputError("A result table is one contrast already. It needs --prior or a network, and no design.")
        return read_results(given["file"], given["sheet"]), known
    listed = per_file.load_regulators(given["regulators"], given["regulators_sheet"], given["regulators_column"])
    names, design = listed if known is None else known.genes, given["design"] and gb.read_design(given["design"])
    x = shared.load_expression(given, regulators=names)
    experiment = gb.prepare(x, design=design, regulators=names, **{name: given[name] for name in _PREPARING})
    if known is None:
        known = gb.infer(experiment, top=choices.COMMAND_TOP)
        known.details["read"] = x.attrs["read"]
    return experiment, known


def activity(
    file: Annotated[Path, Argument(help="The expression table.")],
    network: Annotated[Path | None, Argument(help="A network file. Without it or --prior, one is inferred.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="Regulators x samples.")] = Path("activity.tsv"),
    prior: Annotated[Path | None, Option(help="Known targets, in place of a network.")] = None,
    regulators: shared.Regulators = None,
    report: Annotated[Path | None, Option(help="Also write this HTML page.")] = None,
    regulons: Annotated[Path | None, Option(help="Also write the regulons, as a table or .gmt.")] = None,
    design: shared.Design = None,
    group_by: Annotated[str | None, designing("Rank the regulators between its groups, in NAME_ranking.tsv.")] = None,
    reference: Reference = None,
    replicate: shared.Replicate = None,
    covariates: Covariates = None,
    time: shared.Time = None,
    series: shared.Series = None,
    perturbed: shared.Perturbed = None,
    controls: shared.Controls = None,
    method: Annotated[choices.ActivityMethod, tuning("ulm gives decoupler's numbers.")] = "specific",
    size: shared.Size = choices.REGULON_SIZE,
    fdr: EdgeFdr = None,
    min_size: MinSize = 5,
    transform: Transform = "auto",
    genes_in: shared.GenesIn = None,
    samples: shared.Samples = None,
    header: shared.Header = None,
    decimal: shared.Decimal = None,
    na_values: shared.NaValues = None,
    drop_columns: shared.DropColumns = None,
    sheet: shared.Sheet = None,
    layer: shared.Layer = None,
    values: shared.Values = None,
    organism: shared.Organism = None,
    gene_column: shared.GeneColumn = None,
    missing: shared.Missing = "error",
    duplicates: shared.Duplicates = "error",
    network_regulators_in: per_file.NetworkRegulatorsIn = None,
    network_column: per_file.NetworkColumn = None,
    network_sheet: per_file.NetworkSheet = None,
    prior_kind: per_file.PriorKind = None,
    prior_regulators_in: per_file.PriorRegulatorsIn = None,
    prior_column: per_file.OnePriorColumn = None,
    prior_sheet: per_file.PriorSheet = None,
    regulators_column: per_file.RegulatorsColumn = None,
    regulators_sheet: per_file.RegulatorsSheet = None,
) -> None:
    """Estimate each regulator's activity in each sample or cell, and rank the regulators between groups."""
    given = dict(locals())
    from grnbridge.io.networks.gmt import write_gmt
    from grnbridge.io.networks.regulons import regulons_from

    as_gmt = regulons is not None and regulons.suffix.lower() == ".gmt"
    tables = [output, *[beside(output, "ranking")] * bool(group_by), *([regulons] if regulons and not as_gmt else [])]
    check_outputs(tables, [report, regulons if as_gmt else None], [file, network, prior, regulators, design])
    x, known = _inputs(given)
    found = gb.drivers(x, known, **{name: given[name] for name in _OF_CONTRAST}) if group_by else None
    weights, own = regulons_from(known, size, fdr), None if isinstance(x, gb.Experiment) else organism
    activities = gb.activity(x, weights, method=method, min_size=min_size, organism=own)
    by_regulator = activities.T.rename_axis("regulator").reset_index()
    write_table(by_regulator, output, f"the activities of {len(by_regulator):,} regulators")
    if found is not None:
        log.info(found.summary())
        write_table(found.regulators, beside(output, "ranking"), "their ranking")
    if regulons and as_gmt:
        write_gmt(weights, regulons)
    elif regulons:
        write_table(weights, regulons, "the regulons")
    if report:
        shown = known if isinstance(known, gb.Network) else weights
        # The drivers have the data's names, which a network of another organism lacks.
        if found is not None and not found.regulators["regulator"].isin(weights["source"]).all():
            shown = found.regulons
        gb.report(shown, report, activities=activities, drivers=found)
        log.info(f"Wrote {report}")


def drivers(
    file: Annotated[Path, Argument(help="The expression table, or a result table of DESeq2, limma or edgeR.")],
    network: Annotated[Path | None, Argument(help="A network file. Without it or --prior, one is inferred.")] = None,
    output: Annotated[
        Path, Option("--output", "-o", help="The regulators; their targets go to NAME_targets.tsv.")
    ] = Path("drivers.tsv"),
    prior: Annotated[Path | None, Option(help="Known targets, such as CollecTRI.")] = None,
    regulators: shared.Regulators = None,
    report: Annotated[Path | None, Option(help="Also write this HTML page.")] = None,
    figures: Annotated[
        Path | None, Option(help="Also draw figures, in files named after this one: .svg, .pdf or .png.")
    ] = None,
    design: shared.Design = None,
    group_by: Annotated[str | None, designing("The column of groups. A result table needs none.")] = None,
    reference: Reference = None,
    replicate: shared.Replicate = None,
    covariates: Covariates = None,
    time: shared.Time = None,
    series: shared.Series = None,
    perturbed: shared.Perturbed = None,
    controls: shared.Controls = None,
    size: shared.Size = choices.REGULON_SIZE,
    fdr: EdgeFdr = None,
    min_size: MinSize = 5,
    transform: Transform = "auto",
    genes_in: shared.GenesIn = None,
    samples: shared.Samples = None,
    header: shared.Header = None,
    decimal: shared.Decimal = None,
    na_values: shared.NaValues = None,
    drop_columns: shared.DropColumns = None,
    sheet: shared.Sheet = None,
    layer: shared.Layer = None,
    values: shared.Values = None,
    organism: shared.Organism = None,
    gene_column: shared.GeneColumn = None,
    missing: shared.Missing = "error",
    duplicates: shared.Duplicates = "error",
    network_regulators_in: per_file.NetworkRegulatorsIn = None,
    network_column: per_file.NetworkColumn = None,
    network_sheet: per_file.NetworkSheet = None,
    prior_kind: per_file.PriorKind = None,
    prior_regulators_in: per_file.PriorRegulatorsIn = None,
    prior_column: per_file.OnePriorColumn = None,
    prior_sheet: per_file.PriorSheet = None,
    regulators_column: per_file.RegulatorsColumn = None,
    regulators_sheet: per_file.RegulatorsSheet = None,
) -> None:
    """Find the regulators that drive a contrast, and the targets through which they do."""
    given = dict(locals())
    if figures and figures.suffix.lower() not in (".svg", ".pdf", ".png"):
        raise InputError(f"{figures}: figures can be written as .svg, .pdf or .png.")
    inputs = [file, network, prior, regulators, design]
    check_outputs([output, beside(output, "targets")], [report, figures], inputs)
    x, known = _inputs(given)
    own = None if isinstance(x, gb.Experiment) else organism
    found = gb.drivers(x, known, organism=own, **{name: given[name] for name in _OF_CONTRAST})
    log.info(found.summary())
    write_table(found.regulators, output, f"{found.regulators['regulator'].nunique():,} regulators")
    write_table(found.leading_targets(), beside(output, "targets"), "the targets of the leading ones")
    if figures:
        from grnbridge.plots.driver_figures import write_figures

        log.info(f"Wrote {some(write_figures(found, figures, inputs))}")
    if report:
        gb.report(found.regulons, report, drivers=found)
        log.info(f"Wrote {report}")
