"""Every reader and writer, and evaluation, on a small and a large file."""

import gzip
import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

import grnbridge as gb
from validation.speed.timing import Row, best_time, expression, r_time, size

Work = Callable[[], object]
Route = Work | tuple[str, str]
"""A Python call, or R code and its set-up."""
_TEXT_PEERS = "pandas or data.table"
_DATA_TABLE = "library(data.table); setDTthreads(2)"


def _row(path: str, label: str, ours: Work, peer: str, *routes: Route) -> Row:
    """The quickest route counts."""
    times = (best_time(route, 0.5, compiled=True) if callable(route) else r_time(*route) for route in routes)
    return Row(path, label, best_time(ours, 0.5)[0], peer, min(seconds for seconds, _ in times))


def _in_r(call: str, file: Path, setup: str = "") -> Route:
    """`call` and `setup` find the path in `file`."""
    return call, f"file <- {json.dumps(str(file))}; {_DATA_TABLE}; {setup}"


def _text_readers(file: Path, **options: object) -> list[Route]:
    options = {"sep": "," if ".csv" in file.suffixes else "\t"} | options
    routes: list[Route] = [partial(pd.read_csv, file, engine=engine, **options) for engine in ("c", "pyarrow")]
    return routes if file.suffix == ".gz" else [*routes, _in_r("fread(file)", file)]


def _expression_files(folder: Path, n_genes: int, n_samples: int) -> Iterator[Row]:
    import anndata
    import rdata

    table = pd.DataFrame(expression(n_genes, n_samples).T).add_prefix("s").rename("g{}".format).rename_axis("gene")

    def row(name: str, peer: str, *routes: Route) -> Row:
        ours = partial(gb.read_expression, folder / name, None if name == "x.h5ad" else "rows")
        np.testing.assert_allclose(ours(), table.T, atol=1e-12)
        return _row(f"read_expression, {name.partition('.')[2]}", size(table.T), ours, peer, *routes)

    for name, separator in (("x.tsv", "\t"), ("x.csv.gz", ",")):
        table.to_csv(folder / name, sep=separator)
        yield row(name, _TEXT_PEERS, *_text_readers(folder / name, index_col=0))
    with gzip.open(geo := folder / "x.series_matrix.txt.gz", "wt", 1) as stream:
        stream.write(f"!series_matrix_table_begin\n{(folder / 'x.tsv').read_text()}!series_matrix_table_end\n")
    yield row(geo.name, "pandas", partial(pd.read_csv, geo, sep="\t", comment="!", index_col=0))
    table.to_parquet(folder / "x.parquet")
    yield row("x.parquet", "pandas", partial(pd.read_parquet, folder / "x.parquet"))
    rdata.write_rds(folder / "x.rds", table.rename_axis(None))
    yield row("x.rds", "R", _in_r("readRDS(file)", folder / "x.rds"))
    table = table.where(table > 1.5, 0)
    anndata.AnnData(sparse.csr_matrix(table.T), table.T[[]], table[[]]).write_h5ad(folder / "x.h5ad")
    yield row("x.h5ad", "anndata, to_df", lambda: anndata.read_h5ad(folder / "x.h5ad").to_df())
    if n_samples < 1000:
        (table := table.head(2000)).to_excel(folder / "x.xlsx")
        yield row("x.xlsx", "pandas", partial(pd.read_excel, folder / "x.xlsx", engine="calamine"))


