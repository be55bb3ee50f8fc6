"""Readers, writers, evaluation and the command line."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

import grnbridge as gb
from validation.speed.timing import Row, best_time, expression, size

_SCRIPT = """import sys, numpy as np, pandas as pd
x = pd.read_csv(sys.argv[1], sep="\\t", index_col=0); i, j = np.triu_indices(len(x), 1)
edges = pd.DataFrame({"source": x.index[i], "target": x.index[j], "score": np.abs(np.corrcoef(x))[i, j]})
edges.sort_values("score", ascending=False).to_csv(sys.argv[2], sep="\\t", index=False)"""


def _row(path: str, label: str, ours: object, peer: str, theirs: object, note: str = "") -> Row:
    return Row(path, label, best_time(ours, 1)[0], peer, best_time(theirs, 1)[0], note)


def _python(*arguments: object) -> object:
    return partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True)


def _table(n_genes: int, n_samples: int) -> pd.DataFrame:
    return pd.DataFrame(expression(n_genes, n_samples).T).add_prefix("s").rename("g{}".format).rename_axis("gene")


def _readers(folder: Path) -> Iterator[Row]:
    read_tsv = partial(pd.read_csv, sep="\t", index_col=0)
    for suffix, shape, save, read in (
        *(
            ("tsv", shape, partial(pd.DataFrame.to_csv, sep="\t"), read_tsv)
            for shape in ((100, 50), (20_000, 50), (200, 20_000))
        ),
        ("parquet", (20_000, 50), pd.DataFrame.to_parquet, pd.read_parquet),
        ("xlsx", (2000, 50), pd.DataFrame.to_excel, partial(pd.read_excel, engine="calamine")),
    ):
        table, file = _table(*shape), folder / f"x.{suffix}"
        save(table, file)
        yield _row(
            f"read_expression, {suffix}",
            size(table.T),
            partial(gb.read_expression, file),
            "pandas",
            partial(read, file),
        )


def _networks(folder: Path) -> Iterator[Row]:
    sim = gb.simulate(1400, 50)
    network = gb.infer(sim.expression, "relevance")
    edges, label, tsv = network.edges, f"{len(network):,} edges", folder / "net.tsv"
    yield _row(
        "write, tsv", label, partial(network.write, tsv), "pandas", partial(edges.to_csv, folder / "b.tsv", sep="\t")
    )
    yield _row("read_network, tsv", label, partial(gb.read_network, tsv), "pandas", partial(pd.read_csv, tsv, sep="\t"))
    yield _row(
        "write, parquet",
        label,
        partial(network.write, folder / "a.parquet"),
        "pandas",
        partial(edges.to_parquet, folder / "b.parquet"),
    )
    few = gb.Network(edges.head(20_000), network.genes)

    def by_networkx() -> None:
        nx.write_graphml(nx.from_pandas_edgelist(few.edges, edge_attr=True), folder / "b.graphml")

    yield _row("write, graphml", "20,000 edges", partial(few.write, folder / "a.graphml"), "NetworkX", by_networkx)

    def by_scikit_learn() -> tuple[float, float]:
        true = pd.MultiIndex.from_frame(edges[["source", "target"]]).isin(
            pd.MultiIndex.from_frame(sim.truth.arrows(True).iloc[:, :2])
        )
        return average_precision_score(true, edges["score"]), roc_auc_score(true, edges["score"])

    scores = gb.evaluate(network, sim.truth, directed=False)
    np.testing.assert_allclose(by_scikit_learn(), (scores.aupr, scores.auroc))
    yield _row(
        "evaluate", label, partial(gb.evaluate, network, sim.truth, directed=False), "scikit-learn", by_scikit_learn
    )


def files() -> Iterator[Row]:
    yield _row("import", "", _python("-c", "import grnbridge"), "import pandas", _python("-c", "import pandas"))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from _readers(folder)
        yield from _networks(folder)
        table, file = _table(2000, 200), folder / "x.tsv"
        table.to_csv(file, sep="\t")
        ours = _python("-m", "grnbridge", "infer", file, "--method", "relevance", "-o", folder / "a.tsv")
        yield _row(
            "command line, relevance",
            size(table.T),
            ours,
            "a pandas script",
            _python("-c", _SCRIPT, file, folder / "b.tsv"),
            "with start-up",
        )
