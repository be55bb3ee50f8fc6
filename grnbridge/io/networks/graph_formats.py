"""SIF, .gmt, GraphML and nested regulons, each read by the rules of its format."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

import pandas as pd

from grnbridge.core.names import log, plain
from grnbridge.errors import InputError, cut, some
from grnbridge.io.networks import curation
from grnbridge.io.networks.edge_columns import SOURCE, TARGET, TRUE, end_columns
from grnbridge.io.networks.edge_table import EdgeTable, as_edge_table
from grnbridge.io.networks.gmt import lacks_descriptions, looks_like_gmt, regulator_and_sign
from grnbridge.io.networks.nested import MOTIF_HEADER, read_motif_edges, read_viper_edges
from grnbridge.io.tables.cells import is_number
from grnbridge.io.tables.table_files import read_text
from grnbridge.io.tables.unpacking import blocks, joined
from grnbridge.io.tables.writers import COMPRESSION
from grnbridge.runtime.atomic import FilePath

RECORD_KEY = "grnbridge"
_MUTUAL_RELATIONS = {"associates", "pp", "interactswith", "incomplexwith"}
_BOOKKEEPING = {"suid", "selected", "id", "edgeid", "key", "name", "sharedname", "gene"}


def format_suffix(path: FilePath) -> str:
    """The last suffix before any for compression, without its dot."""
    file = Path(path)
    return (file.with_suffix("") if file.suffix.lower() in COMPRESSION else file).suffix.lower().removeprefix(".")


def _rows(text: str, separator: str | None) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip() and not re.match(r"#[#\s]", line):
            yield number, [cell.strip().strip('"') for cell in line.split(separator)]


def _links(path: FilePath, rows: Iterable[tuple[int, list[str]]]) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """From lines of a source, a note and any number of targets. Also the genes, lone ones included."""
    links: list[tuple[str, str, str]] = []
    genes: list[str] = []
    for number, (source, *rest) in rows:
        targets = list(filter(None, rest[1:]))
        if not source:
            raise InputError(f"{path}: line {number} has no name in column 1.")
        if values := [cell for cell in targets if is_number(cell) and not cell.isdigit()]:
            raise InputError(
                f"{path}: line {number} has {cut(values[0])} as a target. Save a list with scores as .tsv."
            )
        links += ((source, target, rest[0]) for target in targets)
        genes += (source, *targets)
    return pd.DataFrame(links, columns=["source", "target", "note"]), tuple(dict.fromkeys(genes))


def _sif_rows(path: FilePath) -> Iterator[tuple[int, list[str]]]:
    text = read_text(path)
    # In a file with tabs, spaces belong to the names.
    for k, (number, cells) in enumerate(_rows(text, "\t" if "\t" in text else None)):
        if any(cells[1:2]) and not any(cells[2:]):
            raise InputError(f"{path}: line {number} has no name in column 3; SIF is source, relation and targets.")
        if k or not (end_columns(cells) and re.search("interaction|relation|type", cells[1].lower())):
            yield number, cells


def _sif(path: FilePath, column: str | None) -> EdgeTable:
    edges, genes = _links(path, _sif_rows(path))
    relations = edges.pop("note")
    words = set(relations)
    if not words <= curation.SIGNS.keys() and all(map(is_number, words)):
        edges["score"] = relations
    else:
        edges["sign"] = relations
    if mutual := [word for word in words if plain(word) in _MUTUAL_RELATIONS]:
        edges["directed"] = ~relations.isin(mutual)
    return replace(as_edge_table(edges, column=column, origin=str(path)), genes=genes)


def _gmt_rows(path: FilePath) -> list[tuple[int, list[str]]]:
    # pySCENIC puts commas around its tabs, and Enrichr a weight after each gene.
    text = re.sub(r",\d\.\d+(?=\s|$)", "", re.sub(r",\t,?", "\t", read_text(path)))
    rows = list(_rows(text, "\t"))
    if not lacks_descriptions([cells for _, cells in rows]):
        return rows
    log.info(f"{path}: the sets have no descriptions, so the second field is read as a gene")
    return [(number, [name, "", *genes]) for number, (name, *genes) in rows]


def _gmt(path: FilePath, column: str | None) -> EdgeTable:
    edges, genes = _links(path, _gmt_rows(path))
    if edges.empty:
        raise InputError(f"{path}: no set has members. A .gmt line is a name, a description and genes, with tabs.")
    sets = {name: regulator_and_sign(name) for name in edges["source"].unique()}
    regulators, signs = zip(*map(sets.__getitem__, edges["source"].tolist()), strict=True)
    edges = edges.drop(columns="note").assign(source=regulators, **{"sign": signs} if any(signs) else {})
    names = (sets[name][0] if name in sets else name for name in genes)
    genes = tuple(dict.fromkeys([*names, *edges["target"].unique()]))
    return replace(as_edge_table(edges.drop_duplicates(), column=column, origin=str(path)), genes=genes)


class GraphML(NamedTuple):
    edges: pd.DataFrame
    genes: tuple[str, ...]
    record: dict[str, Any] | None


def _node_names(path: FilePath, nodes: dict[str, dict[str, Any]]) -> dict[str, str]:
    names = {}
    for node, data in nodes.items():
        # A label may be a caption, so it only replaces an id that is a mere number.
        label = data.get("label") if re.fullmatch(r"n?\d+", node) else None
        names[node] = str(data.get("name") or data.get("Name") or label or node)
    if len(repeated := (index := pd.Index(names.values()))[index.duplicated()]):
        raise InputError(f"{path}: several nodes have the same name: {some(repeated.unique())}.")
    return names


def _parse_graphml(path: FilePath, root: ElementTree.Element) -> GraphML:
    graphs = root.findall("{*}graph")
    if len(graphs) != 1 or root.find(".//{*}hyperedge") is not None:
        raise ValueError("it must hold one graph, without hyperedges")
    casts: dict[str, Any] = {"double": float, "float": float, "int": int, "long": int}
    casts["boolean"] = lambda text: text.strip().lower() in TRUE
    declared = root.findall("{*}key")
    keys = {key.get("id"): (key.get("attr.name"), casts.get(key.get("attr.type", ""), str)) for key in declared}
    defaults = [(key, text) for key in declared if (text := key.findtext("{*}default"))]

    def attributes(element: ElementTree.Element, kind: str) -> dict[str, Any]:
        cells = {key.get("id"): text for key, text in defaults if key.get("for", "all") in (kind, "all")}
        cells |= {data.get("key"): data.text or "" for data in element if data.tag.endswith("data")}
        typed = ((*keys[key], text) for key, text in cells.items())
        return {name: cast(text) for name, cast, text in typed if name and (text or cast is str)}

    graph = graphs[0]
    names = _node_names(
        path,
        {
            node.attrib["id"]: {"label": node.findtext(".//{*}NodeLabel")} | attributes(node, "node")
            for node in graph.iterfind(".//{*}node")
        },
    )
    rows = []
    for edge in graph.iterfind(".//{*}edge"):
        ends = {end: names.setdefault(edge.attrib[end], edge.attrib[end]) for end in ("source", "target")}
        directed = edge.get("directed", str(graph.get("edgedefault") != "undirected")).lower() in TRUE
        rows.append(ends | {"directed": directed} | attributes(edge, "edge") | ends)
    edges = pd.DataFrame(rows or {"source": [], "target": [], "directed": []})
    if record := json.loads(attributes(graph, "graph").get(RECORD_KEY, "null")):
        # An edge that is written both ways has one rank.
        ranked = edges.reindex(columns=[*record["columns"], "rank"]).drop_duplicates("rank").sort_values("rank")
        edges = ranked.drop(columns="rank")
    return GraphML(edges, tuple(names.values()), record)


def read_graphml(path: FilePath) -> GraphML:
    """Not through NetworkX, which refuses mixed graphs and forgets the order of an undirected edge's ends."""
    try:
        return _parse_graphml(path, ElementTree.fromstring(joined(blocks(path))))
    except InputError:
        raise
    except (SyntaxError, ValueError, KeyError) as error:
        raise InputError(f"{path}: not a readable GraphML file: {cut(error, 300)}") from None


