"""Networks from files and from users' objects."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from grnbridge.choices import Axis, DecimalMark
from grnbridge.core.network import Network, completed_edges, genes_of
from grnbridge.io.networks import network_files
from grnbridge.io.networks.curation import contradicted, pair_keys
from grnbridge.io.networks.edge_files import read_edge_table
from grnbridge.io.networks.edge_table import EdgeTable, as_edge_table
from grnbridge.io.networks.graph_formats import format_suffix, graphml_table, read_graphml
from grnbridge.io.networks.mistaken_tables import check_frame
from grnbridge.runtime.atomic import FilePath

# In a network's details: its scores are beliefs from grades and references, and no ranking to cut.
CURATED = "curated"


def _from_table(table: EdgeTable) -> Network:
    edges = table.edges
    if table.matrix is not None:
        regulators = tuple(table.matrix.index)
        signed = edges.assign(score=edges["score"].abs(), sign=np.sign(edges["score"]) * (edges["score"] < 0).any())
        return Network(completed_edges(signed), tuple(dict.fromkeys([*table.matrix.columns, *regulators])), regulators)
    if "sign" in edges and "directed" not in edges:
        signs = edges["sign"].to_numpy()
        edges = edges.assign(sign=signs * ~contradicted(signs, pair_keys(edges)))
    labelled = "score" in edges and "directed" not in edges and table.kind != "pvalue"
    if labelled and np.isin(edges["score"], [-1, 0, 1]).all():
        # Labels and not scores: 0 is a known non-edge, and -1 a repression.
        labels = edges["score"]
        absent = edges.loc[labels == 0, ["source", "target"]].reset_index(drop=True)
        present = edges.assign(score=1.0, sign=edges.get("sign", labels * (labels < 0).any()))[labels != 0]
        return Network(completed_edges(present), table.genes or genes_of(edges), absent=absent if len(absent) else None)
    return Network(completed_edges(edges), table.genes, details={CURATED: True} if table.curated else {})


def as_network(given: object, regulators: Iterable[str] | None = None) -> Network:
    # The graphs and fits of compat, which lies above this folder.
    if convert := getattr(type(given), "to_network", None):
        return convert(given)
    if isinstance(given, pd.DataFrame):
        check_frame(given)
    return given if isinstance(given, Network) else _from_table(as_edge_table(given, regulators=regulators))


def read_network(
    path: FilePath,
    *,
    regulators_in: Axis | None = None,
    regulators: Iterable[str] | None = None,
    column: str | None = None,
    decimal: DecimalMark | None = None,
    sheet: str | None = None,
) -> Network:
    """Read a network or gold standard: an edge list, with or without a header, or a labelled matrix.

    In a list of 0s and 1s, the 0s are known non-edges, and `evaluate` scores only the listed pairs.

    Parameters
    ----------
    path : path
        Text (compressed or not), a workbook, Parquet, SIF, .gmt, GraphML or an R data file.
    regulators_in : {"columns", "rows"}, optional
        For a matrix. By default an axis named source, regulator, TF or target decides, then `regulators`, and then
        the shape: the regulators are in the columns of a tall matrix. A square one that leaves it open is refused.
    regulators : list of str, optional
        Known regulators, which only serve to tell which way round a matrix is.
    column : str, optional
        For an edge list, the column that ranks the edges, if its name does not say so; "none" for no column.
    decimal : {".", ","}, optional
        The decimal mark, if the file leaves it open.
    sheet : str, optional
        Which sheet of a workbook, or which object of an .RData file, if there are several.

    Returns
    -------
    Network
        With its record, if `Network.write` wrote the file.

    Examples
    --------
    >>> import grnbridge as gb
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> file = pathlib.Path(folder.name, "gold.csv")
    >>> _ = file.write_text("TF,target,weight\\na,b,0.4\\na,c,0.9\\n")
    >>> gb.read_network(file).edges["target"].tolist()
    ['c', 'b']
    >>> folder.cleanup()
    """
    suffix = Path(path).suffix.lower()
    if format_suffix(path) == "graphml":
        graph = read_graphml(path)
        if graph.record and not column:
            return Network.from_record(graph.edges, graph.record)
        return _from_table(graphml_table(path, graph, column))
    record = None if column else network_files.read_record(path)
    if record and suffix == ".parquet":
        return Network.from_record(network_files.read_own_parquet(path), record)
    if record and suffix not in (".xlsx", ".rds"):
        return Network.from_record(network_files.read_own_text(path, record), record)
    table = read_edge_table(
        path,
        regulators_in=regulators_in,
        column=column,
        decimal=decimal,
        sheet=sheet,
        is_network=True,
        regulators=regulators,
    )
    return Network.from_record(table.edges, record) if record else _from_table(table)
