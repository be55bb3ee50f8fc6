"""The commands that make and score networks."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import grnbridge as gb
from grnbridge import choices
from grnbridge.cli import file_options as per_file
from grnbridge.cli import options as shared
from grnbridge.cli.options import designing, parsed, running, tuning
from grnbridge.errors import InputError, some
from grnbridge.runtime.atomic import check_output

log = logging.getLogger("grnbridge")
_PASSED_ON = (
    "method",
    "values",
    "organism",
    "transform",
    "bootstraps",
    "subsample",
    "seed",
    "missing",
    "duplicates",
    "device",
)
_COLUMNS = ("time", "series", "perturbed", "controls", "covariates")


def _write(network: "gb.Network", output: Path, format: choices.FileFormat | None) -> None:
    network.write(output, format)
    shown = {
        name: network.details[name] for name in ("transform", "shrinkage", "prior_weight") if name in network.details
    }
    estimates = "".join(
        f", {name} {value if isinstance(value, str) else round(value, 3)}" for name, value in shown.items()
    )
    log.info(f"Wrote {len(network):,} edges to {output} ({network.method}{estimates})")
    if (passing := network.details.get("n_significant")) == 0:
        log.warning("No edge passes a 5% false discovery rate: the data show no more than noise would.")
    elif passing:
        log.info(f"{passing:,} edges pass a 5% false discovery rate, for chance links but not indirect ones.")


def infer(
    file: Annotated[Path, Argument(help="The expression table.")],
    output: Annotated[Path, Option("--output", "-o", help="The network file; its suffix sets the format.")] = Path(
        "network.tsv"
    ),
    method: Annotated[str | None, Option(help="The network method.", show_default=False)] = None,
    regulators: shared.Regulators = None,
    prior: Annotated[
        list[Path] | None, Option(help="Prior knowledge, as an edge list or a matrix; repeatable.")
    ] = None,
    top: Annotated[
        str | None, Option(metavar="N|all", help=f"Keep this many edges; the best {choices.COMMAND_TOP:,} by default.")
    ] = None,
    seed: shared.Seed = 0,
    format: Annotated[choices.FileFormat | None, Option(help="In place of the suffix.")] = None,
    report: Annotated[Path | None, Option(help="Also write this HTML page about the network.")] = None,
    design: shared.Design = None,
    time: shared.Time = None,
    series: shared.Series = None,
    perturbed: shared.Perturbed = None,
    controls: shared.Controls = None,
    covariates: Annotated[
        list[str] | None, designing("A column, such as the batch, whose effect is removed; repeatable.", "--covariate")
    ] = None,
    group_by: Annotated[
        str | None, designing("One network for each value of this column, in files such as network_VALUE.tsv.")
    ] = None,
    transform: Annotated[
        choices.Transform, tuning("auto (the default) recognises the values; none takes them as given.")
    ] = "auto",
    reliability: Annotated[list[float] | None, tuning("From 0 to 1, one for each --prior in turn.")] = None,
    bootstraps: Annotated[int | None, tuning("Pool this many resampled runs; 0 is one pass.")] = None,
    subsample: Annotated[float | None, tuning("Resample this share without replacement.")] = None,
    option: Annotated[
        list[str] | None, tuning("An option of the method as NAME=VALUE, such as a list; repeatable.")
    ] = None,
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
    prior_kind: per_file.PriorKind = None,
    prior_regulators_in: per_file.PriorRegulatorsIn = None,
    prior_column: per_file.PriorColumn = None,
    prior_sheet: per_file.PriorSheet = None,
    regulators_column: per_file.RegulatorsColumn = None,
    regulators_sheet: per_file.RegulatorsSheet = None,
    threads: Annotated[int | None, running("All cores by default.")] = None,
    scheduler: Annotated[str | None, running("The address of a Dask scheduler.")] = None,
    checkpoint: Annotated[Path | None, running("A folder for finished work, to resume from.")] = None,
    device: Annotated[str, running("cpu (the default), or cuda for a GPU.")] = "cpu",
    progress: Annotated[bool, running("Show progress bars.")] = True,
    **declared: str | bool | None,
) -> None:
    """Infer a ranked network from an expression table."""
    given = dict(locals())
    from grnbridge.cli import limits
    from grnbridge.cli.groups import group_files
    from grnbridge.io.expression.reading import is_h5ad
    from grnbridge.io.networks.network_files import RECORD_BESIDE, choose_format, record_file
    from grnbridge.methods.groups import group_members

    file_format = choose_format(output, format)
    inputs = [file, regulators, design, *(prior or ())]
    if check_output(output, inputs) == (report and check_output(report, inputs)):
        raise InputError("The network and the report need different files.")
    if file_format in RECORD_BESIDE:
        check_output(record_file(output), inputs)
    chosen = {name: given[name] for name in (*_PASSED_ON, *_COLUMNS) if given[name] is not None}
    chosen |= {name: parsed(str(text)) for name, text in declared.items() if text is not None}
    if top is not None:
        chosen["top"] = limits.edge_limit(top)
    chosen |= shared.named_values(option)
    if taken := {"x", "regulators", "prior", "design"}.intersection(chosen):
        raise InputError(f"--option cannot set {some(sorted(taken))}; those come from files.")
    if "layer" in chosen:
        raise InputError("--option cannot set layer; use --layer.")
    names = per_file.load_regulators(regulators, regulators_sheet, regulators_column)
    table = gb.read_design(design) if design else None
    if prior or reliability:
        priors = per_file.load_priors(prior or [], decimal, names, **per_file.own_options("prior", given))
        chosen["prior"] = gb.combine_priors(priors, reliability) if len(priors) > 1 or reliability else priors[0]
    x = shared.load_expression(given | chosen, regulators=names, prior=chosen.get("prior"))
    limits.check_fits(file_format, x.var_names if is_h5ad(file) else x.columns, names, chosen)
    # A .gmt file has only each regulator's best targets, which the cut could take from it.
    if by_default := "top" not in chosen and file_format != "gmt":
        chosen["top"] = limits.top_before_cut(chosen)
    with gb.execution(threads, progress and log.isEnabledFor(logging.INFO), scheduler, checkpoint):
        if group_by is None:
            networks = {output: gb.infer(x, regulators=names, design=table, **chosen)}
            pages = {output: report} if report else {}
        else:
            sample_names = x.obs_names if is_h5ad(file) else x.index
            groups = group_members(x, sample_names, group_by, table)
            paths = group_files(output, groups, inputs)
            pages = (
                {paths[group]: page for group, page in group_files(report, groups, inputs).items()} if report else {}
            )
            by_group = gb.infer_groups(x, group_by, regulators=names, design=table, **chosen)
            networks = {paths[group]: network for group, network in by_group.items()}
        for path, network in networks.items():
            network.details["read"] = x.attrs["read"]
            if by_default:
                limits.cut(network)
            _write(network, path, format)
            if path in pages:
                gb.report(network, pages[path])
                log.info(f"Wrote {pages[path]}")


def evaluate(
    network: Annotated[Path, Argument(help="The ranked network.")],
    gold: Annotated[Path, Argument(help="The gold standard, as an edge list or a matrix.")],
    regulators: shared.Regulators = None,
    undirected: shared.Undirected = False,
    top: Annotated[int | None, Option(help="Use only the best edges.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    network_regulators_in: per_file.NetworkRegulatorsIn = None,
    network_column: per_file.NetworkColumn = None,
    network_sheet: per_file.NetworkSheet = None,
    gold_regulators_in: per_file.GoldRegulatorsIn = None,
    gold_column: per_file.GoldColumn = None,
    gold_sheet: per_file.GoldSheet = None,
    regulators_column: per_file.RegulatorsColumn = None,
    regulators_sheet: per_file.RegulatorsSheet = None,
    decimal: shared.Decimal = None,
    organism: shared.Organism = None,
) -> None:
    """Score a network against a gold standard."""
    given = dict(locals())
    names = per_file.load_regulators(regulators, regulators_sheet, regulators_column)
    predicted, truth = (
        per_file.load_network(role, given[role], decimal=decimal, regulators=names, **per_file.own_options(role, given))
        for role in ("network", "gold")
    )
    scores = gb.evaluate(predicted, truth, directed=not undirected, regulators=names, top=top, organism=organism)
    print(json.dumps(scores.to_dict()) if as_json else scores)


def report(
    network: Annotated[Path, Argument(help="A network file.")],
    output: Annotated[Path, Option("--output", "-o", help="The page to write.")] = Path("report.html"),
    gold: Annotated[Path | None, Option(help="A gold standard, for scores and curves.")] = None,
    regulators: shared.Regulators = None,
    undirected: shared.Undirected = False,
    rows: Annotated[int, Option(help="How many edges the searchable table holds.")] = 20_000,
    network_regulators_in: per_file.NetworkRegulatorsIn = None,
    network_column: per_file.NetworkColumn = None,
    network_sheet: per_file.NetworkSheet = None,
    gold_regulators_in: per_file.GoldRegulatorsIn = None,
    gold_column: per_file.GoldColumn = None,
    gold_sheet: per_file.GoldSheet = None,
    regulators_column: per_file.RegulatorsColumn = None,
    regulators_sheet: per_file.RegulatorsSheet = None,
    decimal: shared.Decimal = None,
) -> None:
    """Write one offline HTML page about a network."""
    given = dict(locals())
    check_output(output, [network, gold, regulators])
    names = per_file.load_regulators(regulators, regulators_sheet, regulators_column)
    shown, truth = (
        given[role]
        and per_file.load_network(
            role, given[role], decimal=decimal, regulators=names, **per_file.own_options(role, given)
        )
        for role in ("network", "gold")
    )
    gb.report(shown, output, gold=truth, directed=not undirected, regulators=names, rows=rows)
    log.info(f"Wrote {output}")
