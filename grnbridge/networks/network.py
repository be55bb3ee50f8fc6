"""The result of every method, and of reading a network file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.errors import InputError
from grnbridge.io import network_files
from grnbridge.io.atomic import FilePath, check_output
from grnbridge.io.edge_tables import SCENIC_COLUMNS, WRITTEN_COLUMNS, EdgeTable, as_edge_table, read_edge_table
from grnbridge.io.names import as_names
from grnbridge.runtime.memory import require_memory

FORMAT = 1
_RECORDED = ("method", "options", "seed", "version", "details", "genes", "regulators")


@dataclass(eq=False, repr=False)
class Network:
    """A ranked list of edges, with a record of how it was made.

    Attributes
    ----------
    edges : DataFrame
        Best first: source, target, score, directed, sign, then any columns that the method adds.
    genes, regulators : tuple of str
        All genes, those without edges included, and the regulators if a list was given.
    method, options, seed, version, details
        How it was made, and what was estimated on the way.
    separating_sets : dict, optional
        From PC with `separating_sets=True`: (x, y) -> the genes that separated them, for orders from 1.
    absent : DataFrame, optional
        For a gold standard that lists its non-edges: those pairs.
    inputs : tuple of str
        The files that it came from, which `write` refuses to replace.
    """

    edges: pd.DataFrame
    genes: tuple[str, ...] = ()
    regulators: tuple[str, ...] | None = None
    method: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    seed: int | None = None
    version: str | None = None
    details: dict[str, Any] = field(default_factory=dict)
    separating_sets: dict[tuple[str, str], tuple[str, ...]] | None = None
    absent: pd.DataFrame | None = None
    inputs: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.edges.columns.tolist()[:5] != WRITTEN_COLUMNS:
            self.edges = _completed(as_edge_table(self.edges).edges)
        if not self.genes:
            self.genes = _genes_of(self.edges)

    def __len__(self) -> int:
        return len(self.edges)

    def __repr__(self) -> str:
        return f"{self._summary()}\n{self.edges.head(10).to_string() if len(self) else ''}".rstrip()

    def _summary(self) -> str:
        return (
            f"Network{f' by {self.method}' if self.method else ''}: {len(self):,} edges among {len(self.genes):,} genes"
        )

    def record(self) -> dict[str, Any]:
        """Everything but the edges, as JSON values."""
        record = {name: getattr(self, name) for name in _RECORDED} | {"format": FORMAT}
        if self.separating_sets is not None:
            record["separating_sets"] = [[*pair, *given] for pair, given in self.separating_sets.items()]
        if self.absent is not None:
            record["absent"] = self.absent.to_numpy().tolist()
        return record

    @classmethod
    def from_record(cls, edges: pd.DataFrame, record: dict[str, Any]) -> "Network":
        if record["format"] > FORMAT:
            raise InputError(f"This network was written by grnbridge {record['version']}; upgrade to read it.")
        network = cls(_completed(edges), **{name: record[name] for name in _RECORDED})
        network.genes, network.regulators = tuple(network.genes), network.regulators and tuple(network.regulators)
        if "separating_sets" in record:
            network.separating_sets = {(x, y): tuple(given) for x, y, *given in record["separating_sets"]}
        if "absent" in record:
            network.absent = pd.DataFrame(record["absent"], columns=["source", "target"])
        return network

    @classmethod
    def from_arrows(cls, arrows: pd.DataFrame, genes: Iterable[object]) -> "Network":
        """From source, target and signed weight; opposite arrows of equal weight are one undirected edge."""
        names = as_names(genes, "gene")
        source, target = (names.get_indexer(as_names(arrows[end], end)) for end in ("source", "target"))
        weight = arrows["weight"].to_numpy(float)
        mutual = pd.MultiIndex.from_arrays([target, source, weight]).isin(
            pd.MultiIndex.from_arrays([source, target, weight])
        )
        columns = {"score": np.abs(weight), "sign": np.sign(weight) * (weight != 1).any(), "directed": ~mutual}
        edges = pd.DataFrame({"source": names[source], "target": names[target], **columns})
        return cls(edges[~mutual | (source <= target)], tuple(names))

    @classmethod
    def from_networkx(cls, graph: Any) -> "Network":
        arrows = [
            (a, b, data.get("score", data.get("weight", 1.0)) * (data.get("sign") or 1))
            for a, b, data in graph.to_directed().edges(data=True)
        ]
        return cls.from_arrows(pd.DataFrame(arrows, columns=["source", "target", "weight"]), graph)

    def to_matrix(self, values: str | None = "score") -> pd.DataFrame:
        """Genes x genes, with a -> b in row a and column b. `values` is a column of the edges, or None for 1s."""
        require_memory(8 * len(self.genes) ** 2, "This matrix", "Use the edge table.")
        genes, matrix = pd.Index(self.genes), np.zeros((len(self.genes),) * 2)
        source, target = (genes.get_indexer(self.edges[end]) for end in ("source", "target"))
        cells, both = (
            np.ones(len(self)) if values is None else self.edges[values].to_numpy(),
            ~self.edges["directed"].to_numpy(),
        )
        matrix[target[both], source[both]] = cells[both]
        matrix[source, target] = cells
        return pd.DataFrame(matrix, index=genes, columns=genes, copy=False)

    def arrows(self, both_ways: bool = False) -> pd.DataFrame:
        """The edges, best first, with each undirected one (or every one) also listed the other way round."""
        back = self.edges[~self.edges["directed"] | both_ways].rename(columns={"source": "target", "target": "source"})
        return pd.concat([self.edges, back]).sort_index(kind="stable").reset_index(drop=True)

    def to_networkx(self) -> Any:
        """A Graph if no edge is directed; else a DiGraph, in which an undirected edge points both ways."""
        import networkx as nx

        directed = self.edges["directed"].any()
        graph = (nx.DiGraph if directed else nx.Graph)(method=self.method)
        graph.add_nodes_from(self.genes)
        rows = (self.arrows() if directed else self.edges).to_dict("records")
        graph.add_edges_from((row.pop("source"), row.pop("target"), row) for row in rows)
        return graph

    def to_scenic(self) -> pd.DataFrame:
        """The table of TF, target and importance that pySCENIC takes."""
        return self.arrows()[["source", "target", "score"]].set_axis(SCENIC_COLUMNS, axis=1)

    def write(self, path: FilePath, format: str | None = None) -> None:
        """Write the network, in the format that the suffix names unless one is given.

        tsv, csv, xlsx, rds, parquet and graphml read back whole; sif and scenic are exports.
        """
        chosen = network_files.choose_format(path, format)
        check_output(path, self.inputs)
        network_files.write_network(self.to_scenic() if chosen == "scenic" else self.edges, self.record(), path, chosen)

    def plot(self, gene: str | None = None, top: int | None = None, ax: Any = None) -> Any:
        """Draw the best edges, or one gene's neighbourhood."""
        from grnbridge.plots.figures import plot_network

        return plot_network(self, gene, top, ax)

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(self._summary())}</b></p>{self.edges.head(10).to_html(border=0)}"


