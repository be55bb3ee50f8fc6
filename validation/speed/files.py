"""Every reader and writer, and evaluation, on a small and a large file."""

import gzip
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy import sparse

import grnbridge as gb
from validation.speed.timing import Row, best_time, expression, size

Work = Callable[[], object]


def _row(path: str, label: str, ours: Work, peer: str, *routes: Work) -> Row:
    """The peer's quickest route counts."""
    return Row(
        path, label, best_time(ours, 0.5)[0], peer, min(best_time(route, 0.5, compiled=True)[0] for route in routes)
    )


def _by_pandas(file: Path, **options: object) -> list[Work]:
    options = {"sep": "," if ".csv" in file.suffixes else "\t"} | options
    return [partial(pd.read_csv, file, engine=engine, **options) for engine in ("c", "pyarrow")]


def _expression_files(folder: Path, n_genes: int, n_samples: int) -> Iterator[Row]:
    import anndata
    import rdata

    table = pd.DataFrame(expression(n_genes, n_samples).T).add_prefix("s").rename("g{}".format).rename_axis("gene")

    def row(name: str, peer: str, *routes: Work) -> Row:
        ours = partial(gb.read_expression, folder / name, None if name == "x.h5ad" else "rows")
        np.testing.assert_allclose(ours(), table.T, atol=1e-12)
        return _row(f"read_expression, {name.partition('.')[2]}", size(table.T), ours, peer, *routes)

    for name, separator in (("x.tsv", "\t"), ("x.csv.gz", ",")):
        table.to_csv(folder / name, sep=separator)
        yield row(name, "pandas", *_by_pandas(folder / name, index_col=0))
    with gzip.open(geo := folder / "x.series_matrix.txt.gz", "wt", 1) as stream:
        stream.write(f"!series_matrix_table_begin\n{(folder / 'x.tsv').read_text()}!series_matrix_table_end\n")
    yield row(geo.name, "pandas", partial(pd.read_csv, geo, sep="\t", comment="!", index_col=0))
    table.to_parquet(folder / "x.parquet")
    yield row("x.parquet", "pandas", partial(pd.read_parquet, folder / "x.parquet"))
    rdata.write_rds(folder / "x.rds", table.rename_axis(None))
    yield row("x.rds", "rdata", partial(rdata.read_rds, folder / "x.rds"))
    table = table.where(table > 1.5, 0)
    anndata.AnnData(sparse.csr_matrix(table.T), table.T[[]], table[[]]).write_h5ad(folder / "x.h5ad")
    yield row("x.h5ad", "anndata, to_df", lambda: anndata.read_h5ad(folder / "x.h5ad").to_df())
    if n_samples < 1000:
        (table := table.head(2000)).to_excel(folder / "x.xlsx")
        yield row("x.xlsx", "pandas", partial(pd.read_excel, folder / "x.xlsx", engine="calamine"))


def _network_files(folder: Path, network: gb.Network) -> Iterator[Row]:
    import rdata

    few = gb.Network(network.edges.head(20_000), network.genes)
    edges, theirs = network.edges, folder / "theirs"

    def write_graphml() -> None:
        nx.write_graphml(nx.from_pandas_edgelist(few.edges, edge_attr=True), theirs)

    def read_graphml(file: Path) -> pd.DataFrame:
        return nx.to_pandas_edgelist(nx.read_graphml(file))

    for suffix, written, peer, write, read in (
        ("tsv", network, "pandas", partial(edges.to_csv, theirs, sep="\t"), None),
        ("csv.gz", network, "pandas", partial(edges.to_csv, theirs, compression="gzip"), None),
        ("sif", network, "pandas", partial(edges[["source", "sign", "target"]].to_csv, theirs, sep="\t"), None),
        ("scenic", network, "pandas", lambda: network.to_scenic().to_csv(theirs, sep="\t"), None),
        ("parquet", network, "pandas", partial(edges.to_parquet, theirs), pd.read_parquet),
        ("graphml", few, "NetworkX", write_graphml, read_graphml),
        ("rds", few, "rdata", partial(rdata.write_rds, theirs, few.edges), rdata.read_rds),
        (
            "xlsx",
            few,
            "pandas",
            partial(few.edges.to_excel, folder / "b.xlsx"),
            partial(pd.read_excel, engine="calamine"),
        ),
    ):
        file, label = folder / f"net.{suffix}", f"{len(written):,} edges"
        yield _row(f"write, {suffix}", label, partial(written.write, file), peer, write)
        routes = [partial(read, file)] if read else _by_pandas(file)
        yield _row(f"read_network, {suffix}", label, partial(gb.read_network, file), peer, *routes)
    plain, label = folder / "plain.tsv", f"{len(edges):,} edges"
    edges[["source", "target", "score"]].rename(columns={"score": "belief"}).to_csv(plain, sep="\t", index=False)
    yield _row("read_prior", label, partial(gb.read_prior, plain), "pandas", *_by_pandas(plain))
    (names := folder / "regulators.txt").write_text("\n".join(network.genes))
    label = f"{len(network.genes):,} names"
    yield _row("read_regulators", label, partial(gb.read_regulators, names), "pandas", *_by_pandas(names, header=None))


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
