"""Regulons that programs keep as lists within lists, as flat edge lists."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd

from grnbridge.errors import InputError, cut
from grnbridge.io.tables.text_files import read_text
from grnbridge.runtime.atomic import FilePath

MOTIF_HEADER = re.compile(r"([,\t])\1Enrichment\1")
_MOTIF_TARGETS, _MOTIF_CONTEXT = ("Enrichment", "TargetGenes"), ("Enrichment", "Context")
_WEIGHTED_GENE = re.compile(r"""\((?:np\.str_\()?['"](.+?)['"]\)?, (?:np\.float\d+\()?([\d.eE+-]+)\)""")


def is_motif_table(frame: pd.DataFrame) -> bool:
    return frame.columns.nlevels == 2 and {_MOTIF_TARGETS, _MOTIF_CONTEXT} <= set(frame.columns)


def motif_edges(motifs: pd.DataFrame) -> pd.DataFrame:
    """From `pyscenic ctx`, which has a row for each motif. As there, a target keeps its largest weight."""
    rows = zip(motifs.index.get_level_values(0), motifs[_MOTIF_CONTEXT], motifs[_MOTIF_TARGETS], strict=True)
    links = [
        (regulator, target, -1 if "repressing" in str(context) else 1, float(weight))
        for regulator, context, targets in rows
        for target, weight in _WEIGHTED_GENE.findall(str(targets))
    ]
    edges = pd.DataFrame(links, columns=["source", "target", "sign", "score"])
    return edges.groupby(["source", "target", "sign"], as_index=False, sort=False).max()


def read_motif_edges(path: FilePath, separator: str) -> pd.DataFrame:
    try:
        text = io.StringIO(read_text(path))
        edges = motif_edges(pd.read_csv(text, sep=separator, header=[0, 1], index_col=[0, 1]))
    except (ValueError, KeyError, IndexError) as error:
        raise InputError(f"{path}: not a readable table of pyscenic ctx: {cut(error, 300)}") from None
    if edges.empty:
        raise InputError(f"{path}: no motif in this table of pyscenic ctx has targets.")
    return edges


def _is_viper_regulon(stored: object) -> bool:
    parts = stored.values() if isinstance(stored, dict) else ()
    return bool(parts) and all(isinstance(part, dict) and "tfmode" in part for part in parts)


def read_viper_edges(path: FilePath, name: str | None) -> pd.DataFrame | None:
    """None unless the file is R's and holds one regulon object, or `name` picks one."""
    if Path(path).suffix.lower() not in (".rds", ".rdata", ".rda"):
        return None
    from grnbridge.io.r.saved_objects import readRDS

    stored = readRDS(path)
    objects = stored if isinstance(stored, dict) and not _is_viper_regulon(stored) else {name: stored}
    regulons = [value for key, value in objects.items() if name in (None, key) and _is_viper_regulon(value)]
    if len(regulons) != 1:
        return None
    parts = []
    for regulator, part in regulons[0].items():
        modes = part["tfmode"]
        likelihood = np.asarray(part.get("likelihood", np.ones(np.size(modes))))
        if np.size(modes) != likelihood.size or (likelihood.size and not isinstance(modes, pd.Series)):
            raise InputError(f"{path}: the targets of {cut(regulator)} need a name, a tfmode and a likelihood each.")
        if likelihood.size:
            columns = {"target": modes.index, "tfmode": modes.to_numpy(), "likelihood": likelihood}
            parts.append(pd.DataFrame({"source": regulator} | columns))
    return pd.concat(parts, ignore_index=True) if parts else None
