"""Regulons as gene sets, with the sign in the set's name as SCENIC writes it: STAT1(+) and STAT1(-)."""

import re
from collections.abc import Iterable

import pandas as pd

from grnbridge.errors import InputError, some
from grnbridge.runtime.atomic import FilePath, write_text

# SCENIC writes STAT1(+) and STAT1_extended (12g). ChEA adds a PubMed id or a library, and then the experiment.
_SET_NAME = re.compile(
    r"(?P<regulator>.+?)(_extended)?([ _]?\((?P<sign>[+-])\))?([ _]?\(\d+g\))?"
    r"([ _-]\d{7,8}[ _-].+|[ _](CHEA|ENCODE|ARCHS4.*)|[ _].+[ _](?i:hg19|hg38|mm9|mm10))?"
)
_DESCRIPTION = re.compile(r"(?i:na|nan|null|none|desc\w*|regulon|targets|activated|repressed)|.*[\s:=/].*|\W*")


def regulator_and_sign(set_name: str) -> tuple[str, int]:
    """The sign is 0 if the name has none."""
    found = _SET_NAME.fullmatch(set_name)
    return (found["regulator"], {"+": 1, "-": -1}.get(found["sign"], 0)) if found else (set_name, 0)


def _spelling(name: str) -> str:
    return re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", re.sub(r"\d+", "0", name)))


def lacks_descriptions(sets: list[list[str]]) -> bool:
    """Whether the second field of each line is a gene like those after it, as ChEA3 writes them."""
    sets = [cells for cells in sets if len(cells) > 1]
    if any(_DESCRIPTION.fullmatch(second) for _, second, *_ in sets):
        return False
    seconds, members = [cells[1] for cells in sets], {gene for cells in sets for gene in cells[2:]}
    repeats_name = all(second in (name, regulator_and_sign(name)[0]) for name, second, *_ in sets)
    if repeats_name or (len(set(seconds)) == 1 < len(seconds) and seconds[0] not in members):
        return False
    spellings = set(map(_spelling, members))
    return 2 * sum(_spelling(second) in spellings for second in seconds) > len(seconds)


def looks_like_gmt(lines: list[str]) -> bool:
    """Lines of different lengths with an empty description, as Enrichr gives them under the suffix .txt."""
    rows = [line.rstrip().split("\t") for line in lines if line.strip()]
    return len(set(map(len, rows))) > 1 and all(len(row) > 2 and row[0] and not row[1] for row in rows)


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
        # One word, since decoupler splits a line at any white space.
        lines.append("\t".join([f"{source}({mark})", verb, *targets]) + "\n")
    write_text(path, "".join(lines))
