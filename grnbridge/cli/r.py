"""The commands that involve R."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import grnbridge as gb
from grnbridge.cli import options as shared
from grnbridge.runtime.atomic import check_output

JsonOutput = Annotated[Path | None, Option("--json", help="Also write the report as JSON.")]


def validate(
    file: Annotated[Path | None, Argument(help="Your expression table; without it, the built-in grid.")] = None,
    json: JsonOutput = None,
    html: Annotated[Path | None, Option(help="Also write the report as a page.")] = None,
    only: Annotated[list[str] | None, Option(help="Only checks whose name or R function has this; repeatable.")] = None,
    seed: shared.Seed = 0,
    genes_in: shared.GenesIn = None,
    samples: shared.Samples = None,
    header: shared.Header = None,
    decimal: shared.Decimal = None,
    na_values: shared.NaValues = None,
    drop_columns: shared.DropColumns = None,
    sheet: shared.Sheet = None,
    layer: shared.Layer = None,
    gene_column: shared.GeneColumn = None,
    missing: shared.Missing = "error",
    duplicates: shared.Duplicates = "error",
) -> None:
    """Check that grnbridge gives R's numbers. Exits with 1 on a failure, or if nothing could be checked."""
    given = dict(locals())
    for output in filter(None, (json, html)):
        check_output(output, [file])
    x = shared.load_expression(given, as_frame=True) if file else None
    report = gb.validate(x, only=only or (), seed=seed, missing=missing, duplicates=duplicates)
    table = report.readable()
    print(table.drop(columns=["note", "known_difference"]).to_string(index=False))
    for column, title in (
        ("note", "Notes"),
        ("known_difference", "Known differences, checked against the right value"),
    ):
        if len(noted := table[table[column] != ""]):
            print(f"\n{title}")
            for text, rows in noted.groupby(column, sort=False):
                print(f"  {text}\n    in: {'; '.join(rows['check'].unique())}")
    print(f"\n{report.summary()}")
    if json:
        report.write_json(json)
    if html:
        report.write_html(html)
    raise Exit(0 if report.passed else 1)


def migrate(
    script: Annotated[Path, Argument(help="The R script, which is run.")],
    arguments: Annotated[list[str] | None, Argument(help="The script's own arguments; put -- before them.")] = None,
    json: JsonOutput = None,
    max_replays: Annotated[int, Option(help="How many calls to replay at each call site.")] = 1000,
) -> None:
    """RUN an R script, then replay its calls to pcalg, corpcor, energy and the other packages of compat natively.

    The script is executed unchanged with Rscript, and does whatever it normally does, such as writing files.
    Use this only on a script that you would run yourself. Exits with 1 unless every replayed call agrees.
    """
    from grnbridge.r.migration.replay import shadow_run

    if json:
        check_output(json, [script])
    report = shadow_run(script, arguments or (), max_replays)
    print(report)
    if json:
        report.write_json(json)
    raise Exit(0 if report.agrees else 1)


def doctor() -> None:
    """Report on R, rpy2, BLAS and the reference packages, with the command that mends each problem."""
    from grnbridge.r.diagnosis import diagnose

    findings = list(diagnose())
    for finding in findings:
        print(f"{finding.item:<12} {finding.state}" + (f"\n{'':<12} fix: {finding.fix}" if finding.fix else ""))
    raise Exit(int(any(finding.fix and not finding.optional for finding in findings)))
