"""Regulons as gene sets, with the sign in the set's name as SCENIC writes it: STAT1(+) and STAT1(-)."""

import re
from collections.abc import Iterable

import pandas as pd

from grnbridge.errors import InputError, some
from grnbridge.runtime.atomic import FilePath, write_text

_SIGNED_NAME = re.compile(r"(.+?) ?\(([+-])\)")


def regulator_and_sign(set_name: str) -> tuple[str, int]:
    """The sign is 0 if the name has none."""
    found = _SIGNED_NAME.fullmatch(set_name)
    return (found[1], int(f"{found[2]}1")) if found else (set_name, 0)


def check_gmt_names(names: Iterable[str]) -> None:
    if broken := sorted(name for name in names if "\t" in name or name.splitlines() != [name]):
        raise InputError(f"A .gmt file cannot hold names with tabs or line breaks: {some(map(repr, broken))}.")


def write_gmt(regulons: pd.DataFrame, path: FilePath) -> None:
    """Write source, target and weight as a set of activated and a set of repressed targets for each regulator."""
    if regulons.empty:
        raise InputError("There are no regulons to write.")
    check_gmt_names({*regulons["source"], *regulons["target"]})
    lines = []
    for (source, repressed), targets in regulons.groupby(["source", regulons["weight"] < 0], sort=False)["target"]:
        mark, verb = ("-", "repressed") if repressed else ("+", "activated")
        lines.append("\t".join([f"{source}({mark})", f"{verb} by {source}", *targets]) + "\n")
    write_text(path, "".join(lines))
