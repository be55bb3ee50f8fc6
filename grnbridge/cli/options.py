"""Options that several commands share."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from grnbridge import choices
from grnbridge.errors import InputError


def reading(help: str, *names: str) -> Any:
    return Option(*names, help=help, rich_help_panel="Reading", show_default=False)


def tuning(help: str, *names: str) -> Any:
    return Option(*names, help=help, rich_help_panel="Method", show_default=False)


def designing(help: str, *names: str) -> Any:
    return Option(*names, help=help, rich_help_panel="Design", show_default=False)


def running(help: str, *names: str) -> Any:
    return Option(*names, help=help, rich_help_panel="Running", show_default=False)


Regulators = Annotated[Path | None, Option(help="A file of regulator names.", show_default=False)]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Size = Annotated[int, tuning("How many of each regulator's best targets count.")]
Time = Annotated[str | None, designing("The column of times, if it is not called time.")]
Series = Annotated[str | None, designing("The column that names each time series, if not series.")]
Perturbed = Annotated[str | None, designing("The column of perturbed genes, if not perturbed.")]
Controls = Annotated[
    list[str] | None,
    designing("A label among the perturbed genes that is a control; repeatable.", "--control", "--controls"),
]
Replicate = Annotated[str | None, designing("The column that names each cell's donor or culture.")]
GenesIn = Annotated[choices.Axis | None, reading("Needed when the file does not show it.")]
GeneColumn = Annotated[str | None, reading("The column that names the genes, if there are several.")]
Samples = Annotated[str | None, reading("all (even if names repeat), or how many leading samples to keep.")]
Header = Annotated[bool | None, reading("Whether a first row of numbers holds names.", "--header/--no-header")]
Decimal = Annotated[choices.DecimalMark | None, reading("The decimal mark, where it is ambiguous.")]
NaValues = Annotated[list[str] | None, reading("Text that means a missing value; repeatable.", "--na-value")]
DropColumns = Annotated[list[str] | None, reading("A column to leave out; repeatable.", "--drop-column")]
Sheet = Annotated[str | None, reading("The worksheet, if there are several.")]
Layer = Annotated[
    str | None, reading("The layer or assay to use, by default the counts; X for the main matrix, or raw.")
]
Missing = Annotated[choices.Missing, reading("What to do about missing values; error by default.")]
Duplicates = Annotated[choices.Duplicates, reading("What to do about repeated gene names; error by default.")]
Values = Annotated[choices.Values | None, reading("What the values are, in place of what is recognised.")]
Organism = Annotated[
    choices.Organism | None, reading("In place of what is recognised; with none, only equal gene names match.")
]
Design = Annotated[Path | None, designing("A table with a row for each sample; an .h5ad file has its own.")]
Undirected = Annotated[bool, Option("--undirected/--directed", help="Score unordered pairs.")]


def parsed(text: str | None) -> Any:
    """A number, list or truth value if the text spells one; else the text."""
    with suppress(ValueError, TypeError):
        return json.loads({"True": "true", "False": "false", "None": "null", "none": "null"}.get(text, text))  # type: ignore[arg-type]
    with suppress(ValueError, TypeError):
        return float(text)  # type: ignore[arg-type]
    return text


def named_values(assignments: list[str] | None) -> dict[str, Any]:
    values = {}
    for assignment in assignments or ():
        name, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--option takes NAME=VALUE; got {assignment!r}.")
        values[name.replace("-", "_")] = parsed(text)
    return values


def load_expression(given: dict[str, Any], as_frame: bool = False, **evidence: Any) -> Any:
    """Read the expression file of a command that has the reading options."""
    from grnbridge.io.expression.reading import is_h5ad, known_names, read_annotated, read_expression
    from grnbridge.io.expression.stored_counts import MAIN, wants_counts

    layer = given["layer"] or (None if wants_counts(given) else MAIN)
    if is_h5ad(given["file"]) and not as_frame:
        choices = given["genes_in"], parsed(given["samples"]), layer, given["gene_column"]
        return read_annotated(given["file"], *choices, known_names(**evidence))
    return read_expression(
        given["file"],
        given["genes_in"],
        gene_column=given["gene_column"],
        samples=parsed(given["samples"]),
        header=given["header"],
        decimal=given["decimal"],
        na_values=given["na_values"] or (),
        drop_columns=given["drop_columns"] or (),
        sheet=given["sheet"],
        layer=layer,
        **evidence,
    )
