"""A network's edges and record in each file format.

Parquet and GraphML hold the record themselves. Beside a plain table it goes into NAME.meta.json, so that
the table stays one that any program reads.
"""

import json
import warnings
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, get_args
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pandas as pd
import pyarrow as pa

from grnbridge.choices import FileFormat
from grnbridge.errors import DataWarning, InputError, check_choice, some
from grnbridge.io.networks.edge_columns import SYMBOL_COLUMNS
from grnbridge.io.networks.edge_files import unescaped
from grnbridge.io.networks.gmt import write_gmt
from grnbridge.io.networks.graph_formats import RECORD_KEY, format_suffix
from grnbridge.io.r.rds_writer import write_rds
from grnbridge.io.tables.lines import arrow_buffer
from grnbridge.io.tables.table_files import open_parquet
from grnbridge.io.tables.unpacking import text_bytes
from grnbridge.io.tables.writers import COMPRESSION, write_delimited, write_excel
from grnbridge.runtime.atomic import FilePath, existing, replacing

Record = dict[str, Any]
RECORD_BESIDE = ("tsv", "csv", "rds", "xlsx")


def choose_format(path: FilePath, format: str | None = None) -> str:
    compressed, suffix = Path(path).suffix.lower() in COMPRESSION, format_suffix(path)
    chosen = format or {"": "tsv", "txt": "tsv", "tab": "tsv"}.get(suffix, suffix)
    check_choice(
        f"The format or suffix of {path}", chosen, ("tsv", "csv", "scenic") if compressed else get_args(FileFormat)
    )
    return chosen


def record_file(path: FilePath) -> Path:
    return Path(f"{path}.meta.json").expanduser()


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as stream:
        while block := stream.read(2**22):
            total = zlib.crc32(block, total)
    return total


def _write_parquet(edges: pd.DataFrame, record: Record, path: Path) -> None:
    from pyarrow.parquet import write_table

    table = pa.Table.from_pandas(edges, preserve_index=False)
    write_table(
        table.replace_schema_metadata({RECORD_KEY: json.dumps(record)}), path, use_dictionary=["source", "target"]
    )


def _graphml_nodes(edges: pd.DataFrame, record: Record) -> Iterator[str]:
    symbols = record.get("symbols") or {}
    # Without a list of regulators, either end of an undirected edge may be the one that regulates.
    regulators = set(record["regulators"] or [*edges["source"].unique(), *edges["target"][~edges["directed"]].unique()])
    for gene in record["genes"]:
        yield (
            f'<node id={quoteattr(gene)}><data key="node_symbol">{escape(symbols.get(gene) or gene)}</data>'
            f'<data key="node_role">{"regulator" if gene in regulators else "target"}</data></node>\n'
        )


def _write_graphml(edges: pd.DataFrame, record: Record, path: Path) -> None:
    """Line by line, which is many times quicker than building a graph and a document first."""
    rows, directed = edges.assign(rank=range(1, len(edges) + 1)), edges["directed"].any()
    if directed:
        # NetworkX refuses GraphML's own mark for a mixed graph, and igraph ignores it.
        back = rows[~rows["directed"]].rename(columns={"source": "target", "target": "source"})
        rows = pd.concat([rows, back])
    values = rows.iloc[:, 2:]
    kinds = {"f": "double", "i": "long", "b": "boolean"}
    keys = "".join(
        f'<key id={quoteattr(name)} for="edge" attr.name={quoteattr(name)} '
        f'attr.type="{kinds.get(dtype.kind, "string")}"/>\n'
        for name, dtype in values.dtypes.items()
    )
    keys += "".join(
        f'<key id="node_{name}" for="node" attr.name="{name}" attr.type="string"/>\n' for name in ("symbol", "role")
    )
    ids = {gene: quoteattr(gene) for gene in record["genes"]}
    line = (
        "<edge source={} target={}>"
        + "".join(f"<data key={quoteattr(name)}>{{}}</data>" for name in values)
        + "</edge>\n"
    )
    cells = (
        column.map({True: "true", False: "false"})
        if column.dtype == bool
        else column
        if column.dtype.kind in kinds
        else column.fillna("").map(escape)
        for _, column in values.items()
    )
    with path.open("w", encoding="utf-8") as stream:
        stream.write(
            '<?xml version="1.0" encoding="utf-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
        )
        stream.write(f'{keys}<key id="{RECORD_KEY}" for="graph" attr.name="{RECORD_KEY}" attr.type="string"/>\n')
        stream.write(f'<graph edgedefault="{"directed" if directed else "undirected"}">\n<data key="{RECORD_KEY}">')
        stream.write(escape(json.dumps(record | {"columns": list(edges.columns)})) + "</data>\n")
        stream.writelines(_graphml_nodes(edges, record))
        stream.writelines(map(line.format, rows["source"].map(ids), rows["target"].map(ids), *cells))
        stream.write("</graph>\n</graphml>\n")


