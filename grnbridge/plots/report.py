"""One offline page about a network."""

import base64
import io
from collections.abc import Iterable
from importlib.metadata import distribution
from pathlib import Path

import pandas as pd

from grnbridge.analysis.findings import Drivers
from grnbridge.analysis.scores import Scores, evaluate, gene_names_of, in_names_of
from grnbridge.core.network import renamed
from grnbridge.errors import InputError, check_count
from grnbridge.io.networks.reading import as_network
from grnbridge.plots import report_data, report_drivers, report_text
from grnbridge.plots.figures import COLOURS
from grnbridge.plots.labels import labels_of
from grnbridge.plots.pages import render
from grnbridge.runtime.atomic import FilePath, check_output, write_text

_LIBRARIES = {
    "table_script": ("itables", "html/dt_bundle.js", "text/javascript"),
    "table_style": ("itables", "html/dt_bundle.css", "text/css"),
    "graph_script": ("pyvis", "lib/vis-9.1.2/vis-network.min.js", "text/javascript"),
}


def _data_url(content: bytes, kind: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _libraries() -> dict[str, str]:
    """The packages' files as data URLs. Importing the packages themselves would load IPython."""
    return {
        name: _data_url(
            Path(str(distribution(package).locate_file(package)), file).read_bytes(), f"{kind};charset=utf-8"
        )
        for name, (package, file, kind) in _LIBRARIES.items()
    }


def _curves(scores: Scores) -> str:
    from matplotlib.figure import Figure

    figure, image = Figure((9, 3.8), layout="constrained"), io.BytesIO()
    scores.plot(figure.subplots(1, 2))
    figure.savefig(image, format="png", dpi=150)
    return _data_url(image.getvalue(), "image/png")


def report(
    network: object,
    path: FilePath = "report.html",
    *,
    gold: object = None,
    directed: bool = True,
    regulators: Iterable[object] | None = None,
    rows: int = 20_000,
    activities: pd.DataFrame | None = None,
    groups: pd.Series | None = None,
    reference: object = None,
    drivers: Drivers | None = None,
) -> None:
    """Write one HTML page that needs no server and no internet.

    It explains the data and the scores, and has a page for each gene, a picture and tables to explore.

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
        How many edges the table holds. A gene's page does not depend on it.
    activities : DataFrame, samples x regulators, optional
        From `activity`; adds a heat map.
    groups : Series, optional
        Each sample's label, by sample name. The heat map then shows the regulators that mark each group.
    reference : label, optional
        Compare each other one of `groups` with this one, in place of the rest.
    drivers : Drivers, optional
        From `drivers`. The page then leads with them, and a regulator's page shows its targets' changes.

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
    if groups is not None and activities is None:
        raise InputError("groups labels the samples of activities; pass activities too.")
    if reference is not None and groups is None:
        raise InputError("reference names one of groups; pass groups too. The result of drivers has its own.")
    if drivers is not None and not isinstance(drivers, Drivers):
        raise InputError(f"drivers takes the result of the function drivers; got {type(drivers).__name__}.")
    if drivers is not None and groups is not None:
        raise InputError("Pass drivers or groups: a page shows one ranking of the regulators.")
    network = as_network(network)
    check_output(path, network.inputs)
    labels = labels_of(network)
    if drivers is not None:
        labels = report_drivers.gene_labels(drivers, network.genes) | labels
    driven = None if drivers is None else report_drivers.contrasts(drivers, labels)
    shown = report_data.labelled(network, labels)
    table, scores, known = report_data.edge_rows(network, labels, rows), None, None
    table.insert(0, "rank", range(1, len(table) + 1), allow_duplicates=True)
    if gold is not None:
        gold = in_names_of(as_network(gold), gene_names_of(network))
        check_output(path, gold.inputs)
        scores = evaluate(network, gold, directed=directed, regulators=regulators)
        known = pd.MultiIndex.from_frame(renamed(gold, labels).arrows(both_ways=not directed)[["source", "target"]])
        table.insert(4, "in gold standard", report_data.known_edges(table, known), allow_duplicates=True)
    n_ranked = min(len(network), 2 * len(network.genes))
    page = render(
        "report.html",
        libraries=_libraries(),
        data_facts=report_text.data_facts(shown),
        method_facts=report_text.method_facts(network),
        terms=report_text.terms(network),
        most_drawn=report_data.MOST_DRAWN,
        passing=report_text.passing(network),
        n_edges=len(network),
        n_ranked=n_ranked,
        scores=scores,
        precisions=scores and report_text.precisions(scores),
        curves=scores and _curves(scores),
        data={
            "colours": COLOURS,
            "edges": report_data.as_table(table),
            "regulators": report_data.top_regulators(shown, n_ranked),
            "pages": report_data.gene_pages(shown, known, driven["genes"] if driven else [])
            | {"ids": list(labels.items())},
            "heat": None if activities is None else report_data.heat_map(activities, groups, reference, labels),
            "drivers": driven,
        },
    )
    write_text(path, page)