def _genes_of(edges: pd.DataFrame) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*edges["source"].unique(), *edges["target"].unique()]))


def _completed(edges: pd.DataFrame) -> pd.DataFrame:
    """With the five usual columns first, and the best edge first."""

    def column(name: str, default: Any) -> np.ndarray:
        return edges[name].to_numpy() if name in edges else np.full(len(edges), default)

    score, sign = column("score", 1.0), column("sign", np.int8(0))
    usual = {"source": edges["source"], "target": edges["target"], "score": edges.get("score", score)}
    usual["directed"] = column("directed", True).astype(bool)
    usual["sign"] = np.sign(sign if sign.dtype.kind == "i" else np.where(pd.isna(sign), 0, sign)).astype(np.int8)
    completed = pd.DataFrame(usual | {name: edges[name] for name in edges if name not in usual}, copy=False)
    completed.index = pd.RangeIndex(len(score))
    if (score[1:] <= score[:-1]).all():
        return completed
    return completed.sort_values("score", ascending=False, kind="stable", ignore_index=True)


def _from_table(table: EdgeTable) -> Network:
    edges = table.edges
    if table.matrix is not None:
        regulators = tuple(table.matrix.index)
        signed = edges.assign(score=edges["score"].abs(), sign=np.sign(edges["score"]) * (edges["score"] < 0).any())
        return Network(_completed(signed), tuple(dict.fromkeys([*table.matrix.columns, *regulators])), regulators)
    if "score" in edges and "directed" not in edges and np.isin(edges["score"], [-1, 0, 1]).all():
        # Labels and not scores: 0 is a known non-edge, and -1 a repression.
        labels = edges["score"]
        absent = edges.loc[labels == 0, ["source", "target"]].reset_index(drop=True)
        present = edges.assign(score=1.0, sign=edges.get("sign", labels * (labels < 0).any()))[labels != 0]
        return Network(_completed(present), table.genes or _genes_of(edges), absent=absent if len(absent) else None)
    return Network(_completed(edges), table.genes)


def as_network(given: object) -> Network:
    return given if isinstance(given, Network) else _from_table(as_edge_table(given))


def read_network(
    path: FilePath,
    *,
    regulators_in: str | None = None,
    column: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> Network:
    """Read a network or gold standard: an edge list, with or without a header, or a labelled matrix.

    A matrix has its regulators in columns, unless `regulators_in="rows"`. In a list of 0s and 1s, the 0s are
    known non-edges, and `evaluate` scores only the listed pairs.
    """
    suffix = Path(path).suffix.lower()
    if suffix == ".graphml":
        stored, record = network_files.read_graphml(path)
        return Network.from_record(stored, record) if record else Network.from_networkx(stored)
    record = None if column else network_files.read_record(path)
    if record and suffix == ".parquet":
        return Network.from_record(network_files.read_own_parquet(path), record)
    if record and suffix not in (".xlsx", ".rds"):
        return Network.from_record(network_files.read_own_text(path, record), record)
    table = read_edge_table(path, regulators_in=regulators_in, column=column, decimal=decimal, sheet=sheet)
    return Network.from_record(table.edges, record) if record else _from_table(table)