def _network_files(folder: Path, network: gb.Network) -> Iterator[Row]:
    few = gb.Network(network.edges.head(20_000), network.genes)
    edges, theirs = network.edges, folder / "theirs"
    network.write(source := folder / "source.tsv")

    def in_r(call: str, rows: str = "", columns: str = "") -> Route:
        return _in_r(call, source, f"d <- fread(file, data.table = FALSE); d <- d[{rows}, {columns}]")

    def write_graphml() -> None:
        nx.write_graphml(nx.from_pandas_edgelist(few.edges, edge_attr=True), theirs)

    def read_graphml(file: Path) -> list[Route]:
        return [lambda: nx.to_pandas_edgelist(nx.read_graphml(file))]

    def read_excel(file: Path) -> list[Route]:
        return [partial(pd.read_excel, file, engine="calamine")]

    def read_parquet(file: Path) -> list[Route]:
        return [partial(pd.read_parquet, file)]

    def read_rds(file: Path) -> list[Route]:
        return [_in_r("readRDS(file)", file)]

    both_ways = "rep(seq_len(nrow(d)), 2)"
    for suffix, written, peer, write, readers in (
        ("tsv", network, _TEXT_PEERS, in_r('fwrite(d, "d")'), _text_readers),
        ("csv.gz", network, _TEXT_PEERS, in_r('fwrite(d, "d.gz")'), _text_readers),
        ("sif", network, _TEXT_PEERS, in_r('fwrite(d, "d")', columns="c(1, 4, 2)"), _text_readers),
        ("scenic", network, _TEXT_PEERS, in_r('fwrite(d, "d")', both_ways, "1:3"), _text_readers),
        ("parquet", network, "pandas", partial(edges.to_parquet, theirs), read_parquet),
        ("graphml", few, "NetworkX", write_graphml, read_graphml),
        ("rds", few, "R", in_r('saveRDS(d, "d")', f"1:{len(few)}"), read_rds),
        ("xlsx", few, "pandas", partial(few.edges.to_excel, folder / "theirs.xlsx"), read_excel),
    ):
        file, label = folder / f"net.{suffix}", f"{len(written):,} edges"
        yield _row(f"write, {suffix}", label, partial(written.write, file), peer, write)
        yield _row(f"read_network, {suffix}", label, partial(gb.read_network, file), peer, *readers(file))
    plain, label = folder / "plain.tsv", f"{len(edges):,} edges"
    edges[["source", "target", "score"]].rename(columns={"score": "belief"}).to_csv(plain, sep="\t", index=False)
    yield _row("read_prior", label, partial(gb.read_prior, plain), _TEXT_PEERS, *_text_readers(plain))
    (names := folder / "regulators.txt").write_text("\n".join(network.genes))
    label = f"{len(network.genes):,} names"
    yield _row(
        "read_regulators", label, partial(gb.read_regulators, names), _TEXT_PEERS, *_text_readers(names, header=None)
    )


def _evaluation(network: gb.Network, truth: gb.Network) -> Row:
    from sklearn.metrics import average_precision_score, roc_auc_score

    def theirs() -> tuple[float, float]:
        listed, gold = (pd.MultiIndex.from_frame(frame.iloc[:, :2]) for frame in (network.edges, truth.arrows(True)))
        true = listed.isin(gold)
        return average_precision_score(true, network.edges["score"]), roc_auc_score(true, network.edges["score"])

    ours = partial(gb.evaluate, network, truth, directed=False)
    np.testing.assert_allclose(theirs(), (ours().aupr, ours().auroc))
    return _row("evaluate", f"{len(network):,} edges", ours, "scikit-learn", theirs)


def files(_: Path | None) -> Iterator[tuple[str, Row]]:
    with tempfile.TemporaryDirectory() as name:
        rows: dict[str, dict[str, Row]] = {}
        for column, shape, n_genes in (("small", (100, 50), 30), ("large", (20_000, 50), 1400)):
            simulation = gb.simulate(n_genes, 50)
            network = gb.infer(simulation.expression, "relevance")
            found = [*_expression_files(Path(name), *shape), *_network_files(Path(name), network)]
            for row in (*found, _evaluation(network, simulation.truth)):
                rows.setdefault(row.path, {})[column] = row
        for row in _expression_files(Path(name), 200, 20_000):
            rows[row.path]["tall"] = row
    for by_column in rows.values():
        yield from by_column.items()
