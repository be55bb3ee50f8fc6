"""Counts, ROC and precision-recall curves of a ranked network."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grnbridge.analysis.cautions import about_apparent_regulators, about_names, about_prior, apparent_regulators
from grnbridge.choices import Organism
from grnbridge.core.names import changed_names, explain_mismatch, match_names, with_ends_renamed
from grnbridge.core.network import Network, genes_of, renamed
from grnbridge.core.prior import UNKNOWN
from grnbridge.errors import DataWarning, InputError, check_count
from grnbridge.genes.matching import GeneNames
from grnbridge.io.networks.edge_table import as_edge_table
from grnbridge.io.networks.reading import as_network


@dataclass(frozen=True, eq=False)
class Scores:
    """How well a network recovers a gold standard; `evaluate` returns it.

    Attributes
    ----------
    aupr, auroc : float
        The areas under the precision-recall curve (as average precision) and the ROC curve, over all pairs.
    chance : float
        The `aupr` of a random ranking.
    tp, fp, fn, tn : int
        The counts when every listed edge is a prediction, as for `precision`, `recall` and `f1`.
    curve : DataFrame
        At each corner of the curves: score, tp, fp, precision, recall and fpr.
    cautions : tuple of str
        Why these scores may mislead, in plain sentences; usually none. Each is also a `DataWarning`.

    Examples
    --------
    >>> import grnbridge as gb
    >>> scores = gb.evaluate([("a", "b", 0.9), ("c", "a", 0.4)], [("a", "b"), ("b", "c")])
    >>> scores.tp, scores.precision
    (1, 0.5)
    """

    aupr: float
    auroc: float
    chance: float
    tp: int
    fp: int
    fn: int
    tn: int
    curve: pd.DataFrame = field(repr=False)
    cautions: tuple[str, ...] = ()

    @property
    def precision(self) -> float:
        """The share of the listed edges that are true."""
        return self.tp / max(self.tp + self.fp, 1)

    @property
    def recall(self) -> float:
        """The share of the true edges that are listed."""
        return self.tp / (self.tp + self.fn)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 2 * self.tp / (2 * self.tp + self.fp + self.fn)

    def to_dict(self) -> dict[str, Any]:
        """The scores as one row for a table.

        Returns
        -------
        dict
            aupr, auroc, chance, tp, fp, fn, tn, precision, recall, f1, and the cautions as one text.

        Examples
        --------
        >>> import grnbridge as gb
        >>> scores = gb.evaluate([("a", "b", 0.9), ("c", "a", 0.4)], [("a", "b"), ("b", "c")])
        >>> scores.to_dict()["recall"]
        0.5
        """
        names = ("aupr", "auroc", "chance", "tp", "fp", "fn", "tn", "precision", "recall", "f1")
        return {name: getattr(self, name) for name in names} | {"cautions": " ".join(self.cautions)}

    def plot(self, axes: Sequence[Any] | None = None, label: str | None = None) -> Sequence[Any]:
        """Draw the ROC and precision-recall curves.

        Parameters
        ----------
        axes : two matplotlib Axes, optional
            Where to draw; pass those of an earlier call to add another network's curves.
        label : str, optional
            The network's name in the legends.

        Returns
        -------
        two matplotlib Axes
            Of the ROC curve, and of the precision-recall curve.

        Examples
        --------
        >>> import grnbridge as gb
        >>> import matplotlib.pyplot as plt
        >>> scores = gb.evaluate([("a", "b", 0.9), ("c", "a", 0.4)], [("a", "b"), ("b", "c")])
        >>> roc, precision_recall = scores.plot(label="mine")
        >>> plt.close()
        """
        from grnbridge.plots.figures import plot_curves

        return plot_curves(self, axes, label)

    def _repr_html_(self) -> str:
        table = pd.DataFrame([self.to_dict()]).drop(columns="cautions").round(4).to_html(index=False, border=0)
        return table + "".join(f"<p><b>Caution:</b> {escape(caution)}</p>" for caution in self.cautions)

    def __str__(self) -> str:
        return (
            f"AUPR {self.aupr:.4f} (chance {self.chance:.4f})  AUROC {self.auroc:.4f}\n"
            f"TP {self.tp:,}  FP {self.fp:,}  "
            f"precision {self.precision:.4f}  recall {self.recall:.4f}  F1 {self.f1:.4f}\n"
            f"over {self.tp + self.fp + self.fn + self.tn:,} pairs, {self.tp + self.fn:,} of them true"
        ) + "".join(f"\nCaution: {caution}" for caution in self.cautions)


def score_ranking(scores: np.ndarray, true_scores: np.ndarray, n_true: int, n_pairs: int) -> Scores:
    """Score a ranking from the scores of all its pairs and of its true ones.

    Tied pairs enter together, and the pairs that it leaves out tie for last.
    """
    everything, hits = np.sort(scores), np.sort(true_scores)
    levels = np.unique(hits)[::-1]

    def reached(ordered: np.ndarray, end: int) -> np.ndarray:
        steps = np.column_stack([np.searchsorted(ordered, levels, side) for side in ("right", "left")])
        return np.concatenate([[0], len(ordered) - steps.ravel(), [len(ordered), end]])

    tp, called = reached(hits, n_true), reached(everything, n_pairs)
    corners = np.diff(called, prepend=0) > 0
    tp, called = tp[corners], called[corners]
    precision, recall, fpr = tp / called, tp / n_true, (called - tp) / (n_pairs - n_true)
    lowest = np.append(everything, -np.inf)[np.maximum(len(everything) - called, -1)]
    fp = len(scores) - len(hits)
    return Scores(
        aupr=float(np.diff(recall, prepend=0) @ precision),
        auroc=float(np.diff(fpr, prepend=0) @ (recall + np.append(0, recall[:-1])) / 2),
        chance=n_true / n_pairs,
        tp=len(hits),
        fp=fp,
        fn=n_true - len(hits),
        tn=n_pairs - n_true - fp,
        curve=pd.DataFrame(
            {"score": lowest, "tp": tp, "fp": called - tp, "precision": precision, "recall": recall, "fpr": fpr}
        ),
    )


class _Covered(NamedTuple):
    """The sorted keys of the pairs that some edges cover, and the best score of each."""

    keys: np.ndarray
    scores: np.ndarray


class _Pairs:
    """The pairs that are scored, each with an integer key."""

    def __init__(self, genes: pd.Index, regulates: np.ndarray, directed: bool) -> None:
        self.genes, self.regulates, self.directed = genes, np.append(regulates, False), directed

    def count(self) -> int:
        sources, size = int(self.regulates.sum()), len(self.genes)
        return sources * (size - 1) - (0 if self.directed else sources * (sources - 1) // 2)

    def _positions(self, names: pd.Series) -> np.ndarray:
        codes, unique = pd.factorize(names)
        return self.genes.get_indexer(unique)[codes]

    def covered(self, edges: pd.DataFrame) -> _Covered:
        source, target = self._positions(edges["source"]), self._positions(edges["target"])
        scores = edges["score"].to_numpy(float) if "score" in edges else np.zeros(len(edges))
        if not self.directed:
            source, target = np.minimum(source, target), np.maximum(source, target)
        elif "directed" in edges and (both := ~edges["directed"].to_numpy(bool)).any():
            source, target, scores = (
                np.append(source, target[both]),
                np.append(target, source[both]),
                np.append(scores, scores[both]),
            )
        scored = self.regulates[source] if self.directed else self.regulates[source] | self.regulates[target]
        scored &= (source != target) & (source >= 0) & (target >= 0)
        keys, scores = (source * len(self.genes) + target)[scored], scores[scored]
        if len(self.genes) ** 2 < 8 * len(keys):
            # With most pairs listed, a table of all pairs is quicker than sorting.
            table = np.full(len(self.genes) ** 2, np.nan)
            np.fmax.at(table, keys, scores)
            keys = np.flatnonzero(~np.isnan(table))
            return _Covered(keys, table[keys])
        order = np.argsort(keys)
        starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        return _Covered(keys[order[starts]], np.maximum.reduceat(scores[order], starts))


def _found(sorted_keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    places = np.searchsorted(sorted_keys, wanted)
    inside = places < len(sorted_keys)
    return places[inside][sorted_keys[places[inside]] == wanted[inside]]


def _own_regulators(network: Network, gold: Network, candidates: pd.Index) -> tuple[Iterable[str] | None, str | None]:
    """The genes that the network let regulate, if not all; and a caution if they had to be read off its edges."""
    if network.regulators is not None:
        return (network.regulators if len(network.regulators) < len(network.genes) else None), None
    sources = None if network.method else apparent_regulators(network)
    if gold.absent is not None:
        candidates = pd.Index(pd.concat([gold.edges["source"], gold.absent["source"]]).unique())
    if sources is None or candidates.isin(sources).all():
        return None, None
    return sources, about_apparent_regulators(len(sources))


def gene_names_of(network: Network, organism: Organism | None = None) -> GeneNames:
    genes = pd.Index(network.genes, dtype=object)
    symbols = genes.map(network.symbols) if network.symbols else None
    return GeneNames.of(genes, organism or network.options.get("organism"), symbols)


def in_names_of(gold: Network, names: GeneNames) -> Network:
    """A poor match gets a caution in the scores, and so no warning here."""
    genes = pd.Index(gold.genes, dtype=object)
    return renamed(gold, changed_names(genes, names.match(genes, "gold standard", warn=False)))


def evaluate(
    network: object,
    gold: object,
    *,
    directed: bool = True,
    regulators: Iterable[object] | None = None,
    top: int | None = None,
    exclude: object = None,
    organism: Organism | None = None,
) -> Scores:
    """Score a network against a gold standard.

    Parameters
    ----------
    network, gold : Network, DataFrame, or (source, target[, score]) tuples
        The ranked edges and the true ones. A DataFrame is an edge list or a labelled matrix.
    directed : bool
        Score ordered pairs, where an undirected edge counts both ways; or else unordered pairs.
    regulators : list of gene names, optional
        Score regulators x genes. By default those that the network was made with, by its record or else by its
        sources; without such a list, all pairs of the genes of both networks. A gold standard that is a matrix or
        lists its non-edges limits the pairs to those that it covers.
    top : int, optional
        Use only the best edges.
    exclude : Prior, Network or DataFrame of edges, optional
        Pairs to leave out, such as those that a prior gave away: all that it lists, whatever their value.
    organism : {"human", "mouse", "none"}, optional
        That of the network's genes, to which all other names are matched; see `prepare`.

    Returns
    -------
    Scores
        With `cautions` if most names do not match, the prior gave the answers away, or the regulators were guessed.

    Examples
    --------
    >>> import grnbridge as gb
    >>> scores = gb.evaluate([("a", "b", 0.9), ("c", "a", 0.4)], [("a", "b"), ("b", "c")])
    >>> print(scores)
    AUPR 0.6667 (chance 0.3333)  AUROC 0.6875
    TP 1  FP 1  precision 0.5000  recall 0.5000  F1 0.5000
    over 6 pairs, 2 of them true
    """
    predicted = as_network(network)
    names = gene_names_of(predicted, organism)
    truth = in_names_of(as_network(gold), names)
    genes, true_genes = pd.Index(predicted.genes), pd.Index(truth.genes)
    if len(genes) and not genes.isin(true_genes).any():
        raise explain_mismatch(true_genes, genes, (), "gold standard")
    covers_its_genes = truth.regulators is not None and truth.method is None
    genes = true_genes if covers_its_genes else genes.union(true_genes, sort=False)
    regulates = genes.isin(truth.regulators) if covers_its_genes else np.ones(len(genes), bool)
    cautions = [about_names(predicted, truth)]
    if regulators is None:
        regulators, caution = _own_regulators(predicted, truth, genes[regulates])
        cautions.append(caution)
    else:
        regulators = names.match(regulators, "regulators")
    if regulators is not None:
        regulates &= match_names(regulators, genes, (), "regulators")
    if top is not None:
        check_count("top", top, 1)
    pairs = _Pairs(genes, regulates, directed)
    edges = predicted.edges.iloc[:top]
    keys, scores = pairs.covered(edges)
    true_keys = pairs.covered(truth.edges).keys
    left_out = np.zeros(0, int)
    if exclude is not None:
        excluded = as_edge_table(getattr(exclude, "edges", exclude), column="none").edges
        ends = pd.Index(genes_of(excluded), dtype=object)
        left_out = pairs.covered(with_ends_renamed(excluded, changed_names(ends, names.find(ends)))).keys
        true_keys = np.setdiff1d(true_keys, left_out, assume_unique=True)
    if truth.absent is None:
        n_pairs, scored = pairs.count() - len(left_out), np.delete(scores, _found(keys, left_out))
    else:
        listed = np.setdiff1d(np.union1d(true_keys, pairs.covered(truth.absent).keys), left_out, assume_unique=True)
        n_pairs, scored = len(listed), scores[_found(keys, listed)]
    if not 0 < len(true_keys) < n_pairs:
        raise InputError(
            f"The gold standard has {len(true_keys):,} edges among the {n_pairs:,} pairs that are scored, "
            "and needs both edges and non-edges. Check the regulators, and which way round a matrix is (regulators_in)."
            + "".join(f" {caution}" for caution in cautions if caution)
        )
    result = score_ranking(scored, scores[_found(keys, true_keys)], len(true_keys), n_pairs)
    if "prior" in edges and edges["prior"].dtype.kind == "f":
        given = pairs.covered(edges[edges["prior"] > UNKNOWN]).keys
        cautions.append(about_prior(len(_found(given, true_keys)), result.tp))
    result = replace(result, cautions=tuple(filter(None, cautions)))
    for caution in result.cautions:
        warnings.warn(caution, DataWarning, 2)
    return result