def graphml_table(path: FilePath, graph: GraphML, column: str | None) -> EdgeTable:
    edges = graph.edges
    idle = [
        name
        for name in edges.columns[2:]
        if plain(name) in _BOOKKEEPING or SOURCE.fullmatch(plain(name)) or TARGET.fullmatch(plain(name))
    ]
    if "weight" in edges:
        # Graph programs leave out a weight of 1.
        edges = edges.fillna({"weight": 1.0})
        idle += ["weight"] * ("score" in edges)
    if edges["directed"].all():
        idle.append("directed")
    else:
        ends = edges[["source", "target"]]
        mutual = edges.assign(source=ends.min(axis=1), target=ends.max(axis=1)).drop(columns=idle).duplicated()
        edges = edges[~mutual | edges["directed"].astype(bool)]
    edges = edges.drop(columns=[name for name in idle if name != column])
    return replace(as_edge_table(edges, column=column, origin=str(path)), genes=graph.genes)


def _first_lines(path: FilePath) -> list[str]:
    start = bytes(next(iter(blocks(path)), b"")[: 2**20])
    return start.decode("utf-8-sig", "replace").splitlines()[:50]


def read_known_format(path: FilePath, column: str | None, sheet: str | None) -> EdgeTable | None:
    suffix = format_suffix(path)
    if suffix == "graphml":
        return graphml_table(path, read_graphml(path), column)
    if reader := {"sif": _sif, "gmt": _gmt}.get(suffix):
        return reader(path, column)
    lines = _first_lines(path) if suffix in ("", "txt", "tsv", "csv") else []
    if looks_like_gmt(lines):
        return _gmt(path, column)
    motifs = MOTIF_HEADER.match(lines[0]) if lines else None
    edges = read_motif_edges(path, motifs[1]) if motifs else read_viper_edges(path, sheet)
    return None if edges is None else as_edge_table(edges, column=column, origin=str(path))
