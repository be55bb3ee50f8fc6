"""The numbers that the report shows about a `Drivers` result."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.analysis.findings import Drivers
from grnbridge.plots.report_data import as_table

_LEADERS, _HEAT_SAMPLES = 10, 60


def gene_names(found: Drivers) -> pd.Index:
    """The regulators and their targets."""
    return pd.Index(pd.concat([found.regulators["regulator"], found.regulons["target"]]).unique())


def gene_labels(found: Drivers, network_genes: Iterable[str]) -> dict[str, str]:
    """The symbol of each gene that is named by an id, with the id too where genes share the symbol."""
    names = gene_names(found)
    uses = Counter(map(found.label, names)) | Counter(map(found.label, network_genes))
    symbols = {gene: found.symbols[gene] for gene in names if gene in found.symbols}
    return {gene: symbol if uses[symbol] == 1 else f"{symbol} ({gene})" for gene, symbol in symbols.items()}


def _title(found: Drivers, group: object) -> str:
    if found.groups is None:
        return "The result table's contrast"
    return f"{group} against {'the rest' if found.reference is None else found.reference}"


def _samples(found: Drivers) -> tuple[pd.DataFrame, list[str]] | None:
    """The standardised activities of the samples that are drawn, group by group, and their headings."""
    if found.activities is None or found.groups is None:
        return None
    activities, groups = found.activities, found.groups.reset_index(drop=True)
    members = [rows.index.to_numpy() for _, rows in groups.groupby(groups, sort=False, observed=True)]
    if sum(map(len, members)) > _HEAT_SAMPLES:
        most = max(2, _HEAT_SAMPLES // len(members))
        members = [rows[np.linspace(0, len(rows) - 1, min(len(rows), most)).astype(int)] for rows in members]
    places = np.concatenate(members)
    standard = (activities - activities.mean()) / activities.std().replace(0, 1)
    return standard.iloc[places], [str(group) for group in groups.iloc[places]]


def contrasts(found: Drivers, labels: dict[str, str]) -> dict[str, Any]:
    """Each group's ranking as it is in `found`, and its genes' changes. Regulons point into `genes`."""
    names, samples, shown = gene_names(found), _samples(found), []
    for group, rows in found.regulators.groupby("group", sort=False, observed=True):
        table = rows.drop(columns=["group", "symbol"], errors="ignore").dropna(axis=1, how="all")
        table["regulator"] = [labels.get(name, name) for name in rows["regulator"]]
        if found.symbols:
            table["regulator_id"] = rows["regulator"]
        genes = found.genes[found.genes["group"] == group].set_index("gene").reindex(names)
        leaders = found.leaders(group, _LEADERS)["regulator"]
        shown.append(
            {
                "title": _title(found, group),
                "n_passing": int((rows["q_value"] <= 0.05).sum()) if "q_value" in table else None,
                "ranking": as_table(table),
                "changes": as_table(genes[["statistic", "log2_fold_change", "p_value"]]),
                "heat": samples
                and {
                    "regulators": [labels.get(name, name) for name in leaders],
                    "cells": as_table(samples[0][leaders].T)["rows"],
                },
            }
        )
    regulons = found.regulons[["source", "target", "weight"]]
    return {
        "contrasts": shown,
        "n_leaders": _LEADERS,
        "notes": list(found.notes),
        "genes": [labels.get(name, name) for name in names],
        "regulons": as_table(
            regulons.assign(**{end: names.get_indexer(regulons[end]) for end in ("source", "target")})
        ),
        "samples": samples
        and {
            "names": list(map(str, samples[0].index)),
            "groups": samples[1],
            "total": 0 if found.groups is None else len(found.groups),
        },
    }
