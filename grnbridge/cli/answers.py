"""The commands that ask a network questions: where its regulators are active, and what differs from another."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import grnbridge as gb
from grnbridge import choices
from grnbridge.cli import file_options as per_file
from grnbridge.cli import options as shared
from grnbridge.cli.options import designing, tuning
from grnbridge.errors import InputError, some
from grnbridge.runtime.atomic import check_output, replacing

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("grnbridge")
Size = Annotated[int, tuning("How many of each regulator's best targets count.")]
_SEPARATORS = {".tsv": "\t", ".txt": "\t", ".csv": ","}


def _beside(output: Path, label: str) -> Path:
    return output.with_stem(f"{output.stem}_{label}")


def _check_outputs(tables: list[Path], others: list[Path | None], inputs: list[Path | None]) -> None:
    if wrong := [table for table in tables if table.suffix.lower() not in _SEPARATORS]:
        raise InputError(f"{wrong[0]}: this table can be written as {some(_SEPARATORS)}.")
    outputs = [check_output(path, inputs) for path in (*tables, *filter(None, others))]
    if len(set(outputs)) < len(outputs):
        raise InputError("Two outputs have the same name; give each its own.")


def _write_table(table: "pd.DataFrame", path: Path, what: str) -> None:
    from grnbridge.io.tables.writers import write_delimited

    with replacing(path) as draft:
        write_delimited(table, draft, _SEPARATORS[path.suffix.lower()])
    log.info(f"Wrote {what} to {path}")


def _labels(x: Any, by: str, design: "pd.DataFrame | None") -> "pd.Series":
    import pandas as pd

    from grnbridge.methods.groups import group_members

    samples = x.index if isinstance(x, pd.DataFrame) else x.obs_names
    labels = pd.Series(None, samples, object, by)
    for group, rows in group_members(x, samples, by, design).items():
        labels.iloc[rows] = str(group)
    return labels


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
    reference: Annotated[str | None, designing("The group to compare with; the rest by default.")] = None,
    covariates: Annotated[list[str] | None, designing("A column whose effect is removed.", "--covariate")] = None,
    size: Size = choices.REGULON_SIZE,
    fdr: Annotated[float | None, tuning("Use only edges with a q-value up to this.")] = None,
    min_size: Annotated[int, tuning("Leave out regulators with fewer targets.")] = 5,
    transform: Annotated[choices.Transform, tuning("auto recognises the values; none takes them as given.")] = "auto",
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

    if sum(path is not None for path in (network, prior, regulators)) > 1:
        raise InputError("Give one of a network file, --prior, and --regulators to infer a network with.")
    if reference is not None and group_by is None:
        raise InputError("--reference needs --group-by.")
    as_gmt = regulons is not None and regulons.suffix.lower() == ".gmt"
    tables = [output, *[_beside(output, "ranking")] * bool(group_by), *([regulons] if regulons and not as_gmt else [])]
    _check_outputs(tables, [report, regulons if as_gmt else None], [file, network, prior, regulators, design])
    known, table = per_file.load_known(given), gb.read_design(design) if design else None
    names = per_file.load_regulators(regulators, regulators_sheet, regulators_column)
    x = shared.load_expression(given, regulators=names if known is None else known.genes)
    groups = _labels(x, group_by, table) if group_by else None
    options = {name: given[name] for name in ("values", "organism", "covariates", "transform", "missing", "duplicates")}
    experiment = gb.prepare(x, design=table, regulators=names if known is None else known.genes, **options)
    if known is None:
        known = gb.infer(experiment, top=choices.COMMAND_TOP)
        known.details["read"] = x.attrs["read"]
    weights = regulons_from(known, size, fdr)
    activities = gb.activity(experiment, weights, min_size=min_size)
    ranking = None if groups is None else gb.rank_regulators(activities, groups, reference)
    by_regulator = activities.T.rename_axis("regulator").reset_index()
    _write_table(by_regulator, output, f"the activities of {len(by_regulator):,} regulators")
    if ranking is not None:
        symbols = experiment.gene_names.symbols(ranking["regulator"])
        if (symbols != ranking["regulator"]).any():
            ranking["symbol"] = symbols
        for group, leaders in ranking.groupby("group", sort=False)["symbol" if "symbol" in ranking else "regulator"]:
            log.info(f"Most raised in {group}: {', '.join(leaders.head(10))}")
        _write_table(ranking, _beside(output, "ranking"), "their ranking")
    if regulons and as_gmt:
        write_gmt(weights, regulons)
    elif regulons:
        _write_table(weights, regulons, "the regulons")
    if report:
        shown = known if isinstance(known, gb.Network) else weights
        gb.report(shown, report, activities=activities, groups=groups)
        log.info(f"Wrote {report}")


def compare(
    first: Annotated[Path, Argument(help="A network file.")],
    second: Annotated[Path, Argument(help="Another, of other samples.")],
    expression: Annotated[
        list[Path], Option(help="The table that infer --group-by had, or that of each network in turn; for resampling.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", help="The edges that differ; the regulators go to NAME_regulators.tsv.")
    ] = Path("comparison.tsv"),
    design: shared.Design = None,
    size: Size = choices.REGULON_SIZE,
    fdr: Annotated[float, tuning("List differences up to this false discovery rate.")] = 0.05,
    genes_in: shared.GenesIn = None,
    samples: shared.Samples = None,
    header: shared.Header = None,
    decimal: shared.Decimal = None,
    na_values: shared.NaValues = None,
    drop_columns: shared.DropColumns = None,
    sheet: shared.Sheet = None,
    gene_column: shared.GeneColumn = None,
    network_regulators_in: per_file.NetworkRegulatorsIn = None,
    network_column: per_file.NetworkColumn = None,
    network_sheet: per_file.NetworkSheet = None,
) -> None:
    """Find the edges and regulators that differ between two networks by more than resampling would change them."""
    given = dict(locals())
    if len(expression) > 2:
        raise InputError("Give --expression once, or once for each network.")
    _check_outputs([output, _beside(output, "regulators")], [], [first, second, design, *expression])
    reading = per_file.own_options("network", given)
    one, other = (per_file.load_network("network", path, decimal=decimal, **reading) for path in (first, second))
    values = tuple(
        shared.load_expression(
            given | {"file": file, "layer": network.options.get("layer") or "X"}, regulators=network.genes
        )
        for file, network in zip(expression, (one, other), strict=False)
    )
    x, table = values if len(values) == 2 else values[0], gb.read_design(design) if design else None
    found = gb.compare(one, other, x, design=table, size=size, fdr=fdr)
    _write_table(found.edges, output, f"the {len(found.edges):,} of {found.n_tested:,} edges that differ")
    _write_table(found.regulators, _beside(output, "regulators"), f"the {len(found.regulators):,} regulators that do")
