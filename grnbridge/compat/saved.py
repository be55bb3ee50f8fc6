"""R's data files, with the graphs and fits in them as compat's own objects."""

from collections.abc import Callable, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.compat.graph import Graph, PcAlgo, StoredSlots
from grnbridge.compat.pag import FciAlgo
from grnbridge.compat.pcalg_scores import EssGraph, GaussParDAG
from grnbridge.io.r import saved_objects
from grnbridge.io.r.damage import blamed_on, require_declared
from grnbridge.runtime.atomic import FilePath

Slots = Mapping[str, Any]


def _graph(slots: Slots) -> Graph:
    """A graphNEL lists each node's targets, and a graphAM has a matrix. Both keep their weights apart from these."""
    nodes = list(map(str, slots["adjMat"].columns if "adjMat" in slots else slots["nodes"]))
    require_declared(8 * len(nodes) ** 2)
    if "adjMat" in slots:
        targets = [np.flatnonzero(row) for row in slots["adjMat"].to_numpy()]
    else:
        listed = slots["edgeL"] or {}
        targets = [np.array((listed.get(node) or {}).get("edges", ()), int).ravel() - 1 for node in nodes]
    own, default = slots["edgeData"].data or {}, (slots["edgeData"].defaults or {}).get("weight", 1)
    weights = np.zeros((len(nodes),) * 2)
    for source, row in enumerate(targets):
        for target in row:
            edge = own.get(f"{nodes[source]}|{nodes[target]}") or {}
            weights[source, target] = np.asarray(edge.get("weight", default)).item()
    return Graph(weights, nodes)


def _sets(listed: Any) -> dict[int, list[int] | None]:
    parts = listed.values() if isinstance(listed, dict) else listed
    return {k: None if part is None else np.asarray(part, int).tolist() for k, part in enumerate(parts, 1)}


def _search(slots: Slots) -> StoredSlots:
    return StoredSlots(
        {x: _sets(row or []) for x, row in enumerate(slots["sepset"], 1)},
        np.asarray(slots["pMax"]),
        int(slots["max.ord"].max(initial=-1)),
        slots["n.edgetests"].astype(int),
    )


def _pc_fit(slots: Slots) -> PcAlgo:
    return PcAlgo._from_r(_graph(vars(slots["graph"])), _search(slots))


def _fci_fit(slots: Slots) -> FciAlgo:
    return FciAlgo(
        pd.DataFrame(slots["amat"]),
        **_search(slots)._asdict(),
        allPdsep=_sets(slots["allPdsep"]),
        max_ordPDSEP=int(slots["max.ordPDSEP"].max(initial=0)),
        n_edgetestsPDSEP=slots["n.edgetestsPDSEP"].astype(int),
    )


def _field(slots: Slots, name: str) -> Any:
    """A reference class keeps a typed field under a name of its own."""
    value = slots[".xData"][f".->.{name}"]
    return list(value.values()) if isinstance(value, dict) else value


def _essential_graph(slots: Slots) -> EssGraph:
    nodes = list(map(str, _field(slots, "nodes")))
    require_declared(8 * len(nodes) ** 2)
    weights = np.zeros((len(nodes),) * 2)
    for target, sources in enumerate(_field(slots, "in.edges")):
        weights[np.asarray(sources, int) - 1, target] = 1
    return EssGraph(weights, nodes)


def _fitted_dag(slots: Slots) -> GaussParDAG:
    graph = _essential_graph(slots)
    # R's slopes follow its list of parents, which need not be sorted.
    families = zip(map(np.asarray, _field(slots, "params")), _field(slots, "in.edges"), strict=True)
    params = [np.r_[fit[:2], fit[2:][np.argsort(parents)]] for fit, parents in families]
    return GaussParDAG(graph.weights, graph.nodes, params)


# By R's class.
BUILDERS: dict[str, Callable[[Slots], Any]] = {
    "graphNEL": _graph,
    "graphAM": _graph,
    "pcAlgo": _pc_fit,
    "fciAlgo": _fci_fit,
    "EssGraph": _essential_graph,
    "GaussParDAG": _fitted_dag,
}


def _rebuilt(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_rebuilt, value))
    if isinstance(value, dict):
        return {name: _rebuilt(part) for name, part in value.items()}
    if not isinstance(value, SimpleNamespace):
        return value
    slots = vars(value)
    build = BUILDERS.get(str(np.ravel(slots.get("class", ""))[0]))
    return build(slots) if build else SimpleNamespace(**_rebuilt(slots))


def readRDS(file: FilePath) -> Any:
    """Read an .rds file, as `base::readRDS`. It does not need R.

    Parameters
    ----------
    file : path

    Returns
    -------
    object
        Labelled matrices and data frames become DataFrames, and named lists dicts. Graphs and pcalg's fits become
        those of `compat.pcalg`, and other S4 objects namespaces of their slots. Functions become None.

    Examples
    --------
    >>> x = readRDS("expression.rds")  # doctest: +SKIP
    """
    value = saved_objects.readRDS(file)
    with blamed_on(file):
        return _rebuilt(value)


def load(file: FilePath) -> dict[str, Any]:
    """Read an .RData file, as `base::load`. It does not need R.

    Unlike R, it returns the objects and sets no variables.

    Parameters
    ----------
    file : path

    Returns
    -------
    dict
        The objects by name, converted as by `readRDS`.

    Examples
    --------
    >>> x = load("workspace.RData")["x"]  # doctest: +SKIP
    """
    return readRDS(file) or {}
