"""Plots of scores, networks and the data behind them. Each returns its matplotlib axes."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from grnbridge.core.experiment import Experiment
from grnbridge.errors import DataWarning, InputError, check_count, some
from grnbridge.plots.labels import labels_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from grnbridge.analysis.scores import Scores
    from grnbridge.core.network import Network

COLOURS = {1: "#d55e00", -1: "#0072b2", 0: "#7b8794"}
_MOST_LABELS, _MOST_CLUSTERED = 60, 5000


def new_axes(size: tuple[float, float], columns: int = 1) -> Any:
    import matplotlib.pyplot as plt

    return plt.subplots(1, columns, figsize=size, layout="constrained")[1]


def literal(name: object) -> str:
    """matplotlib reads what stands between dollar signs as a formula."""
    return str(name).replace("$", r"\$")


def plot_curves(scores: "Scores", axes: Sequence[Any] | None = None, label: str | None = None) -> Sequence[Any]:
    roc, pr = axes = new_axes((9, 4), 2) if axes is None else axes
    curve, name = scores.curve, f"{literal(label)}: " if label else ""
    if not roc.lines:
        roc.plot([0, 1], [0, 1], ":", color=COLOURS[0])
        pr.axhline(scores.chance, linestyle=":", color=COLOURS[0], label=f"chance {scores.chance:.3f}")
    roc.plot([0, *curve["fpr"]], [0, *curve["recall"]], label=f"{name}AUROC {scores.auroc:.3f}")
    pr.step(
        [0, *curve["recall"]], [curve["precision"].iloc[0], *curve["precision"]], label=f"{name}AUPR {scores.aupr:.3f}"
    )
    roc.set(xlabel="False positive rate", ylabel="Recall", xlim=(0, 1), ylim=(0, 1.02))
    pr.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1.02))
    roc.legend(loc="lower right", frameon=False, fontsize="small")
    pr.legend(loc="upper right", frameon=False, fontsize="small")
    return axes


def drawn_edges(network: "Network", gene: str | None, top: int) -> pd.DataFrame:
    """The best edges, of one gene if given, with each pair in its better direction only."""
    check_count("top", top, 1)
    edges = network.edges
    if gene is not None:
        if str(gene) not in network.genes:
            raise InputError(f"There is no gene {gene} in this network.")
        edges = edges[(edges["source"] == str(gene)) | (edges["target"] == str(gene))]
    edges = edges.head(2 * top)
    return edges[~pd.Series(map(frozenset, edges[["source", "target"]].to_numpy()), edges.index).duplicated()].head(top)


def layout(edges: pd.DataFrame) -> dict[str, np.ndarray]:
    """Positions in the unit square. Each connected part gets a patch of its own, so that none flies off."""
    import networkx as nx

    graph = nx.Graph(edges[["source", "target"]].to_numpy().tolist())
    parts = sorted(map(sorted, nx.connected_components(graph)), key=lambda part: (-len(part), part))
    sides = [len(part) ** 0.7 for part in parts]
    width = max([*sides, 1.15 * float(np.linalg.norm(sides))])
    positions: dict[str, np.ndarray] = {}
    left = top = row_height = 0.0
    for part, side in zip(parts, sides, strict=True):
        if left + side > width:
            left, top, row_height = 0.0, top + row_height, 0.0
        component = nx.Graph(sorted(map(sorted, graph.subgraph(part).edges)))
        places = nx.kamada_kawai_layout(component)
        # Stretched to fill the patch, and turned so that a lone pair stands upright and its labels stay apart.
        points = np.array(list(places.values()))[:, :: -1 if len(part) == 2 else 1]
        points -= (points.max(axis=0) + points.min(axis=0)) / 2
        points *= (side - 0.9) / np.maximum(np.ptp(points, axis=0), 1)
        positions.update(zip(places, points + np.array([left, top]) + side / 2, strict=True))
        left, row_height = left + side, max(row_height, side)
    return {gene: place / [width, top + row_height] for gene, place in positions.items()}


def plot_network(network: "Network", gene: str | None = None, top: int | None = None, ax: Any = None) -> Any:
    labels = labels_of(network)
    if gene is not None and str(gene) not in network.genes:
        gene = {label: name for name, label in labels.items()}.get(str(gene), gene)
    edges = drawn_edges(network, gene, top or (50 if gene is None else 20))
    ax = ax or new_axes((8, 7))
    places = layout(edges)
    for source, target, _, directed, sign in edges.iloc[:, :5].itertuples(index=False):
        style = {"arrowstyle": "-|>" if directed else "-", "color": COLOURS[sign], "shrinkA": 6, "shrinkB": 6}
        ax.annotate("", places[target], places[source], arrowprops=style)
    leading = set(network.regulators or ()) if gene is None else {str(gene)}
    for name, place in places.items():
        ax.scatter(*place, s=70, color="#1f2933" if name in leading else "#cbd2d9", zorder=3)
        ax.annotate(literal(labels.get(name, name)), place, (0, 7), textcoords="offset points", ha="center", fontsize=8)
    for sign, meaning in ((1, "rise together"), (-1, "move oppositely")):
        ax.plot([], color=COLOURS[sign], label=meaning)
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False)
    whose = "" if gene is None else f" of {literal(labels.get(str(gene), gene))}"
    ax.set(title=f"The {len(edges)} best edges{whose}", xlim=(0, 1), ylim=(1, 0))
    ax.set_axis_off()
    return ax


def plot_matrix(scores: "pd.DataFrame | Network", ax: "Axes | None" = None) -> "Axes":
    """Draw a genes x genes matrix, with similar genes side by side.

    Parameters
    ----------
    scores : DataFrame or Network
        A matrix as `association` gives it, or a network, of 2 to 5,000 genes.
    ax : matplotlib Axes, optional
        Where to draw; a new figure by default.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import grnbridge as gb
    >>> import matplotlib.pyplot as plt
    >>> ax = gb.plot_matrix(gb.simulate(10, 100).covariance)
    >>> plt.close()
    """
    from scipy.cluster.hierarchy import leaves_list, linkage

    size = len(scores.genes if hasattr(scores, "edges") else scores)
    if not 2 <= size <= _MOST_CLUSTERED:
        raise InputError(f"A clustered matrix takes 2 to {_MOST_CLUSTERED:,} genes; got {size:,}.")
    matrix = scores.to_matrix().rename(index=labels_of(scores)) if hasattr(scores, "edges") else pd.DataFrame(scores)
    values = matrix.to_numpy(float, copy=True)
    if values.shape != (size, size) or not np.isfinite(values).all():
        raise InputError("The matrix must be genes x genes, without missing values.")
    np.fill_diagonal(values, 0)
    largest, pairs = np.abs(values).max() or 1, np.triu_indices(size, 1)
    order = leaves_list(linkage(largest - np.maximum(np.abs(values[pairs]), np.abs(values.T[pairs])), "average"))
    ax, signed = ax or new_axes((7.5, 6.5)), values.min() < 0
    np.fill_diagonal(values, np.nan)
    image = ax.imshow(
        values[np.ix_(order, order)], "RdBu_r" if signed else "Reds", vmin=-largest * signed, vmax=largest
    )
    labels = [literal(name) for name in matrix.index[order]] if size <= _MOST_LABELS else []
    ax.set_xticks(range(len(labels)), labels, rotation=90, fontsize=7)
    ax.set_yticks(range(len(labels)), labels, fontsize=7)
    ax.figure.colorbar(image, ax=ax, label="Score", shrink=0.8)
    return ax


def _prepared_genes(x: Any, names: list[str], options: dict[str, Any]) -> tuple[np.ndarray, pd.Index]:
    """One row each, and their symbols. What `infer` has warned of is not repeated."""
    from grnbridge.preparation.prepare import as_experiment

    lenient: dict[str, Any] = {} if isinstance(x, Experiment) else {"missing": "mean", "duplicates": "rename"}
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        experiment = as_experiment(x, **lenient | options)
    data, names = experiment.data, experiment.gene_names.find(names).tolist()
    if absent := [name for name in names if name not in data.genes]:
        causes = "constant, explained by the covariates, or detected too rarely (see transform)"
        raise InputError(f"{some(absent)}: not in the data, {causes}.")
    return data.block(data.genes.get_indexer(names)), experiment.gene_names.symbols(names)


def plot_edge(x: Any, source: str, target: str, ax: Any = None, **preparation: Any) -> Any:
    """Draw the scatter of two genes across the samples, with the values that the methods see.

    Parameters
    ----------
    x : Experiment; or DataFrame or AnnData, samples x genes
    source, target : str
        The two genes.
    ax : matplotlib Axes, optional
    **preparation
        The options of `prepare`, such as `transform` and `missing`.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from grnbridge import simulate
    >>> plot_edge(simulate(5, 50).expression, "G1", "G2", Figure().subplots()).get_xlabel()
    'G1'
    """
    from grnbridge.measures.pair import dependence

    (a, b), (source, target) = _prepared_genes(x, [str(source), str(target)], preparation)
    ax = ax or new_axes((4.5, 4.5))
    ax.scatter(a, b, s=14, alpha=0.6, linewidths=0)
    ax.set(
        xlabel=literal(source),
        ylabel=literal(target),
        title=f"Pearson {dependence(a, b):.2f}, dcor {dependence(a, b, 'dcor'):.2f}",
    )
    return ax
