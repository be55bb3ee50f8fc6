"""The command `compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import grnbridge as gb
from grnbridge import choices
from grnbridge.cli import file_options as per_file
from grnbridge.cli import options as shared
from grnbridge.cli.options import tuning
from grnbridge.cli.tables import beside, check_outputs, write_table
from grnbridge.errors import InputError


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
    replicate: shared.Replicate = None,
    size: shared.Size = choices.REGULON_SIZE,
    fdr: Annotated[float, tuning("List differences up to this false discovery rate.")] = 0.05,
    layer: Annotated[str | None, shared.reading("The layer or assay to use, by default the network's own.")] = None,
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
    check_outputs([output, beside(output, "regulators")], [], [first, second, design, *expression])
    reading = per_file.own_options("network", given)
    one, other = (per_file.load_network("network", path, decimal=decimal, **reading) for path in (first, second))
    values = tuple(
        shared.load_expression(
            given | {"file": file, "layer": layer or network.options.get("layer") or "X"}, regulators=network.genes
        )
        for file, network in zip(expression, (one, other), strict=False)
    )
    x, table = values if len(values) == 2 else values[0], gb.read_design(design) if design else None
    found = gb.compare(one, other, x, design=table, replicate=replicate, size=size, fdr=fdr)
    write_table(found.edges, output, f"the {len(found.edges):,} of {found.n_tested:,} edges that differ")
    write_table(found.regulators, beside(output, "regulators"), f"the {len(found.regulators):,} regulators that do")
