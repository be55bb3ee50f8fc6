"""The numbers that the report's tables, gene pages and heat map show."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.analysis.ranking import rank_regulators
from grnbridge.core.experiment import GENES_LEFT_OUT
from grnbridge.core.names import with_ends_renamed
from grnbridge.core.network import SYMBOL_COLUMNS, Network, renamed
from grnbridge.errors import InputError
from grnbridge.methods.groups import group_members
from grnbridge.plots.report_text import genes_left_out

# Arrows for all lists of targets, and as many for all lists of regulators: this keeps the page quick to open.
_ARROW_BUDGET, _SHORTEST_LIST, _LONGEST_LIST = 200_000, 5, 200
MOST_DRAWN = 500
_HEAT_REGULATORS, _HEAT_SAMPLES, _RANKED_PER_GROUP = 24, 40, 500


def as_table(frame: pd.DataFrame) -> dict[str, Any]:
    """Columns and rows as JSON values, with six significant digits and null for what is not finite."""
    columns = [
        [float(f"{value:.6g}") if np.isfinite(value) else None for value in column.tolist()]
        if column.dtype.kind == "f"
        else json.loads(column.to_json(orient="values", default_handler=str))
        for _, column in frame.items()
    ]
    return {"columns": list(map(str, frame.columns)), "rows": list(zip(*columns, strict=True))}


def labelled(network: Network, labels: dict[str, str]) -> Network:
    if not labels:
        return network
    left_out = {key: [labels.get(gene, gene) for gene in network.details.get(key, ())] for key in GENES_LEFT_OUT}
    return replace(renamed(network, labels), details=network.details | left_out)


def edge_rows(network: Network, labels: dict[str, str], rows: int) -> pd.DataFrame:
    """The best edges between symbols, with the user's own names last."""
    edges = network.edges.head(rows).copy()
    if not labels:
        return edges
    shown = with_ends_renamed(edges.drop(columns=SYMBOL_COLUMNS, errors="ignore"), labels)
    return shown.assign(source_id=edges["source"], target_id=edges["target"])


def known_edges(edges: pd.DataFrame, known: pd.MultiIndex) -> np.ndarray:
    forward, back = (
        pd.MultiIndex.from_frame(edges[ends]).isin(known) for ends in (["source", "target"], ["target", "source"])
    )
    return forward | (back & ~edges["directed"].to_numpy(bool))


def top_regulators(network: Network, n_edges: int) -> dict[str, Any]:
    arrows = Network(network.edges.head(n_edges), network.genes, network.regulators).arrows()
    groups = arrows.assign(up=arrows["sign"] > 0, down=arrows["sign"] < 0).groupby("source", sort=False, observed=True)
    table = groups.agg(targets=("up", "size"), activated=("up", "sum"), repressed=("down", "sum"))
    return as_table(table.sort_values("targets", ascending=False, kind="stable").rename_axis("regulator").reset_index())


def gene_pages(network: Network, known: pd.MultiIndex | None, other_genes: list[str]) -> dict[str, Any]:
    """Each gene's best arrows. Targets and regulators of each sign are cut apart, so none crowds out another.

    An arrow that passes 5% is never cut.
    """
    left_out = genes_left_out(network)
    genes = pd.Index(list(dict.fromkeys([*network.genes, *left_out, *other_genes])))
    edges = network.edges.filter(["source", "target", "score", "directed", "sign", "q_value"])
    arrows = Network(edges.assign(rank=np.arange(len(edges)) + 1), network.genes, network.regulators).arrows()
    held, ends, totals, limits = arrows["rank"].to_numpy() <= MOST_DRAWN, {}, {}, {}
    for end in ("source", "target"):
        ends[end] = genes.get_indexer(arrows[end])
        lists = pd.Series(3 * ends[end] + arrows["sign"].to_numpy(int) + 1)
        limits[end] = int(np.clip(_ARROW_BUDGET // max(lists.nunique(), 1), _SHORTEST_LIST, _LONGEST_LIST))
        held |= lists.groupby(lists).cumcount().to_numpy() < limits[end]
        totals[end] = np.bincount(lists, minlength=3 * len(genes)).tolist()
    if "q_value" in arrows:
        held |= (arrows["q_value"] <= 0.05).to_numpy(bool, na_value=False)
    shown = arrows[held]
    if known is not None:
        shown = shown.assign(known=known_edges(shown, known))
    table = as_table(shown.assign(**{end: codes[held] for end, codes in ends.items()}))
    return table | {"genes": genes.tolist(), "leftOut": list(left_out.items()), "totals": totals, "limits": limits}


def heat_map(
    activities: pd.DataFrame, groups: pd.Series | None, reference: object, labels: dict[str, str]
) -> dict[str, Any]:
    """Standardised activities: the groups' means for each one's leaders, or else samples for the most variable."""
    if not isinstance(activities, pd.DataFrame):
        raise InputError(f"activities takes the DataFrame that activity returns; got {type(activities).__name__}.")
    activities = activities.rename(columns=labels)
    scored = activities.dropna(how="all")
    if len(scored) < 2:
        raise InputError(f"A heat map needs the activities of at least two samples; got {len(scored)}.")
    standard = (activities - scored.mean()) / scored.std().replace(0, 1)
    if groups is None:
        ranking, leaders = None, scored.std().nlargest(_HEAT_REGULATORS).index
        samples = standard.dropna(how="all")
        shown = samples.iloc[np.linspace(0, len(samples) - 1, min(len(samples), _HEAT_SAMPLES)).astype(int)]
    else:
        ranked = rank_regulators(activities, groups, reference).groupby("group", sort=False, observed=True)
        leaders = ranked.head(max(3, _HEAT_REGULATORS // ranked.ngroups))["regulator"].unique()
        ranking = as_table(ranked.head(_RANKED_PER_GROUP).astype({"group": str, "regulator": str}))
        members = {
            group: standard.iloc[rows].dropna(how="all")
            for group, rows in group_members(None, activities.index, groups, None).items()
        }
        shown = pd.DataFrame({f"{group} ({len(rows):,})": rows.mean() for group, rows in members.items()}).T
    cells = shown[leaders].T
    return {
        "columns": list(map(str, cells.columns)),
        "regulators": list(map(str, cells.index)),
        "cells": as_table(cells)["rows"],
        "ranking": ranking,
        "against": "the rest" if reference is None else str(reference),
        "ranked_per_group": _RANKED_PER_GROUP,
        "n_samples": len(scored),
        "n_unscored": len(activities) - len(scored),
    }
