"""The result of every method, and of reading a network file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from grnbridge.choices import REGULON_SIZE, FileFormat
from grnbridge.core.experiment import Experiment
from grnbridge.core.names import as_names, with_ends_renamed
from grnbridge.core.regulons import regulons_of, with_reverses
from grnbridge.errors import InputError
from grnbridge.runtime.atomic import FilePath, check_output
from grnbridge.runtime.memory import require_memory

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# In version 1, the default method's q_value was of a place in the list, and not of the edge.
FORMAT = 2
WRITTEN_COLUMNS = ["source", "target", "score", "directed", "sign"]
SCENIC_COLUMNS = ["TF", "target", "importance"]
SYMBOL_COLUMNS = ["source_symbol", "target_symbol"]
_RECORDED = ("method", "options", "seed", "version", "details", "genes", "regulators", "format")


@dataclass(eq=False, repr=False)
class Network:
    """A ranked list of edges, with a record of how it was made.

    Parameters
    ----------
    edges : DataFrame, or (source, target[, score]) tuples
        Kept best first, as source, target, score, directed, sign, then any columns that the method adds.
    genes, regulators : tuple of str, optional
        All genes, those without edges included, and the regulators if a list was given.
    method, options, seed, version, details : optional
        How it was made, and what was estimated on the way.
    separating_sets : dict, optional
        From PC with `separating_sets=True`: (x, y) -> the genes that separated them, for orders from 1.
    absent : DataFrame, optional
        For a gold standard that lists its non-edges: those pairs.
    inputs : tuple of str
        The files that it came from, which `write` refuses to replace.
    origin : Experiment, optional
        The prepared data, for `compare`. It is never written, pickled or copied.
    format : int
        The version of its record. A stored network keeps its own, which says what its `q_value` means.
    symbols : dict
        The symbol of each gene that is named by an id. The edges then end in source_symbol and target_symbol.

    Examples
    --------
    >>> import grnbridge as gb
    >>> gb.Network([("b", "c", 0.4), ("a", "b", 0.9)]).edges
      source target  score  directed  sign
    0      a      b    0.9      True     0
    1      b      c    0.4      True     0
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
    origin: Experiment | None = None
    format: int = FORMAT
    symbols: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if list(getattr(self.edges, "columns", ()))[:5] != WRITTEN_COLUMNS:
            from grnbridge.io.networks.edge_table import as_edge_table

            self.edges = as_edge_table(self.edges, keep_scores=True).edges
        self.edges = completed_edges(self.edges)
        if not self.genes:
            self.genes = genes_of(self.edges)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"origin": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"format": 1, "symbols": {}} | state)

    def __len__(self) -> int:
        return len(self.edges)

    def __repr__(self) -> str:
        return f"{self._summary()}\n{self.edges.head(10).to_string() if len(self) else ''}".rstrip()

    def _summary(self) -> str:
        return (
            f"Network{f' by {self.method}' if self.method else ''}: {len(self):,} edges among {len(self.genes):,} genes"
        )

    def record(self) -> dict[str, Any]:
        """Everything but the edges, as JSON values.

        Returns
        -------
        dict
            The method, options, seed, version, details, genes, regulators and the number of the record's format;
            also the symbols, the separating sets and the known non-edges, if there are any.

        Examples
        --------
        >>> import grnbridge as gb
        >>> gb.Network([("a", "b")]).record()["genes"]
        ('a', 'b')
        """
        record = {name: getattr(self, name) for name in _RECORDED}
        if self.symbols:
            record["symbols"] = self.symbols
        if self.separating_sets is not None:
            record["separating_sets"] = [[*pair, *given] for pair, given in self.separating_sets.items()]
        if self.absent is not None:
            record["absent"] = self.absent.to_numpy().tolist()
        return record

    @classmethod
    def from_record(cls, edges: pd.DataFrame, record: dict[str, Any]) -> "Network":
        """Put a network together again from its edges and its `record()`.

        Parameters
        ----------
        edges : DataFrame
            With the columns of `Network.edges`.
        record : dict
            As `record` gives it, also after a trip through JSON.

        Returns
        -------
        Network

        Examples
        --------
        >>> import grnbridge as gb
        >>> net = gb.Network([("a", "b", 0.9), ("b", "c", 0.4)])
        >>> gb.Network.from_record(net.edges.head(1), net.record()).genes
        ('a', 'b', 'c')
        """
        if record["format"] > FORMAT:
            raise InputError(f"This network was written by grnbridge {record['version']}; upgrade to read it.")
        network = cls(completed_edges(edges), **{name: record[name] for name in _RECORDED})
        network.genes, network.regulators = tuple(network.genes), network.regulators and tuple(network.regulators)
        network.symbols = dict(record.get("symbols", {}))
        if "separating_sets" in record:
            network.separating_sets = {(x, y): tuple(given) for x, y, *given in record["separating_sets"]}
        if "absent" in record:
            network.absent = pd.DataFrame(record["absent"], columns=["source", "target"])
        return network

    @classmethod
    def from_arrows(cls, arrows: pd.DataFrame, genes: Iterable[object]) -> "Network":
        """Build a network from weighted arrows; opposite arrows of equal weight are one undirected edge.

        Parameters
        ----------
        arrows : DataFrame
            With the columns source, target and weight. A weight's size is the score, and its sign the sign.
        genes : list of str
            All genes, those without edges included.

        Returns
        -------
        Network

        Examples
        --------
        >>> import grnbridge as gb
        >>> arrows = pd.DataFrame({"source": ["a", "b"], "target": ["b", "a"], "weight": -2.0})
        >>> gb.Network.from_arrows(arrows, ["a", "b"]).edges
          source target  score  directed  sign
        0      a      b    2.0     False    -1
        """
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
        """Build a network from a NetworkX graph.

        Parameters
        ----------
        graph : networkx.Graph or networkx.DiGraph
            Scores come from the edge attribute score or weight, and are 1 without either.

        Returns
        -------
        Network

        Examples
        --------
        >>> import grnbridge as gb
        >>> import networkx as nx
        >>> gb.Network.from_networkx(nx.Graph([("a", "b")])).edges["directed"].tolist()
        [False]
        """
        arrows = [
            (a, b, data.get("score", data.get("weight", 1.0)) * (data.get("sign") or 1))
            for a, b, data in graph.to_directed().edges(data=True)
        ]
        return cls.from_arrows(pd.DataFrame(arrows, columns=["source", "target", "weight"]), graph)

    def to_matrix(self, values: str | None = "score") -> pd.DataFrame:
        """The network as a genes x genes matrix, with a -> b in row a and column b.

        Parameters
        ----------
        values : str or None
            The column of the edges that fills the cells, or None for 1s.

        Returns
        -------
        DataFrame
            0 where there is no edge; an undirected edge fills both cells. The axes are named source and target, by
            which `evaluate`, `make_prior` and the readers know which way round it is.

        Examples
        --------
        >>> import grnbridge as gb
        >>> net = gb.Network([("a", "b", 0.9), ("b", "c", 0.4)])
        >>> net.to_matrix().loc["a"].tolist()
        [0.0, 0.9, 0.0]
        """
        require_memory(8 * len(self.genes) ** 2, "This matrix", "Use the edge table.")
        genes, matrix = pd.Index(self.genes), np.zeros((len(self.genes),) * 2)
        source, target = (genes.get_indexer(self.edges[end]) for end in ("source", "target"))
        cells, both = (
            np.ones(len(self)) if values is None else self.edges[values].to_numpy(),
            ~self.edges["directed"].to_numpy(),
        )
        matrix[target[both], source[both]] = cells[both]
        matrix[source, target] = cells
        return pd.DataFrame(matrix, index=genes.rename("source"), columns=genes.rename("target"), copy=False)

    def arrows(self, both_ways: bool = False) -> pd.DataFrame:
        """The edges, with each undirected one also listed the other way round.

        Parameters
        ----------
        both_ways : bool
            List the directed edges both ways too.

        Returns
        -------
        DataFrame
            Best first, with the columns of `edges`.

        Examples
        --------
        >>> import grnbridge as gb
        >>> net = gb.Network([("a", "b", 0.9), ("b", "c", 0.4)])
        >>> net.arrows(both_ways=True)["source"].tolist()
        ['a', 'b', 'b', 'c']
        """
        return with_reverses(self.edges, both_ways)

    def regulons(self, size: int | None = REGULON_SIZE, fdr: float | None = None) -> pd.DataFrame:
        """Each regulator's best targets, in the form that decoupler takes.

        Parameters
        ----------
        size : int or None
            The most targets for one regulator; None keeps all.
        fdr : float, optional
            Keep only edges with a q-value up to this.

        Returns
        -------
        DataFrame
            source, target and weight, best first. The weight is the score, negative for a repression.

        Examples
        --------
        >>> import grnbridge as gb
        >>> gb.Network([("a", "b", 0.9), ("a", "c", 0.4)]).regulons(size=1)
          source target  weight
        0      a      b     0.9
        """
        regulons = regulons_of(self.edges, self.regulators, size, fdr)
        # So that a test knows regulons that were learned from its own samples.
        regulons.attrs = {key: value for key, value in self.details.items() if key == "signature"}
        return regulons

    def to_networkx(self) -> Any:
        """The network as a NetworkX graph, whose edges carry the other columns as attributes.

        Returns
        -------
        networkx.Graph or networkx.DiGraph
            A Graph if no edge is directed; else a DiGraph, in which an undirected edge points both ways.

        Examples
        --------
        >>> import grnbridge as gb
        >>> net = gb.Network([("a", "b", 0.9), ("b", "c", 0.4)])
        >>> net.to_networkx()["a"]["b"]["score"]
        0.9
        """
        import networkx as nx

        directed = self.edges["directed"].any()
        graph = (nx.DiGraph if directed else nx.Graph)(method=self.method)
        graph.add_nodes_from(self.genes)
        rows = (self.arrows() if directed else self.edges).to_dict("records")
        graph.add_edges_from((row.pop("source"), row.pop("target"), row) for row in rows)
        return graph

    def to_scenic(self) -> pd.DataFrame:
        """The table that pySCENIC takes.

        Returns
        -------
        DataFrame
            TF, target and importance; an undirected edge is listed both ways.

        Examples
        --------
        >>> import grnbridge as gb
        >>> net = gb.Network([("a", "b", 0.9), ("b", "c", 0.4)])
        >>> net.to_scenic()
          TF target  importance
        0  a      b         0.9
        1  b      c         0.4
        """
        return self.arrows()[["source", "target", "score"]].set_axis(SCENIC_COLUMNS, axis=1)

    def write(self, path: FilePath, format: FileFormat | None = None) -> None:
        """Write the network to a file, whole or not at all.

        Parameters
        ----------
        path : path
            Text may be compressed, by ending in .gz or .bz2. A plain table's record goes beside it, in NAME.meta.json.
        format : {"tsv", "csv", "xlsx", "parquet", "graphml", "rds", "sif", "gmt", "scenic"}, optional
            By default the one that the suffix names. sif, gmt (the `regulons()`) and scenic are exports; the others
            read back whole.

        Returns
        -------
        None

        Examples
        --------
        >>> import grnbridge as gb
        >>> import pathlib, tempfile
        >>> folder = tempfile.TemporaryDirectory()
        >>> net = gb.Network([("a", "b", 0.9), ("b", "c", 0.4)])
        >>> net.write(pathlib.Path(folder.name, "net.parquet"))
        >>> gb.read_network(pathlib.Path(folder.name, "net.parquet")).genes
        ('a', 'b', 'c')
        >>> folder.cleanup()
        """
        from grnbridge.io.networks import network_files

        chosen = network_files.choose_format(path, format)
        check_output(path, self.inputs)
        table = self.to_scenic() if chosen == "scenic" else self.regulons() if chosen == "gmt" else self.edges
        network_files.write_network(table, self.record(), path, chosen)

    def plot(self, gene: str | None = None, top: int | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the best edges, or one gene's neighbourhood.

        Parameters
        ----------
        gene : str, optional
            Draw only this gene's edges.
        top : int, optional
            How many edges: 50 by default, or 20 of one gene.
        ax : matplotlib Axes, optional
            Where to draw; a new figure by default.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> import grnbridge as gb
        >>> import matplotlib.pyplot as plt
        >>> net = gb.Network([("a", "b", 0.9), ("b", "c", 0.4)])
        >>> net.plot("b").get_title()
        'The 2 best edges of b'
        >>> plt.close()
        """
        from grnbridge.plots.figures import plot_network

        return plot_network(self, gene, top, ax)

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(self._summary())}</b></p>{self.edges.head(10).to_html(border=0)}"


def with_symbol_columns(edges: pd.DataFrame, symbols: Mapping[str, str]) -> pd.DataFrame:
    if not symbols:
        return edges
    ends = with_ends_renamed(edges[["source", "target"]], symbols).set_axis(SYMBOL_COLUMNS, axis=1)
    return pd.concat([edges, ends], axis=1)


def renamed(network: Network, names: Mapping[str, str]) -> Network:
    """With other names for some of its genes."""
    if not names:
        return network

    def translated(genes: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(names.get(gene, gene) for gene in genes))

    return replace(
        network,
        edges=with_ends_renamed(network.edges, names),
        genes=translated(network.genes),
        regulators=None if network.regulators is None else translated(network.regulators),
        absent=None if network.absent is None else with_ends_renamed(network.absent, names),
        symbols={},
    )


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
