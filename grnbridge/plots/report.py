"""One offline page about a network."""

import base64
import io
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from grnbridge.analysis.scores import Scores, evaluate
from grnbridge.core.network import Network
from grnbridge.errors import check_count, some
from grnbridge.io.networks import as_network
from grnbridge.plots.figures import COLOURS, drawn_edges, layout
from grnbridge.plots.pages import render
from grnbridge.runtime.atomic import FilePath, check_output, write_text

_DRAWN_EDGES, _LISTED_REGULATORS = 80, 15
_VIEW = np.array([1000, 720])


def _facts(network: Network) -> dict[str, str]:
    details = network.details
    estimates = {
        name: value for name, value in details.items() if name not in ("read", "n_samples", "constant_genes", "n_tests")
    }
    facts = {
        "Data": details.get("read")
        or f"{len(network.genes):,} genes" + (f" x {details['n_samples']:,} samples" if "n_samples" in details else ""),
        "Constant genes, without edges": some(details.get("constant_genes", ())),
        "Regulators": f"{len(network.regulators):,}: {some(network.regulators)}"
        if network.regulators
        else "no list; any gene may regulate",
        "Edges": f"{len(network):,}",
        "Method": f"{network.method} (grnbridge {network.version}, seed {network.seed})"
        if network.method
        else "not on record",
        "Options": ", ".join(f"{name} = {value}" for name, value in network.options.items() if value is not None),
        "Estimated": ", ".join(
            f"{name} = {round(value, 3) if isinstance(value, float) else value}" for name, value in estimates.items()
        ),
    }
    return {label: text for label, text in facts.items() if text}


def _top_regulators(network: Network, n_edges: int) -> list[dict[str, Any]]:
    arrows = Network(network.edges.head(n_edges), network.genes, network.regulators).arrows()
    leaders = (
        arrows.groupby("source", sort=False).size().sort_values(ascending=False, kind="stable").head(_LISTED_REGULATORS)
    )
    return [
        {
            "name": name,
            "count": count,
            "share": count / leaders.iloc[0],
            "targets": some(arrows["target"][arrows["source"] == name], 6),
        }
        for name, count in leaders.items()
    ]


def _view(network: Network) -> dict[str, Any]:
    edges = drawn_edges(network, None, _DRAWN_EDGES)
    places = {gene: 20 + place * (_VIEW - 40) for gene, place in layout(edges).items()}
    lines = []
    for source, target, _, directed, sign in edges.iloc[:, :5].itertuples(index=False):
        step = places[target] - places[source]
        end = places[target] - 8 * step / (np.linalg.norm(step) or 1)
        lines.append({"points": np.round([*places[source], *end], 1).tolist(), "sign": sign, "directed": directed})
    sources = set(edges["source"][edges["directed"]])
    nodes = [
        {"name": gene, "at": place.round(1).tolist(), "regulates": gene in sources} for gene, place in places.items()
    ]
    return {"lines": lines, "nodes": nodes, "size": _VIEW.tolist(), "colours": COLOURS}


def _curves(scores: Scores) -> str:
    from matplotlib.figure import Figure

    figure, image = Figure((9, 3.8), layout="constrained"), io.BytesIO()
    scores.plot(figure.subplots(1, 2))
    figure.savefig(image, format="png", dpi=150)
    return base64.b64encode(image.getvalue()).decode()


def report(
    network: object,
    path: FilePath = "report.html",
    *,
    gold: object = None,
    directed: bool = True,
    regulators: Iterable[object] | None = None,
    rows: int = 20_000,
) -> None:
    """Write one HTML page that needs no server and no internet.

    It shows what was read, the top regulators, a network view and a searchable table of the best edges.

    Parameters
    ----------
    network : Network, or a DataFrame of edges
        The network to show.
    path : path
        The file to write.
    gold : Network, or a DataFrame of edges, optional
        A gold standard, which adds the scores and curves.
    directed : bool
        Score ordered pairs, or else unordered ones.
    regulators : list of str, optional
        Score these genes' pairs; the network's own regulators by default.
    rows : int
        How many edges the table holds.

    Returns
    -------
    None

    Examples
    --------
    >>> import grnbridge as gb
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> gb.report(gb.simulate(10, 100).truth, pathlib.Path(folder.name, "report.html"))
    >>> folder.cleanup()
    """
    check_count("rows", rows, 1)
    network = as_network(network)
    check_output(path, network.inputs)
    table, scores = network.edges.head(rows), None
    if gold is not None:
        gold = as_network(gold)
        scores = evaluate(
            network, gold, directed=directed, regulators=network.regulators if regulators is None else regulators
        )
        known = gold.arrows(both_ways=not directed)
        pairs = pd.MultiIndex.from_frame(known[["source", "target"]])
        forward, back = (
            pd.MultiIndex.from_frame(table[ends]).isin(pairs) for ends in (["source", "target"], ["target", "source"])
        )
        table = table.assign(**{"in gold standard": forward | (back & ~table["directed"])})
    n_ranked = min(len(network), 2 * len(network.genes))
    cells = [column.map("{:.4g}".format) if column.dtype.kind == "f" else column for _, column in table.items()]
    page = render(
        "report.html",
        facts=_facts(network),
        n_edges=len(network),
        n_ranked=n_ranked,
        regulators=_top_regulators(network, n_ranked),
        view=_view(network),
        columns=list(table.columns),
        rows=list(zip(*(column.tolist() for column in cells), strict=True)),
        scores=scores,
        curves=scores and _curves(scores),
    )
    write_text(path, page)
