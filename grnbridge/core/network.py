"""The result of every method, and of reading a network file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.core.edge_table import SCENIC_COLUMNS, WRITTEN_COLUMNS, as_edge_table
from grnbridge.core.names import as_names
from grnbridge.errors import InputError
from grnbridge.runtime.atomic import FilePath, check_output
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
            self.edges = completed_edges(as_edge_table(self.edges).edges)
        if not self.genes:
            self.genes = genes_of(self.edges)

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
        network = cls(completed_edges(edges), **{name: record[name] for name in _RECORDED})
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
        from grnbridge.io import network_files

        chosen = network_files.choose_format(path, format)
        check_output(path, self.inputs)
        network_files.write_network(self.to_scenic() if chosen == "scenic" else self.edges, self.record(), path, chosen)

    def plot(self, gene: str | None = None, top: int | None = None, ax: Any = None) -> Any:
        """Draw the best edges, or one gene's neighbourhood."""
        from grnbridge.plots.figures import plot_network

        return plot_network(self, gene, top, ax)

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(self._summary())}</b></p>{self.edges.head(10).to_html(border=0)}"


def genes_of(edges: pd.DataFrame) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*edges["source"].unique(), *edges["target"].unique()]))


def completed_edges(edges: pd.DataFrame) -> pd.DataFrame:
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