def check_sif_names(names: Iterable[str]) -> None:
    if broken := sorted(name for name in names if not set(name).isdisjoint("\t\r\n")):
        raise InputError(f"SIF cannot hold names with tabs or line breaks: {some(map(repr, broken))}.")


def _write_sif(edges: pd.DataFrame, path: Path) -> None:
    sources, targets = edges["source"].tolist(), edges["target"].tolist()
    check_sif_names({*sources, *targets})
    words = np.array(["represses", "regulates", "activates", "associates"], object)
    kinds = words[np.where(edges["directed"], np.sign(edges["sign"].to_numpy(int)) + 1, 3)]
    path.write_text("\n".join([*map("\t".join, zip(sources, kinds, targets, strict=True)), ""]), encoding="utf-8")


def write_network(edges: pd.DataFrame, record: Record, path: FilePath, format: str) -> None:
    with replacing(path) as draft:
        if format == "parquet":
            _write_parquet(edges, record, draft)
        elif format == "graphml":
            _write_graphml(edges, record, draft)
        elif format == "sif":
            _write_sif(edges, draft)
        elif format == "gmt":
            write_gmt(edges, draft)
        elif format == "rds":
            write_rds(edges, draft)
        elif format == "xlsx":
            write_excel(edges, draft)
        else:
            commas = format == "csv" or (format == "scenic" and format_suffix(path) == "csv")
            write_delimited(edges, draft, "," if commas else "\t")
        if format in RECORD_BESIDE:
            with replacing(record_file(path)) as beside:
                beside.write_text(json.dumps(record | {"crc32": _checksum(draft)}), encoding="utf-8")


def read_own_text(path: FilePath, record: Record) -> pd.DataFrame:
    """A table that its record vouches for needs none of the checks that other files get."""
    import pyarrow.csv as csv

    text = text_bytes(path)
    names = pa.dictionary(pa.int32(), pa.string())
    kinds = dict.fromkeys(("source", "target", *SYMBOL_COLUMNS), names) | dict.fromkeys(
        ("score", "frequency", "p_value", "q_value", "prior"), pa.float64()
    )
    # Allowing for line breaks in names makes the parser slower.
    breaks = not set("".join(record["genes"])).isdisjoint("\r\n")
    parsing = csv.ParseOptions(delimiter=chr(text[len("source")]), newlines_in_values=breaks)
    return _edge_frame(
        csv.read_csv(pa.BufferReader(arrow_buffer(text)), None, parsing, csv.ConvertOptions(column_types=kinds)), True
    )


def read_own_parquet(path: FilePath) -> pd.DataFrame:
    with open_parquet(path, ["source", "target"]) as file:
        return _edge_frame(file.read(), False)


def _edge_frame(table: pa.Table, escaped: bool) -> pd.DataFrame:
    def values(column: pa.ChunkedArray) -> Any:
        if not pa.types.is_dictionary(column.type):
            return column.to_pandas() if pa.types.is_string(column.type) else np.require(column, requirements="W")
        coded = column.combine_chunks()
        names = pd.Index(coded.dictionary.to_pandas())
        return (unescaped(names) if escaped else names).take(coded.indices.to_numpy())

    return pd.DataFrame(dict(zip(table.column_names, map(values, table.columns), strict=True)), copy=False)


def read_record(path: FilePath) -> Record | None:
    if Path(path).suffix.lower() == ".parquet":
        with open_parquet(path) as file:
            return json.loads((file.schema_arrow.metadata or {}).get(RECORD_KEY.encode(), "null"))
    beside = record_file(path)
    if not beside.is_file():
        return None
    try:
        record = json.loads(beside.read_bytes())
        if record["crc32"] == _checksum(existing(path)):
            return record
    except (ValueError, KeyError, TypeError):
        pass
    warnings.warn(f"{beside} does not describe {path} as it is now, so the table is read without it.", DataWarning, 3)
    return None
