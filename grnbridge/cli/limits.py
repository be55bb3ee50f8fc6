"""How many edges `infer` writes, and whether its file can hold them."""

import logging
from typing import Any

import pandas as pd

import grnbridge as gb
from grnbridge import choices
from grnbridge.errors import InputError
from grnbridge.io.networks.gmt import check_gmt_names
from grnbridge.io.networks.network_files import check_sif_names
from grnbridge.io.tables.writers import WORKSHEET_ROWS
from grnbridge.methods.table import DEFAULT_METHOD, find_method

log = logging.getLogger("grnbridge")


def edge_limit(text: str) -> int | None:
    if text != "all" and not (text.isdecimal() and int(text)):
        raise InputError(f"--top must be a whole number of at least 1, or all; got {text!r}.")
    return None if text == "all" else int(text)


def top_before_cut(chosen: dict[str, Any]) -> int | None:
    """One edge more shows whether the cut takes any. Bagging needs whole runs, or the pooled scores would change."""
    return None if chosen.get("bootstraps") else choices.COMMAND_TOP + 1


def cut(network: "gb.Network") -> None:
    top = choices.COMMAND_TOP
    network.options["top"] = top if len(network) > top else None
    if len(network) > top:
        network.edges = network.edges.iloc[:top]
        log.warning(f"Warning: only the best {top:,} edges are kept; --top all keeps every one.")


def check_fits(format: str, genes: pd.Index, regulators: list[str] | None, chosen: dict[str, Any]) -> None:
    if format == "sif":
        check_sif_names(map(str, genes))
    elif format == "gmt":
        check_gmt_names(map(str, genes))
    elif format == "xlsx" and "top" in chosen:
        method = find_method(chosen.get("method", DEFAULT_METHOD))
        sources = len(genes) if regulators is None else int(genes.isin(regulators).sum())
        pairs = sources * (len(genes) - 1) - (0 if method.ordered_pairs else sources * (sources - 1) // 2)
        rows = min(pairs, chosen["top"]) if isinstance(chosen["top"], int) else pairs
        # How many edges pass a test is known only afterwards, and they are seldom many.
        if rows > WORKSHEET_ROWS and not method.selects and chosen.get("fdr") is None:
            raise InputError(
                f"A worksheet holds {WORKSHEET_ROWS:,} edges, and this network can have {rows:,}. "
                "Keep fewer with --top, or write .tsv or .parquet."
            )
