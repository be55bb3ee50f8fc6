"""Reading options that belong to one input file of a command."""

from pathlib import Path
from typing import Annotated, Any

import grnbridge as gb
from grnbridge import choices
from grnbridge.cli.options import reading
from grnbridge.errors import InputError

NetworkRegulatorsIn = Annotated[choices.Axis | None, reading("Where the regulators are, if the network is a matrix.")]
NetworkColumn = Annotated[str | None, reading("The column that ranks the network.", "--network-column", "--column")]
NetworkSheet = Annotated[str | None, reading("The network's worksheet or R object.")]
GoldRegulatorsIn = Annotated[
    choices.Axis | None,
    reading("Where the regulators are, if the gold standard is a matrix.", "--gold-regulators-in", "--regulators-in"),
]
GoldColumn = Annotated[str | None, reading("The column that labels the gold standard's edges, or none.")]
GoldSheet = Annotated[str | None, reading("The gold standard's worksheet or R object.")]
PriorRegulatorsIn = Annotated[
    list[str] | None,
    reading("rows or columns, for a prior matrix; repeatable.", "--prior-regulators-in", "--regulators-in"),
]
PriorColumn = Annotated[
    list[str] | None, reading("The column that ranks a prior, or none; repeatable.", "--prior-column", "--column")
]
PriorKind = Annotated[list[str] | None, reading("probability, evidence, score, signed or pvalue; repeatable.")]
PriorSheet = Annotated[list[str] | None, reading("A prior's worksheet or R object; repeatable.")]
# For a command that takes a network or a prior, where --column is the network's.
OnePriorColumn = Annotated[list[str] | None, reading("The column that ranks the prior, or none.")]
RegulatorsColumn = Annotated[str | None, reading("The column of names in the regulator file.")]
RegulatorsSheet = Annotated[str | None, reading("The regulator file's worksheet or R object.")]


def load_regulators(path: Path | None, sheet: str | None, column: str | None) -> list[str] | None:
    return gb.read_regulators(path, sheet, column=column) if path else None


def load_network(role: str, path: Path, **options: Any) -> "gb.Network":
    """Advice in an error names the options of this file, since those of the other would change the wrong one."""
    try:
        return gb.read_network(path, **options)
    except InputError as error:
        message = str(error)
        for option in ("regulators-in", "column", "sheet"):
            message = message.replace(f"(--{option})", f"(--{role}-{option})")
        raise InputError(message) from None


def load_priors(
    files: list[Path],
    decimal: choices.DecimalMark | None,
    regulators: list[str] | None = None,
    **options: list[str] | None,
) -> list[Any]:
    """Each option is given once for all files, or once for each; "" leaves it unset for that file."""
    each: list[dict[str, Any]] = [{} for _ in files]
    for name, values in options.items():
        if values and len(values) not in (1, len(files)):
            raise InputError(f"Give --prior-{name.replace('_', '-')} once, or once for each --prior.")
        for k, how in enumerate(each if values else ()):
            how[name] = (values and values[k % len(values)]) or None
    try:
        return [
            gb.read_prior(path, decimal=decimal, regulators=regulators, **how)
            for path, how in zip(files, each, strict=True)
        ]
    except InputError as error:
        raise InputError(str(error).replace("(--sheet)", "(--prior-sheet)")) from None


def own_options(role: str, given: dict[str, Any]) -> dict[str, Any]:
    """Of a command's options, those that say how to read the file in this role."""
    return {
        name: given[key] for name in ("regulators_in", "column", "sheet", "kind") if (key := f"{role}_{name}") in given
    }


def load_known(given: dict[str, Any]) -> "gb.Network | gb.Prior | None":
    """The regulators' targets, for a command that takes a network or a prior."""
    if given["network"]:
        return load_network("network", given["network"], decimal=given["decimal"], **own_options("network", given))
    if given["prior"]:
        return load_priors([given["prior"]], given["decimal"], **own_options("prior", given))[0]
    return None
